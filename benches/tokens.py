#!/usr/bin/env python3
"""Tokens (o200k) to read each screen and to list the tools, beside mobile-mcp on the same replayed screens.

Fails if the default tool list is over its budget or, with --screens, if the outlines are not at least 4 times smaller.
Needs: pip install -r benches/tokens-requirements.txt
"""

import json
import statistics
import sys
from functools import cache
from typing import Any

import harness
from clients import Client

LEAST_RATIO = 4
TOOL_LIST_BUDGET = 3000


@cache
def encoding() -> Any:
    # The package holds the vocabulary, so nothing is fetched.
    import bpe_openai  # type: ignore[import-not-found, import-untyped, unused-ignore]

    return bpe_openai.get_encoding("o200k_base")


def tokens(text: str) -> int:
    return len(encoding().encode(text, disallowed_special=()))


def tool_list_tokens(client: Client) -> int:
    return tokens(json.dumps(client.request("tools/list")["tools"], ensure_ascii=False, separators=(",", ":")))


def main() -> int:
    parser = harness.options(__doc__)
    parser.add_argument("--tools-only", action="store_true", help="count only the daemon's tool list, with no peer")
    arguments = parser.parse_args()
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
