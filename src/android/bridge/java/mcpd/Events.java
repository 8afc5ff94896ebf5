package mcpd;

import android.app.UiAutomation;
import android.view.accessibility.AccessibilityEvent;
import java.util.concurrent.TimeUnit;

/** Counts accessibility events, and waits for one or for a pause in them. */
final class Events implements UiAutomation.OnAccessibilityEventListener {
    private static final int WINDOW_EVENTS =
            AccessibilityEvent.TYPE_WINDOWS_CHANGED | AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED;

    /** How many events have come, and how often the windows have changed. */
    static final class Mark {
        final long events;
        final long windows;

        Mark(long events, long windows) {
            this.events = events;
            this.windows = windows;
        }
    }

    private long events;
    private long windows;
    private long lastEvent = now();
    private String windowsSeen;

    static long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public synchronized void onAccessibilityEvent(AccessibilityEvent event) {
        events++;
        if ((event.getEventType() & WINDOW_EVENTS) != 0) {
            windows++;
        }
        lastEvent = now();
        notifyAll();
    }

    /** A tree can show other windows before their event arrives. */
    synchronized void sawWindows(String ids) {
        if (windowsSeen != null && !windowsSeen.equals(ids)) {
            windows++;
        }
        windowsSeen = ids;
    }

    synchronized Mark mark() {
        return new Mark(events, windows);
    }

    /** Whether {@code quiet} milliseconds passed with no event, within {@code limit}. */
    synchronized boolean awaitQuiet(long quiet, long limit) throws InterruptedException {
        long start = now();
        while (true) {
            long quietAt = Math.max(start, lastEvent) + quiet;
            long left = Math.min(quietAt, start + limit) - now();
            if (left <= 0) {
                return quietAt <= start + limit;
            }
            wait(left);
        }
    }

    /** Whether the count of events passed {@code since} within {@code limit} milliseconds. */
    synchronized boolean awaitEvent(long since, long limit) throws InterruptedException {
        long end = now() + limit;
        for (long left = limit; events <= since && left > 0; left = end - now()) {
            wait(left);
        }
        return events > since;
    }
}
