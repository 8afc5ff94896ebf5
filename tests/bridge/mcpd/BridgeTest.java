package mcpd;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.app.Activity;
import android.app.AlertDialog;
import android.app.UiAutomation;
import android.graphics.Color;
import android.text.InputType;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.Button;
import android.widget.EditText;
import android.widget.HorizontalScrollView;
import android.widget.LinearLayout;
import android.widget.Switch;
import android.widget.TextView;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.robolectric.Robolectric;

/** The bridge's classes, as they were compiled for the dex: trees, events, input and the request loop. */
public class BridgeTest extends Views {
    @Test
    public void holdsTheProtocolVectors() throws Exception {
        new Vectors().play(new Session(600_000), screen -> {
            if (screen.equals("form")) {
                show(named("title", field("Title")));
            } else {
                activity = Robolectric.buildActivity(Activity.class).setup().get();
                show(named("brightness", slider()));
            }
        });
    }

    @Test
    public void leavesAccessibilityServicesRunning() throws Exception {
        Session.greeted();
        assertEquals(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES, system.connectFlags);
    }

    @Test
    public void readsEveryWindowAndOnlyWhatShows() throws Exception {
        Switch wifi = new Switch(activity);
        wifi.setText("Wi-Fi");
        wifi.setId(android.R.id.toggle);
        wifi.setChecked(true);
        EditText password = field("PIN");
        password.setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD);
        password.setText("hunter2");
        TextView hidden = label("Hidden");
        hidden.setVisibility(View.INVISIBLE);
        HorizontalScrollView strip = new HorizontalScrollView(activity);
        strip.addView(label("wide ".repeat(100)));
        show(wifi, password, hidden, strip);
        new AlertDialog.Builder(activity).setMessage("Delete it?").show();
        settle();

