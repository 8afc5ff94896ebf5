"""Each official SDK, over each transport, sees and drives the phone."""

import base64
import io
import re
from xml.etree import ElementTree

import harness
import pytest
from PIL import Image, ImageChops, ImageStat

from client import SDKS, ref

CAPTURE = harness.ROOT.parent / "shared/corpus/ui/duolingo-home.xml"
REVISIONS = {
    "python-1": "2025-06-18",
    "python-2": "2026-07-28",
    "typescript-1": "2025-11-25",
    "typescript-2": "2026-07-28",
}


def assert_shows(reply, png):
    """The reply holds this picture, but for scaling and JPEG's loss."""
    [(kind, data)] = reply.media
    seen = Image.open(io.BytesIO(data))
    assert (kind, seen.format) == ("image/jpeg", "JPEG")
    original = Image.open(io.BytesIO(png)).convert("RGB")
    assert seen.width / seen.height == pytest.approx(original.width / original.height, rel=0.01)
    assert max(ImageStat.Stat(ImageChops.difference(original.resize(seen.size), seen)).mean) < 4


@pytest.mark.parametrize("transport", ["http", "sse", "stdio"])
@pytest.mark.parametrize("sdk", SDKS)
def test_battery_screen_tap_type_and_log(rig, sdk, transport):
    rig.phone.do("set", '{"battery": {"level": 41}}')
    rig.phone.do("show", "form")
    if transport != "stdio":
        rig.serve()
    client = rig.connect(sdk, transport)
    if transport == "http":
        assert client.revision == REVISIONS[sdk]
    tools = {tool["name"]: tool for tool in client.request("tools/list")["tools"]}
    assert tools["get_ui_dump"]["annotations"]["readOnlyHint"] and "run_shell" not in tools

    assert "41%" in client.ok("get_device_info")
    assert_shows(client.call("get_screenshot"), rig.phone.shell("screencap", "-p"))

    outline = client.ok("get_ui_dump")
    assert "focused" in client.ok("tap_screen", ref=ref(outline, "Title"))
    client.ok("send_text", text_to_send="Tea & cake, 5 o'clock 好")
    assert rig.read("state")["ui"]["form"]["title"] == "Tea & cake, 5 o'clock 好"

    package = re.search(r"^([\w.]+) \d+x\d+", outline, re.MULTILINE)[1]
    rig.phone.do("log", package, "E", "Notes", "could not save")
    assert "could not save" in client.ok("get_logcat_output", app_package=package, log_level="ERROR")

    refusal = client.call("tap_screen", x="left", y=5)
    assert refusal.failed and "left" in refusal.text


@pytest.mark.parametrize("transport", ["http", "sse"])
@pytest.mark.parametrize("sdk", SDKS)
def test_a_wrong_token_ends_the_connection_and_does_not_hang(rig, sdk, transport, capfd):
    rig.serve()
    with pytest.raises(ConnectionError):
        rig.connect(sdk, transport, token="not-the-token")
    assert re.search("401|Unauthorized|Bearer", capfd.readouterr().err)


@pytest.mark.parametrize("sdk", SDKS)
def test_resources_and_prompts(rig, sdk):
    rig.serve()
    client = rig.connect(sdk)
    assert "android://device" in [resource["uri"] for resource in client.request("resources/list")["resources"]]
    assert "73%" in client.request("resources/read", uri="android://device")["contents"][0]["text"]
    _caption, picture = client.request("resources/read", uri="android://screenshot")["contents"]
    assert Image.open(io.BytesIO(base64.b64decode(picture["blob"]))).format == "JPEG"
    assert "choose_tools" in [prompt["name"] for prompt in client.request("prompts/list")["prompts"]]
    assert "get_ui_dump" in client.request("prompts/get", name="choose_tools")["messages"][0]["content"]["text"]


@pytest.mark.skipif(not CAPTURE.exists(), reason="the real captures are not beside the checkout")
@pytest.mark.parametrize("options", [[], ["--no-bridge"]], ids=["bridge", "stock"])
def test_a_real_captured_screen(rig, options):
    rig.phone.replay([CAPTURE])
    rig.serve(*options)
    client = rig.connect()
    outline = client.ok("get_ui_dump")
    print(outline)
    assert outline.startswith("com.duolingo ")
    assert_shows(client.call("get_screenshot"), CAPTURE.with_suffix(".png").read_bytes())

    client.ok("tap_screen", ref=ref(outline, "Profile Tab"))
    [event] = rig.read("events")
    assert event["view"] == "Profile Tab"


@pytest.mark.skipif(not CAPTURE.exists(), reason="the real captures are not beside the checkout")
@pytest.mark.parametrize(
    ("options", "typed"), [([], {"SetText": "hello"}), (["--no-bridge"], {"Text": "ello"})], ids=["bridge", "stock"]
)
def test_typing_on_a_real_captured_screen(rig, options, typed, tmp_path):
    # The screen after the typing is the capture again, with the text added to its field.
    before, after = CAPTURE.with_name("compose-zh-chat.xml"), tmp_path / "after.xml"
    tree = ElementTree.parse(before)
    [field] = [node for node in tree.iter("node") if node.get("class").endswith("EditText")]
    field.set("text", field.get("text") + "ello")
    tree.write(after, encoding="utf-8")
    # One screen follows each input: the tap, then on the stock route a key that moves the cursor, then the text.
    rig.phone.do("replay", *[str(before)] * (3 if options else 2), str(after))
    rig.serve(*options)
    client = rig.connect()

    client.ok("tap_screen", ref=re.search(r"(@\w+) field", client.ok("get_ui_dump"))[1])
    assert "read them back" in client.ok("send_text", text_to_send="ello")
    tap, *_, typing = rig.read("events")
    assert "Tap" in tap["input"] and typing["input"] == typed
