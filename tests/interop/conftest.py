"""A simulated phone for each test, the real daemon on it, and the official clients."""

import json
import os
from contextlib import ExitStack, closing
from pathlib import Path

import harness
import pytest

from client import Client

BINARIES = Path(os.environ["BINARIES"])
DAEMON = BINARIES / "android-mcpd"


class Rig:
    def __init__(self, stack):
        self.stack = stack
        self.phone = stack.enter_context(harness.simulated_phone(BINARIES / "simulated-phone"))
        self.token = harness.TOKEN
        self.url = None

    def serve(self, *options, uid="shell", **variables):
        environment = self.phone.environment(uid) | {"ANDROID_MCPD_TOKEN": self.token} | variables
        daemon = self.stack.enter_context(harness.running([DAEMON, "--port", "0", *options], environment))
        greeting = daemon.stdout.readline().decode()
        assert " serves " in greeting, "the daemon did not start"
        self.url = greeting.split()[-1].removesuffix("/mcp")

    def serve_in_termux(self, *options, **variables):
        """As on a phone without root: the daemon has the app's uid, and Shizuku starts the worker."""
        self.phone.do("launcher", "rish", "granted")
        self.serve(*options, uid="app", **variables)
        self.stack.callback(self.phone.do, "run", "app", DAEMON, "worker", "stop")
        self.phone.do("run", "app", DAEMON, "worker", "start")

    def seed(self, personal):
        (self.phone.folder / "simulation/personal.json").write_text(json.dumps(personal))

    def connect(self, sdk="python-2", transport="http", token=None):
        """Over stdio the SDK starts the binary, which relays to the daemon if one serves."""
        if transport == "stdio":
            server = {"command": str(DAEMON), "args": ["--mode", "stdio"], "env": self.phone.environment("shell")}
        else:
            url = self.url + ("/sse" if transport == "sse" else "/mcp")
            server = {"url": url, "headers": {"Authorization": f"Bearer {token or self.token}"}}
        return self.stack.enter_context(closing(Client(sdk, {"transport": transport, **server})))

    def read(self, what):
        """The phone's state, events or commands."""
        return json.loads(self.phone.do(what))


@pytest.fixture
def rig():
    with ExitStack() as stack:
        yield Rig(stack)
