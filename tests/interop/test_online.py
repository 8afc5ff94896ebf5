"""The request that needs maps and files together, through the official Python client, with AMap on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

RATINGS = {"甲": "3.9", "乙": "4.9", "丙": [], "丁": "4.5", "戊": "4.7"}
# The shape of place search in AMap's Web Service API guide.
POIS = [
    {"name": name, "location": f"116.40{number}000,39.910000", "address": [], "biz_ext": {"rating": rating}}
    for number, (name, rating) in enumerate(RATINGS.items())
]


@pytest.fixture
def amap(rig):
    picture = rig.phone.shell("screencap", "-p")
    asked = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            asked[url.path] = parse_qs(url.query)
            self.send_response(200)
            self.end_headers()
            places = json.dumps({"status": "1", "count": "5", "pois": POIS}).encode()
            self.wfile.write(picture if url.path == "/v3/staticmap" else places)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_find_three_well_rated_restaurants_near_me_save_them_and_show_the_first(rig, amap, tmp_path):
    url, asked = amap
    options = ["--enable", "maps,get_location,files-write", "--files-root", tmp_path, "--amap-url", url]
    rig.serve(*options, uid="app", ANDROID_MCPD_AMAP_KEY="a-key")
    client = rig.connect()

    found = client.ok("search_places", query="餐厅", near="here", by_rating=True, limit=3)
    client.ok("write_file", path="restaurants.txt", content=found)
    shown = client.call("get_map", locations=re.search(r"gcj02:[\d.]+,[\d.]+", found)[0])

    assert asked["/v3/place/around"]["location"][0].startswith("116.403")
    assert re.findall(r'\d\. "(.)"', (tmp_path / "restaurants.txt").read_text()) == ["乙", "戊", "丁"]
    assert asked["/v3/staticmap"]["markers"] == ["mid,,A:116.401000,39.910000"]
    assert not shown.failed and shown.media
