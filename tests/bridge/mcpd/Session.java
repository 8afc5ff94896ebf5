package mcpd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.app.UiAutomation;
import android.os.HandlerThread;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The real request loop, on pipes. */
final class Session {
    record Answer(String id, String status, long events, long windows, byte[] body) {
        String text() {
            return new String(body, UTF_8);
        }

        /** The start tag of the first node that holds {@code part}. */
        String node(String part) {
            Matcher tag = Pattern.compile("<node [^>]*" + Pattern.quote(part) + "[^>]*>").matcher(text());
            assertTrue(part + " is not in " + text(), tag.find());
            return tag.group();
        }
    }

    final UiAutomation automation;
    final OutputStream requests;
    final InputStream replies;
    final Thread server;

    Session(long idle) throws Exception {
        // Here the main looper is the app's.
        HandlerThread events = new HandlerThread("events");
        events.start();
        automation = SystemServer.beside(() -> Bridge.connect(events.getLooper()));
        Pipe in = Pipe.open();
        Pipe out = Pipe.open();
        requests = Channels.newOutputStream(in.sink());
        replies = Channels.newInputStream(out.source());
        server = Thread.ofPlatform().daemon().start(() -> {
            try (OutputStream stdout = Channels.newOutputStream(out.sink())) {
                new Server(automation, new Replies(stdout)).serve(Channels.newInputStream(in.source()), idle);
            } catch (IOException | InterruptedException failure) {
                throw new AssertionError(failure);
            }
        });
    }

    static Session greeted() throws Exception {
        Session session = new Session(600_000);
        assertEquals("ok", session.next().status);
        return session;
    }

    static String attribute(String tag, String name) {
        return tag.split(" " + name + "=\"")[1].split("\"")[0];
    }

    void send(String line) throws IOException {
        requests.write((line + "\n").getBytes(UTF_8));
    }

    Answer ask(String request) throws Exception {
        send("1 " + request);
        return next();
    }

    Answer next() throws Exception {
        return SystemServer.beside(() -> {
            ByteArrayOutputStream header = new ByteArrayOutputStream();
            for (int next = replies.read(); next != '\n'; next = replies.read()) {
                if (next < 0) {
                    throw new EOFException();
                }
                header.write(next);
            }
            String[] words = header.toString(UTF_8).split(" ");
            byte[] body = replies.readNBytes(Integer.parseInt(words[4]));
            return new Answer(words[0], words[1], Long.parseLong(words[2]), Long.parseLong(words[3]), body);
        });
    }
}
