#!/usr/bin/env python3
"""Holds the daemon's outlines to an independent reading of the same dumps, replayed on the simulated phone.

With bounds=true, every visible label must be in the outline, and every ref is tapped: each tap must reach the control
of its line, and between them the taps must reach every control that is not covered.

The plain outline must have every label of the app that a person can read, and no ref but those that were tapped. A
control may lack a ref there only as a divider, a wrapper of controls that have one, or a part of a row that has one.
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
from captures import with_window_types
from clients import CallError
from model import Screen, area, box, flag, holds, is_unreadable, squeezed

QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
CONTROL = re.compile(r"^ *(@\d+)(.*)\[(\d+),(\d+)\]\[(\d+),(\d+)\]$", re.MULTILINE)
TEXT_LIMIT = 500


def unescaped(match):
    return chr(int(match[1], 16)) if match[1] else {"n": "\n", "r": "\r", "t": "\t"}.get(match[2], match[2])


def quoted(outline):
    return "\0".join(re.sub(r"\\u\{(\w+)\}|\\(.)", unescaped, text) for text in QUOTED.findall(outline))


def said(outline):
    return squeezed(quoted(outline))


def has(text, label):
    """Whether the text holds the label, and not as a part of a longer number."""
    before, after = (guard * end.isdigit() for guard, end in ((r"(?<!\d)", label[:1]), (r"(?!\d)", label[-1:])))
    spaced = r"[\s,\u200c\u200d]*".join(map(re.escape, label))
    return re.search(before + spaced + after, text) is not None


def pieces(node, name):
    """What must be kept of a label. Toolkits join a description from several texts, and pad it."""
    label = node.get(name)[:TEXT_LIMIT]
    if not node.get("class").endswith("TextView"):
        label = re.sub(r"</?(font|b|em|span|strong|br)\b[^>]*>", "", label)
    parts = re.split(r"\n|, ", label) if name == "content-desc" else [label]
    return [squeezed(part) for part in parts if squeezed(part) and part != "image"]


def check_labels(screen, client, counts):
    plain, cut = quoted(client.text("get_ui_dump")), said(client.text("get_ui_dump", {"bounds": True}))
    whole = said(client.text("get_ui_dump", {"bounds": True, "full_text": True}))
    for node, name, label in screen.labels():
        counts["labels"] += 1
        counts["labels cut at the stated length"] += len(label) > TEXT_LIMIT
        if squeezed(label) not in whole or squeezed(label[:TEXT_LIMIT]) not in cut:
            yield f"lost the label {label!r}"
        if all(has(plain, piece) for piece in pieces(node, name)):
            continue
        if node in screen.furniture:
            counts["labels of keys and system bars, only with bounds"] += 1
        elif is_unreadable(node, name):
            counts["test ids and spoken forms, only with bounds"] += 1
        else:
            yield f"the plain outline lacks the label {label!r}"
    yield from (f"showed the password {secret!r}" for secret in screen.secrets() if secret in whole + plain)


def tap_points(phone):
    events = json.loads(phone.do("events"))
    # BACK is pressed for a control under the keyboard. A replayed keyboard stays up, so the tap must then be refused.
    return [tuple(event["input"]["Tap"]) for event in events if "Tap" in event["input"]]


def check_controls(screen, client, phone, counts):
    tapped, unusable = [], set()
    before = len(tap_points(phone))
    controls = CONTROL.findall(client.text("get_ui_dump", {"bounds": True}))
    plain = set(re.findall(r"^ *(@\d+)", client.text("get_ui_dump"), re.MULTILINE))
    lines = [(reference, QUOTED.sub("", rest), tuple(map(int, edges))) for reference, rest, *edges in controls]
    with_a_line = {bounds for reference, rest, bounds in lines if reference in plain and "list" not in rest.split()}
    for reference in plain - {reference for reference, _, _ in lines}:
        yield f"only the plain outline has {reference}"
    lists = {bounds for _, rest, bounds in lines if "list" in rest.split()}
    for reference, rest, *edges in controls:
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
        if screen.visible[node] not in with_a_line | lists and node not in screen.furniture:
            counts["controls folded in the plain outline"] += 1
            if not may_be_folded(screen, node, with_a_line):
                yield f"the plain outline has no ref for {node.attrib}"


def may_be_folded(screen, node, with_a_line):
    bounds = screen.visible[node]
    if node.get("class").endswith(("Button", "EditText")) or flag(node, "checkable"):
        return False
    is_blank = all(not squeezed(node.get(name, "")) or is_unreadable(node, name) for name in ("text", "content-desc"))
    frame = next(frame for frame, nodes in screen.windows if node in nodes)
    side, height = min(frame[2] - frame[0], frame[3] - frame[1]), frame[3] - frame[1]

    def has_a_line(other):
        return screen.visible.get(other) in with_a_line

    inside = [inner for inner in node.iter() if inner is not node and inner in screen.visible]
    is_wrapper = any(map(has_a_line, inside))
    is_empty = not any(squeezed(inner.get("text", "")) for inner in inside)
    is_too_thin = min(bounds[2] - bounds[0], bounds[3] - bounds[1]) <= side / 22
    rows = (screen.visible[outer] for outer in screen.lineage(node) if has_a_line(outer))
    is_in_a_row = any(row[3] - row[1] < height / 4 for row in rows)
    # An icon in a row is a button of its own; a layout there is not.
    return is_blank and (is_wrapper or (is_in_a_row and bool(inside)) or (is_empty and is_too_thin))


def dumps(captures):
    for seed in range(8):
        yield f"invented {seed}", compose.under_windows(compose.invented_app(seed), seed)
    for number, capture in enumerate(captures):
        dump = with_window_types(capture.read_text())
        yield capture.stem, dump
        top = ET.fromstring(re.search(r"<(displays|hierarchy).*</\1>", dump, re.DOTALL).group())
        root = max(top.iterfind(".//hierarchy/node" if top.tag == "displays" else "node"), key=lambda n: area(box(n)))
        if number % 5 == 0 and box(root)[:2] == (0, 0):
            yield f"{capture.stem} under other windows", compose.under_windows(root, number // 5)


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
