"""Each official SDK, given only the URL, signs in through Chromium and calls a tool."""

import json
import os
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import harness
import pytest
from conftest import DAEMON

from client import SDKS, Client


class Callback(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"Signed in.")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def callback():
    with ThreadingHTTPServer(("127.0.0.1", 0), Callback) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/callback"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    command = ["node", harness.ROOT / "tests/console/sign-in.js"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield process


def state_file(rig, name):
    return next(rig.phone.folder.glob(f"**/.config/android-mcpd/{name}"))


def sign_in_and_call(rig, browser, callback, sdk, url, transport="http"):
    def on_phone(*words):
        return rig.phone.do("run", "shell", DAEMON, *words).decode()

    def sign_in(page):
        pages.append(page)
        code = on_phone("pair", "tester", "device").split()[2]
        print(json.dumps({"url": page, "codes": ["0000-0000", code]}), file=browser.stdin, flush=True)
        visit = json.loads(browser.stdout.readline())
        first, second = visit["shown"]
        assert "Interop client" in first and f"http://{urlsplit(visit['url']).netloc}" in first
        assert "wrong" not in first and "That code is wrong" in second
        return visit["url"]

    pages = []
    with closing(Client(sdk, {"transport": transport, "url": url, "callback": callback}, sign_in)) as client:
        assert "73%" in client.ok("get_device_info")
        assert "tap_screen" not in [tool["name"] for tool in client.request("tools/list")["tools"]]
        assert "\ntester\tdevice\t" in on_phone("token", "list")

        # Python 1.x refreshes only by its own clock, and answers a 401 with a new sign-in.
        if sdk != "python-1":
            file = state_file(rig, "tokens.json")
            stored = json.loads(file.read_text())
            stored["issued"][0]["sign_in"]["tokens"]["issued_at"] -= 3600
            file.write_text(json.dumps(stored))
            assert "73%" in client.ok("get_device_info")
            assert json.loads(file.read_text())["issued"][0]["sign_in"]["tokens"]["previous_refresh"]
    assert len(pages) == 1


@pytest.mark.parametrize(("sdk", "transport"), [*((sdk, "http") for sdk in SDKS), ("typescript-1", "sse")])
def test_over_tls(rig, browser, callback, sdk, transport, monkeypatch):
    rig.serve("--tls")
    assert rig.url.startswith("https://")
    for variable in ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"):
        monkeypatch.setenv(variable, str(state_file(rig, "tls.pem")))
    sign_in_and_call(rig, browser, callback, sdk, rig.url + ("/sse" if transport == "sse" else "/mcp"), transport)


@pytest.mark.adb
@pytest.mark.parametrize("sdk", SDKS)
def test_over_adb_forward(rig, browser, callback, sdk):
    assert os.environ.get("WITH_ADBD_CONFINED"), "run: scripts/with-adbd tests/interop/run -m adb"
    rig.serve()
    port = urlsplit(rig.url).port
    forwarded = int(subprocess.check_output(["adb", "forward", "tcp:0", f"tcp:{port}"]))
    assert forwarded != port
    sign_in_and_call(rig, browser, callback, sdk, f"http://localhost:{forwarded}/mcp")
