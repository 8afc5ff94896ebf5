package mcpd;

import android.app.Notification;
import android.app.PendingIntent;
import android.app.RemoteInput;
import android.content.res.Resources;
import android.os.Build;
import android.os.Bundle;
import android.os.Parcelable;
import android.service.notification.StatusBarNotification;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Notifications as JSON, for listener.rs. */
final class Notifications {
    /** {@code Notification.Action.SEMANTIC_ACTION_CALL}. */
    private static final Integer CALL = 10;

    private Notifications() {}

    static String describe(List<StatusBarNotification> notifications) throws JSONException {
        JSONArray all = new JSONArray();
        for (StatusBarNotification posted : notifications) {
            Notification notification = posted.getNotification();
            JSONObject json = new JSONObject().put("key", posted.getKey()).put("package", posted.getPackageName());
            json.put("posted", posted.getPostTime()).put("when", notification.when);
            json.put("flags", notification.flags & 0xffffffffL).put("category", notification.category);
            try {
                addTexts(json, notification.extras);
                addActions(json, notification);
            } catch (ReflectiveOperationException | RuntimeException unreadable) {
                // An app can put a class of its own among the extras. That must not hide the other notifications.
            }
            all.put(json);
        }
        return all.toString();
    }

    /** The shade's, and then those for watches. */
    static List<Notification.Action> actions(Notification notification) {
        List<Notification.Action> actions = new ArrayList<>();
        if (notification.actions != null) {
            Collections.addAll(actions, notification.actions);
        }
        actions.addAll(new Notification.WearableExtender(notification).getActions());
        return actions;
    }

    private static void addTexts(JSONObject json, Bundle extras) throws JSONException {
        String text = text(extras, Notification.EXTRA_TEXT);
        json.put("title", text(extras, Notification.EXTRA_TITLE)).put("text", text);
        json.put("big_text", text(extras, Notification.EXTRA_BIG_TEXT));
        json.put("own_name", text(extras, Notification.EXTRA_SELF_DISPLAY_NAME));
        int redacted = Resources.getSystem().getIdentifier("redacted_notification_message", "string", "android");
        json.put("is_redacted", redacted != 0 && Resources.getSystem().getString(redacted).equals(text));

        JSONArray lines = new JSONArray();
        CharSequence[] givenLines = extras.getCharSequenceArray(Notification.EXTRA_TEXT_LINES);
        for (CharSequence line : givenLines == null ? new CharSequence[0] : givenLines) {
            lines.put(line == null ? "" : line.toString());
        }
        JSONArray messages = new JSONArray();
        Parcelable[] givenMessages = extras.getParcelableArray(Notification.EXTRA_MESSAGES);
        for (Parcelable given : givenMessages == null ? new Parcelable[0] : givenMessages) {
            // The keys are those of MessagingStyle.Message.toBundle.
            Bundle message = (Bundle) given;
            JSONObject described = new JSONObject().put("sender", text(message, "sender"));
            messages.put(described.put("text", text(message, "text")).put("time", message.getLong("time")));
        }
        json.put("lines", lines).put("messages", messages);
    }

    private static void addActions(JSONObject json, Notification notification)
            throws JSONException, ReflectiveOperationException {
        if (notification.contentIntent != null) {
            json.put("tap", describe(notification.contentIntent));
        }
        JSONArray described = new JSONArray();
        List<Notification.Action> actions = actions(notification);
        for (int index = 0; index < actions.size(); index++) {
            Notification.Action action = actions.get(index);
            if (action != null && action.actionIntent != null) {
                JSONObject one = describe(action.actionIntent).put("index", index);
                one.put("title", action.title == null ? "" : action.title.toString());
                one.put("takes_text", takesText(action)).put("needs_unlock", ask(Hidden.NEEDS_UNLOCK, action));
                one.put("is_call", CALL.equals(ask(Hidden.SEMANTIC_ACTION, action)));
                one.put("is_for_watch", notification.actions == null || index >= notification.actions.length);
                described.put(one);
            }
        }
        json.put("actions", described);
    }

    private static JSONObject describe(PendingIntent intent) throws JSONException, ReflectiveOperationException {
        return new JSONObject().put("creator", intent.getCreatorPackage())
                .put("starts_activity", ask(Hidden.IS_ACTIVITY, intent))
                .put("is_immutable", ask(Hidden.IS_IMMUTABLE, intent));
    }

    private static boolean takesText(Notification.Action action) {
        for (RemoteInput input : action.getRemoteInputs() == null ? new RemoteInput[0] : action.getRemoteInputs()) {
            if (input.getAllowFreeFormInput()) {
                return true;
            }
        }
        return false;
    }

    /** Null, which leaves the key out, on a level that lacks the getter. */
    private static Object ask(Hidden getter, Object target) throws ReflectiveOperationException {
        return getter.existsOn(Build.VERSION.SDK_INT) ? getter.call(target) : null;
    }

    private static String text(Bundle bundle, String key) {
        CharSequence text = bundle.getCharSequence(key);
        return text == null ? null : text.toString();
    }
}
