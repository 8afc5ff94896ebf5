package mcpd;

import android.app.ActivityOptions;
import android.app.Notification;
import android.app.PendingIntent;
import android.app.RemoteInput;
import android.content.ComponentName;
import android.content.Context;
import android.content.ContextWrapper;
import android.content.Intent;
import android.content.pm.ApplicationInfo;
import android.os.Build;
import android.os.Bundle;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Hears notifications as System UI does, which the shell user may since it holds STATUS_BAR_SERVICE. */
final class Listener {
    private static final int ALL_USERS = -1;
    /** {@code ActivityOptions.MODE_BACKGROUND_ACTIVITY_START_ALLOWED}. */
    private static final int START_ALLOWED = 1;
    private static final int MOST_QUEUED = 1000;

    private final Context context;
    private final List<StatusBarNotification> queue = new ArrayList<>();
    private boolean closed;

    private final NotificationListenerService service = new NotificationListenerService() {
        @Override
        public void onNotificationPosted(StatusBarNotification posted) {
            add(posted);
        }
    };

    Listener(Context shell) throws ReflectiveOperationException {
        // For an old target the framework inflates each notification's views (maybePopulateRemoteViews).
        final ApplicationInfo info = new ApplicationInfo(shell.getApplicationInfo());
        info.targetSdkVersion = Build.VERSION_CODES.CUR_DEVELOPMENT;
        context = new ContextWrapper(shell) {
            @Override
            public ApplicationInfo getApplicationInfo() {
                return info;
            }
        };
        // Android 15 redacts no one-time code for a package that is signed with the platform's key, as the shell's is
        // (NotificationManagerService, isAppTrustedNotificationListenerService).
        Hidden.REGISTER_LISTENER.call(service, context, new ComponentName(shell.getPackageName(), "mcpd"), ALL_USERS);
    }

    void close() throws ReflectiveOperationException {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        Hidden.UNREGISTER_LISTENER.call(service);
    }

    List<StatusBarNotification> active(String... keys) throws Refusal {
        StatusBarNotification[] active = service.getActiveNotifications(keys.length == 0 ? null : keys);
        if (active == null) {
            throw new Refusal("Android did not list the notifications");
        }
        return Arrays.asList(active);
    }

    /** Those posted since the last call, as soon as there is one or after {@code limit} milliseconds. */
    synchronized List<StatusBarNotification> awaitPosted(long limit) throws InterruptedException {
        long end = Events.now() + limit;
        for (long left = limit; queue.isEmpty() && !closed && left > 0; left = end - Events.now()) {
            wait(left);
        }
        List<StatusBarNotification> posted = new ArrayList<>(queue);
        queue.clear();
        return posted;
    }

    private synchronized void add(StatusBarNotification posted) {
        if (queue.size() == MOST_QUEUED) {
            queue.remove(0);
        }
        queue.add(posted);
        notifyAll();
    }

    /** Null if it is gone, or was posted again since. */
    Notification find(String key, long postTime) throws Refusal {
        List<StatusBarNotification> found = active(key);
        return found.isEmpty() || found.get(0).getPostTime() != postTime ? null : found.get(0).getNotification();
    }

    void dismiss(String key) {
        service.cancelNotification(key);
    }

    /** Returns false, as {@link #send} does, if the app has cancelled the intent. */
    boolean reply(Notification.Action action, String text) throws ReflectiveOperationException {
        Bundle results = new Bundle();
        for (RemoteInput input : action.getRemoteInputs()) {
            if (input.getAllowFreeFormInput()) {
                results.putCharSequence(input.getResultKey(), text);
            }
        }
        Intent filled = new Intent().addFlags(Intent.FLAG_RECEIVER_FOREGROUND);
        RemoteInput.addResultsToIntent(action.getRemoteInputs(), filled, results);
        return send(action.actionIntent, filled);
    }

    boolean send(PendingIntent intent, Intent filled) throws ReflectiveOperationException {
        ActivityOptions options = ActivityOptions.makeBasic();
        // From Android 14 a sender must say that it lends its right to start an activity (PendingIntentRecord).
        if (Hidden.ALLOW_BACKGROUND_START.existsOn(Build.VERSION.SDK_INT)) {
            Hidden.ALLOW_BACKGROUND_START.call(options, START_ALLOWED);
        }
        try {
            intent.send(context, 0, filled, null, null, null, options.toBundle());
            return true;
        } catch (PendingIntent.CanceledException cancelled) {
            return false;
        }
    }
}
