package mcpd;

import android.accessibilityservice.IAccessibilityServiceClient;
import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.hardware.input.InputManager;
import android.hardware.input.InputManagerGlobal;
import android.os.Binder;
import android.view.InputEvent;
import android.view.View;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowAccessibilityManager;
import org.robolectric.shadows.ShadowBinder;

/** Leads the framework's binder calls to {@link SystemServer}, and takes Robolectric's own fakes out of the way. */
public final class Wiring {
    private Wiring() {}

    @Implements(UiAutomationConnection.class)
    public static class Connection {
        @Implementation
        protected void connect(IAccessibilityServiceClient client, int flags) throws Exception {
            SystemServer.current.connect(client, flags);
        }
    }

    @Implements(value = InputManager.class, maxSdk = 33)
    public static class Injector {
        @Implementation
        protected boolean injectInputEvent(InputEvent event, int mode) throws Exception {
            return SystemServer.current.inject(event, mode);
        }
    }

    @Implements(value = InputManagerGlobal.class, minSdk = 34)
    public static class GlobalInjector {
        @Implementation
        protected boolean injectInputEvent(InputEvent event, int mode) throws Exception {
            return SystemServer.current.inject(event, mode);
        }
    }

    /** The window manager is the one service that is asked for its dump. */
    @Implements(Binder.class)
    public static class Dumps extends ShadowBinder {
        static volatile boolean refused;

        @Implementation
        protected void dumpAsync(FileDescriptor to, String[] arguments) throws Exception {
            PrintStream out = new PrintStream(new FileOutputStream(to), true);
            for (View window : SystemServer.onMain(SystemServer.current::windows)) {
                out.println(refused ? "Permission Denial" : "    mAttrs=" + window.getLayoutParams());
            }
        }
    }

    @Implements(UiAutomation.class)
    public static class Screenshots {
        @Implementation
        protected Bitmap takeScreenshot() throws Exception {
            return SystemServer.onMain(() -> {
                View window = SystemServer.current.focused();
                Bitmap picture = Bitmap.createBitmap(window.getWidth(), window.getHeight(), Bitmap.Config.ARGB_8888);
                window.draw(new Canvas(picture));
                return picture;
            });
        }
    }

    @Implements(AccessibilityManager.class)
    public static class Manager extends ShadowAccessibilityManager {
        @Implementation
        @Override
        protected void sendAccessibilityEvent(AccessibilityEvent event) {
            try {
                SystemServer.current.send(event);
            } catch (android.os.RemoteException impossible) {
                throw new AssertionError(impossible);
            }
        }
    }

    @Implements(AccessibilityNodeInfo.class)
    public static class RealNodes {}

    @Implements(AccessibilityWindowInfo.class)
    public static class RealWindows {}
}
