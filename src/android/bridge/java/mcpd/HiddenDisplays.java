package mcpd;

import android.app.UiAutomation;
import android.content.Context;
import android.os.Build;
import android.view.Display;
import android.view.accessibility.AccessibilityEvent;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The hidden displays that exist. It hands each accessibility event to the display that it is about. */
final class HiddenDisplays implements UiAutomation.OnAccessibilityEventListener {
    private final Map<Integer, HiddenDisplay> byId = new ConcurrentHashMap<>();
    private final ShellContext.Lazy context;
    private final Events main;

    HiddenDisplays(ShellContext.Lazy context, Events main) {
        this.context = context;
        this.main = main;
    }

    int create(final int width, final int height, final int dpi, final boolean unlocked)
            throws Refusal, InterruptedException {
        if (!Hidden.NEW_DISPLAY_MANAGER.existsOn(Build.VERSION.SDK_INT)) {
            throw new Refusal("it needs Android 14 or later");
        }
        HiddenDisplay display = context.use(new ShellContext.Work<HiddenDisplay>() {
            @Override
            public HiddenDisplay run(Context shell) throws Exception {
                return HiddenDisplay.create(shell, width, height, dpi, unlocked);
            }
        });
        byId.put(display.id, display);
        return display.id;
    }

    /** Null if it is gone. */
    HiddenDisplay find(int id) {
        HiddenDisplay display = byId.get(id);
        if (display != null && !display.exists()) {
            close(display);
            return null;
        }
        return display;
    }

    void close(HiddenDisplay display) {
        if (byId.remove(display.id) != null) {
            display.close();
        }
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    @Override
    public void onAccessibilityEvent(AccessibilityEvent event) {
        int id = isEmpty() ? Display.DEFAULT_DISPLAY : displayOf(event);
        if (!byId.containsKey(id)) {
            main.onAccessibilityEvent(event);
        }
        for (HiddenDisplay display : byId.values()) {
            // A toast's event names no display.
            if (id == display.id || id == Display.INVALID_DISPLAY) {
                display.events.onAccessibilityEvent(event);
            } else if (id == Display.DEFAULT_DISPLAY) {
                display.events.sawOnMainDisplay(event);
            }
        }
    }

    private static int displayOf(AccessibilityEvent event) {
        try {
            return (Integer) Hidden.EVENT_DISPLAY.call(event);
        } catch (ReflectiveOperationException unknown) {
            return Display.INVALID_DISPLAY;
        }
    }
}
