#!/usr/bin/env python3
"""Measures android-mcpd beside mobile-mcp, on the same replayed screens in one run, and prints Markdown tables.

The simulated phone answers both at once, with a new frame on every call: raw for us, and a ready PNG for mobile-mcp.
So the times are each server's own cost on this machine, and none is a phone's. Needs Linux, unshare and Node.js.
Neither side's Java helper can run here: mobile-mcp takes its stock-command path, our bridge is a stand-in, and the
memory of both is left out.

Memory is what Android cannot reclaim without killing the process, summed over a server's processes. It leaves out pages
mapped from files, such as code, which the kernel drops and reads again.
"""

import json
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path

import harness
from clients import CallError, Json
from harness import PEER_DEVICE, PEER_NAME, Phone, Server, interleaved_ms, memory_mib, print_table

# Each way in which the daemon reaches the screen: the uid that it runs as, and its flags.
ROUTES = {
    "screencap, direct": ("shell", ["--no-bridge"]),
    "screencap, through the worker": ("app", ["--no-bridge", "--privilege", "su"]),
    "bridge, direct": ("shell", []),
    "bridge, through the worker": ("app", ["--privilege", "su"]),
}
DIRECT, WORKER, _, USUAL = ROUTES
SMALL_COMMAND = ("get_dumpsys", {"service": "battery"})
STARTS = 9
SMALL_CALLS = 300


