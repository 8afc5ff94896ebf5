#!/usr/bin/env python3
"""Times search_files beside ripgrep on a generated tree, and /transfer on a large file."""

import http.client
import random
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from harness import TOKEN, Server, daemon, interleaved_ms, options, print_table, simulated_phone, timed_ms

UPLOAD_MIB = 500
PATTERNS = ("needle_in_the_tree", r"fn \w+_unusual\(")


def plant(root: Path, count: int) -> None:
    """Files of about 6 KB, a hundred to a folder. One in a thousand holds each pattern."""
    chance = random.Random(7)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz_", k=chance.randint(2, 12))) for _ in range(5000)]
    lines = [" ".join(chance.choices(words, k=8)) + "\n" for _ in range(5000)]
    for number in range(count):
        file = root / f"module{number // 1000}" / f"part{number // 100}" / f"file{number}.rs"
        file.parent.mkdir(parents=True, exist_ok=True)
        found = "needle_in_the_tree\nfn most_unusual()\n" if number % 1000 == 500 else ""
        file.write_text("".join(chance.choices(lines, k=100)) + found)


def search_row(server: Server, root: Path, count: int, pattern: str) -> list[str]:
    ours = partial(server.client.text, "search_files", {"pattern": pattern, "limit": 1000})
    theirs = partial(subprocess.check_output, ["rg", "--no-ignore", "--ignore-case", "--line-number", pattern, root])
    assert len(ours().splitlines()) == len(theirs().splitlines()) == count // 1000
    return [f"{count:,}", f"`{pattern}`", *(f"{ms:.0f}" for ms in interleaved_ms([ours, theirs], rounds=9))]


def upload(server: Server) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Length": str(UPLOAD_MIB << 20)}
    connection.request("PUT", "/transfer?path=large", (bytes(1 << 20) for _ in range(UPLOAD_MIB)), headers)
    assert connection.getresponse().status == 200


def main() -> None:
    arguments = options(__doc__).parse_args()
    rows = []
    with simulated_phone(arguments.phone) as phone, tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        flags = ["--enable", "files,files-write", "--files-root", folder]
        with daemon(arguments.daemon, phone, *flags, http=True) as server:
            for count in (2_000, 20_000):
                plant(root, count)
                rows += [search_row(server, root, count, pattern) for pattern in PATTERNS]
            took = timed_ms(partial(upload, server))
            print_table(["Files", "Pattern", "search_files, ms", "ripgrep, ms"], rows)
            peak = server.memory_mib("VmHWM")
            print(f"{UPLOAD_MIB} MiB through /transfer: {took:.0f} ms; peak memory {peak:.1f} MiB")


if __name__ == "__main__":
    main()
