package mcpd;

import java.nio.charset.StandardCharsets;

/** One answer. docs/bridge.md lists the statuses. */
final class Reply {
    final String status;
    final Events.Mark mark;
    final byte[] body;

    Reply(String status, Events.Mark mark, byte[] body) {
        this.status = status;
        this.mark = mark;
        this.body = body;
    }

    Reply(String status, Events.Mark mark, String body) {
        this(status, mark, body.getBytes(StandardCharsets.UTF_8));
    }

    static Reply failed(Throwable failure) {
        return new Reply("failed", new Events.Mark(0, 0), failure.toString());
    }
}
