package mcpd;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import android.app.ActivityOptions;
import android.app.INotificationManager;
import android.app.Notification;
import android.app.PendingIntent;
import android.app.RemoteInput;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.pm.ParceledListSlice;
import android.content.res.Resources;
import android.net.Uri;
import android.os.Build;
import android.os.Bundle;
import android.os.Handler;
import android.os.UserHandle;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Test;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowPendingIntent;

/** Real notifications through the framework's own listener class, with a stand-in for the notification manager. */
@Config(shadows = {NotificationsTest.Manager.class, NotificationsTest.Intents.class})
@SuppressWarnings("deprecation")
public class NotificationsTest extends Views {
    private static final String APP = "com.tencent.mm";
    private static final Map<String, StatusBarNotification> ACTIVE = new ConcurrentHashMap<>();
    private static final Map<NotificationListenerService, ComponentName> LISTENERS = new ConcurrentHashMap<>();
    private static final List<Sent> SENT = new CopyOnWriteArrayList<>();

    private record Sent(String action, Intent filled, Bundle options) {}

    @Implements(NotificationListenerService.class)
    public static class Manager {
        @RealObject
        private NotificationListenerService service;

        @Implementation
        protected INotificationManager getNotificationInterface() {
            Class<?>[] types = {INotificationManager.class};
            return (INotificationManager) Proxy.newProxyInstance(types[0].getClassLoader(), types,
                    (proxy, method, arguments) -> answer(method.getName(), arguments));
        }

        private Object answer(String method, Object[] arguments) {
            switch (method) {
                case "registerListener" -> LISTENERS.put(service, (ComponentName) arguments[1]);
                case "unregisterListener" -> LISTENERS.remove(service);
                case "cancelNotificationsFromListener" -> ACTIVE.remove(((String[]) arguments[1])[0]);
                case "getActiveNotificationsFromListener" -> {
                    List<StatusBarNotification> found = new ArrayList<>(ACTIVE.values());
                    found.removeIf(it -> arguments[1] instanceof String[] keys && !it.getKey().equals(keys[0]));
                    return new ParceledListSlice<>(found);
                }
                default -> throw new AssertionError(method);
            }
            return null;
        }
    }

    @Implements(PendingIntent.class)
    public static class Intents extends ShadowPendingIntent {
        @Implementation
        @Override
        public boolean isActivity() {
            return isActivityIntent();
        }

        @Implementation
        @Override
        protected void send(Context context, int code, Intent filled, PendingIntent.OnFinished finished,
                Handler handler, String permission, Bundle options) throws PendingIntent.CanceledException {
            if (isCanceled()) {
                throw new PendingIntent.CanceledException();
            }
            SENT.add(new Sent(getSavedIntent().getAction(), filled, options));
        }
    }

    @Before
    public void emptyTheShade() {
        ACTIVE.clear();
        LISTENERS.clear();
        SENT.clear();
    }

    @Test
    public void hearsOnlyWhileAskedAndInTheShellsName() throws Exception {
        Session session = Session.greeted();
        Notification old = builder().setStyle(new Notification.InboxStyle().addLine("a").addLine("b")).build();
        post(1, old);
        assertEquals("[\"a\",\"b\"]", first(session.ask("listen 1")).getJSONArray("lines").toString());
        assertNull("its views were inflated", old.contentView);
        assertEquals("com.android.shell", LISTENERS.values().iterator().next().getPackageName());
        assertEquals("[]", session.ask("posted 1 0").text());

        session.send("2 posted 1 90000");
        assertEquals("a wait holds up no other request", "1", session.ask("mark").id());
        post(2, builder().setStyle(new Notification.BigTextStyle().bigText("验证码 \"1\"\n")).build());
        assertEquals("验证码 \"1\"\n", first(session.next()).getString("big_text"));

        session.send("3 posted 1 90000");
        session.ask("unlisten 1");
        session.next();
        assertTrue(LISTENERS.isEmpty());
    }

