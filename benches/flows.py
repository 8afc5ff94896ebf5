#!/usr/bin/env python3
"""The daemon's own time for a step of a flow. A tap's settling is waiting, so taps are counted in CPU time."""

import subprocess
import time

import harness
from bridge import cpu_ms

STEPS = {
    "assertVisible, plain": "assertVisible: Submit",
    "assertVisible, pattern and position": "assertVisible: {text: 'Sub.*', below: {id: title}}",
    "tapOn": "tapOn: {id: agree}",
}


def main() -> None:
    options = harness.options(__doc__).parse_args()
    rows = []
    with harness.simulated_phone(options.phone) as phone, harness.daemon(options.daemon, phone, http=True) as server:
        phone.do("show", "form")
        server.client.text("get_ui_dump")
        flow = phone.folder / "flow.yaml"
        for name, step in STEPS.items():
            for count in (10, 1000):
                flow.write_text("appId: com.example.notes\n---\n" + f"- {step}\n" * count)
                command = [options.daemon, "flow", "run", flow, "--output", phone.folder / "results"]
                began, before = time.perf_counter(), cpu_ms(server.process.pid)
                subprocess.run(command, env=phone.environment("shell"), check=True, stdout=subprocess.DEVNULL)
                elapsed, spent = (time.perf_counter() - began) * 1000, cpu_ms(server.process.pid) - before
                rows.append([name, str(count), f"{elapsed / count:.2f}", f"{spent / count:.2f}"])
    harness.print_table(["Step", "Steps", "Whole run, ms a step", "Daemon's CPU, ms a step"], rows)


if __name__ == "__main__":
    main()
