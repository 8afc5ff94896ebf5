"""A daemon as Termux's user with its worker, on a simulated phone, and what /proc says of them."""

import json
import os
import resource
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from clients import CallError, HttpClient, SseClient
from harness import TOKEN, memory_mib, running, simulated_phone

CLIENTS = 64
CHILD_LIMIT = 8
MEMORY_CAP_MIB = 256
WORKER_PEAK_MIB = 48
WIDTH, ROW_HEIGHT = 540, 20


class Strict:
    """Takes no reply but the one to its last request."""

    def receive(self):
        message = super().receive()
        if self.last_id:
            assert json.loads(message)["id"] == self.last_id, f"a crossed reply: {message[:200]}"
        return message


class Http(Strict, HttpClient):
    def close(self):
        hang_up(self.connection)


class Sse(Strict, SseClient):
    def close(self):
        hang_up(self.events)
        hang_up(self.posts)


def hang_up(connection):
    connection.reader.close()
    connection.socket.close()


def eventually(what, condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"not within {seconds} s: {what}"
        time.sleep(0.02)
    return result


def failure(action, *arguments):
    """The words of an error that must come."""
    try:
        result = action(*arguments)
    except CallError as error:
        return str(error)
    raise AssertionError(f"no error, but {str(result)[:300]}")


def expect(part, text):
    assert part in text, f"{part!r} is not in {text[:500]!r}"


def together(action, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(action, items))


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def threads(pid):
    return list(Path(f"/proc/{pid}/task").iterdir())


def children(pid):
    # Processes are started by the main thread alone.
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def node(text, top=0, height=CLIENTS * ROW_HEIGHT, inside="", clickable=False):
    return (
        f'<node text="{text}" class="android.view.View" package="com.example.notes" enabled="true" '
        f'clickable="{str(clickable).lower()}" bounds="[0,{top}][{WIDTH},{top + height}]">{inside}</node>'
    )


class Rig:
    def __init__(self, settings, phone, stack):
        self.settings, self.quick, self.phone, self.stack = settings, settings.quick, phone, stack
        self.environment = {**phone.environment("app"), "ANDROID_MCPD_TOKEN": TOKEN}
        self.files = Path(self.environment["HOME"]) / "android-mcpd-files"
        self.files.mkdir()
        self.port = 0

    @classmethod
    @contextmanager
    def started(cls, settings):
        with simulated_phone(settings.phone) as phone, ExitStack() as stack:
            rig = cls(settings, phone, stack)
            phone.do("launcher", "su", "granted")
            phone.do("set", json.dumps({"properties": {f"stress.{n:02}": f"value-{n}" for n in range(CLIENTS)}}))
            rig.show("".join(node(f"row-{n:02}", n * ROW_HEIGHT, ROW_HEIGHT, clickable=True) for n in range(CLIENTS)))
            rig.start_daemon()
            try:
                yield rig
            finally:
                subprocess.run([settings.daemon, "worker", "stop"], env=rig.environment, capture_output=True)

    def start_daemon(self):
        """On the port of the last one, if any, and with the 1,024 descriptors that many shells give."""
        flags = ["--port", str(self.port), "--enable", "files,files-write,shell,manage"]
        command = ["sh", "-c", 'ulimit -Sn 1024 && exec "$@"', "sh", self.settings.daemon, *flags]
        self.daemon = self.stack.enter_context(running(command, self.environment))
        self.port = eventually("the daemon listens", self.announced_port)
        with self.client() as client:
            self.worker = self.find_worker(client)
            expect("row-00", client.text("get_ui_dump"))
            # The daemon opens the files root at its first use, and keeps it.
            client.call("list_files")
        # After the launch, or the simulated bridge would inherit it.
        resource.prlimit(self.daemon.pid, resource.RLIMIT_DATA, (MEMORY_CAP_MIB << 20,) * 2)

    def announced_port(self):
        with suppress(FileNotFoundError, ValueError):
            holder = json.loads((self.files.parent / ".config/android-mcpd/daemon.lock").read_text())
            return holder["pid"] == self.daemon.pid and int(holder["url"].rpartition(":")[2])

    def find_worker(self, client):
        worker = int(client.text("run_shell", {"command": "echo $PPID", "user": "shell"}).split()[-1])
        assert worker != self.daemon.pid, "the daemon uses no worker"
        return worker

    def shell(self, command):
        with self.client() as client:
            return client.text("run_shell", {"command": f"$ANDROID_ROOT/bin/{command}", "user": "shell"})

    def connect(self, kind=Http):
        return kind(self.port, TOKEN).initialize()

    @contextmanager
    def client(self, kind=Http):
        client = self.connect(kind)
        try:
            yield client
        finally:
            client.close()

    def socket(self, segment=0):
        """With a small window, which a client that does not read soon fills."""
        stream = self.stack.enter_context(socket.socket())
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, segment)
        stream.settimeout(60)
        stream.connect(("127.0.0.1", self.port))
        return stream

    def show(self, nodes):
        dump = self.phone.folder / "shown.xml"
        dump.write_text(f'<?xml version="1.0"?><hierarchy rotation="0">{node("", inside=nodes)}</hierarchy>')
        self.phone.replay([dump])

    def take_taps(self):
        """The taps that the phone has received. Its journals are emptied, so that they do not grow with the run."""
        taps = [tuple(event["input"]["Tap"]) for event in json.loads(self.phone.do("events"))]
        for journal in ("events", "commands", "bridge"):
            with suppress(FileNotFoundError):
                os.truncate(self.phone.folder / f"simulation/{journal}.jsonl", 0)
        return taps

    def descriptors(self):
        return descriptors(self.daemon.pid)

    def peak(self):
        daemon, worker = (memory_mib(pid, "VmHWM") for pid in (self.daemon.pid, self.worker))
        assert 0 < daemon < MEMORY_CAP_MIB and 0 < worker < WORKER_PEAK_MIB, f"peaks of {daemon} and {worker} MiB"
        return f"peak {daemon:.0f} MiB, worker {worker:.0f} MiB"

    @contextmanager
    def counting_children(self):
        """Yields the set of the counts seen, of the daemon's and the worker's children together."""
        counts, done = set(), threading.Event()

        def watch():
            while not done.wait(0.005):
                counts.add(len({*children(self.daemon.pid), *children(self.worker)} - {self.worker}))

        with ThreadPoolExecutor(1) as pool:
            watching = pool.submit(watch)
            try:
                yield counts
            finally:
                done.set()
            watching.result()
        assert max(counts) <= CHILD_LIMIT, f"{max(counts)} children at once"
