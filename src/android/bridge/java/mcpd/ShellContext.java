package mcpd;

import android.app.Application;
import android.app.Instrumentation;
import android.content.Context;
import android.content.ContextWrapper;
import android.content.pm.ApplicationInfo;
import android.os.Build;
import android.os.Handler;
import android.os.HandlerThread;
import java.lang.reflect.Field;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The shell user's {@code Context}, which a process from {@code app_process} is not given. What each vendor needs is
 * known from scrcpy's Workarounds.java and FakeContext.java.
 */
final class ShellContext extends ContextWrapper {
    private static final String PACKAGE = "com.android.shell";

    /** What is done with the context. */
    interface Work<T> {
        T run(Context context) throws Exception;
    }

    /** Makes the context on first need and works with it on a thread of its own, so that its failures stay there. */
    static final class Lazy {
        private static final long LIMIT_MS = 3000;

        private Handler thread;
        private FutureTask<Context> context;
        private FutureTask<?> latest;

        synchronized <T> T use(final Work<T> work) throws Refusal, InterruptedException {
            if (thread == null) {
                start();
            } else if (!latest.isDone()) {
                throw new Refusal("Android's services do not answer");
            }
            FutureTask<T> task = new FutureTask<>(new Callable<T>() {
                @Override
                public T call() throws Exception {
                    return work.run(context.get());
                }
            });
            latest = task;
            thread.post(task);
            try {
                return task.get(LIMIT_MS, TimeUnit.MILLISECONDS);
            } catch (ExecutionException failure) {
                throw new Refusal(failure.getMessage());
            } catch (TimeoutException late) {
                throw new Refusal("Android's services do not answer");
            }
        }

        private void start() {
            // An ActivityThread, and many a service's manager, needs a looper on the thread that makes it.
            HandlerThread looping = new HandlerThread("context");
            looping.start();
            thread = new Handler(looping.getLooper());
            context = new FutureTask<>(new Callable<Context>() {
                @Override
                public Context call() throws ReflectiveOperationException {
                    return create();
                }
            });
            thread.post(context);
        }
    }

    private ShellContext(Context system) {
        super(system);
    }

    private static Context create() throws ReflectiveOperationException {
        Object thread = Hidden.NEW_ACTIVITY_THREAD.create();
        Context context = null;
        try {
            Hidden.IS_SYSTEM_THREAD.set(thread, true);
            // Samsung asks it for the configuration whenever a display is looked up (scrcpy#4467).
            if (Hidden.CONFIGURATION.existsOn(Build.VERSION.SDK_INT)) {
                Hidden.CONFIGURATION.set(thread, Hidden.NEW_CONFIGURATION.create(thread));
            }
            Hidden.CURRENT_ACTIVITY_THREAD.set(null, thread);
            context = new ShellContext((Context) Hidden.SYSTEM_CONTEXT.call(thread));
        } finally {
            // The framework copes with no ActivityThread, but not with half of one.
            if (context == null) {
                Hidden.CURRENT_ACTIVITY_THREAD.set(null, null);
            }
        }
        addApplication(thread, context);
        return context;
    }

    /** Some vendors' services ask for the current application. */
    private static void addApplication(Object thread, Context context) {
        try {
            Hidden.INITIAL_APPLICATION.set(thread, Instrumentation.newApplication(Application.class, context));
            // On ONYX's readers this breaks the capture of the screen (scrcpy#5182).
            if (!"ONYX".equalsIgnoreCase(Build.BRAND)) {
                ApplicationInfo info = new ApplicationInfo();
                info.packageName = PACKAGE;
                Object data = Hidden.NEW_BIND_DATA.create();
                Hidden.BIND_DATA_INFO.set(data, info);
                Hidden.BOUND_APPLICATION.set(thread, data);
            }
        } catch (ReflectiveOperationException | RuntimeException failure) {
            // Android's own services do without it.
        }
    }

    @Override
    public String getPackageName() {
        return PACKAGE;
    }

    /** The system checks this name against the caller's uid. */
    @Override
    public String getOpPackageName() {
        return PACKAGE;
    }

    @Override
    public Context getApplicationContext() {
        return this;
    }

    @Override
    public Context createPackageContext(String name, int flags) {
        return this;
    }

    /** A manager is made with the system's context, and would name its package. */
    @Override
    public Object getSystemService(String name) {
        Object manager = super.getSystemService(name);
        try {
            if (manager != null && name.equals(CLIPBOARD_SERVICE)) {
                Hidden.CLIPBOARD_CONTEXT.set(manager, this);
            } else if (manager != null && name.equals("semclipboard")) {
                // Samsung's clipboard goes through a second manager (scrcpy#6224).
                Field field = manager.getClass().getDeclaredField("mContext");
                field.setAccessible(true);
                field.set(manager, this);
            }
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
        return manager;
    }
}
