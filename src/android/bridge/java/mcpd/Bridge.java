package mcpd;

import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.os.Build;
import android.os.Looper;
import android.os.Process;
import java.io.FileDescriptor;
import java.io.FileOutputStream;

/** Binds UiAutomation to stdin and stdout: {@code CLASSPATH=bridge.dex app_process / mcpd.Bridge IDLE_MS}. */
public final class Bridge {
    private Bridge() {}

    public static void main(final String[] args) {
        final Replies replies = new Replies(new FileOutputStream(FileDescriptor.out));
        // Some vendors' framework code prints.
        System.setOut(System.err);
        // From Android 15 the accessibility client needs a running main looper, so the work goes elsewhere.
        Looper.prepareMainLooper();
        new Thread("requests") {
            @Override
            public void run() {
                try {
                    new Server(connect(Looper.getMainLooper()), replies).serve(System.in, Long.parseLong(args[0]));
                } catch (Throwable failure) {
                    replies.send("0", Reply.failed(failure));
                } finally {
                    // Android frees the slot when we die. disconnect() would also put the rotation lock back as it
                    // was at connect(), undoing what the owner has chosen since.
                    Process.killProcess(Process.myPid());
                }
            }
        }.start();
        Looper.loop();
    }

    static UiAutomation connect(Looper events) {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.O) {
            throw new UnsupportedOperationException("it needs Android 8 or later");
        }
        UiAutomation automation = new UiAutomation(events, new UiAutomationConnection());
        automation.connect(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
        return automation;
    }
}
