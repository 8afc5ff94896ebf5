package mcpd;

import android.app.UiAutomation;
import android.net.Uri;
import android.text.TextUtils;
import android.view.accessibility.AccessibilityEvent;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/** Counts accessibility events, keeps the last toasts, and waits for one or for a pause in them. */
final class Events implements UiAutomation.OnAccessibilityEventListener {
    private static final int WINDOW_EVENTS =
            AccessibilityEvent.TYPE_WINDOWS_CHANGED | AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED;
    private static final int TOASTS_KEPT = 5;
    private static final int TOAST_CHARS = 1000;

    /** How many events have come, and how often the windows have changed. */
    static final class Mark {
        final long events;
        final long windows;

        Mark(long events, long windows) {
            this.events = events;
            this.windows = windows;
        }
    }

    private static final class Toast {
        final long shown = now();
        final long event;
        final String words;

        Toast(long event, String words) {
            this.event = event;
            this.words = words;
        }
    }

    private final Deque<Toast> toasts = new ArrayDeque<>();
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
        // A notification's event has the same type, and its text is not for whoever may only read the screen.
        if (event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                && event.getParcelableData() == null
                && String.valueOf(event.getClassName()).startsWith("android.widget.Toast")) {
            keepToast(String.valueOf(event.getPackageName()), TextUtils.join(" ", event.getText()));
        }
        lastEvent = now();
        notifyAll();
    }

    /** For a hidden display: the phone may have locked, or an activity may have escaped. It wakes no wait. */
    synchronized void sawOnMainDisplay(AccessibilityEvent event) {
        if ((event.getEventType() & WINDOW_EVENTS) != 0) {
            windows++;
        }
    }

    private void keepToast(String app, String text) {
        if (toasts.size() == TOASTS_KEPT) {
            toasts.removeFirst();
        }
        String start = text.substring(0, Math.min(text.length(), TOAST_CHARS));
        toasts.addLast(new Toast(events, Uri.encode(app) + " " + Uri.encode(start)));
    }

    /** The lines that follow a tree: the last toasts up to this mark. */
    synchronized String toasts(Mark until) {
        StringBuilder lines = new StringBuilder();
        for (Toast toast : toasts) {
            if (toast.event <= until.events) {
                lines.append("\ntoast " + toast.event + " " + (now() - toast.shown) + " " + toast.words);
            }
        }
        return lines.toString();
    }

    /** A tree can show other windows before their event arrives. */
    synchronized void sawWindows(String layout) {
        if (windowsSeen != null && !windowsSeen.equals(layout)) {
            windows++;
        }
        windowsSeen = layout;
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