        Session.Answer tree = Session.greeted().ask("tree");
        assertEquals(3, tree.text().split("<window ").length);
        assertTrue(tree.text().indexOf("Delete it?") < tree.text().indexOf("Wi-Fi"));
        assertHas(tree.node("Wi-Fi"), "resource-id=\"android:id/toggle\" class=\"android.widget.Switch\"");
        assertHas(tree.node("Wi-Fi"), "checkable=\"true\" checked=\"true\"");
        assertHas(tree.node("hint=\"PIN\""), "password=\"true\"");
        assertHas(tree.node("HorizontalScrollView"), "sideways=\"true\"");
        assertFalse(tree.text().contains("hunter2") || tree.text().contains("Hidden"));
    }

    @Test
    public void readsTheActiveWindowWhenNoneIsListed() throws Exception {
        show(label("Alone"));
        system.listsNoWindows = true;
        Session.Answer tree = Session.greeted().ask("tree");
        assertHas(tree.text(), "?><hierarchy><node");
        assertHas(tree.text(), "text=\"Alone\"");
    }

    @Test
    public void keepsAnyTextWellFormed() throws Exception {
        show(label("a\0b\ud800c\uffff\"<&>\n😀"));
        assertHas(Session.greeted().ask("tree").text(), "text=\"a.b.c.&#34;&#60;&#38;&#62;&#10;😀\"");
    }

    @Test
    public void skipsChildrenThatAreGoneOrAreTheirOwnAncestors() throws Exception {
        TextView liar = label("Liar");
        liar.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo info) {
                super.onInitializeAccessibilityNodeInfo(host, info);
                info.addChild(label("Detached"));
                info.addChild((View) host.getParent());
            }
        });
        show(liar, label("After"));
        String tree = Session.greeted().ask("tree").text();
        assertEquals(tree, 2, tree.split("Liar").length);
        assertHas(tree, "After");
    }

    @Test
    public void neverServesACachedTree() throws Exception {
        TextView label = label("Before");
        LinearLayout column = show(label);
        // Asking for a root always refreshes its first 50 descendants.
        for (int filler = 0; filler < 120; filler++) {
            column.addView(new View(activity), 0, new LinearLayout.LayoutParams(10, 1));
        }
        settle();
        Session session = Session.greeted();
        system.dropsEvents = true;
        assertHas(session.ask("tree").text(), "Before");
        label.setText("After");
        settle();
        // Read by hand, the cache does give the old text.
        assertHas(SystemServer.beside(() -> texts(session.automation.getWindows().get(0).getRoot())), "Before");
        assertHas(session.ask("tree").text(), "After");
    }

    @Test
    public void eventsKeepItFromBeingQuiet() throws Exception {
        Button button = new Button(activity);
        show(button);
        Session session = Session.greeted();
        Session.Answer before = session.ask("mark");
        button.post(new Runnable() {
            @Override
            public void run() {
                button.performClick();
                button.postDelayed(this, 10);
            }
        });
        Session.Answer after = session.ask("quiet 1400 1500");
        assertEquals("timeout", after.status());
        assertTrue(after.events() > before.events());
        assertEquals(before.windows(), after.windows());
    }

    @Test
    public void aDialogCountsAsAChangeOfWindows() throws Exception {
        Session session = Session.greeted();
        long before = session.ask("mark").windows();
        new AlertDialog.Builder(activity).setMessage("Sure?").show();
        settle();
        session.ask("quiet 100 30000");
        assertTrue(session.ask("mark").windows() > before);
    }

    @Test
    public void aWindowThatTurnsSecureCountsAsAChangeThoughNoEventTells() throws Exception {
        show(label("Balance"));
        system.dropsEvents = true;
        Session session = Session.greeted();
        long before = session.ask("tree").windows();
        assertEquals(before, session.ask("tree").windows());
        activity.getWindow().addFlags(WindowManager.LayoutParams.FLAG_SECURE);
        assertEquals(before + 1, session.ask("tree").windows());
        Wiring.Dumps.refused = true;
        try {
            session.ask("tree");
            assertEquals(before + 3, session.ask("tree").windows());
        } finally {
            Wiring.Dumps.refused = false;
        }
    }

    @Test
    public void injectsAFingerOnTheTouchscreen() throws Exception {
        Session session = Session.greeted();
        assertEquals("ok", session.ask("touch 0 0 10 20 60 2 30 40 0 1 30 40").status());
        List<MotionEvent> events = system.injected.stream().map(MotionEvent.class::cast).toList();
        assertEquals(
                List.of("0 10.0 20.0", "2 30.0 40.0", "1 30.0 40.0"),
                events.stream().map(event -> event.getAction() + " " + event.getX() + " " + event.getY()).toList());
        for (MotionEvent event : events) {
            assertEquals(InputDevice.SOURCE_TOUCHSCREEN, event.getSource());
            assertEquals(MotionEvent.TOOL_TYPE_FINGER, event.getToolType(0));
            assertEquals(events.get(0).getEventTime(), event.getDownTime());
        }

        // Only the last event waits for the app.
        assertEquals(List.of(1, 0, 2), system.injectionModes);

        system.refusesInput = true;
        Session.Answer refusal = session.ask("touch 0 0 10 20 0 1 10 20");
        assertEquals("refused", refusal.status());
        assertHas(refusal.text(), "INJECT_EVENTS");
    }

    @Test
    public void givesAFrameAsScreencapWould() throws Exception {
        // Robolectric's build of Skia keeps blue where Android's keeps red, so their order cannot be checked here.
        show().setBackgroundColor(Color.rgb(50, 100, 50));
        ByteBuffer frame = ByteBuffer.wrap(Session.greeted().ask("frame").body()).order(ByteOrder.LITTLE_ENDIAN);
        assertEquals(List.of(360, 720, 1, 1), List.of(frame.getInt(), frame.getInt(), frame.getInt(), frame.getInt()));
        assertEquals(360 * 720 * 4, frame.remaining());
        int middle = 16 + (360 * 360 + 180) * 4;
        assertArrayEquals(new byte[] {50, 100, 50, -1}, Arrays.copyOfRange(frame.array(), middle, middle + 4));
    }

    @Test
    public void saysGoodbyeWhenIdleButNotDuringAWait() throws Exception {
        Session session = new Session(1000);
        session.send("1 next 999999 1500");
        List<String> statuses = List.of(session.next().status(), session.next().status(), session.next().status());
        assertEquals(List.of("ok", "timeout", "bye"), statuses);
        assertTrue(session.server.join(Duration.ofSeconds(90)));
    }

    @Test
    public void endsWithItsInputEvenDuringAWait() throws Exception {
        Session session = Session.greeted();
        session.send("1 next 999999 600000");
        session.requests.close();
        assertTrue(session.server.join(Duration.ofSeconds(90)));
    }

    @Test
    public void answersTheRealDaemon() throws Exception {
        EditText note = field("Note");
        TextView status = label("Unsaved");
        Button save = new Button(activity);
        save.setAllCaps(false);
        save.setText("Save");
        save.setOnClickListener(view -> status.setText("Saved " + note.length()));
        show(note, save, status);
        String text = "café 你好 שלום 😀 100%s \"quoted\" & <more>";

        try (Daemon daemon = new Daemon(new Session(600_000))) {
            assertHas(daemon.call("get_ui_dump", Map.of()), "\"Unsaved\"");
            daemon.call("send_text", Map.of("text_to_send", text, "text", "Note"));
            assertEquals(text, note.getText().toString());
            assertHas(daemon.call("tap_screen", Map.of("text", "Save")), "\"Saved " + text.length() + "\"");
            assertHas(daemon.call("get_screenshot", Map.of()), "image/");
            assertHas(daemon.call("get_device_info", Map.of()), "which is running");
        }
    }
}
