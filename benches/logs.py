#!/usr/bin/env python3
"""Times the filtering of a 50 MB log, and reads the daemon's peak memory.

`cat` stands in for logcat, so the times are the daemon's own cost and leave out that of Android's logd.
"""

import random
from functools import partial
from pathlib import Path

import harness
from clients import Json

SIZE = 50_000_000
APP, APP_UID, APP_PID = "com.example.notes", 10201, 4100
TAGS = ("ActivityManager", "OpenGLRenderer", "WifiService", "Sync", "chromium", "InputDispatcher")
WORDS = ("request", "frame", "window", "state=3", "bound", "null", "took 12ms", "0x7f0a0012", "view{a1b2}", "同步")
CRASH = ("FATAL EXCEPTION: main", f"Process: {APP}, PID: {APP_PID}", "e.Failed: timeout", f"\tat {APP}.Sync.run(S:1)")


def write_log(path: Path) -> dict[str, int]:
    """Writes lines as logcat does, a tenth of them the app's, and counts what each case must find."""
    choices = random.Random(1)
    counts = {"all": 0, "app": 0, "errors": 0, "timeouts": 0, "crashes": 0}
    with path.open("wb") as log:
        while log.tell() < SIZE:
            is_app = choices.random() < 0.1
            uid, pid = (APP_UID, APP_PID) if is_app else (choices.choice((1000, 10120, 10130)), choices.randrange(4000))
            level, tag = choices.choice("VDDDIIIIWE"), choices.choice(TAGS)
            messages = [" ".join(choices.choices(WORDS, k=choices.randrange(2, 14)))]
            if is_app and choices.random() < 0.01:
                level, tag, messages = "E", "AndroidRuntime", list(CRASH)
                counts["crashes"] += 1
            time = 1_700_000_000 + counts["all"] / 1000
            for message in messages:
                log.write(f"{time:26.6f} {uid:5} {pid:5} {pid:5} {level} {tag:8}: {message}\n".encode())
                counts["all"] += 1
                counts["app"] += is_app
                counts["errors"] += is_app and level == "E"
                counts["timeouts"] += "timeout" in message
    return counts


def main() -> None:
    options = harness.options(__doc__).parse_args()
    with harness.simulated_phone(options.phone) as phone:
        log, logcat = phone.folder / "log.txt", phone.folder / "system/bin/logcat"
        counts = write_log(log)
        logcat.unlink()
        logcat.write_text(f"#!/bin/sh\nexec cat '{log}'\n")
        logcat.chmod(0o755)
        app: Json = {"app_package": APP}
        cases: list[tuple[str, str, Json, str]] = [
            ("One app", "get_logcat_output", {**app, "log_level": "V"}, "app"),
            (
                "One app's errors since a time",
                "get_logcat_output",
                {**app, "log_level": "E", "since": "2020-01-01"},
                "errors",
            ),
            ("All apps, 1,000 lines", "get_logcat_output", {"log_level": "V", "max_lines": 1000}, "all"),
            (
                "All apps, a pattern",
                "get_logcat_output",
                {"log_level": "V", "pattern": r"time\w+t|refused"},
                "timeouts",
            ),
            ("One app's crashes", "get_crashes", app, "crashes"),
        ]
        rows = []
        for name, tool, arguments, count in cases:
            with harness.daemon(options.daemon, phone, "--enable", "personal") as server:
                heading = server.client.text(tool, arguments).splitlines()[0]
                assert str(counts[count]) in heading.split(), f"{name}: expected {counts[count]} in {heading}"
                [median] = harness.interleaved_ms([partial(server.client.call, tool, arguments)], rounds=9, warm_up=1)
                rows.append([name, f"{counts[count]:,}", f"{median:.0f}", f"{server.memory_mib('VmHWM'):.1f}"])
    harness.print_table([f"50 MB, {counts['all']:,} lines", "Found", "Median, ms", "Peak memory, MiB"], rows)


if __name__ == "__main__":
    main()
