"""MCP clients that add as little as Python allows to the times that they measure."""

import json
import socket
import subprocess
from abc import ABC, abstractmethod
from typing import Any, Self

Json = dict[str, Any]
TIMEOUT_S = 60


class CallError(Exception):
    pass


class Client(ABC):
    last_id = 0

    @abstractmethod
    def send(self, message: bytes) -> None: ...

    @abstractmethod
    def receive(self) -> bytes: ...

    def initialize(self) -> Self:
        about = {"name": "benchmark", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about})
        self.send(b'{"jsonrpc":"2.0","method":"notifications/initialized"}')
        return self

    def request(self, method: str, params: Json | None = None) -> Json:
        self.last_id += 1
        self.send(json.dumps({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params or {}}).encode())
        while (reply := json.loads(self.receive())).get("id") != self.last_id:
            pass
        if "error" in reply:
            raise CallError(f"{method}: {reply['error']['message']}")
        result: Json = reply["result"]
        return result

    def call(self, tool: str, arguments: Json | None = None) -> list[Json]:
        """The reply's content. A failure raises, so that it is never timed as a success."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments or {}})
        content: list[Json] = result["content"]
        if result.get("isError"):
            raise CallError(f"{tool}: {content[0].get('text')}")
        return content

    def text(self, tool: str, arguments: Json | None = None) -> str:
        return "\n".join(part["text"] for part in self.call(tool, arguments) if part["type"] == "text")


class StdioClient(Client):
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.stdin, self.stdout = process.stdin, process.stdout

    def send(self, message: bytes) -> None:
        self.stdin.write(message + b"\n")
        self.stdin.flush()

    def receive(self) -> bytes:
        if not (line := self.stdout.readline()):
            raise EOFError("the server has ended")
        return line


class Connection:
    """One kept-alive HTTP connection. http.client would take longer over a small reply than the daemon does."""

    def __init__(self, port: int, token: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), TIMEOUT_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb", 1 << 18)
        self.headers = (
            f"Host: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\n"
            "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
        )

    def ask(self, method: str, path: str, body: bytes = b"") -> int | None:
        """Sends a request and reads the head of its answer. Returns the body's length, or None if it is chunked."""
        self.socket.sendall(
            f"{method} {path} HTTP/1.1\r\n{self.headers}Content-Length: {len(body)}\r\n\r\n".encode() + body
        )
        if not (status := self.reader.readline()).startswith(b"HTTP/1.1 20"):
            raise CallError(f"{method} {path}: {status!r}")
        length = None
        while line := self.reader.readline().strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        return length

    def chunk(self) -> bytes:
        return self.reader.read(int(self.reader.readline(), 16) + 2)[:-2]

    def post(self, path: str, body: bytes) -> bytes:
        length = self.ask("POST", path, body)
        return b"".join(iter(self.chunk, b"")) if length is None else self.reader.read(length)


def event_data(stream: bytes) -> bytes:
    return stream.rpartition(b"\ndata:")[2].removeprefix(b"data:").strip()


class HttpClient(Client):
    def __init__(self, port: int, token: str) -> None:
        self.connection = Connection(port, token)
        self.body = b""

    def send(self, message: bytes) -> None:
        self.body = self.connection.post("/mcp", message)

    def receive(self) -> bytes:
        body, self.body = self.body, b""
        return body if body.startswith(b"{") else event_data(body)


class SseClient(Client):
    def __init__(self, port: int, token: str) -> None:
        self.events, self.posts = Connection(port, token), Connection(port, token)
        self.events.ask("GET", "/sse")
        self.endpoint = self.receive().decode()

    def send(self, message: bytes) -> None:
        self.posts.post(self.endpoint, message)

    def receive(self) -> bytes:
        event = b""
        while not (event.endswith(b"\n\n") and b"data:" in event):
            event += self.events.chunk()
        return event_data(event)
