"""Each process killed in the middle of an action, under load. Calls may fail then, but none may be answered wrongly."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from clients import CallError
from load import Agent, run_round
from rig import children, eventually, expect, failure, is_running

AGENTS = 16


@contextmanager
def under_load(rig):
    """Yields once the agents are at work. Afterwards they must all be served without a fault."""
    agents, done = [Agent(rig, number) for number in range(AGENTS)], threading.Event()
    daemon = rig.daemon

    def work(agent):
        while not done.is_set():
            try:
                with suppress(CallError):
                    agent.work(1)
            except (OSError, ValueError):
                eventually("the daemon is dead, as a broken connection implies", lambda: not is_running(daemon.pid), 2)
                return

    with ThreadPoolExecutor(AGENTS) as pool:
        working = pool.map(work, agents)
        try:
            eventually("the agents are at work", lambda: sum(agent.calls for agent in agents) > 2 * AGENTS)
            yield
        finally:
            done.set()
        list(working)
    for agent in agents if rig.daemon is not daemon else []:
        agent.connect()
    run_round(rig, agents, 10 if rig.quick else 100)


@contextmanager
def long_command(rig, user):
    """Yields the call's future once it runs. Its process must then die, and must not have been started twice."""
    starts = rig.phone.folder / f"sdcard/starts-{user}"
    arguments = {"command": f"echo $$ >>{starts}; exec sleep 45", "user": user, "timeout_seconds": 50}
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(failure, rig.connect().call, "run_shell", arguments)
        pid = int(eventually("the command runs", lambda: starts.exists() and starts.read_text()))
        yield call
    eventually("the command dies", lambda: not is_running(pid), 10)
    assert starts.read_text().split() == [str(pid)], "the command was repeated"


def daemon_killed(rig):
    worker = rig.worker
    with long_command(rig, "shell") as first, long_command(rig, "termux") as second, under_load(rig):
        rig.daemon.kill()
        rig.daemon.wait()
        for call in (first, second):
            assert isinstance(call.exception(10), ConnectionError) or call.result().endswith("b''")
        rig.start_daemon()
    assert rig.worker == worker, "the worker was not taken up again"
    return "its commands died with it, and the clients went on at the same port, with the same worker"


def worker_killed(rig):
    with long_command(rig, "shell") as call, under_load(rig):
        os.kill(rig.worker, signal.SIGKILL)
        expect("Outcome unknown", call.result(10))
        assert rig.find_worker(rig.connect()) != rig.worker
    return "the call answered 'Outcome unknown', and the clients went on with a new worker"


def bridge_killed(rig):
    (bridge,) = children(rig.worker)
    rig.phone.do("fail", "bridge-hangs-after-action")
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(failure, rig.connect().call, "tap_screen", {"x": 1, "y": 1000})
        eventually("the tap arrives", lambda: json.loads(rig.phone.do("events")))
        assert rig.take_taps() == [(1, 1000)]
        # A second arrival would now count as a tap that nobody asked for.
        with under_load(rig):
            rig.phone.do("mend", "bridge-hangs-after-action")
            os.kill(bridge, signal.SIGKILL)
            expect("Outcome unknown", call.result(10))
    return "the tap answered 'Outcome unknown' and was not repeated, and the clients went on"
