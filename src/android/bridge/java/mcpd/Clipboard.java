package mcpd;

import android.content.ClipData;
import android.content.ClipDescription;
import android.content.ClipboardManager;
import android.content.Context;
import android.os.Build;
import android.os.PersistableBundle;

/** Reads and writes the clipboard, or holds a text there for one paste and then puts back what was there. */
final class Clipboard {
    /** System UI shows no preview of a clip that the shell marks so (its ClipboardListener). */
    private static final String NO_PREVIEW = "com.android.systemui.SUPPRESS_CLIPBOARD_OVERLAY";
    /** Asks keyboards not to show it. */
    private static final String SENSITIVE = "android.content.extra.IS_SENSITIVE";

    private final ShellContext.Lazy context;
    /** The text that is on the clipboard in place of {@code saved}, or null. */
    private volatile String held;
    private ClipData saved;

    Clipboard(ShellContext.Lazy context) {
        this.context = context;
    }

    /** Gives "text" and the text, "empty", "sensitive" or "other". During a paste it reads what will be put back. */
    String read() throws Refusal, InterruptedException {
        return context.use(new ShellContext.Work<String>() {
            @Override
            public String run(Context shell) {
                ClipData clip = held == null ? manager(shell).getPrimaryClip() : saved;
                if (clip == null || clip.getItemCount() == 0) {
                    return "empty";
                }
                PersistableBundle extras = clip.getDescription().getExtras();
                if (extras != null && extras.getBoolean(SENSITIVE)) {
                    return "sensitive";
                }
                CharSequence text = clip.getItemAt(0).getText();
                return text == null ? "other" : "text " + text;
            }
        });
    }

    /** During a paste the text waits for {@link #restore}, or it would be pasted in place of the one that is held. */
    void copy(final String text) throws Refusal, InterruptedException {
        context.use(new ShellContext.Work<Void>() {
            @Override
            public Void run(Context shell) {
                ClipData clip = ClipData.newPlainText(null, text);
                if (held == null) {
                    manager(shell).setPrimaryClip(clip);
                } else {
                    saved = clip;
                }
                return null;
            }
        });
    }

    /** Returns false, with nothing changed, if what the clipboard holds could not be put back. */
    boolean hold(final String text) throws Refusal, InterruptedException {
        restore();
        return context.use(new ShellContext.Work<Boolean>() {
            @Override
            public Boolean run(Context shell) throws Refusal {
                ClipboardManager manager = manager(shell);
                saved = manager.getPrimaryClip();
                if (refersToContent(saved)) {
                    return false;
                }
                held = text;
                write(manager, ClipData.newPlainText(null, text), NO_PREVIEW, SENSITIVE);
                // Android drops a write that it does not allow, and a paste would then give away the old content.
                if (!holds(manager, text)) {
                    throw new Refusal("Android did not take the text");
                }
                return true;
            }
        });
    }

    /** Leaves alone what somebody has copied since. */
    void restore() throws Refusal, InterruptedException {
        if (held == null) {
            return;
        }
        context.use(new ShellContext.Work<Void>() {
            @Override
            public Void run(Context shell) throws ReflectiveOperationException {
                ClipboardManager manager = manager(shell);
                // A locked phone reads as empty, and still takes a write.
                if (!manager.hasPrimaryClip() || holds(manager, held)) {
                    if (saved == null && Hidden.CLEAR_CLIPBOARD.existsOn(Build.VERSION.SDK_INT)) {
                        Hidden.CLEAR_CLIPBOARD.call(manager);
                    } else {
                        write(manager, saved == null ? ClipData.newPlainText(null, "") : saved, NO_PREVIEW);
                    }
                }
                held = null;
                saved = null;
                return null;
            }
        });
    }

    private static ClipboardManager manager(Context shell) {
        return (ClipboardManager) shell.getSystemService(Context.CLIPBOARD_SERVICE);
    }

    /** The right to read a clip's URI ends when another clip takes its place (ClipboardService.revokeUris). */
    private static boolean refersToContent(ClipData clip) {
        for (int at = 0; clip != null && at < clip.getItemCount(); at++) {
            if (clip.getItemAt(at).getUri() != null || clip.getItemAt(at).getIntent() != null) {
                return true;
            }
        }
        return false;
    }

    private static boolean holds(ClipboardManager manager, String text) {
        ClipData clip = manager.getPrimaryClip();
        CharSequence found = clip == null || clip.getItemCount() == 0 ? null : clip.getItemAt(0).getText();
        return found != null && text.contentEquals(found);
    }

    private static void write(ClipboardManager manager, ClipData clip, String... flags) {
        ClipDescription description = clip.getDescription();
        PersistableBundle extras = description.getExtras() == null ? new PersistableBundle() : description.getExtras();
        for (String flag : flags) {
            extras.putBoolean(flag, true);
        }
        description.setExtras(extras);
        manager.setPrimaryClip(clip);
    }
}
