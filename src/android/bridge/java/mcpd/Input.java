package mcpd;

import android.app.UiAutomation;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.InputEvent;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;

/** Injects touch and key events, filled in as {@code input} fills them. */
final class Input {
    /** Each step is four numbers: the pause before it, the action, then x and y, or key code and meta state. */
    private static final int STEP = 4;

    private Input() {}

    static void play(UiAutomation automation, boolean touch, int[] steps) throws Refusal, InterruptedException {
        if (steps.length == 0 || steps.length % STEP != 0) {
            throw new Refusal("bad request");
        }
        long downTime = 0;
        for (int at = 0; at < steps.length; at += STEP) {
            Thread.sleep(steps[at]);
            int action = steps[at + 1];
            long now = SystemClock.uptimeMillis();
            // A key's ACTION_DOWN is the same number.
            if (action == MotionEvent.ACTION_DOWN) {
                downTime = now;
            }
            InputEvent event = touch
                    ? touch(downTime, now, action, steps[at + 2], steps[at + 3])
                    : new KeyEvent(downTime, now, action, steps[at + 2], 0, steps[at + 3],
                            KeyCharacterMap.VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD);
            if (at == 0) {
                begin(automation, event);
            } else {
                // The first event may have closed its window, so these can fail without harm. Waiting for each move
                // would slow a swipe to the app's pace.
                automation.injectInputEvent(event, action != MotionEvent.ACTION_MOVE);
            }
        }
    }

    private static void begin(UiAutomation automation, InputEvent event) throws Refusal {
        try {
            if (!automation.injectInputEvent(event, true)) {
                throw new Refusal("no window took the event");
            }
        } catch (SecurityException denied) {
            throw new Refusal(denied.toString());
        }
    }

    private static MotionEvent touch(long downTime, long now, int action, int x, int y) {
        MotionEvent.PointerProperties[] finger = {new MotionEvent.PointerProperties()};
        finger[0].id = 0;
        finger[0].toolType = MotionEvent.TOOL_TYPE_FINGER;
        MotionEvent.PointerCoords[] place = {new MotionEvent.PointerCoords()};
        place[0].x = x;
        place[0].y = y;
        place[0].pressure = action == MotionEvent.ACTION_UP ? 0 : 1;
        place[0].size = 1;
        return MotionEvent.obtain(
                downTime, now, action, 1, finger, place, 0, 0, 1, 1, 0, 0, InputDevice.SOURCE_TOUCHSCREEN, 0);
    }
}
