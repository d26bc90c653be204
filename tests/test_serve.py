"""`schemagen serve` as a subprocess, with the official client."""

import asyncio
import contextlib
import json
import os
import socket
import subprocess
import sys
import time

import pytest
from mcp import Client, MCPError, StdioServerParameters
from support import EXAMPLE, IMPORTS, import_path, toolset_of

from schemagen import Toolset

SERVE = ["-B", "-m", "schemagen", "serve"]


@contextlib.contextmanager
def served(transport, *arguments, **environment):
    """What `Client` takes to reach the server."""
    if transport == "stdio":
        yield StdioServerParameters(command=sys.executable, args=[*SERVE, *arguments], env=os.environ | environment)
        return
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, *SERVE, *arguments, "--http", str(port)]
    with subprocess.Popen(command, env=os.environ | environment) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.terminate()


def talk(server, *calls):
    async def session():
        async with Client(server) as client:
            tools = [tool.model_dump(by_alias=True, exclude_unset=True) for tool in (await client.list_tools()).tools]
            with pytest.raises(MCPError, match='There is no tool named "nothing"'):
                await client.call_tool("nothing")
            return tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(session())


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_example(project, transport):
    with served(transport, str(EXAMPLE), WORKSPACE=str(project.root)) as server:
        tools, (written, found, outside) = talk(
            server,
            ("write_file", {"path": "docs/a.md", "text": "Chào\n"}),
            ("search_text", {"text": "Chào"}),
            ("read_file", {"path": "../secret"}),
        )
    assert tools == Toolset.collect(import_path(EXAMPLE)).definitions("mcp")
    assert written.structured_content == {"path": "docs/a.md", "characters": 5}
    assert found.structured_content == {"result": [{"path": "docs/a.md", "line": 1, "text": "Chào"}]}
    assert json.loads(found.content[0].text) == found.structured_content
    assert outside.is_error is True
    assert json.loads(outside.content[0].text)["error"] == "OUTSIDE_WORKSPACE"


def test_printing_cannot_corrupt_the_stream(project):
    noisy = 'print("{")\n@tool\ndef make_noise() -> int:\n    print("{", flush=True)\n    return os.write(1, b"{")'
    project.write("noisy.py", IMPORTS + noisy)
    with served("stdio", "noisy.py", "--require=none") as server:
        assert talk(server, ("make_noise", {}))[1][0].structured_content == {"result": 1}


def test_a_result_that_breaks_its_declared_type_is_an_error():
    server = toolset_of('@tool\ndef count_it() -> int: return "seven"').mcp_server(name="shop")
    (result,) = talk(server, ("count_it", {}))[1]
    assert result.is_error is True
    assert json.loads(result.content[0].text)["error"] == "INTERNAL_ERROR"


@pytest.mark.parametrize("opening", ["class Note(BaseModel):", "@dataclass\nclass Note:"])
def test_a_default_of_none_that_the_type_omits_fits_the_output_schema(opening):
    tools = toolset_of(f"{opening}\n    text: str = None\n@tool\ndef get_note() -> Note: return Note()")
    assert talk(tools.mcp_server(name="shop"), ("get_note", {}))[1][0].structured_content == {"text": None}


def test_injected_values_need_the_library(project):
    project.write("tools.py", IMPORTS + "@tool\ndef get_user(db: Injected[object]): ...")
    assert project.run("serve", "--require=none") == (
        2,
        "",
        "schemagen: error: cannot inject values into get_user. Use Toolset.mcp_server(name=..., inject=...).\n",
    )
