package mcpd;

import android.os.IBinder;
import android.os.ParcelFileDescriptor;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The flags of the windows that show. An app can set FLAG_SECURE at any time, and accessibility is not told
 * (WindowManagerService.relayoutWindow). This asks as {@code dumpsys window visible} does, without its process.
 */
final class WindowFlags {
    private static final long LIMIT_MS = 1000;

    private WindowFlags() {}

    /** Differs when the flags do. If Android does not tell them, it differs each time. */
    static String read(ExecutorService workers) {
        try {
            String flags = ask(workers);
            if (!flags.isEmpty()) {
                return flags;
            }
        } catch (Exception untold) {
            // The daemon then runs dumpsys, and reports what fails there.
        }
        return "unknown at " + System.nanoTime();
    }

    private static String ask(ExecutorService workers) throws Exception {
        IBinder windowManager = (IBinder) Hidden.FIND_SERVICE.call(null, "window");
        final ParcelFileDescriptor[] pipe = ParcelFileDescriptor.createPipe();
        try {
            try {
                windowManager.dumpAsync(pipe[1].getFileDescriptor(), new String[] {"visible"});
            } finally {
                pipe[1].close();
            }
            Callable<String> reading = new Callable<String>() {
                @Override
                public String call() throws IOException {
                    return flagsIn(new BufferedReader(new FileReader(pipe[0].getFileDescriptor())));
                }
            };
            return workers.submit(reading).get(LIMIT_MS, TimeUnit.MILLISECONDS);
        } finally {
            pipe[0].close();
        }
    }

    private static String flagsIn(BufferedReader dump) throws IOException {
        StringBuilder flags = new StringBuilder();
        for (String line = dump.readLine(); line != null; line = dump.readLine()) {
            int start = line.indexOf(" fl=");
            if (start >= 0) {
                flags.append(line, start, line.length());
            }
        }
        return flags.toString();
    }
}
