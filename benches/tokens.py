#!/usr/bin/env python3
"""Tokens (o200k) to read each screen and to list the tools, beside mobile-mcp on the same replayed screens.

With --counts, it compares with agent-device instead. That table has a row for each dump: `file`, from the table's
folder, and the tokens of agent-device's `snapshot` and `interactive`. Each folder under sessions/ is one task.

Fails if the default tool list is over its budget, or if the outlines are not as much smaller as the constants say.
Needs: pip install -r benches/tokens-requirements.txt
"""

import csv
import itertools
import json
import statistics
import sys
from functools import cache
from pathlib import Path
from typing import Any

import harness
from captures import with_window_types
from clients import Client

LEAST_RATIO = 4
LEAST_RATIO_TO_SNAPSHOT = 1.6
LEAST_RATIO_IN_TASKS = 2
TOOL_LIST_BUDGET = 2600


@cache
def encoding() -> Any:
    # The package holds the vocabulary, so nothing is fetched.
    import bpe_openai  # type: ignore[import-not-found, import-untyped, unused-ignore]

    return bpe_openai.get_encoding("o200k_base")


def tokens(text: str) -> int:
    return len(encoding().encode(text, disallowed_special=()))


def tool_list_tokens(client: Client) -> int:
    return tokens(json.dumps(client.request("tools/list")["tools"], ensure_ascii=False, separators=(",", ":")))


def beside_agent_device(client: Client, phone: harness.Phone, table: Path) -> bool:
    """Prints the comparison, and returns whether it meets the targets."""
    rows = list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))

    def show(files: list[str]) -> None:
        dumps = [phone.folder / f"screen-{number}.xml" for number in range(len(files))]
        for file, dump in zip(files, dumps, strict=True):
            dump.write_text(with_window_types((table.parent / file).read_text()))
        phone.replay(dumps, "on-input")

    def summed(name: str, chosen: list[dict[str, str]], ours: dict[str, int]) -> tuple[str, int, int, int]:
        snapshot, interactive = (sum(int(row[column]) for row in chosen) for column in ("snapshot", "interactive"))
        return f"{name}, {len(chosen)}", sum(ours[row["file"]] for row in chosen), snapshot, interactive

    read, acted = {}, {}
    for row in rows:
        show([row["file"]])
        read[row["file"]] = tokens(client.text("get_ui_dump"))
    steps = [row for row in rows if row["file"].startswith("sessions/")]
    for _, task in itertools.groupby((row["file"] for row in steps), lambda file: Path(file).parent):
        first, *later = task
        show([first, *later])
        acted[first] = tokens(client.text("get_ui_dump"))
        # The captures do not say what was tapped, and any tap brings up the next.
        acted |= {file: tokens(client.text("tap_screen", {"x": 540, "y": 1200})) for file in later}

    folders = itertools.groupby(rows, lambda row: Path(row["file"]).parts[0])
    results = [summed(f"{folder}/", list(chosen), read) for folder, chosen in folders]
    results.append(summed("All screens", rows, read))
    _, ours, snapshot, interactive = results[-1]
    is_met = snapshot >= LEAST_RATIO_TO_SNAPSHOT * ours and ours < interactive
    if steps:
        results.append(summed("Tasks, as the replies to actions", steps, acted))
        is_met &= results[-1][2] >= LEAST_RATIO_IN_TASKS * results[-1][1]
    harness.print_table(
        ["Screens", "android-mcpd", "agent-device `snapshot`", "agent-device `interactive`"],
        [[name, f"{ours:,}", *(f"{n:,} ({n / ours:.2f}x)" for n in theirs)] for name, ours, *theirs in results],
    )
    return is_met


def main() -> int:
    parser = harness.options(__doc__)
    parser.add_argument("--tools-only", action="store_true", help="count only the daemon's tool list, with no peer")
    parser.add_argument("--counts", type=harness.existing, metavar="TSV", help="agent-device's tokens for each dump")
    arguments = parser.parse_args()
    if arguments.counts:
        with harness.simulated_phone(arguments.phone) as phone, harness.daemon(arguments.daemon, phone) as ours:
            return int(not beside_agent_device(ours.client, phone, arguments.counts))
    if not arguments.tools_only:
        harness.install_peer()
        harness.isolate()
    # The bridge would hold the phone's one automation slot, which the peer needs.
    with (
        harness.simulated_phone(arguments.phone) as phone,
        harness.daemon(arguments.daemon, phone, "--no-bridge") as ours,
    ):
        listed = tool_list_tokens(ours.client)
        print(f"The default tool list is {listed:,} tokens, of a budget of {TOOL_LIST_BUDGET:,}.\n")
        if arguments.tools_only:
            return int(listed > TOOL_LIST_BUDGET)
        outlines, elements, raw = [], [], []
        with harness.peer(phone) as peer:
            peer_listed = tool_list_tokens(peer.client)
            for dump in phone.captures(arguments.screens):
                phone.replay([dump])
                outlines.append(tokens(ours.client.text("get_ui_dump")))
                answer = peer.client.text("mobile_list_elements_on_screen", harness.PEER_DEVICE)
                elements.append(tokens(answer))
                raw.append(tokens(dump.read_text()))

    columns = (outlines, elements, raw)
    harness.print_table(
        ["Tokens", "android-mcpd", harness.PEER_NAME, "Raw XML"],
        [
            [f"All {len(raw)} screens", *(f"{sum(column):,}" for column in columns)],
            ["Median screen", *(f"{statistics.median(column):,.0f}" for column in columns)],
            ["Largest screen", *(f"{max(column):,}" for column in columns)],
            ["Times the outline", *(f"{sum(column) / sum(outlines):.2f}" for column in columns)],
            ["Tool list", f"{listed:,}", f"{peer_listed:,}", ""],
        ],
    )
    too_long = arguments.screens is not None and sum(elements) < LEAST_RATIO * sum(outlines)
    return int(too_long or listed > TOOL_LIST_BUDGET)


if __name__ == "__main__":
    sys.exit(main())
