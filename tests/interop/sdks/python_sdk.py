"""The official Python SDK, 1.x or 2.x as installed, worked by lines of JSON. See ../client.py."""

import json
import sys
from contextlib import asynccontextmanager
from importlib.metadata import version
from urllib.parse import parse_qsl, urlsplit

import anyio
from mcp.client import streamable_http
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client

import mcp


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def open_page(url):
    print(json.dumps({"open": url}), flush=True)


async def await_return():
    query = dict(parse_qsl(urlsplit(json.loads(await anyio.to_thread.run_sync(sys.stdin.readline))).query))
    return query["code"], query["state"]


def sign_in_1(server):
    from mcp.client.auth import OAuthClientProvider
    from mcp.shared.auth import OAuthClientMetadata

    metadata = OAuthClientMetadata(client_name="Interop client", redirect_uris=[server["callback"]])
    return OAuthClientProvider(server["url"], metadata, Storage(), open_page, await_return)


def older_transport(server):
    if server["transport"] == "sse":
        return sse_client(server["url"], headers=server["headers"])
    return stdio_client(mcp.StdioServerParameters(command=server["command"], args=server["args"], env=server["env"]))


@asynccontextmanager
async def connect_1(server):
    if server["transport"] == "http":
        auth = sign_in_1(server) if "callback" in server else None
        transport = streamable_http.streamablehttp_client(server["url"], headers=server.get("headers"), auth=auth)
    else:
        transport = older_transport(server)
    async with transport as (read, write, *_), mcp.ClientSession(read, write) as session:
        yield session, (await session.initialize()).protocolVersion


@asynccontextmanager
async def connect_2(server):
    import httpx2
    from mcp.client.oauth import BrowserAuth

    if server["transport"] == "http":
        auth = BrowserAuth("Interop client", open_url=open_page) if "callback" in server else None
        http = httpx2.AsyncClient(headers=server.get("headers"), auth=auth, timeout=90)
        transport = streamable_http.streamable_http_client(server["url"], http_client=http)
    else:
        transport = older_transport(server)
    async with mcp.Client(transport) as client:
        if "callback" in server:
            # BrowserAuth has had the code already, on a port of its own.
            await await_return()
        yield client, client.protocol_version


async def main():
    connect = connect_1 if version("mcp").startswith("1.") else connect_2
    async with connect(json.loads(sys.stdin.readline())) as (client, revision):
        print(json.dumps(revision), flush=True)
        methods = {
            "tools/list": client.list_tools,
            "tools/call": client.call_tool,
            "resources/list": client.list_resources,
            "resources/read": client.read_resource,
            "prompts/list": client.list_prompts,
            "prompts/get": client.get_prompt,
        }
        async for line in anyio.wrap_file(sys.stdin):
            method, params = json.loads(line)
            result = await methods[method](**params)
            print(result.model_dump_json(by_alias=True, exclude_none=True), flush=True)


anyio.run(main)
