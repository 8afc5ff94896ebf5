package mcpd;

import android.content.Context;
import android.content.pm.PackageManager;
import android.graphics.PixelFormat;
import android.hardware.display.DisplayManager;
import android.hardware.display.VirtualDisplay;
import android.media.Image;
import android.media.ImageReader;
import android.os.PowerManager;

/** A virtual display that takes no focus from the main one. The way to make one as shell is scrcpy's. */
final class HiddenDisplay {
    private static final String NAME = "android-mcpd";

    /** DisplayManager's hidden VIRTUAL_DISPLAY_FLAG_ constants. */
    private static final int SUPPORTS_TOUCH = 1 << 6;
    private static final int DESTROY_CONTENT_ON_REMOVAL = 1 << 8;
    private static final int TRUSTED = 1 << 10;
    private static final int OWN_DISPLAY_GROUP = 1 << 11;
    private static final int ALWAYS_UNLOCKED = 1 << 12;
    private static final int TOUCH_FEEDBACK_DISABLED = 1 << 13;
    private static final int OWN_FOCUS = 1 << 14;
    private static final int STEAL_TOP_FOCUS_DISABLED = 1 << 16;
    /**
     * Accessibility ignores a display that is not public. Unless its content is destroyed, that lands on top of the
     * main display when it goes (TaskDisplayArea.remove). It is no PRESENTATION, or apps would offer to play on it.
     */
    private static final int FLAGS = DisplayManager.VIRTUAL_DISPLAY_FLAG_PUBLIC
            | DisplayManager.VIRTUAL_DISPLAY_FLAG_OWN_CONTENT_ONLY | SUPPORTS_TOUCH | DESTROY_CONTENT_ON_REMOVAL
            | TRUSTED | TOUCH_FEEDBACK_DISABLED | OWN_FOCUS | STEAL_TOP_FOCUS_DISABLED;
    /** By default, its keyboard would come up on the main display. */
    private static final int DISPLAY_IME_POLICY_HIDE = 2;
    /** The one that is kept, and the two that acquireLatestImage needs. */
    private static final int IMAGES = 3;

    final Events events = new Events();
    int id;

    /** Only a screenshot reads it. Until then, each frame replaces the one that waits (VirtualDisplaySurface). */
    private final ImageReader reader;
    private VirtualDisplay display;
    private PowerManager.WakeLock wakeLock;
    private Image latest;

    private HiddenDisplay(int width, int height) {
        reader = ImageReader.newInstance(width, height, PixelFormat.RGBA_8888, IMAGES);
    }

    /** Unless it is {@code unlocked}, it sleeps and locks with the phone. */
    static HiddenDisplay create(Context shell, int width, int height, int dpi, boolean unlocked) throws Exception {
        // Without it, Android starts the activity on the main display (canPlaceEntityOnDisplay).
        if (!shell.getPackageManager().hasSystemFeature(PackageManager.FEATURE_ACTIVITIES_ON_SECONDARY_DISPLAYS)) {
            throw new Refusal("this phone runs no apps on a second display");
        }
        HiddenDisplay made = new HiddenDisplay(width, height);
        try {
            made.open(shell, dpi, unlocked);
            return made;
        } catch (Exception failure) {
            made.close();
            throw failure;
        }
    }

    @SuppressWarnings("deprecation") // Only a screen wake lock can be for one display.
    private void open(Context shell, int dpi, boolean unlocked) throws Refusal, ReflectiveOperationException {
        // The system's own manager would name the package "android".
        DisplayManager manager = (DisplayManager) Hidden.NEW_DISPLAY_MANAGER.create(shell);
        int flags = FLAGS | (unlocked ? OWN_DISPLAY_GROUP | ALWAYS_UNLOCKED : 0);
        display = manager.createVirtualDisplay(
                NAME, reader.getWidth(), reader.getHeight(), dpi, reader.getSurface(), flags);
        if (display == null) {
            throw new Refusal("Android made no display");
        }
        id = display.getDisplay().getDisplayId();
        Object windows = Hidden.WINDOW_MANAGER.call(null);
        Hidden.SET_IME_POLICY.call(windows, id, DISPLAY_IME_POLICY_HIDE);
        // A turned display would no longer fit its frames.
        Hidden.IGNORE_ORIENTATION.call(windows, id, true);
        if (unlocked) {
            // A group of its own goes dark by itself (scrcpy#6787). VirtualDeviceImpl holds the same lock.
            Object power = shell.getSystemService(Context.POWER_SERVICE);
            wakeLock = (PowerManager.WakeLock)
                    Hidden.DISPLAY_WAKE_LOCK.call(power, PowerManager.SCREEN_BRIGHT_WAKE_LOCK, NAME + ":display", id);
            wakeLock.acquire();
        }
    }

    boolean exists() {
        return display.getDisplay().isValid();
    }

    synchronized byte[] frame() throws Refusal {
        // Null if nothing has been drawn since the last one.
        Image newer = reader.acquireLatestImage();
        if (newer != null) {
            if (latest != null) {
                latest.close();
            }
            latest = newer;
        }
        if (latest == null) {
            throw new Refusal("nothing has been drawn on the display");
        }
        Image.Plane pixels = latest.getPlanes()[0];
        return Frame.of(latest.getWidth(), latest.getHeight(), pixels.getBuffer(), pixels.getRowStride());
    }

    synchronized void close() {
        if (wakeLock != null && wakeLock.isHeld()) {
            wakeLock.release();
        }
        if (display != null) {
            display.release();
        }
        reader.close();
    }
}
