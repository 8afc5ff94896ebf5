package mcpd;

import static org.robolectric.Shadows.shadowOf;
import static org.robolectric.util.ReflectionHelpers.callInstanceMethod;
import static org.robolectric.util.ReflectionHelpers.getField;
import static org.robolectric.util.ReflectionHelpers.setField;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.accessibilityservice.IAccessibilityServiceClient;
import android.accessibilityservice.IAccessibilityServiceConnection;
import android.graphics.Rect;
import android.graphics.Region;
import android.os.Build;
import android.os.Bundle;
import android.os.Handler;
import android.os.Looper;
import android.os.RemoteException;
import android.view.InputEvent;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager;
import android.view.WindowManagerGlobal;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.accessibility.IAccessibilityInteractionConnectionCallback;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.robolectric.util.ReflectionHelpers;

/**
 * Stands where Android's system process does: between the real UiAutomation, with its real client and cache, and the
 * real accessibility controller of each window.
 */
@SuppressWarnings("deprecation") // Level 26 copies nodes and events only with obtain().
final class SystemServer {
    /** The app must take us for another process. */
    private static final int FOREIGN_PID = -2;
    private static final int CONNECTION_ID = 1;

    static volatile SystemServer current;

    final List<InputEvent> injected = new CopyOnWriteArrayList<>();
    final List<Integer> injectionModes = new CopyOnWriteArrayList<>();
    volatile int connectFlags;
    /** The display that the windows are said to be on. */
    volatile int display;
    /** Its app answers nothing. */
    volatile View hungWindow;
    volatile boolean neverHandlesInput;
    volatile boolean dropsEvents;
    volatile boolean listsNoWindows;
    volatile boolean refusesInput;

    private final List<View> everShown = new ArrayList<>();
    private volatile IAccessibilityServiceClient client;
    private volatile AccessibilityServiceInfo service = new AccessibilityServiceInfo();

    SystemServer() {
        // As UiAutomationConnection registers it.
        service.flags = AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS
                | AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS;
        current = this;
    }

