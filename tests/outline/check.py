#!/usr/bin/env python3
"""Holds the daemon's outlines to an independent reading of the same dumps, replayed on the simulated phone.

Every visible label must be in the outline. Every ref is tapped: each tap must reach the control of its line, and
between them the taps must reach every control that is not covered.
"""

import json
import re
import sys
import xml.etree.ElementTree as ET
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "benches"))

import compose
import harness
from clients import CallError
from model import Screen, box, flag, holds, squeezed

QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
CONTROL = re.compile(r"^ *(@\d{9})(.*)\[(\d+),(\d+)\]\[(\d+),(\d+)\]$", re.MULTILINE)
TEXT_LIMIT = 500


def unescaped(match):
    return chr(int(match[1], 16)) if match[1] else {"n": "\n", "r": "\r", "t": "\t"}.get(match[2], match[2])


def said(outline):
    return squeezed("\0".join(re.sub(r"\\u\{(\w+)\}|\\(.)", unescaped, text) for text in QUOTED.findall(outline)))


def check_labels(screen, client, counts):
    default, whole = said(client.text("get_ui_dump")), said(client.text("get_ui_dump", {"full_text": True}))
    for label in screen.labels():
        counts["labels"] += 1
        counts["labels cut at the stated length"] += len(label) > TEXT_LIMIT
        if squeezed(label) not in whole or squeezed(label[:TEXT_LIMIT]) not in default:
            yield f"lost the label {label!r}"
    yield from (f"showed the password {secret!r}" for secret in screen.secrets() if secret in whole)


def tap_points(phone):
    events = json.loads(phone.do("events"))
    return [tuple(event["input"]["Tap"]) for event in events]


def check_controls(screen, client, phone, counts):
    tapped, unusable = [], set()
    before = len(tap_points(phone))
    for reference, rest, *edges in CONTROL.findall(client.text("get_ui_dump", {"bounds": True})):
        words, bounds = QUOTED.sub("", rest).split(), tuple(map(int, edges))
        if "disabled" in words or "list" in words:
            unusable.add(bounds)
            continue
        try:
            client.call("tap_screen", {"ref": reference, "observe": False})
            tapped.append((reference + rest, bounds))
            if "covered" in words:
                yield f"tapped the covered {reference}{rest}"
        except CallError as refusal:
            counts["covered controls refused"] += 1
            if "covered" not in words:
                yield f"refused {reference}{rest}: {refusal}"

    reached = set()
    for (line, bounds), point in zip(tapped, tap_points(phone)[before:], strict=True):
        receiver = screen.receiver(point)
        reached.add(receiver)
        # A row of a ListView is not clickable itself: nothing takes its tap, or the list does.
        targets = [node for node in screen.nodes_at(point) if screen.visible[node] == bounds]
        if not holds(bounds, point) or not any(receiver in (None, *screen.lineage(node)) for node in targets):
            yield f"the tap on {line} at {point} went elsewhere"
    for node in screen.uncovered_controls():
        is_listed = screen.visible[node] in unusable and (flag(node, "scrollable") or not flag(node, "enabled"))
        counts["uncovered controls reached by a tap" if node in reached else "disabled or scrolling, with a ref"] += 1
        if node not in reached and not is_listed:
            yield f"no ref reaches {node.attrib}"


def dumps(captures):
    for seed in range(8):
        yield f"invented {seed}", compose.under_windows(compose.invented_app(seed), seed)
    for number, capture in enumerate(captures):
        dump = capture.read_text()
        yield capture.stem, dump
        roots = ET.fromstring(re.search(r"<hierarchy.*</hierarchy>", dump, re.DOTALL).group())
        if number % 5 == 0 and box(roots[0])[:2] == (0, 0):
            yield f"{capture.stem} under other windows", compose.under_windows(roots[0], number // 5)


def main():
    arguments = harness.options(__doc__).parse_args()
    counts, faults = Counter(), 0
    with harness.simulated_phone(arguments.phone) as phone, harness.daemon(arguments.daemon, phone) as server:
        for name, dump in dumps(phone.captures(arguments.screens)):
            (phone.folder / "checked.xml").write_text(dump)
            phone.replay([phone.folder / "checked.xml"])
            screen = Screen(dump)
            counts["screens of several windows" if len(screen.windows) > 1 else "screens of one window"] += 1
            for fault in (
                *check_labels(screen, server.client, counts),
                *check_controls(screen, server.client, phone, counts),
            ):
                print(f"{name}: {fault}")
                faults += 1
    harness.print_table(
        ["Checked", "Count"], [[what, str(count)] for what, count in (*counts.items(), ("faults", faults))]
    )
    return 1 if faults or not counts["uncovered controls reached by a tap"] else 0


if __name__ == "__main__":
    sys.exit(main())
