"""After work, the daemon and the worker keep no child, no thread and no timer."""

import re
import time
from pathlib import Path

from load import others_are_served
from rig import children, eventually, threads

BRIDGE_IDLE_S = 120


def wake_ups(pid):
    return sum(map(int, re.findall(r"ctxt_switches:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())))


def waits_for_ever(pid):
    """The fourth argument of epoll_wait is its timeout. This sees a timer of any length."""
    call = Path(f"/proc/{pid}/syscall").read_text().split()
    return len(call) > 4 and call[4].endswith("ffffffff")


def at_rest(rig):
    others_are_served(rig)
    if rig.quick:
        rig.phone.do("fail", "bridge-goes-idle")
    processes, seconds = (rig.daemon.pid, rig.worker), 3 if rig.quick else 30
    eventually("no child is left", lambda: not any(map(children, processes)), BRIDGE_IDLE_S + 20)
    eventually("one thread each is left", lambda: all(len(threads(pid)) == 1 for pid in processes))
    eventually("no timer is set", lambda: all(map(waits_for_ever, processes)))
    before = list(map(wake_ups, processes))
    time.sleep(seconds)
    assert list(map(wake_ups, processes)) == before, "it woke up"
    return f"no child, no timer, and no wake-up in {seconds} s"
