"""`serve` and `mcp_server`, through the parts of the official client that mcp 1.26 and 2 share."""

import asyncio
import contextlib
import http.client
import json
import socket
import subprocess
import sys
import time

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

SHOP = """
import anyio
from mcp import types
from mcp.server.stdio import stdio_server
from pydantic import BaseModel
from schemagen import Injected, Toolset

class Stats(BaseModel):
    mean: float

def get_stats(mean: str) -> Stats:
    return Stats(mean=mean)

def list_numbers() -> list[int]:
    return list(range(1000))

def plot_sales():
    image = types.ImageContent.model_validate({"type": "image", "data": "cG5n", "mimeType": "image/png"})
    return types.CallToolResult.model_validate({"content": [image], "structuredContent": {"total": 3}})

def refuse_all():
    return types.CallToolResult.model_validate({"content": [{"type": "text", "text": "No."}], "isError": True})

def fail_now():
    raise RuntimeError("hunter2")

functions = [get_stats, list_numbers, plot_sales, refuse_all, fail_now]
tools = Toolset(functions, require=(), max_result_size=90, overflow="truncate")

async def main():
    def has_request(*, context: Injected[object]) -> bool:
        return context.request_id is not None

    server = Toolset([has_request], require=()).mcp_server(name="shop", inject=lambda context: {"context": context})
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())

if __name__ == "__main__":
    anyio.run(main)
"""
SERVE = ["-B", "-m", "schemagen", "serve", "shop:tools"]


@contextlib.contextmanager
def over_stdio():
    yield stdio_client(StdioServerParameters(command=sys.executable, args=SERVE), errlog=sys.__stderr__)


@contextlib.contextmanager
def over_http():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, *SERVE, "--http", str(port)]) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as page:
                page.request("POST", "/mcp", "{}", {"Origin": "http://shop.test", "Content-Type": "application/json"})
                assert page.getresponse().status == 403
            yield streamable_http_client(f"http://127.0.0.1:{port}/mcp")
        finally:
            server.terminate()


def talk(transport, *calls):
    async def session():
        async with transport as (reading, writing, *_), ClientSession(reading, writing) as client:
            await client.initialize()
            names = [tool.name for tool in (await client.list_tools()).tools]
            with pytest.raises(Exception, match='There is no tool named "nothing"'):
                await client.call_tool("nothing")
            return names, [(await client.call_tool(*call)).model_dump(by_alias=True) for call in calls]

    return asyncio.run(session())


@pytest.mark.parametrize("connect", [over_stdio, over_http])
def test_serve(project, connect):
    project.write("shop.py", SHOP)
    calls = [("get_stats", {"mean": mean}) for mean in ("1.5", "nan", 1)]
    with connect() as transport:
        names, results = talk(transport, *calls, ("refuse_all",), ("fail_now",), ("list_numbers",), ("plot_sales",))
    stats, *failed, numbers, chart = results
    assert names == ["get_stats", "list_numbers", "plot_sales", "refuse_all", "fail_now"]
    assert stats["structuredContent"] == {"mean": 1.5}
    assert [result["isError"] for result in failed] == [True] * 4
    assert [json.loads(result["content"][0]["text"])["hint"] for result in failed] == [
        "get_stats ran, but its result does not fit its declared type. mean: expected number, got null. "
        "JSON has null in place of NaN and infinity. Tell the user; do not retry.",
        "mean: expected string, got 1.",
        "No.",
        "fail_now failed unexpectedly. Do not repeat the call; tell the user.",
    ]
    assert numbers["structuredContent"] == {"result": [0, 1, 2, 3, 4, 5]}
    assert numbers["content"][1]["text"] == "Truncated to the first 6 of 1000 rows."
    assert chart["structuredContent"] == {"total": 3}
    assert (chart["content"][1]["data"], chart["content"][1]["mimeType"]) == ("cG5n", "image/png")


def test_mcp_server_gives_inject_the_request(project):
    project.write("shop.py", SHOP)
    transport = stdio_client(StdioServerParameters(command=sys.executable, args=["shop.py"]), errlog=sys.__stderr__)
    assert talk(transport, ("has_request",))[1][0]["structuredContent"] == {"result": True}
