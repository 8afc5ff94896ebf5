package mcpd;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.KeyguardManager;
import android.content.ClipData;
import android.content.ClipboardManager;
import android.content.Context;
import android.graphics.Typeface;
import android.net.Uri;
import android.os.PersistableBundle;
import android.text.Spanned;
import android.text.style.StyleSpan;
import android.widget.EditText;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.Test;
import org.robolectric.util.ReflectionHelpers;

/** The Context is made as on a phone. The services behind its managers are Robolectric's. */
public class ContextTest extends Views {
    private final ShellContext.Lazy context = new ShellContext.Lazy();
    private final Clipboard clipboard = new Clipboard(context);

    @Test
    public void theClipboardIsAskedInTheShellsName() throws Exception {
        Context used = ReflectionHelpers.getField(manager(), "mContext");
        assertEquals("com.android.shell", used.getOpPackageName());
    }

    @Test
    public void tellsTheLock() throws Exception {
        Session session = Session.greeted();
        assertEquals("awake unlocked", session.ask("lock").text());
        shadowOf(activity.getSystemService(KeyguardManager.class)).setKeyguardLocked(true);
        assertEquals("awake locked", session.ask("lock").text());
    }

    @Test
    public void workThatFailsOrHangsIsRefusedAndSpoilsNoOther() throws Exception {
        assertThrows(Refusal.class, () -> context.use(shell -> shell.getSystemService("no such").toString()));
        assertEquals("com.android.shell", context.use(Context::getPackageName));
        CountDownLatch never = new CountDownLatch(1);
        assertThrows(Refusal.class, () -> context.use(shell -> never.await(90, TimeUnit.SECONDS)));
        never.countDown();
    }

    @Test
    public void putsTheOldClipBackWhole() throws Exception {
        manager().setPrimaryClip(ClipData.newHtmlText("label", "old", "<b>old</b>"));
        assertTrue(clipboard.hold("first") && clipboard.hold("second"));
        assertEquals("second", first().getText().toString());
        clipboard.restore();
        assertEquals("<b>old</b>", first().getHtmlText());
    }

    @Test
    public void readsNeitherASensitiveClipNorAHeldTextAndACopyWaitsForThePaste() throws Exception {
        ClipData password = ClipData.newPlainText(null, "secret");
        PersistableBundle extras = new PersistableBundle();
        extras.putBoolean("android.content.extra.IS_SENSITIVE", true);
        password.getDescription().setExtras(extras);
        manager().setPrimaryClip(password);
        assertEquals("sensitive", clipboard.read());
        manager().setPrimaryClip(ClipData.newRawUri("picture", Uri.parse("content://pictures/1")));
        assertEquals("other", clipboard.read());

        clipboard.copy("old");
        assertTrue(clipboard.hold("typed"));
        assertEquals("text old", clipboard.read());
        clipboard.copy("new");
        assertEquals("typed", first().getText().toString());
        clipboard.restore();
        assertEquals("new", first().getText().toString());
    }

    @Test
    public void leavesWhatWasCopiedMeanwhileAndWhatItCouldNotPutBack() throws Exception {
        assertTrue(clipboard.hold("typed"));
        Uri picture = Uri.parse("content://pictures/1");
        manager().setPrimaryClip(ClipData.newRawUri("picture", picture));
        clipboard.restore();
        assertFalse(clipboard.hold("typed"));
        assertEquals(picture, first().getUri());
    }

    @Test
    public void theRealDaemonKeepsANotesStylingAndTheClipboard() throws Exception {
        ClipboardManager owners = activity.getSystemService(ClipboardManager.class);
        owners.setPrimaryClip(ClipData.newPlainText(null, "the owner's"));
        EditText note = field("Note");
        StyleSpan bold = new StyleSpan(Typeface.BOLD);
        note.getText().append("Bold").setSpan(bold, 0, 4, Spanned.SPAN_EXCLUSIVE_EXCLUSIVE);
        note.setSelection(4);
        show(note);
        note.requestFocus();
        try (Daemon daemon = new Daemon(new Session(600_000))) {
            daemon.call("send_text", Map.of("text_to_send", "你好"));
        }
        assertEquals("Bold你好", note.getText().toString());
        assertEquals(4, note.getText().getSpanEnd(bold));
        assertEquals("the owner's", owners.getPrimaryClip().getItemAt(0).getText().toString());
    }

    private ClipboardManager manager() throws Exception {
        return context.use(shell -> (ClipboardManager) shell.getSystemService(Context.CLIPBOARD_SERVICE));
    }

    private ClipData.Item first() throws Exception {
        return manager().getPrimaryClip().getItemAt(0);
    }
}
