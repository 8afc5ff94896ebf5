#!/usr/bin/env python3
"""The daemon's own share of reading a 300-node screen through the bridge: its CPU time, on all threads, for a call."""

from pathlib import Path

import harness

ROWS = 100
CALLS = 500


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


if __name__ == "__main__":
    main()
