package mcpd;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.content.pm.PackageManager;
import android.hardware.display.DisplayManager;
import android.view.Display;
import android.view.InputEvent;
import android.view.MotionEvent;
import android.view.accessibility.AccessibilityEvent;
import android.widget.EditText;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.Test;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowMotionEvent;

/** Hidden displays. The display service is Robolectric's, so no activity runs on one and nothing is drawn there. */
@Config(sdk = 37)
public class DisplaysTest extends Views {
    @Test
    @Config(sdk = 26)
    public void anOlderAndroidRefuses() throws Exception {
        Session.Answer answer = Session.greeted().ask("display 360 720 160 0");
        assertEquals("refused it needs Android 14 or later", answer.status() + " " + answer.text());
    }

    @Test
    public void aPhoneThatWouldOpenTheAppInFrontRefuses() throws Exception {
        assertHas(Session.greeted().ask("display 360 720 160 0").text(), "no apps on a second display");
    }

    /** Robolectric's motion events forget their display. */
    @Implements(MotionEvent.class)
    public static class Touches extends ShadowMotionEvent {
        static final List<Integer> displays = new CopyOnWriteArrayList<>();

        @Implementation
        protected void setDisplayId(int display) {
            displays.add(display);
        }
    }

    @Test
    @Config(shadows = Touches.class)
    public void treesAndInputAreThoseOfTheDisplayThatIsNamed() throws Exception {
        Session session = Session.greeted();
        int id = open(session, 0);
        EditText field = field("Title");
        show(field);
        assertFalse(session.ask("on " + id + " tree").text().contains("Title"));

        system.display = id;
        String handle = Session.attribute(session.ask("on " + id + " tree").node("Title"), "handle");
        assertEquals("ok", session.ask("on " + id + " text " + handle + " Milk").status());
        assertEquals("Milk", field.getText().toString());
        session.ask("on " + id + " touch 0 0 5 5 0 1 5 5");
        session.ask("on " + id + " keys 0 0 66 0 0 1 66 0");
        assertEquals(List.of(id, id), Touches.displays);
        assertEquals(List.of(id, id), system.injected.stream().skip(2).map(InputEvent::getDisplayId).toList());
    }

    @Test
    public void aClosedDisplayIsGoneAndTakesNoInput() throws Exception {
        Session session = Session.greeted();
        int id = open(session, 1);
        Display display = activity.getSystemService(DisplayManager.class).getDisplay(id);
        assertTrue(display.isValid());
        assertEquals("ok", session.ask("on " + id + " close").status());
        assertFalse(display.isValid());
        assertEquals("gone", session.ask("on " + id + " touch 0 0 5 5 0 1 5 5").status());
        assertEquals("gone", session.ask("on 0 touch 0 0 5 5 0 1 5 5").status());
        assertTrue(system.injected.isEmpty());
    }

    @Test
    public void eachDisplayCountsItsOwnEventsAndAHiddenOneTheMainOnesWindowsToo() throws Exception {
        Session session = Session.greeted();
        int id = open(session, 0);
        long onMain = session.ask("mark").events();
        send(AccessibilityEvent.TYPE_VIEW_CLICKED, Display.DEFAULT_DISPLAY);
        send(AccessibilityEvent.TYPE_WINDOWS_CHANGED, Display.DEFAULT_DISPLAY);
        send(AccessibilityEvent.TYPE_VIEW_CLICKED, id);
        Session.Answer hidden = session.ask("on " + id + " next 0 60000");
        assertEquals(List.of(1L, 1L), List.of(hidden.events(), hidden.windows()));
        assertEquals(onMain + 2, session.ask("mark").events());
    }

    @Test
    public void aLongGestureOnTheMainDisplayHoldsUpNoOther() throws Exception {
        Session session = Session.greeted();
        int id = open(session, 0);
        session.send("7 touch 0 0 5 5 600000 1 5 5");
        assertEquals("1", session.ask("on " + id + " mark").id());
    }

    @Test
    public void theBridgeStaysWhileItHasADisplay() throws Exception {
        Session session = new Session(3000);
        session.next();
        int id = open(session, 0);
        Thread.sleep(3500);
        assertEquals("ok", session.ask("on " + id + " close").status());
        assertEquals("bye", session.next().status());
    }

    @Test
    public void aFrameLosesThePaddingOfItsRows() {
        byte[] frame = Frame.of(1, 2, ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 9, 9, 9, 9, 5, 6, 7, 8}), 8);
        assertArrayEquals(new byte[] {1, 2, 3, 4, 5, 6, 7, 8}, Arrays.copyOfRange(frame, 16, frame.length));
    }

    private int open(Session session, int unlocked) throws Exception {
        shadowOf(activity.getPackageManager())
                .setSystemFeature(PackageManager.FEATURE_ACTIVITIES_ON_SECONDARY_DISPLAYS, true);
        Session.Answer answer = session.ask("display 360 720 160 " + unlocked);
        assertEquals(answer.text(), "ok", answer.status());
        return Integer.parseInt(answer.text());
    }

    private void send(int type, int display) throws Exception {
        AccessibilityEvent event = new AccessibilityEvent(type);
        event.setDisplayId(display);
        system.send(event);
    }
}
