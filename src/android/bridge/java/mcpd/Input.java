package mcpd;

import android.os.Build;
import android.os.SystemClock;
import android.view.Display;
import android.view.InputDevice;
import android.view.InputEvent;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Injects touch and key events as {@code input} does. UiAutomation's own method would wait up to 5 s for window
 * animations, before the finger lands and again after it lifts (UiAutomationConnection.injectInputEvent).
 */
final class Input {
    /** InputManager's modes: do not wait, wait until a window is chosen, wait until its app has handled the event. */
    private static final int SENT = 0;
    private static final int TAKEN = 1;
    private static final int HANDLED = 2;
    /** A hung app never handles it. */
    private static final long HANDLED_LIMIT_MS = 1000;

    private Input() {}

    /** Each step is the pause before it, the action, then x and y for each finger or, with none, code and meta state. */
    static void play(ExecutorService workers, int display, int fingers, int[] steps) throws Exception {
        int width = 2 + 2 * Math.max(fingers, 1);
        if (steps.length == 0 || steps.length % width != 0) {
            throw new Refusal("bad request");
        }
        long downTime = 0;
        for (int at = 0; at < steps.length; at += width) {
            Thread.sleep(steps[at]);
            int action = steps[at + 1];
            long now = SystemClock.uptimeMillis();
            // A key's ACTION_DOWN is the same number.
            if (action == MotionEvent.ACTION_DOWN) {
                downTime = now;
            }
            boolean isAlone = action == MotionEvent.ACTION_DOWN || action == MotionEvent.ACTION_UP;
            InputEvent event = fingers > 0
                    ? touch(downTime, now, action, isAlone ? 1 : fingers, steps, at + 2)
                    : new KeyEvent(downTime, now, action, steps[at + 2], 0, steps[at + 3],
                            KeyCharacterMap.VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD);
            if (display != Display.DEFAULT_DISPLAY) {
                Hidden.SET_DISPLAY.call(event, display);
            }
            // The first event may close its window, so the others can fail without harm.
            if (at == 0) {
                begin(event);
            } else if (at + width < steps.length) {
                inject(event, SENT);
            } else {
                end(workers, event);
            }
        }
    }

    private static void begin(InputEvent event) throws Refusal {
        try {
            if (!inject(event, TAKEN)) {
                throw new Refusal("no window took the event");
            }
        } catch (SecurityException | ReflectiveOperationException denied) {
            throw new Refusal(denied.toString());
        }
    }

    private static void end(ExecutorService workers, final InputEvent event)
            throws InterruptedException, ExecutionException {
        try {
            workers.submit(new Callable<Boolean>() {
                @Override
                public Boolean call() throws ReflectiveOperationException {
                    return inject(event, HANDLED);
                }
            }).get(HANDLED_LIMIT_MS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException appIsBusy) {
            // The event is in its queue.
        }
    }

    private static boolean inject(InputEvent event, int mode) throws ReflectiveOperationException {
        return (Boolean) (Hidden.INJECT.existsOn(Build.VERSION.SDK_INT)
                ? Hidden.INJECT.call(Hidden.INPUT_MANAGER.call(null), event, mode)
                : Hidden.GLOBAL_INJECT.call(Hidden.GLOBAL_INPUT_MANAGER.call(null), event, mode));
    }

    private static MotionEvent touch(long downTime, long now, int action, int count, int[] steps, int from) {
        MotionEvent.PointerProperties[] fingers = new MotionEvent.PointerProperties[count];
        MotionEvent.PointerCoords[] places = new MotionEvent.PointerCoords[count];
        for (int id = 0; id < count; id++) {
            fingers[id] = new MotionEvent.PointerProperties();
            fingers[id].id = id;
            fingers[id].toolType = MotionEvent.TOOL_TYPE_FINGER;
            places[id] = new MotionEvent.PointerCoords();
            places[id].x = steps[from + 2 * id];
            places[id].y = steps[from + 2 * id + 1];
            places[id].pressure = action == MotionEvent.ACTION_UP ? 0 : 1;
            places[id].size = 1;
        }
        return MotionEvent.obtain(
                downTime, now, action, count, fingers, places, 0, 0, 1, 1, 0, 0, InputDevice.SOURCE_TOUCHSCREEN, 0);
    }
}