class Camera:
    """Takes screenshots, and checks that each is a picture and differs from the last."""

    def __init__(self, server: Server, tool: str, arguments: Json) -> None:
        self.take = partial(server.client.call, tool, arguments)
        self.last = ""
        self.sizes: list[int] = []

    def __call__(self) -> None:
        pictures = [part["data"] for part in self.take() if part["type"] == "image"]
        if not pictures or pictures[0] == self.last:
            raise CallError("a screenshot is missing, or is the same as the one before")
        self.last = pictures[0]
        self.sizes.append(len(self.last) * 3 // 4)


def compared(name: str, ours: float, theirs: float, unit: str) -> list[str]:
    digits = 2 if ours < 1 else 1
    return [name, f"{ours:.{digits}f} {unit}", f"{theirs:.{digits}f} {unit}", f"{theirs / ours:.1f}x"]


def start_time(start: Callable[[], AbstractContextManager[Server]]) -> float:
    times = []
    for _ in range(STARTS):
        with start() as server:
            times.append(server.start_ms)
    return statistics.median(times)


def unreclaimable_mib(pids: list[int]) -> float:
    """Anonymous and shared memory, in RAM or swapped out, and page tables."""
    return sum(memory_mib(pid, field) for pid in pids for field in ("RssAnon", "RssShmem", "VmSwap", "VmPTE"))


def memory_in_use(pids: list[int], camera: Camera, count: int) -> tuple[float, float]:
    """Between calls, and the most seen during screenshots. The kernel keeps no such peak, so it is sampled."""
    peak = 0.0
    with ThreadPoolExecutor(1) as pool:
        shots = [pool.submit(camera) for _ in range(count)]
        while not shots[-1].done():
            peak = max(peak, unreclaimable_mib(pids))
            time.sleep(0.0005)
    for shot in shots:
        shot.result()
    between = unreclaimable_mib(pids)
    return between, max(peak, between)


def resident_helpers(marker: bytes, phone: Phone) -> list[int]:
    """The processes on this phone that have the marker in their command line."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            on_phone = bytes(phone.folder) in (process / "environ").read_bytes()
            if on_phone and marker in (process / "cmdline").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def check_route(route: str, phone: Phone) -> None:
    """The daemon falls back from the bridge unasked, which would put one route's time under the other's name."""
    used_screencap = any(command["argv"][0] == "screencap" for command in json.loads(phone.do("commands")))
    if used_screencap != route.startswith("screencap"):
        raise SystemExit(f"the screenshots did not go by this route: {route}")


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="how often each screen is taken (default: 3)")
    args = parser.parse_args()
    harness.install_peer()
    harness.isolate()

    with ExitStack() as stack:
        phones = {name: stack.enter_context(harness.simulated_phone(args.phone)) for name in [*ROUTES, PEER_NAME]}
        screens = [dump for dump in phones[DIRECT].captures(args.screens) if dump.with_suffix(".png").exists()]
        if len(screens) < 2:
            parser.error("--screens needs at least two pairs of NAME.xml and NAME.png, so that the frame can change")
        for phone in phones.values():
            phone.replay(screens, "on-frame")
            phone.do("launcher", "su", "granted")

        start_ms = start_time(partial(harness.daemon, args.daemon, phones[DIRECT], http=True))
        stdio_start_ms = start_time(partial(harness.daemon, args.daemon, phones[DIRECT]))
        peer_start_ms = start_time(partial(harness.peer, phones[PEER_NAME]))

        ours = {
            name: stack.enter_context(harness.daemon(args.daemon, phones[name], *flags, uid=uid, http=True))
            for name, (uid, flags) in ROUTES.items()
        }
        peer = stack.enter_context(harness.peer(phones[PEER_NAME]))
        cameras = [Camera(server, "get_screenshot", {}) for server in ours.values()]
        cameras.append(Camera(peer, "mobile_take_screenshot", PEER_DEVICE))
        *shots_ms, peer_shot_ms = interleaved_ms(cameras, args.rounds * len(screens))

        for route in ROUTES:
            check_route(route, phones[route])

        listings = [partial(server.client.request, "tools/list") for server in (ours[DIRECT], peer)]
        list_ms, peer_list_ms = (interleaved_ms([listing], SMALL_CALLS)[0] for listing in listings)
        commands = [partial(ours[route].client.call, *SMALL_COMMAND) for route in (DIRECT, WORKER)]
        direct_ms, worker_ms = interleaved_ms(commands, SMALL_CALLS)

        workers = resident_helpers(b"\0worker", phones[USUAL])
        if not workers:
            raise SystemExit("the worker was not found, so its memory would be left out")
        our_camera = cameras[list(ROUTES).index(USUAL)]
        idle_mib, peak_mib = memory_in_use([ours[USUAL].process.pid, *workers], our_camera, len(screens))
        peer_pids = [peer.process.pid, *resident_helpers(b"\0daemon\0", phones[PEER_NAME])]
        peer_idle_mib, peer_peak_mib = memory_in_use(peer_pids, cameras[-1], len(screens))
        our_kb, peer_kb = (statistics.median(camera.sizes) / 1000 for camera in (cameras[0], cameras[-1]))

    kind = "captured" if args.screens else "simulated"
    print(f"Medians over {len(screens)} {kind} screens, on {os.uname().machine} with {os.cpu_count()} cores", end="")
    print(f" (load {os.getloadavg()[0]:.1f}). android-mcpd is called over HTTP, {PEER_NAME} over stdio.\n")
    print_table(
        ["", "android-mcpd", PEER_NAME, "Ratio"],
        [
            *(
                compared(f"Screenshot: {name}", ms, peer_shot_ms, "ms")
                for name, ms in zip(ROUTES, shots_ms, strict=True)
            ),
            compared("Screenshot's size", our_kb, peer_kb, "KB"),
            compared("Start, to the first answer", start_ms, peer_start_ms, "ms"),
            compared("Start, over stdio", stdio_start_ms, peer_start_ms, "ms"),
            compared("`tools/list`", list_ms, peer_list_ms, "ms"),
            compared("Memory between calls, both processes", idle_mib, peer_idle_mib, "MiB"),
            compared("Memory at its peak, both processes", peak_mib, peer_peak_mib, "MiB"),
        ],
    )
    print_table(
        ["Small command", "Direct", "Through the worker", "Added"],
        [["`get_dumpsys` of the battery", *(f"{ms:.2f} ms" for ms in (direct_ms, worker_ms, worker_ms - direct_ms))]],
    )


if __name__ == "__main__":
    main()