    @Test
    public void describesWhatEachActionDoes() throws Exception {
        boolean isRecent = Build.VERSION.SDK_INT >= 35;
        Notification.Action.Builder call = action("Call", PendingIntent.FLAG_IMMUTABLE);
        Notification.Builder builder = builder().extend(new Notification.WearableExtender().addAction(reply()));
        if (isRecent) {
            call.setAuthenticationRequired(true).setSemanticAction(Notification.Action.SEMANTIC_ACTION_CALL);
            Resources system = Resources.getSystem();
            builder.setContentText(system.getString(com.android.internal.R.string.redacted_notification_message));
        }
        post(1, builder.addAction(call.build()).build());
        JSONObject described = first(Session.greeted().ask("listen 1"));
        assertEquals(isRecent, described.getBoolean("is_redacted"));
        assertTrue(described.getJSONObject("tap").getBoolean("starts_activity"));
        JSONArray actions = described.getJSONArray("actions");
        for (String flag : List.of("is_call", "needs_unlock", "is_immutable")) {
            assertEquals(flag, isRecent, actions.getJSONObject(0).optBoolean(flag));
        }
        for (String flag : List.of("takes_text", "is_for_watch")) {
            assertFalse(flag, actions.getJSONObject(0).getBoolean(flag));
            assertTrue(flag, actions.getJSONObject(1).getBoolean(flag));
        }
    }

    @Test
    public void actsOnlyOnThePostThatWasRead() throws Exception {
        Notification notification = builder().addAction(reply()).build();
        StatusBarNotification posted = post(1, notification);
        Session session = Session.greeted();
        session.ask("listen 1");
        String act = "act 1 " + Uri.encode(posted.getKey()) + " ";
        assertEquals("changed", session.ask(act + (posted.getPostTime() - 1) + " open 0 ").status());
        notification.actions[0].actionIntent.cancel();
        assertEquals("declined", session.ask(act + posted.getPostTime() + " reply 0 a").status());
        assertEquals(List.of(), SENT);
        assertEquals("ok", session.ask(act + posted.getPostTime() + " open 0 ").status());
        assertEquals("open", SENT.get(0).action);
        if (Build.VERSION.SDK_INT >= 34) {
            int mode = ActivityOptions.fromBundle(SENT.get(0).options).getPendingIntentBackgroundActivityStartMode();
            assertEquals(ActivityOptions.MODE_BACKGROUND_ACTIVITY_START_ALLOWED, mode);
        }
    }

    @Test
    public void theRealDaemonHearsAConversationRepliesAndDismisses() throws Exception {
        long now = System.currentTimeMillis();
        Notification.MessagingStyle style = new Notification.MessagingStyle("Me").setConversationTitle("Family");
        style.addMessage("Where?", now, (CharSequence) null).addMessage("到了吗", now, "Ann");
        post(1, builder().setStyle(style).addAction(action("Mute", 0).build()).addAction(reply()).build());
        try (Daemon daemon = new Daemon(new Session(600_000))) {
            String heard = daemon.call("wait_for_message", Map.of("from", "ann", "since", "2001-01-01"));
            assertTrue(heard, heard.contains("到了吗") && heard.contains("takes a reply, buttons \"Mute\""));
            assertFalse(heard, heard.contains("Where?"));
            String id = heard.split(" id=")[1].split(",")[0];
            daemon.call("act_on_notification", Map.of("id", id, "text", "快了 +5%"));
            daemon.call("act_on_notification", Map.of("id", id, "button", "mute"));
            daemon.call("act_on_notification", Map.of("id", id, "action", "dismiss"));
        }
        assertEquals(List.of("Reply", "Mute"), SENT.stream().map(Sent::action).toList());
        assertEquals("快了 +5%", RemoteInput.getResultsFromIntent(SENT.get(0).filled).getCharSequence("answer"));
        assertTrue(ACTIVE.isEmpty());
    }

    private Notification.Builder builder() {
        return new Notification.Builder(activity, "chats").setSmallIcon(android.R.drawable.ic_dialog_email)
                .setContentTitle("Family")
                .setContentIntent(PendingIntent.getActivity(activity, 0, new Intent("open"), 0));
    }

    private Notification.Action.Builder action(String title, int flags) {
        PendingIntent intent = PendingIntent.getBroadcast(activity, 0, new Intent(title), flags);
        return new Notification.Action.Builder(0, title, intent);
    }

    private Notification.Action reply() {
        return action("Reply", 0).addRemoteInput(new RemoteInput.Builder("answer").build()).build();
    }

    private static StatusBarNotification post(int id, Notification notification) {
        StatusBarNotification posted = new StatusBarNotification(APP, APP, id, null, 10000, 0, 0, notification,
                UserHandle.of(0), 1_700_000_000_000L + id);
        ACTIVE.put(posted.getKey(), posted);
        LISTENERS.keySet().forEach(listener -> listener.onNotificationPosted(posted, null));
        return posted;
    }

    private static JSONObject first(Session.Answer answer) throws Exception {
        assertEquals(answer.text(), "ok", answer.status());
        return new JSONArray(answer.text()).getJSONObject(0);
    }
}
