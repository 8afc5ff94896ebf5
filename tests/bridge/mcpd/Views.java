package mcpd;

import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.app.ActivityThread;
import android.os.Looper;
import android.view.View;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.SeekBar;
import android.widget.TextView;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import org.junit.After;
import org.junit.Before;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.util.ReflectionHelpers;

/** What the tests share: an activity with real views, on the oldest and the newest level. */
@RunWith(RobolectricTestRunner.class)
@GraphicsMode(GraphicsMode.Mode.NATIVE)
@Config(
        sdk = {26, 37},
        qualifiers = "w360dp-h720dp",
        shadows = {
            Wiring.Connection.class, Wiring.Screenshots.class, Wiring.Manager.class, Wiring.Dumps.class,
            Wiring.Injector.class, Wiring.GlobalInjector.class, Wiring.RealNodes.class, Wiring.RealWindows.class
        })
public abstract class Views {
    final SystemServer system = new SystemServer();
    Activity activity;
    private Object activityThread;

    @Before
    public void turnAccessibilityOn() {
        shadowOf(RuntimeEnvironment.getApplication().getSystemService(AccessibilityManager.class)).setEnabled(true);
        activity = Robolectric.buildActivity(Activity.class).setup().get();
        activityThread = ReflectionHelpers.getStaticField(ActivityThread.class, "sCurrentActivityThread");
    }

    @After
    public void releaseSurfaces() {
        system.windows().forEach(activity.getWindowManager()::removeViewImmediate);
        // The bridge's Context has put its own there.
        ReflectionHelpers.setStaticField(ActivityThread.class, "sCurrentActivityThread", activityThread);
    }

    LinearLayout show(View... views) {
        LinearLayout column = new LinearLayout(activity);
        column.setOrientation(LinearLayout.VERTICAL);
        // Or the first field would take the focus.
        column.setFocusableInTouchMode(true);
        Arrays.stream(views).forEach(column::addView);
        activity.setContentView(column);
        settle();
        return column;
    }

    void settle() {
        shadowOf(Looper.getMainLooper()).idle();
        // The window manager would say so, and accessibility reads no window that is not.
        for (View window : system.windows()) {
            ReflectionHelpers.setField(window.getViewRootImpl(), "mAppVisible", true);
            window.requestLayout();
        }
        shadowOf(Looper.getMainLooper()).idleFor(Duration.ofSeconds(1));
    }

    TextView label(String text) {
        TextView label = new TextView(activity);
        label.setText(text);
        return label;
    }

    EditText field(String hint) {
        EditText field = new EditText(activity);
        field.setHint(hint);
        return field;
    }

    SeekBar slider() {
        SeekBar slider = new SeekBar(activity);
        slider.setProgress(40);
        return slider;
    }

    /** These tests have no resources of their own to take an id from. */
    static View named(String name, View view) {
        return described(view, info -> info.setViewIdResourceName("test:id/" + name));
    }

    static View described(View view, Consumer<AccessibilityNodeInfo> change) {
        view.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo info) {
                super.onInitializeAccessibilityNodeInfo(host, info);
                change.accept(info);
            }
        });
        return view;
    }

    static String texts(AccessibilityNodeInfo node) {
        StringBuilder texts = new StringBuilder().append(node.getText());
        for (int child = 0; child < node.getChildCount(); child++) {
            texts.append(texts(node.getChild(child)));
        }
        return texts.toString();
    }

    static void assertHas(String text, String part) {
        assertTrue(part + " is not in " + text, text.contains(part));
    }
}
