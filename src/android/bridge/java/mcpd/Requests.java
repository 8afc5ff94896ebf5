package mcpd;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Reads request lines and has them answered: waits and those to a hidden display at once, the rest in order. */
abstract class Requests extends Thread {
    /** Longer than any request may take. Without it, a stuck bridge whose daemon died would hold the slot for good. */
    private static final long STUCK_MS = 120_000;

    private final BufferedReader lines;
    private final ExecutorService inOrder = Executors.newSingleThreadExecutor();
    private final Object lock = new Object();
    private long lastActivity = Events.now();
    private int busy;
    private boolean closed;

    Requests(InputStream in) {
        lines = new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8));
        setDaemon(true);
    }

    abstract void answer(String[] words);

    /** False while something would be lost with the process. */
    abstract boolean mayLeave();

    /** Returns true if it stopped with every request either answered or never to be begun. */
    boolean runUntilIdle(long idle) throws InterruptedException {
        start();
        synchronized (lock) {
            while (!closed) {
                long left = lastActivity + (busy == 0 ? idle : STUCK_MS) - Events.now();
                if (left <= 0 && (busy > 0 || mayLeave())) {
                    closed = true;
                    return busy == 0;
                }
                // With no limit, the next request ends the wait.
                lock.wait(Math.max(left, 0));
            }
            return false;
        }
    }

    @Override
    public void run() {
        try {
            for (String line = lines.readLine(); line != null && addBusy(1); line = lines.readLine()) {
                dispatch(line.split(" ", -1));
            }
        } catch (IOException daemonIsGone) {
            // The same as the end of the input.
        } finally {
            inOrder.execute(new Runnable() {
                @Override
                public void run() {
                    synchronized (lock) {
                        closed = true;
                        lock.notifyAll();
                    }
                }
            });
        }
    }

    private void dispatch(final String[] words) {
        Runnable work = new Runnable() {
            @Override
            public void run() {
                answer(words);
                addBusy(-1);
            }
        };
        if (words.length > 1 && words[1].matches("quiet|next|posted|on")) {
            new Thread(work).start();
        } else {
            inOrder.execute(work);
        }
    }

    /** Returns false once no request may begin. */
    private boolean addBusy(int change) {
        synchronized (lock) {
            busy += change;
            lastActivity = Events.now();
            lock.notifyAll();
            return !closed;
        }
    }
}
