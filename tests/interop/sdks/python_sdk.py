"""The official Python SDK, 1.x or 2.x as installed, worked by lines of JSON. See ../client.py."""

import json
import sys
from contextlib import asynccontextmanager
from importlib.metadata import version

import anyio
from mcp.client import streamable_http
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client

import mcp


def older_transport(server):
    if server["transport"] == "sse":
        return sse_client(server["url"], headers=server["headers"])
    return stdio_client(mcp.StdioServerParameters(command=server["command"], args=server["args"], env=server["env"]))


@asynccontextmanager
async def connect_1(server):
    if server["transport"] == "http":
        transport = streamable_http.streamablehttp_client(server["url"], headers=server["headers"])
    else:
        transport = older_transport(server)
    async with transport as (read, write, *_), mcp.ClientSession(read, write) as session:
        yield session, (await session.initialize()).protocolVersion


@asynccontextmanager
async def connect_2(server):
    import httpx2

    if server["transport"] == "http":
        http = httpx2.AsyncClient(headers=server["headers"], timeout=90)
        transport = streamable_http.streamable_http_client(server["url"], http_client=http)
    else:
        transport = older_transport(server)
    async with mcp.Client(transport) as client:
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
