"""What a dump shows and where a touch on it goes, worked out with none of the daemon's code."""

import itertools
import re
import unicodedata
import xml.etree.ElementTree as ET


def box(element):
    return tuple(map(int, re.findall(r"-?\d+", element.get("bounds"))))


def clip(a, b):
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def area(bounds):
    return max(0, bounds[2] - bounds[0]) * max(0, bounds[3] - bounds[1])


def holds(bounds, point):
    return bounds[0] <= point[0] < bounds[2] and bounds[1] <= point[1] < bounds[3]


def flag(node, name):
    return node.get(name) == "true"


def takes_taps(node):
    # A SeekBar consumes touches without being clickable.
    return flag(node, "clickable") or flag(node, "long-clickable") or node.get("class").endswith("SeekBar")


def clips(node):
    # These cut off their content even when there is too little of it to scroll.
    return flag(node, "scrollable") or node.get("class").endswith(("ScrollView", "RecyclerView"))


def squeezed(text):
    """Without icon glyphs and spacing, and without the commas that joined a glyph to either end."""
    kept = (c for c in text if not c.isspace() and unicodedata.category(c) not in ("Co", "Cf") and c != "\ufffc")
    return "".join(kept).strip(",")


def is_unreadable(node, name):
    """A name for tests, a picture's address, or a description that spells out the numbers of the text."""
    label, text = node.get(name, ""), node.get("text", "")
    if name == "text":
        return node.get("class").endswith(".Image") and re.fullmatch(r"\S{40,}", label)
    # "Wi-Fi" and "notes.txt" are words.
    is_its_id = re.search("[_-]", label) and node.get("resource-id", "").split(":id/")[-1] == label
    is_test_id = is_its_id or all(
        re.fullmatch(r"image|[\w.-]*(_[\w.-]*){3}", part, re.ASCII) for part in label.split(", ")
    )
    numbers = re.findall(r"\d+", text)
    return name == "content-desc" and (is_test_id or (len(numbers) > 1 and numbers == re.findall(r"\d+", label)))


def is_furniture(window):
    """The keyboard, or the status or navigation bar."""
    left, top, right, bottom = box(window)
    is_bar = window.get("type") == "TYPE_SYSTEM" and left == 0 and (bottom - top) * 5 < right
    return is_bar or window.get("type") == "TYPE_INPUT_METHOD"


class Screen:
    def __init__(self, dump):
        top = ET.fromstring(re.search(r"<(displays|hierarchy).*</\1>", dump, re.DOTALL).group())
        if top.tag == "displays":
            windows = sorted(top.iter("window"), key=lambda window: -int(window.get("layer")))
            roots = [(box(window), window.find("hierarchy/node")) for window in windows]
        else:
            roots = sorted(((box(root), root) for root in top), key=lambda window: area(window[0]))
        self.furniture = {node for window in top.iter("window") if is_furniture(window) for node in window.iter("node")}
        self.parents = {child: parent for parent in top.iter("node") for child in parent}
        # For each window, topmost first: its frame, and its visible nodes in the order that they are offered a touch.
        self.windows = [(frame, dict(self.offered(root, frame))) for frame, root in roots]
        self.visible = {node: bounds for _, nodes in self.windows for node, bounds in nodes.items()}

    def offered(self, node, frame):
        bounds = clip(box(node), frame)
        children = list(node)
        if all(int(child.get("drawing-order", 0)) for child in children):
            children.sort(key=lambda child: int(child.get("drawing-order")))
        for child in reversed(children):
            yield from self.offered(child, bounds if clips(node) and area(bounds) else frame)
        if area(bounds) and node.get("visible-to-user") != "false":
            yield node, bounds

    def labels(self):
        for node in self.visible:
            for name in ("content-desc", "hint") if flag(node, "password") else ("text", "content-desc", "hint"):
                if squeezed(node.get(name, "")):
                    yield node, name, node.get(name)

    def secrets(self):
        fields = (node for node in self.visible if flag(node, "password") and node.get("hint"))
        return [node.get("text") for node in fields if node.get("text") not in ("", node.get("hint"))]

    def nodes_at(self, point):
        nodes = next((nodes for frame, nodes in self.windows if holds(frame, point)), {})
        return (node for node, bounds in nodes.items() if holds(bounds, point))

    def receiver(self, point):
        return next(filter(takes_taps, self.nodes_at(point)), None)

    def uncovered_controls(self):
        """The nodes that some point reaches. The receiver changes only at an edge, so corners are enough to try."""
        boxes = [bounds for node, bounds in self.visible.items() if takes_taps(node)]
        boxes += [frame for frame, _ in self.windows]
        for node, bounds in self.visible.items():
            if takes_taps(node):
                near = [clip(other, bounds) for other in boxes if area(clip(other, bounds))]
                xs, ys = ({edge for other in near for edge in other[axis::2]} for axis in (0, 1))
                if any(self.receiver(point) is node for point in itertools.product(xs, ys)):
                    yield node

    def lineage(self, node):
        while node is not None:
            yield node
            node = self.parents.get(node)
