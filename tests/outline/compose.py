"""Screens of several windows, in the shape of `uiautomator dump --windows`."""

import copy
import random
import xml.etree.ElementTree as ET

from model import box


def bounds_text(bounds):
    return "[{},{}][{},{}]".format(*bounds)


def view(kind, bounds, text="", *children, **attributes):
    node = ET.Element("node", {"class": f"android.widget.{kind}", "package": "com.example", "enabled": "true"})
    node.attrib |= {"text": text, "bounds": bounds_text(bounds), **attributes}
    node.extend(children)
    return node


def button(bounds, text, *children):
    return view("Button", bounds, text, *children, clickable="true")


def keyboard(width, height):
    top, key = height * 2 // 3, width // 10
    keys = [button((n * key, top, (n + 1) * key, top + key), letter) for n, letter in enumerate("qwertyuiop")]
    return "INPUT_METHOD", view("FrameLayout", (0, top, width, height), "", *keys)


def dialog(width, height):
    left, top, right, bottom = width // 8, height // 3, width * 7 // 8, height // 2
    middle = (top + bottom) // 2
    question = view("TextView", (left, top, right, middle), 'Delete "notes"?')
    answers = (
        button((left, middle, width // 2, bottom), "Cancel"),
        button((width // 2, middle, right, bottom), "Delete"),
    )
    return "APPLICATION", view("FrameLayout", (left, top, right, bottom), "", question, *answers)


def status_bar(width, height):
    bounds = (0, 0, width, height // 30)
    return "SYSTEM", view("FrameLayout", bounds, "", view("TextView", bounds, "9:41"))


def shade(width, height):
    notice = button(
        (0, height // 10, width, height // 5), "", view("TextView", (0, height // 10, width, height // 7), "Hi")
    )
    return "SYSTEM", view("FrameLayout", (0, 0, width, height // 2), "", notice)


LAYERS = [(keyboard, status_bar), (dialog, status_bar), (dialog, keyboard), (shade,)]


def under_windows(root, number):
    """The app's root under one of the sets of other windows."""
    _, _, width, height = box(root)
    windows = [("APPLICATION", copy.deepcopy(root)), *(make(width, height) for make in LAYERS[number % len(LAYERS)])]
    front = max(layer for layer, (kind, _) in enumerate(windows) if kind == "APPLICATION")
    top = ET.Element("displays")
    display = ET.SubElement(top, "display", id="0")
    for layer, (kind, content) in reversed(list(enumerate(windows))):
        place = {"id": str(layer), "layer": str(layer), "bounds": content.get("bounds")}
        window = ET.SubElement(display, "window", place, type=f"TYPE_{kind}", focused=str(layer == front).lower())
        ET.SubElement(window, "hierarchy", rotation="0").append(content)
    return ET.tostring(top, encoding="unicode")


def invented_app(seed):
    """A list whose rows have buttons in their middle, a form, and popups strewn over both in a random order."""
    dice = random.Random(seed)
    rows = []
    for top in range(300, 1800, 250):
        name = view("TextView", (0, top, 400, top + 120), dice.choice(["Ann", "שלום", "你好 😀", "a\nb", f"Row {top}"]))
        inner = button((dice.randrange(300, 500), top, dice.randrange(600, 1081), top + 250), dice.choice(["", "More"]))
        rows.append(view("LinearLayout", (0, top, 1080, top + 250), "", name, inner, clickable="true"))
    parts = [
        view("ScrollView", (0, 300, 1080, 1800), "", *rows, scrollable="true"),
        view("EditText", (0, 1800, 1080, 2000), "hunter2", clickable="true", password="true", hint="Password"),
        view("Switch", (0, 2000, 1080, 2200), "Remember", clickable="true", checkable="true"),
    ]
    for number in range(4):
        left, top = dice.randrange(600), dice.randrange(1900)
        parts.append(
            button((left, top, left + dice.randrange(100, 480), top + dice.randrange(100, 500)), f"Tip {number}")
        )
    for part, order in zip(parts, dice.sample(range(1, len(parts) + 1), len(parts)), strict=True):
        part.set("drawing-order", str(order))
    return view("FrameLayout", (0, 0, 1080, 2400), "", *parts)
