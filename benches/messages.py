#!/usr/bin/env python3
"""The time from a notification's posting until a waiting client has it. Fails past 50 ms.

It includes the simulated bridge, which looks for a post every 10 ms where Android would call the real one.
"""

import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import harness

SHADE_SIZES = (20, 200)
TARGET_MS = 50
APP = "com.tencent.mm"


def journal(phone: harness.Phone, name: str) -> list[str]:
    path = phone.folder / f"simulation/{name}.jsonl"
    return path.read_text().splitlines() if path.exists() else []


def waits_begun(phone: harness.Phone) -> int:
    return sum(line.startswith('"posted') for line in journal(phone, "bridge"))


def delay_ms(phone: harness.Phone, server: harness.Server, code: int) -> float:
    def wait() -> float:
        reply = server.client.text("wait_for_message", {"app": APP, "query": "code"})
        if str(code) not in reply:
            sys.exit(f"The wait did not give {code}: {reply}")
        return time.time()

    before = waits_begun(phone)
    with ThreadPoolExecutor() as pool:
        answered = pool.submit(wait)
        while waits_begun(phone) == before and not answered.done():
            time.sleep(0.01)
        phone.do("notify", json.dumps({"package": APP, "id": 1, "title": "Shop", "text": f"Your code is {code}"}))
        return answered.result() * 1000 - int(json.loads(journal(phone, "posted")[-1])["posted"])


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    options = parser.parse_args()
    rows, medians = [], []
    for size in SHADE_SIZES:
        with harness.simulated_phone(options.phone) as phone:
            shade = [{"package": APP, "title": f"Chat {at}", "text": "See you at the station"} for at in range(size)]
            (phone.folder / "simulation/personal.json").write_text(json.dumps({"notifications": shade}))
            with harness.daemon(options.daemon, phone, "--enable", "personal") as server:
                delays = [delay_ms(phone, server, 100_000 + at) for at in range(options.rounds)]
        medians.append(statistics.median(delays))
        rows.append([str(size), f"{medians[-1]:.0f} ms", f"{max(delays):.0f} ms"])
    harness.print_table(["Notifications in the shade", "Median", "Slowest"], rows)
    if max(medians) >= TARGET_MS:
        sys.exit(f"A notification took {max(medians):.0f} ms, and the target is under {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
