#!/usr/bin/env python3
"""The daemon's own time to search 10,000 contacts or messages, and ten times as many.

It is the CPU time of all the daemon's threads, so the simulated termux-api's is left out. Fails past 50 ms for 10,000.
"""

import ctypes
import json
import statistics
import sys
import time

import harness
from clients import Json

SIZES = (10_000, 100_000)
TARGET_MS = 50
# What each call looks for is the oldest message or a contact among all the others, so it reads everything.
SEARCHES: list[tuple[str, str, Json, str]] = [
    ("Contact by name", "get_contacts", {"query": "张三"}, "+8613800138000"),
    ("Contact by name, in Latin letters", "get_contacts", {"query": "zhang san"}, "+8613800138000"),
    ("Contact by number", "get_contacts", {"query": "138 0013 8000"}, "张三"),
    ("Recipient of a text", "send_sms", {"to": "Zhang San", "text": "Nearly home"}, "+8613800138000"),
    ("Message by its words", "list_sms", {"query": "blue UMBRELLA"}, "umbrella"),
    ("Message by contact", "list_sms", {"contact": "zhang san"}, "umbrella"),
]


def cpu_ms(pid: int) -> float:
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) != 0:
        raise ProcessLookupError(pid)
    return time.clock_gettime(clock.value) * 1000


def seed(phone: harness.Phone, size: int) -> None:
    personal = {
        "seed": 1,
        "generate": {"contacts": size - 1, "messages": size - 1},
        "contacts": [{"name": "张三", "number": "+86 138 0013 8000"}],
        "messages": [{"address": "13800138000", "body": "You left a blue umbrella", "time": 10**12}],
    }
    (phone.folder / "simulation/personal.json").write_text(json.dumps(personal))


def cost_ms(server: harness.Server, tool: str, arguments: Json, expected: str) -> float:
    before = cpu_ms(server.process.pid)
    reply = server.client.text(tool, arguments)
    if expected not in reply:
        sys.exit(f"{tool} did not find {expected}: {reply}")
    return cpu_ms(server.process.pid) - before


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    columns, peaks = [], []
    for size in SIZES:
        with harness.simulated_phone(options.phone) as phone:
            seed(phone, size)
            flags = ("--enable", "personal,messaging", "--dry-run", "--privilege", "none")
            with harness.daemon(options.daemon, phone, *flags, uid="app") as server:
                rounds = [[cost_ms(server, *search[1:]) for search in SEARCHES] for _ in range(options.rounds)]
                columns.append([statistics.median(times) for times in zip(*rounds, strict=True)])
                peaks.append(server.memory_mib("VmHWM"))
    rows = [[search[0], *(f"{ms:.1f} ms" for ms in times)] for search, *times in zip(SEARCHES, *columns, strict=True)]
    rows.append(["Peak memory", *(f"{peak:.0f} MiB" for peak in peaks)])
    harness.print_table(["Search", *(f"{size:,} contacts and as many messages" for size in SIZES)], rows)
    if max(columns[0]) >= TARGET_MS:
        sys.exit(f"A search of {SIZES[0]:,} took {max(columns[0]):.1f} ms, and the target is under {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
