package mcpd;

import android.app.Notification;
import android.content.Context;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The requests about notifications. Each names a listener by a number that the daemon chose. */
final class Listeners {
    private final ShellContext.Lazy context;
    private final Map<String, Listener> listeners = new ConcurrentHashMap<>();

    Listeners(ShellContext.Lazy context) {
        this.context = context;
    }

    /** Registers it if it is new, and describes the active notifications. */
    String listen(final String number) throws Exception {
        if (!listeners.containsKey(number)) {
            context.use(new ShellContext.Work<Listener>() {
                @Override
                public Listener run(Context shell) throws ReflectiveOperationException {
                    return listeners.put(number, new Listener(shell));
                }
            });
        }
        return Notifications.describe(listeners.get(number).active());
    }

    void unlisten(String number) throws ReflectiveOperationException {
        Listener listener = listeners.remove(number);
        if (listener != null) {
            listener.close();
        }
    }

    /** Null if there is no such listener. */
    String posted(String number, long limit) throws Exception {
        Listener listener = listeners.get(number);
        return listener == null ? null : Notifications.describe(listener.awaitPosted(limit));
    }

    /** Returns the reply's status. {@code index} and {@code text} count only for the acts that have them. */
    String act(String number, String key, long postTime, String act, int index, String text) throws Exception {
        Listener listener = listeners.get(number);
        Notification notification = listener == null ? null : listener.find(key, postTime);
        if (notification == null) {
            return "changed";
        }
        switch (act) {
            case "dismiss":
                listener.dismiss(key);
                return "ok";
            case "open":
                return status(listener.send(notification.contentIntent, null));
            case "press":
                return status(listener.send(Notifications.actions(notification).get(index).actionIntent, null));
            case "reply":
                return status(listener.reply(Notifications.actions(notification).get(index), text));
            default:
                throw new Refusal("bad request");
        }
    }

    private static String status(boolean sent) {
        return sent ? "ok" : "declined";
    }
}
