package mcpd;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Writes whole replies, from any thread. */
final class Replies {
    private final OutputStream out;

    Replies(OutputStream out) {
        this.out = out;
    }

    synchronized void send(String id, Reply reply) {
        String counts = reply.mark.events + " " + reply.mark.windows + " " + reply.body.length;
        try {
            out.write((id + " " + reply.status + " " + counts + "\n").getBytes(StandardCharsets.UTF_8));
            out.write(reply.body);
            out.flush();
        } catch (IOException daemonIsGone) {
            // The end of stdin follows, and ends us.
        }
    }
}
