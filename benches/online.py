#!/usr/bin/env python3
"""Times the browser, maps and web tools through HTTP, SSE and stdio, and prints a Markdown table.

The browser is this machine's Chromium on a local page of 100 links. The services are a loopback server that answers at
once, so their times leave out the network. Needs Linux, unshare and chromium.
"""

import json
import re
import shutil
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import harness
from clients import Client, HttpClient, Json, SseClient

POINT = "gcj02:116.480000,39.990000"
PLACE = {"name": "餐厅", "formatted_address": "北京市", "location": "116.48,39.99", "biz_ext": {"rating": "4.5"}}
LINKS = "".join(f'<p><a href="/{number}">Link {number}</a> and some words</p>' for number in range(100))
PAGE = f'<title>Page</title><input aria-label="Name"><button onclick="this.title += 1">Count</button>{LINKS}'
ANSWERS: dict[str, Json] = {
    "/v3/place/text": {"status": "1", "pois": [PLACE] * 25},
    "/v3/geocode/geo": {"status": "1", "geocodes": [PLACE]},
    "/v3/direction/driving": {"status": "1", "route": {"paths": [{"steps": [{"instruction": "直行"}] * 20}]}},
    "/v1/forecast": {"timezone": "UTC", "current": {"time": "2027-01-02T12:00"}, "daily": {}},
    "/search": {"results": [{"url": "https://example.org/", "title": "A title"}] * 20},
}


def serve(picture: bytes) -> str:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path = urlsplit(self.path).path
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            text = json.dumps(ANSWERS[path]) if path in ANSWERS else PAGE
            self.wfile.write(picture if path == "/v3/staticmap" else text.encode())

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def ref(client: Client, label: str) -> str:
    return str(re.findall(rf'@(\d+).*"{label}', client.text("browser_read"))[0])


def row(clients: Sequence[Client], tool: str, arguments: Json) -> list[str]:
    """A `ref` among the arguments is the label of its control."""

    def once(client: Client) -> float:
        found = {"ref": ref(client, arguments["ref"])} if "ref" in arguments else {}
        return harness.timed_ms(partial(client.call, tool, arguments | found))

    return [f"`{tool}`", *(f"{sorted(once(client) for _ in range(9))[4]:.1f}" for client in clients)]


def main() -> None:
    args = harness.options(__doc__).parse_args()
    harness.isolate()
    with ExitStack() as stack:
        phone = stack.enter_context(harness.simulated_phone(args.phone))
        url = serve(phone.shell("screencap", "-p"))
        environment = phone.environment("shell")
        Path(environment["PREFIX"], "bin/chromium-browser").symlink_to(shutil.which("chromium") or "chromium")
        config = Path(environment["HOME"], "config.toml")
        config.write_text(f"amap_key = 'a-key'\namap_url = '{url}'\nweather_url = '{url}'\nsearxng_url = '{url}'")
        flags = ["--enable", "browser,maps,web", "--config", str(config)]
        port = stack.enter_context(harness.daemon(args.daemon, phone, *flags, http=True)).port
        # With the same token as the other two, since agents wait their turn for the screen.
        command = [args.daemon, "connect", "--stdio", "--url", f"127.0.0.1:{port}"]
        relay_environment = {**environment, "ANDROID_MCPD_TOKEN": harness.TOKEN}
        relay = stack.enter_context(harness.stdio_server(command, relay_environment)).client
        clients = [HttpClient(port, harness.TOKEN).initialize(), SseClient(port, harness.TOKEN).initialize(), relay]
        cases: dict[str, Json] = {
            "browser_navigate": {"url": url},
            "browser_tabs": {},
            "browser_read": {},
            "browser_click": {"ref": "Count"},
            "browser_fill": {"text": "Milk", "ref": "Name"},
            "browser_evaluate": {"script": "document.title"},
            "browser_screenshot": {},
            "search_places": {"query": "餐厅", "city": "北京"},
            "geocode": {"location": "北京"},
            "get_route": {"from": POINT, "to": POINT},
            "get_map": {"locations": POINT},
            "get_weather": {"city": POINT},
            "search_web": {"query": "milk"},
        }
        harness.print_table(["Call", "HTTP", "SSE", "stdio"], [row(clients, *case) for case in cases.items()])


if __name__ == "__main__":
    main()
