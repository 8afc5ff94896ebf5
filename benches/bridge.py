#!/usr/bin/env python3
"""Through the simulated bridge: the daemon's CPU time for reading a 300-node screen, and how long it waits for an app
that sends accessibility events and for one that sends none."""

import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness

ROWS = 100
CALLS = 500
ROUNDS = 15


def node(kind: str, text: str, top: int, bottom: int) -> str:
    """A start tag with every attribute that the bridge always writes."""
    clicks = str(kind == "LinearLayout").lower()
    return (
        f'<node index="0" text="{text}" resource-id="com.example:id/{kind.lower()}" class="android.widget.{kind}" '
        f'package="com.example" content-desc="" checkable="false" checked="false" clickable="{clicks}" enabled="true" '
        f'focusable="{clicks}" focused="false" scrollable="false" long-clickable="false" password="false" '
        f'selected="false" bounds="[0,{top}][1080,{bottom}]" drawing-order="1">'
    )


def dump() -> str:
    rows = "".join(
        f"{node('LinearLayout', '', top, top + 24)}{node('TextView', f'Setting {top}', top, top + 12)}</node>"
        f"{node('TextView', 'What it does', top + 12, top + 24)}</node></node>"
        for top in range(0, ROWS * 24, 24)
    )
    return f"<hierarchy>{node('FrameLayout', '', 0, ROWS * 24)}{rows}</node></hierarchy>"


def cpu_ms(pid: int) -> float:
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6


def tap_ms(server: harness.Server) -> float:
    began = time.perf_counter()
    reply = server.client.text("tap_screen", {"text": "Bluetooth"})
    assert "No change" not in reply, reply
    return (time.perf_counter() - began) * 1000


def notice_ms(server: harness.Server, phone: harness.Phone, turn: int) -> float:
    """From just before the text is put on the screen to the reply."""
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(lambda: server.client.text("wait_for", {"text": f"Arrival {turn}"}))
        # Each round meets the daemon's looks at another moment.
        time.sleep(0.3 + 0.2 * turn / ROUNDS)
        began = time.perf_counter()
        phone.do("set", json.dumps({"ui": {"items": [f"Arrival {turn}"]}}))
        assert "is on the screen" in waiting.result()
        return (time.perf_counter() - began) * 1000


def type_ms(server: harness.Server, turn: int) -> float:
    """Into a field that has to be tapped first."""
    arguments = {"ref": ["#title", "#body"][turn % 2], "text_to_send": f"Text {turn}", "replace": True}
    began = time.perf_counter()
    assert "read them back" in server.client.text("send_text", arguments)
    return (time.perf_counter() - began) * 1000


def waits(daemon: Path, simulator: Path, silent: bool) -> list[str]:
    with harness.simulated_phone(simulator) as phone, harness.daemon(daemon, phone) as server:
        if silent:
            phone.do("fail", "silent-app")
        phone.do("show", "settings")
        server.client.text("get_ui_dump")
        taps = [tap_ms(server) for _ in range(ROUNDS)]
        phone.do("show", "list")
        notices = [notice_ms(server, phone, turn) for turn in range(ROUNDS)]
        phone.do("show", "form")
        typings = [type_ms(server, turn) for turn in range(ROUNDS)]
    cells = [f"{statistics.median(times):.0f} ({max(times):.0f})" for times in (taps, notices, typings)]
    return ["sends no events" if silent else "sends events", *cells]


def main() -> None:
    options = harness.options(__doc__).parse_args()
    rows = []
    with harness.simulated_phone(options.phone) as phone:
        screen = phone.folder / "screen.xml"
        screen.write_text(dump())
        phone.replay([screen])
        for transport in ("stdio", "HTTP"):
            with harness.daemon(options.daemon, phone, http=transport == "HTTP") as server:
                assert server.client.text("get_ui_dump").count("Setting") == ROWS
                before = cpu_ms(server.process.pid)
                for _ in range(CALLS):
                    server.client.call("get_ui_dump")
                spent = cpu_ms(server.process.pid) - before
                assert "which is running" in server.client.text("get_device_info"), "the bridge was not used"
                rows.append([transport, f"{spent / CALLS:.2f}"])
    harness.print_table(["Transport", "Daemon's CPU for a read, ms"], rows)
    header = ["Median (worst), ms, when the app", "Tap to settled outline", "New text to wait_for's reply", "send_text"]
    harness.print_table(header, [waits(options.daemon, options.phone, silent) for silent in (False, True)])


if __name__ == "__main__":
    main()
