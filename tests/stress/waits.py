"""What comes back by itself after half a minute."""

import re
import subprocess
import time
from contextlib import suppress

from clients import CallError
from rig import Http, children, eventually, expect, failure

HOLD_S = BACK_OFF_S = 30


def turn_ends(rig):
    def guest(name):
        add = [rig.settings.daemon, "token", "add", name, "input"]
        token = subprocess.run(add, env=rig.environment, capture_output=True, check=True, text=True).stdout.strip()
        return Http(rig.port, token).initialize()

    def tap(client):
        return client.text("tap_screen", {"x": 1, "y": 1, "observe": False})

    def second_taps():
        time.sleep(0.5)
        with suppress(CallError):
            return tap(second)

    first, second, began = guest("first"), guest("second"), time.monotonic()
    tap(first)
    expect('"first" is using the screen', failure(tap, second))
    eventually("the turn ends", second_taps, HOLD_S + 20)
    assert (waited := time.monotonic() - began) >= HOLD_S, waited
    assert len(rig.take_taps()) == 2
    expect('"second" is using the screen', failure(tap, first))
    return f"another token could act after {waited:.0f} s"


def bridge_retried(rig):
    def seconds_left():
        time.sleep(0.5)
        found = re.search(r"stock commands for the next (\d+) s", client.text("get_device_info"))
        return int(found[1]) if found else 0

    with rig.client() as client:
        rig.phone.do("fail", "bridge-talks-nonsense")
        expect("row-00", client.text("get_ui_dump"))
        assert 0 < seconds_left() <= BACK_OFF_S
        eventually("the bridge may start again", lambda: not seconds_left(), BACK_OFF_S + 20)
        expect("row-00", client.text("get_ui_dump"))
        assert BACK_OFF_S < seconds_left() <= 2 * BACK_OFF_S
    eventually("no bridge is left", lambda: not children(rig.worker))
    return f"a failed bridge was tried again after {BACK_OFF_S} s, and then left alone for twice as long"
