"""Many clients at once. Each has its own row, file and property, so that another's reply is a wrong one."""

import base64
import random
import re
import struct
from collections import Counter

from clients import CallError
from harness import memory_mib
from rig import CLIENTS, ROW_HEIGHT, WIDTH, Http, Sse, descriptors, eventually, expect, failure, together

GROWTH_MIB = 4


class Agent:
    def __init__(self, rig, number):
        self.rig, self.number, self.row, self.file = rig, number, f"row-{number:02}", f"file-{number}"
        self.calls, self.tried_taps, self.taps = 0, [], []
        self.order = random.Random(number).sample(MIX, len(MIX))
        self.connect()

    def connect(self):
        self.client = self.rig.connect(Sse if self.number % 4 == 3 else Http)
        self.client.last_id = (self.number + 1) * 10**9
        self.content = self.word()
        (self.rig.files / self.file).write_text(self.content)

    def word(self):
        return f"word-{self.number}-{self.calls}-end"

    def work(self, calls):
        for _ in range(calls):
            self.calls += 1
            self.order[self.calls % len(self.order)](self)

    def outline(self):
        rows = re.findall(r"row-\d+", self.client.text("get_ui_dump", {"filter": self.row}))
        assert rows == [self.row], rows

    def wait(self):
        expect(self.row, self.client.text("wait_for", {"text": self.row}).splitlines()[0])

    def tap(self):
        x, y = self.calls % WIDTH, self.number * ROW_HEIGHT + self.calls // WIDTH % ROW_HEIGHT
        self.tried_taps.append((x, y))
        expect(f"Tapped {x},{y}.", self.client.text("tap_screen", {"x": x, "y": y, "observe": False}))
        self.taps.append((x, y))

    def screenshot(self):
        width, height = 100 + self.number, 100 + self.calls % 100
        parts = self.client.call("get_screenshot", {"region": [0, 0, width, height]})
        (jpeg,) = (base64.b64decode(part["data"]) for part in parts if part["type"] == "image")
        assert struct.unpack_from(">HH", jpeg, jpeg.index(b"\xff\xc0\x00\x11") + 5) == (height, width)

    def read(self):
        text = self.client.text("read_file", {"path": self.file})
        assert self.content in (text, None), f"{text!r} for {self.content!r}"

    def write(self):
        # A write that is cut off may or may not have happened.
        self.content = None
        expect(
            f'"{self.file}"',
            self.client.text("write_file", {"path": self.file, "content": self.word(), "replace": True}),
        )
        self.content = self.word()

    def mistake(self):
        said = failure(self.client.call, "read_file", {"path": self.word()})
        if self.word() not in said:
            raise CallError(said)

    def property(self):
        name = f"stress.{self.number:02}"
        text = self.client.text("get_properties", {"prefix": name})
        assert text == f"{name}=value-{self.number}", text

    def echo(self):
        user = ("shell", "termux")[self.calls % 2]
        expect(self.word(), self.client.text("run_shell", {"command": "cat", "stdin": self.word(), "user": user}))

    def ping(self):
        assert self.client.request("ping") == {}

    def listing(self):
        assert "tap_screen" in (tool["name"] for tool in self.client.request("tools/list")["tools"])


SCREEN = {Agent.outline: 11, Agent.wait: 3, Agent.tap: 5, Agent.screenshot: 1}
OTHER = {Agent.read: 35, Agent.write: 3, Agent.mistake: 15, Agent.property: 7, Agent.echo: 8, Agent.ping: 10}
MIX = list(Counter({**SCREEN, **OTHER, Agent.listing: 2}).elements())


def check_taps(rig, agents):
    """Every tap that was reported arrived, none twice, and none that nobody asked for."""
    arrived = Counter(rig.take_taps())
    reported, tried = Counter(), Counter()
    for agent in agents:
        reported.update(agent.taps)
        tried.update(agent.tried_taps)
        agent.taps, agent.tried_taps = [], []
    assert reported <= arrived <= tried, f"lost {reported - arrived}, unasked {arrived - tried}"


def run_round(rig, agents, calls_each):
    together(lambda agent: agent.work(calls_each), agents)
    check_taps(rig, agents)


def others_are_served(rig):
    agents = [Agent(rig, number) for number in range(4)]
    run_round(rig, agents, 25)
    for agent in agents:
        agent.client.close()


def mixed_calls(rig):
    rounds, calls = (4, 2560) if rig.quick else (10, 100_000)
    calls_each = -(-(rig.settings.calls or calls) // (rounds * CLIENTS))
    agents, processes, memory = [Agent(rig, number) for number in range(CLIENTS)], (rig.daemon.pid, rig.worker), []
    before = [descriptors(pid) for pid in processes]
    with rig.counting_children() as counts:
        for _ in range(rounds):
            run_round(rig, agents, calls_each)
            eventually(
                f"descriptors return to {before}",
                lambda: all(descriptors(pid) <= count for pid, count in zip(processes, before, strict=True)),
            )
            memory.append([round(memory_mib(pid, "RssAnon"), 1) for pid in processes])
    # The allocator keeps and returns memory as it likes, so the halves are compared by their extremes.
    daemon, worker = zip(*memory, strict=True)
    for series in (daemon, worker):
        assert min(series[-2:]) <= max(series[: rounds // 2]) + GROWTH_MIB, f"memory grows: {series} MiB"
    return (
        f"{sum(agent.calls for agent in agents)} calls by {CLIENTS} clients, at most {max(counts)} children, "
        f"descriptors stay at {before}, heap in MiB after each round {daemon}, worker {worker}; {rig.peak()}"
    )