    /** Runs {@code work} on another thread, while this one, which is the app's main thread, handles its messages. */
    static <T> T beside(Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        for (long end = Events.now() + 90_000; Events.now() < end; ) {
            shadowOf(Looper.getMainLooper()).idleFor(Duration.ofMillis(2));
            try {
                return task.get(2, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                continue;
            }
        }
        throw new TimeoutException();
    }

    static <T> T onMain(Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        new Handler(Looper.getMainLooper()).post(task);
        return task.get(90, TimeUnit.SECONDS);
    }

    void connect(IAccessibilityServiceClient client, int flags) throws RemoteException {
        this.client = client;
        connectFlags = flags;
        InvocationHandler handler = (self, method, args) -> serve(method, args);
        client.init(proxy(IAccessibilityServiceConnection.class, handler), CONNECTION_ID, null);
    }

    void send(AccessibilityEvent event) throws RemoteException {
        if (client != null && !dropsEvents) {
            client.onAccessibilityEvent(AccessibilityEvent.obtain(event), true);
        }
    }

    boolean inject(InputEvent event, int mode) throws Exception {
        if (refusesInput) {
            throw new SecurityException("Injecting input events requires the INJECT_EVENTS permission");
        }
        injected.add(event.copy());
        injectionModes.add(mode);
        if (neverHandlesInput) {
            // InputManagerService waits this long in the mode that waits for the app.
            Thread.sleep(mode == 2 ? 30_000 : 0);
            return true;
        }
        onMain(() -> {
            View top = focused();
            if (event instanceof MotionEvent touch) {
                return top.dispatchTouchEvent(touch);
            }
            KeyEvent key = (KeyEvent) event;
            // Robolectric's key map would type the letter of a shortcut.
            boolean shortcut = key.isCtrlPressed() && key.getAction() == KeyEvent.ACTION_DOWN;
            return shortcut ? top.dispatchKeyShortcutEvent(key) : top.dispatchKeyEvent(key);
        });
        return true;
    }

    /** The top one first. */
    List<View> windows() {
        List<View> windows = new ArrayList<>(getField(WindowManagerGlobal.getInstance(), "mViews"));
        windows.removeIf(window -> !window.isAttachedToWindow() || window.getVisibility() != View.VISIBLE);
        for (View window : windows) {
            if (!everShown.contains(window)) {
                everShown.add(window);
                setField(getField(window, "mAttachInfo"), "mAccessibilityWindowId", everShown.size());
            }
        }
        return windows.reversed();
    }

    /** A field's cursor handle is a window too, and takes no focus. */
    View focused() {
        int passive = WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE;
        return windows().stream()
                .filter(window -> (((WindowManager.LayoutParams) window.getLayoutParams()).flags & passive) == 0)
                .findFirst()
                .orElseThrow();
    }

    private Object serve(Method method, Object[] args) throws Exception {
        switch (method.getName()) {
            case "getServiceInfo":
                return service;
            case "setServiceInfo":
                service = (AccessibilityServiceInfo) args[0];
                return null;
            case "getWindows":
                return windowList(method.getReturnType());
            case "findAccessibilityNodeInfoByAccessibilityId":
                int fetchFlags = (int) args[4] | fetchFlags();
                toApp(method, args, (Bundle) args[6], args[3], List.of((int) args[2], fetchFlags, FOREIGN_PID));
                return method.getReturnType() == boolean.class ? true : new String[0];
            case "performAccessibilityAction":
                List<Integer> numbers = List.of((int) args[2], (int) args[4], fetchFlags(), FOREIGN_PID);
                toApp(method, args, (Bundle) args[3], args[5], numbers);
                return true;
            default:
                return ReflectionHelpers.defaultValueForType(method.getReturnType().getName());
        }
    }

    private static int fetchFlags() {
        String prefix = Build.VERSION.SDK_INT < 33 ? "FLAG_" : "FLAG_SERVICE_REQUESTS_";
        int all = ReflectionHelpers.getStaticField(AccessibilityNodeInfo.class, prefix + "INCLUDE_NOT_IMPORTANT_VIEWS");
        int ids = ReflectionHelpers.getStaticField(AccessibilityNodeInfo.class, prefix + "REPORT_VIEW_IDS");
        return all | ids;
    }

    private Object windowList(Class<?> type) throws Exception {
        List<AccessibilityWindowInfo> infos = new ArrayList<>();
        boolean asked = (service.flags & AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS) != 0;
        List<View> windows = asked && !listsNoWindows ? onMain(this::windows) : List.of();
        View focused = onMain(this::focused);
        for (View window : windows) {
            AccessibilityWindowInfo info = AccessibilityWindowInfo.obtain();
            info.setId(everShown.indexOf(window) + 1);
            info.setConnectionId(CONNECTION_ID);
            info.setType(AccessibilityWindowInfo.TYPE_APPLICATION);
            info.setLayer(windows.size() - infos.size());
            info.setActive(window == focused);
            info.setFocused(window == focused);
            Rect bounds = new Rect(0, 0, window.getWidth(), window.getHeight());
            if (Build.VERSION.SDK_INT < 30) {
                setField(info, "mBoundsInScreen", bounds);
            } else {
                info.setRegionInScreen(new Region(bounds));
                info.setDisplayId(display);
            }
            infos.add(info);
        }
        if (type == List.class) {
            return infos;
        }
        AccessibilityWindowInfo.WindowListSparseArray displays = new AccessibilityWindowInfo.WindowListSparseArray();
        displays.put(display, infos);
        return displays;
    }

    /** Calls the controller's method of the same name, whose parameters differ between levels but keep their order. */
    private void toApp(Method request, Object[] args, Bundle arguments, Object callback, List<Integer> numbers)
            throws Exception {
        int windowId = (int) args[0];
        boolean active = windowId == AccessibilityWindowInfo.ACTIVE_WINDOW_ID;
        View window = onMain(() -> active ? focused() : everShown.get(windowId - 1));
        if (window == hungWindow) {
            return;
        }
        Object controller = callInstanceMethod(window.getViewRootImpl(), "getAccessibilityInteractionController");
        for (Method method : controller.getClass().getMethods()) {
            if (method.getName().equals(request.getName() + "ClientThread")) {
                Deque<Integer> ints = new ArrayDeque<>(numbers);
                List<Object> values = new ArrayList<>();
                for (Class<?> type : method.getParameterTypes()) {
                    values.add(type == long.class ? (values.isEmpty() ? args[1] : (Object) 0L)
                            : type == int.class ? ints.remove()
                            : type == Bundle.class ? arguments
                            : type.isInstance(callback) ? copying(callback) : null);
                }
                method.setAccessible(true);
                method.invoke(controller, values.toArray());
            }
        }
    }

    /** Binder would copy the nodes; the app recycles its own. */
    private static Object copying(Object callback) {
        return proxy(IAccessibilityInteractionConnectionCallback.class, (self, method, args) -> {
            if (args != null && args[0] instanceof AccessibilityNodeInfo node) {
                args[0] = AccessibilityNodeInfo.obtain(node);
            } else if (args != null && args[0] instanceof List<?> nodes) {
                args[0] = new ArrayList<>(
                        nodes.stream().map(node -> AccessibilityNodeInfo.obtain((AccessibilityNodeInfo) node)).toList());
            }
            return method.invoke(callback, args);
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
