"""Real captures as the bridge would give them."""

import re
import xml.etree.ElementTree as ET

LAYERS = ["APPLICATION", "INPUT_METHOD", "SYSTEM"]


def window_type(root: ET.Element) -> str:
    left, top, right, bottom = map(int, re.findall(r"-?\d+", root.attrib["bounds"]))
    if any(node.get("resource-id") == "android:id/inputArea" for node in root.iter()):
        return "INPUT_METHOD"
    # Some launchers draw the navigation bar.
    is_strip = (bottom - top) * 8 < right - left
    return "SYSTEM" if is_strip or root.get("package") == "com.android.systemui" else "APPLICATION"


def with_window_types(dump: str) -> str:
    """Some tools write each window as a bare root. This gives each its type and layer."""
    bare = None if "<displays" in dump else re.search(r"<hierarchy.*</hierarchy>", dump, re.DOTALL)
    roots = list(ET.fromstring(bare.group())) if bare else []
    if len(roots) < 2:
        return dump
    displays = ET.Element("displays")
    display = ET.SubElement(displays, "display", id="0")
    for layer, root in enumerate(sorted(roots, key=lambda root: LAYERS.index(window_type(root)))):
        place = {"id": str(layer), "layer": str(layer), "bounds": root.attrib["bounds"]}
        about = {"type": f"TYPE_{window_type(root)}", "active": str(layer == 0).lower()}
        window = ET.SubElement(display, "window", place | about)
        ET.SubElement(window, "hierarchy", rotation="0").append(root)
    return ET.tostring(displays, encoding="unicode")
