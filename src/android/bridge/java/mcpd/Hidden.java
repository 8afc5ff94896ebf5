package mcpd;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Every member that is reached by reflection. tests/bridge/Members.java finds each on the levels that it names. */
enum Hidden {
    INPUT_MANAGER(26, 33, "android.hardware.input.InputManager", "getInstance()"),
    INJECT(26, 33, "android.hardware.input.InputManager", "injectInputEvent(android.view.InputEvent,int)"),
    GLOBAL_INPUT_MANAGER(34, "android.hardware.input.InputManagerGlobal", "getInstance()"),
    GLOBAL_INJECT(34, "android.hardware.input.InputManagerGlobal", "injectInputEvent(android.view.InputEvent,int)"),

    FIND_SERVICE(26, "android.os.ServiceManager", "getService(java.lang.String)"),

    NEW_ACTIVITY_THREAD(26, "android.app.ActivityThread", "<init>()"),
    CURRENT_ACTIVITY_THREAD(26, "android.app.ActivityThread", "sCurrentActivityThread"),
    IS_SYSTEM_THREAD(26, "android.app.ActivityThread", "mSystemThread"),
    SYSTEM_CONTEXT(26, "android.app.ActivityThread", "getSystemContext()"),
    INITIAL_APPLICATION(26, "android.app.ActivityThread", "mInitialApplication"),
    BOUND_APPLICATION(26, "android.app.ActivityThread", "mBoundApplication"),
    NEW_BIND_DATA(26, "android.app.ActivityThread$AppBindData", "<init>()"),
    BIND_DATA_INFO(26, "android.app.ActivityThread$AppBindData", "appInfo"),
    CONFIGURATION(31, "android.app.ActivityThread", "mConfigurationController"),
    NEW_CONFIGURATION(31, "android.app.ConfigurationController", "<init>(android.app.ActivityThreadInternal)"),

    NEW_DISPLAY_MANAGER(34, "android.hardware.display.DisplayManager", "<init>(android.content.Context)"),
    WINDOW_MANAGER(34, "android.view.WindowManagerGlobal", "getWindowManagerService()"),
    SET_IME_POLICY(34, "android.view.IWindowManager", "setDisplayImePolicy(int,int)"),
    IGNORE_ORIENTATION(34, "android.view.IWindowManager", "setIgnoreOrientationRequest(int,boolean)"),
    DISPLAY_WAKE_LOCK(34, "android.os.PowerManager", "newWakeLock(int,java.lang.String,int)"),
    ALL_WINDOWS(34, "android.app.UiAutomation", "getWindowsOnAllDisplays()"),
    EVENT_DISPLAY(34, "android.view.accessibility.AccessibilityRecord", "getDisplayId()"),
    SET_DISPLAY(34, "android.view.InputEvent", "setDisplayId(int)"),

    CLIPBOARD_CONTEXT(26, "android.content.ClipboardManager", "mContext"),
    CLEAR_CLIPBOARD(28, "android.content.ClipboardManager", "clearPrimaryClip()"),

    REGISTER_LISTENER(26, "android.service.notification.NotificationListenerService",
            "registerAsSystemService(android.content.Context,android.content.ComponentName,int)"),
    UNREGISTER_LISTENER(26, "android.service.notification.NotificationListenerService", "unregisterAsSystemService()"),
    IS_ACTIVITY(26, "android.app.PendingIntent", "isActivity()"),
    IS_IMMUTABLE(31, "android.app.PendingIntent", "isImmutable()"),
    SEMANTIC_ACTION(28, "android.app.Notification$Action", "getSemanticAction()"),
    NEEDS_UNLOCK(31, "android.app.Notification$Action", "isAuthenticationRequired()"),
    ALLOW_BACKGROUND_START(34, "android.app.ActivityOptions", "setPendingIntentBackgroundActivityStartMode(int)");

    final int firstLevel;
    final int lastLevel;
    final String owner;
    /** A field's name, or a method's with its parameter types. */
    final String member;

    private volatile AccessibleObject found;

    Hidden(int firstLevel, String owner, String member) {
        this(firstLevel, Integer.MAX_VALUE, owner, member);
    }

    Hidden(int firstLevel, int lastLevel, String owner, String member) {
        this.firstLevel = firstLevel;
        this.lastLevel = lastLevel;
        this.owner = owner;
        this.member = member;
    }

    boolean existsOn(int level) {
        return firstLevel <= level && level <= lastLevel;
    }

    Object create(Object... arguments) throws ReflectiveOperationException {
        return ((Constructor<?>) find()).newInstance(arguments);
    }

    Object call(Object target, Object... arguments) throws ReflectiveOperationException {
        try {
            return ((Method) find()).invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof RuntimeException) {
                throw (RuntimeException) thrown.getCause();
            }
            throw thrown;
        }
    }

    void set(Object target, Object value) throws ReflectiveOperationException {
        ((Field) find()).set(target, value);
    }

    private AccessibleObject find() throws ReflectiveOperationException {
        if (found == null) {
            Class<?> type = Class.forName(owner);
            String[] words = member.split("[(,)]");
            Class<?>[] parameters = new Class<?>[words.length - 1];
            for (int at = 1; at < words.length; at++) {
                parameters[at - 1] = words[at].equals("int") ? int.class
                        : words[at].equals("boolean") ? boolean.class : Class.forName(words[at]);
            }
            AccessibleObject object = !member.endsWith(")") ? type.getDeclaredField(member)
                    : words[0].equals("<init>") ? type.getDeclaredConstructor(parameters)
                    : type.getDeclaredMethod(words[0], parameters);
            object.setAccessible(true);
            found = object;
        }
        return found;
    }
}
