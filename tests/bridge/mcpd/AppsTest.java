package mcpd;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.app.AlertDialog;
import android.app.Notification;
import android.os.Bundle;
import android.text.SpannableStringBuilder;
import android.text.method.LinkMovementMethod;
import android.text.style.ClickableSpan;
import android.view.ScaleGestureDetector;
import android.view.View;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.LinearLayout;
import android.widget.TextView;
import android.widget.Toast;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** What apps do beside showing plain views. */
public class AppsTest extends Views {
    @Test
    public void aHungAppLeavesOnlyItsOwnWindowEmpty() throws Exception {
        system.hungWindow = show(label("Frozen")).getRootView();
        new AlertDialog.Builder(activity).setMessage("Close it?").show();
        settle();
        String tree = Session.greeted().ask("tree").text();
        assertHas(tree, "Close it?");
        assertHas(tree, "unresponsive=\"true\"></window>");
    }

    @Test
    public void aTapOnAHungAppIsAnswered() throws Exception {
        system.neverHandlesInput = true;
        Session session = Session.greeted();
        long start = Events.now();
        assertEquals("ok", session.ask("touch 0 0 10 20 0 1 10 20").status());
        assertTrue(Events.now() - start < 30_000);
    }

    @Test
    public void readsThroughAnInvisibleParentOnlyInAWebPage() throws Exception {
        LinearLayout page = column(invisible(column(label("On the page"))));
        show(described(page, info -> info.setClassName("android.webkit.WebView")), invisible(column(label("Hidden"))));
        String tree = Session.greeted().ask("tree").text();
        assertHas(tree, "On the page");
        assertFalse(tree.contains("Hidden"));
    }

    @Test
    public void listsToastsAndNotNotifications() throws Exception {
        Session session = Session.greeted();
        announce(Toast.class, "Saved 好", null);
        announce(Notification.class, "Your code is 1234", new Notification());
        session.ask("quiet 300 30000");
        String toasts = session.ask("tree").text().split("</displays>")[1];
        assertTrue(toasts, toasts.matches("\ntoast \\d+ \\d+ com.example Saved%20%E5%A5%BD"));
    }

    @Test
    public void performsALabelledAction() throws Exception {
        TextView mail = label("Mail");
        mail.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo info) {
                super.onInitializeAccessibilityNodeInfo(host, info);
                info.addAction(new AccessibilityNodeInfo.AccessibilityAction(0x7f0a0001, "Archive"));
            }

            @Override
            public boolean performAccessibilityAction(View host, int action, Bundle arguments) {
                mail.setText("Performed " + Integer.toHexString(action));
                return true;
            }
        });
        show(mail);
        try (Daemon daemon = new Daemon(new Session(600_000))) {
            assertHas(daemon.call("tap_screen", Map.of("text", "Mail", "action", "archive")), "Performed 7f0a0001");
        }
    }

    @Test
    public void tapsOneOfTwoLinksInAParagraph() throws Exception {
        TextView opened = label("Nothing");
        SpannableStringBuilder text = new SpannableStringBuilder("😀 By going on you accept our ");
        for (String name : List.of("Terms", "Privacy Policy")) {
            text.append(name, new ClickableSpan() {
                @Override
                public void onClick(View widget) {
                    opened.setText("Opened " + name.length());
                }
            }, 0).append(", which we change at times, and ");
        }
        TextView paragraph = label("");
        paragraph.setText(text);
        paragraph.setMovementMethod(LinkMovementMethod.getInstance());
        show(paragraph, opened);
        try (Daemon daemon = new Daemon(new Session(600_000))) {
            assertHas(daemon.call("tap_screen", Map.of("text", "Terms")), "Opened 5");
            assertHas(daemon.call("tap_screen", Map.of("text", "privacy policy")), "Opened 14");
        }
    }

    @Test
    public void androidTakesAPinchForAZoom() throws Exception {
        float[] scale = {1};
        ScaleGestureDetector detector =
                new ScaleGestureDetector(activity, new ScaleGestureDetector.SimpleOnScaleGestureListener() {
                    @Override
                    public boolean onScale(ScaleGestureDetector pinch) {
                        scale[0] *= pinch.getScaleFactor();
                        return true;
                    }
                });
        TextView map = label("Map");
        map.setHeight(700);
        map.setOnTouchListener((view, event) -> detector.onTouchEvent(event));
        show(map);
        try (Daemon daemon = new Daemon(new Session(600_000))) {
            daemon.call("swipe_screen", Map.of("text", "Map", "zoom", "in"));
            assertTrue("in: " + scale[0], scale[0] > 1.5);
            scale[0] = 1;
            daemon.call("swipe_screen", Map.of("text", "Map", "zoom", "out"));
            assertTrue("out: " + scale[0], scale[0] < 0.7);
        }
    }

    /** As ToastPresenter and NotificationManagerService do. */
    @SuppressWarnings("deprecation") // Level 26 makes events only with obtain().
    private void announce(Class<?> type, String text, Notification notification) throws Exception {
        AccessibilityEvent event = AccessibilityEvent.obtain(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED);
        event.setClassName(type.getName());
        event.setPackageName("com.example");
        event.setParcelableData(notification);
        event.getText().add(text);
        system.send(event);
    }

    private LinearLayout column(View child) {
        LinearLayout column = new LinearLayout(activity);
        column.addView(child);
        return column;
    }

    private static View invisible(View view) {
        return described(view, info -> info.setVisibleToUser(false));
    }
}
