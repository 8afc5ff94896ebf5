"""Clients that vanish, stall, never read, or only hold a connection."""

import json
import re
import socket
import struct
import time

from clients import CallError
from harness import TOKEN, memory_mib
from load import others_are_served
from rig import MEMORY_CAP_MIB, Http, Sse, children, eventually, expect, failure

STREAM_LIMIT, STRANGER_LIMIT, CLIENT_LIMIT = 128, 256, 2048
UNREAD_MIB = 64
STALL_S, HEAD_S, LEEWAY_S = 60, 120, 25


def message(tool, arguments, number=1):
    call = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return json.dumps(call).encode()


def post(path, body):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
    return f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def sent(rig, data):
    stream = rig.socket()
    stream.sendall(data)
    return stream


def long_read(rig, number=1):
    if not (file := rig.files / "long").exists():
        file.write_text(("x" * 99 + "\n") * 300)
    return message("read_file", {"path": "long"}, number)


def vanishing(rig):
    before, count = rig.descriptors(), 20 if rig.quick else 200
    endless = message("wait_for", {"text": "never shown", "timeout": 45})
    for turn in range(count):
        session = rig.connect(Sse)
        session.send(endless)
        streams = [session.events.socket]
        for path in ("/mcp", session.endpoint):
            whole = post(path, endless)
            streams += [sent(rig, data) for data in (whole[:20], whole[:-20], whole, post(path, long_read(rig, 2)))]
        for stream in streams:
            # Half of them end with a reset.
            stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", turn % 2, 0))
            stream.close()
        session.close()
    eventually("their descriptors are closed", lambda: rig.descriptors() <= before)
    others_are_served(rig)
    eventually("only the bridge runs", lambda: len(children(rig.worker)) <= 1 and rig.descriptors() <= before)
    sessions = [rig.connect(Sse) for _ in range(STREAM_LIMIT)]
    expect("429", failure(rig.connect, Sse))
    return f"{count * len(streams)} clients left no descriptor, and all {len(sessions)} streams free; {rig.peak()}"


def unread_session(rig):
    session = rig.connect(Sse)
    try:
        for number in range(10, 2000):
            session.send(long_read(rig, number))
    except CallError as refusal:
        expect("429", str(refusal))
    else:
        raise AssertionError("a stream that is never read takes requests without end")
    # A 429 may only mean that the daemon is behind. Go on until the kernel's buffers are full too.
    taken = time.monotonic()
    while time.monotonic() < taken + 2:
        number += 1
        assert number < 10_000, "a stream that is never read takes requests without end"
        with sent(rig, post(session.endpoint, long_read(rig, number))) as stream:
            if b" 202 " in stream.recv(4096):
                taken = time.monotonic()
            else:
                time.sleep(0.05)
    session.posts.reader.close()
    session.posts.socket.close()
    return session


def stalling(rig):
    before, each = rig.descriptors(), 16
    session = unread_session(rig)
    for _ in range(each):
        sent(rig, post("/mcp", b"")[:40])
        for path in ("/mcp", session.endpoint, "/pair", "/transfer?path=stalled"):
            sent(rig, post(path, long_read(rig))[:-20])
    # More replies than the kernel's buffers hold.
    sent(rig, post("/mcp", long_read(rig)) * 250)
    began = time.monotonic()
    others_are_served(rig)
    assert rig.descriptors() >= before + 5 * each, "the stalled clients were not held"
    if rig.quick:
        return f"others are served beside {5 * each + 2} that stall or never read; {rig.peak()}"

    def only_heads_remain():
        others_are_served(rig)
        time.sleep(2)
        return rig.descriptors() <= before + each

    eventually("stalled bodies and unread replies are closed", only_heads_remain, STALL_S + LEEWAY_S)
    stalls = time.monotonic() - began
    eventually("stalled heads are closed", lambda: rig.descriptors() <= before, HEAD_S - STALL_S + LEEWAY_S)
    return (
        f"bodies and unread replies closed by {stalls:.0f} s, heads by {time.monotonic() - began:.0f} s; {rig.peak()}"
    )


def deaf(rig, request):
    """Small segments keep the kernel's buffer small, so what is not read stays with the daemon."""
    stream = rig.socket(segment=536)
    stream.sendall(request)
    return stream


def deaf_over_http(rig, replies):
    streams = []
    for _ in range(replies):
        streams.append(deaf(rig, post("/mcp", message("read_file", {"path": "escaped"}))))
        streams[-1].recv(1, socket.MSG_PEEK)
    return streams


def deaf_over_sse(rig, replies, each=30):
    about = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "deaf", "version": "1"}}
    opening = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": about}).encode()
    calls = [message("read_file", {"path": "escaped"}, number + 1) for number in range(each)]
    streams = []
    with rig.client() as client:
        for _ in range(replies // each + 1):
            streams.append(deaf(rig, post("/sse", b"").replace(b"POST", b"GET", 1)))
            head = b""
            while not (endpoint := re.search(rb"data: (\S+)\n", head)):
                head += streams[-1].recv(4096)
            for body in (opening, *calls):
                client.connection.post(endpoint[1].decode(), body)
    return streams


def never_reading(rig):
    # JSON takes six bytes for each of these, which makes a large reply cheaply.
    (rig.files / "escaped").write_bytes(b"\x01" * 30_000)
    unread_mib = UNREAD_MIB + 16 if rig.quick else UNREAD_MIB + MEMORY_CAP_MIB
    before = rig.descriptors()
    for open_streams in (deaf_over_http, deaf_over_sse):
        streams = open_streams(rig, (unread_mib << 20) // 180_000)
        kept = len(streams) * (UNREAD_MIB + 8) // unread_mib
        eventually("the oldest are closed", lambda kept=kept: rig.descriptors() <= before + kept, 10)
        assert rig.descriptors() > before + kept // 2, "more were closed than had to be"
        others_are_served(rig)
        for stream in streams:
            stream.close()
        eventually("the rest are closed", lambda: rig.descriptors() <= before)
    return f"{unread_mib} MiB of replies went unread on each transport; {rig.peak()}"


def idle(rig):
    listener, before = rig.connect(Sse), rig.descriptors()
    for _ in range(1000):
        rig.socket()
    others_are_served(rig)
    eventually("strangers are capped", lambda: rig.descriptors() <= before + STRANGER_LIMIT)

    memory, clients = memory_mib(rig.daemon.pid), []

    def add_clients(count):
        for _ in range(count):
            clients.append(Http(rig.port, TOKEN))
            clients[-1].request("ping")

    add_clients(1000)
    each_kib = (memory_mib(rig.daemon.pid) - memory) * 1024 / len(clients)
    others_are_served(rig)
    assert all(client.request("ping") == {} for client in clients)

    # The listener's stream is the oldest of all, and must outlast the idle ones. Its other connection may not.
    add_clients(CLIENT_LIMIT - 900)
    others_are_served(rig)
    eventually("clients are capped", lambda: rig.descriptors() <= before + CLIENT_LIMIT + STRANGER_LIMIT)
    assert clients[0].connection.socket.recv(1) == b"", "the idlest client is still held"
    listener.posts = clients[-1].connection
    assert listener.request("ping") == {}
    return f"1,000 without a token and {len(clients)} with one, at {each_kib:.0f} KiB each; {rig.peak()}"
