"""Each stated limit, reached and passed, with the daemon's memory capped."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from connections import post
from load import others_are_served
from rig import CHILD_LIMIT, CLIENTS, Sse, eventually, expect, failure, node, together
from rig import children as children_of

REQUEST, REPLY, TEXT = 4 << 20, 900_000, 32_000
TREE, NODES, DEPTH, SIDE = 16 << 20, 50_000, 500, 8192


def requests(rig):
    def ping(filler, length=0):
        return (b'{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":{"filler":%b}}}' % filler).ljust(length)

    def status(path, body):
        with rig.socket() as stream:
            # The refusal may come before all is sent.
            with suppress(ConnectionError):
                stream.sendall(post(path, body))
            return int(stream.recv(4096).split()[1])

    largest, crowd = ping(b'"%b"' % (b"x" * (REQUEST - 100)), REQUEST), 8 if rig.quick else CLIENTS
    with rig.client(Sse) as session:
        for path, accepted in (("/mcp", 200), (session.endpoint, 202)):
            assert status(path, largest) == accepted
            assert status(path, largest + b" ") == 413
            assert status(path, largest * 10) == 413
            assert status(path, ping(b"[%b0]" % (b"0," * (REQUEST // 2 - 100)))) == 413
            assert status(path, ping(b"[" * 5000 + b"]" * 5000)) == 400
    assert together(lambda _: status("/mcp", largest), range(crowd)) == [200] * crowd
    others_are_served(rig)
    return f"4 MiB is served, to {crowd} at once, and more is refused; {rig.peak()}"


def replies(rig):
    with open(rig.files / "huge", "w") as file:
        file.writelines("line " * 20_000 + "\n" for _ in range(30 if rig.quick else 3000))
    with rig.client() as client:
        flood = {"command": f"yes | head -c {(10 if rig.quick else 500) << 20}", "user": "shell"}
        for tool, arguments in (("read_file", {"path": "huge"}), ("run_shell", flood)):
            assert TEXT / 4 < len(client.text(tool, arguments).encode()) <= TEXT, tool
        rig.phone.do("show", "game")
        rig.phone.do("fail", "noisy-frame")
        parts = client.call("get_screenshot", {"max_size": 2000, "format": "png"})
        assert any(part["type"] == "image" for part in parts) and len(json.dumps(parts)) <= REPLY
    return f"long text is cut, and a frame of noise takes {len(json.dumps(parts))} bytes; {rig.peak()}"


def trees(rig):
    def nested(depth):
        opening, closing = node("", inside="|").split("|")
        return opening * (depth - 2) + node("found") + closing * (depth - 2)

    def many(count):
        return node("found") + "".join(node(f"n{n}", n % 1200, 20, clickable=True) for n in range(count - 2))

    def long(size):
        return node("found") + node("x" * (size - 600))

    cases = [(nested, DEPTH, 1, "500 levels"), (many, NODES, 1, "50000 nodes"), (long, TREE, 1000, " MiB")]
    with rig.client() as client:
        for make, limit, step, refusal in cases:
            if not rig.quick or make is nested:
                rig.show(make(limit))
                texts = together(lambda _: rig.connect().text("get_ui_dump", {"filter": "found"}), range(8))
                assert all('"found"' in text for text in texts), texts[0][:500]
            rig.show(make(limit + step))
            expect(refusal, failure(client.call, "get_ui_dump"))
        rig.show(node("found"))
        expect('"found"', client.text("get_ui_dump"))
    return (
        f"trees past each limit are refused{'' if rig.quick else ', and those at it read by 8 at once'}; {rig.peak()}"
    )


def frames(rig):
    rig.phone.do("show", "game")
    height = 400 if rig.quick else SIDE
    with rig.client() as client:
        for width, passes in ((SIDE, True), (SIDE + 1, False), (1080, True)):
            rig.phone.do("set", json.dumps({"display": {"width": width, "height": height}}))
            if passes:
                expect(f"{width}x{height}", client.text("get_screenshot"))
            else:
                expect("1 to 8192 px", failure(client.call, "get_screenshot"))
    return f"{SIDE}x{height} is served, and one pixel more refused; {rig.peak()}"


def children(rig):
    def sleep(number):
        with rig.client() as client:
            arguments = {"command": f"echo {number}; exec sleep 0.2", "user": ("shell", "termux")[number % 2]}
            assert client.text("run_shell", arguments).split()[-1] == str(number)

    with rig.counting_children() as counts:
        together(sleep, range(CLIENTS))
    assert max(counts) == CHILD_LIMIT, f"the limit was not reached: {max(counts)}"
    return f"{CLIENTS} commands at once ran as {max(counts)} children"


def call_time(rig):
    """The call waits 15 s for its turn, and then would run for 49."""

    def sleep(seconds):
        return rig.connect().text("run_shell", {"command": f"exec sleep {seconds}", "timeout_seconds": 50})

    with ThreadPoolExecutor() as pool:
        ahead = pool.map(sleep, [15] * 3)
        eventually("the app's slots are taken", lambda: len(children_of(rig.daemon.pid)) == 3)
        began = time.monotonic()
        expect("Outcome unknown", failure(sleep, 49))
        took = time.monotonic() - began
        list(ahead)
    assert 50 < took < 60, took
    eventually("the command is killed", lambda: not children_of(rig.daemon.pid), 5)
    return f"a call is cut off after {took:.0f} s"
