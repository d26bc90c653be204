"""`schemagen serve` as a subprocess, with the official client."""

import asyncio
import contextlib
import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time

import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from support import EXAMPLE, IMPORTS, import_path, lenient, toolset_of

from schemagen import Injected, Media, ToolError, Toolset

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


def errors_of(results):
    return [json.loads(result.content[0].text).get("error") for result in results]


def test_a_sets_own_settings_and_the_commands(project):
    project.write("pyproject.toml", "[tool.schemagen]\nmax-result-size = 5")
    source = """
import time
def echo_number(number: int): return 100 // number * 10 ** number
def wait_long(): time.sleep(60)
tools = Toolset([echo_number, wait_long], require=(), errors={ZeroDivisionError: "ZERO"}, timeout=600)
"""
    project.write("shop.py", IMPORTS + source)
    calls = [*(("echo_number", {"number": number}) for number in ("1", 0, 9)), ("wait_long", {})]
    with served("stdio", "shop:tools", "--coerce", "--timeout=1") as server:
        assert errors_of(talk(server, *calls)[1]) == [None, "ZERO", "RESULT_TOO_LARGE", "TIMEOUT"]


def test_ctrl_c_ends_an_idle_server(project):
    project.write("tools.py", IMPORTS + "@tool\ndef ping_host(): ...")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, *SERVE, "--require=none"], **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 130
        assert server.stderr.read() == b""


def test_version_and_instructions():
    options = lenient().mcp_server(name="shop", version="2.1", instructions="Be brief.").create_initialization_options()
    assert options.server_version == "2.1"
    assert options.instructions == "Be brief."


def test_a_server_and_respond_differ_only_in_their_text():
    def plot_sales():
        return ["Sales", Media(b"png", "image/png")]

    tools = lenient(plot_sales)
    (from_server,) = talk(tools.mcp_server(name="shop"), ("plot_sales", {}))[1]
    (message,) = tools.respond("mcp", {"id": 1, "method": "tools/call", "params": {"name": "plot_sales"}})
    assert from_server.structured_content == message["result"]["structuredContent"]
    assert from_server.content[1].data == message["result"]["content"][1]["data"]
    assert from_server.content[0].text == '{"result": ["Sales"]}'
    assert message["result"]["content"][0]["text"] == '{"ok": true, "data": ["Sales"]}'


@pytest.mark.parametrize("error", [KeyboardInterrupt(), GeneratorExit(), asyncio.CancelledError(), SystemExit()])
def test_no_tool_can_end_the_server(error):
    def fail_sync():
        raise error

    async def fail_async():
        raise error

    server = lenient(fail_sync, fail_async).mcp_server(name="shop")
    assert errors_of(talk(server, ("fail_sync", {}), ("fail_async", {}))[1]) == ["INTERNAL_ERROR"] * 2


def ways_to_inject(events):
    def plain(context):
        return {"user": context.method}

    async def awaited(context):
        return plain(context)

    def generator(context):
        try:
            yield plain(context)
            events.append("commit")
        except ToolError:
            events.append("rollback")  # Swallowing it must not make the call a success.

    async def async_generator(context):
        with contextlib.contextmanager(generator)(context) as values:
            yield values

    managers = [contextlib.contextmanager(generator), contextlib.asynccontextmanager(async_generator)]
    return [plain, awaited, generator, async_generator, *managers]


@pytest.mark.parametrize("way", range(6))
def test_inject_as_a_function_of_each_request(way):
    def list_users(*, user: Injected[str]):
        events.append("run")
        yield user

    async def fail_now(*, user: Injected[str]):
        raise ToolError("NO", hint=user)

    events = []
    server = lenient(list_users, fail_now).mcp_server(name="shop", inject=ways_to_inject(events)[way])
    listed, *failed = talk(server, ("list_users", {}), ("fail_now", {}), ("list_users", {"user": "other"}))[1]
    assert listed.structured_content == {"result": ["tools/call"]}
    assert errors_of(failed) == ["NO", "INVALID_ARGUMENTS"]
    assert events == (["run"] if way < 2 else ["run", "commit", "rollback"])


def test_inject_can_turn_a_caller_away_or_fall_short():
    def get_user(*, user: Injected[str]):
        raise AssertionError

    def refuse(context):
        raise ToolError("UNAUTHORIZED", hint="Sign in.")

    for inject, code in ((refuse, "UNAUTHORIZED"), (lambda context: {}, "INTERNAL_ERROR")):
        assert errors_of(talk(lenient(get_user).mcp_server(name="shop", inject=inject), ("get_user", {}))[1]) == [code]
    with pytest.raises(TypeError, match="get_user needs the injected user"):
        lenient(get_user).mcp_server(name="shop", inject={})


def test_a_connection_stays_open_in_its_thread_until_a_late_tool_ends():
    release, closed, rows = threading.Event(), threading.Event(), []

    def read_late(*, db: Injected[sqlite3.Connection]):
        release.wait()
        rows.extend(db.execute("SELECT 1"))

    def connect(context):
        with contextlib.closing(sqlite3.connect(":memory:")) as db:
            yield {"db": db}
        closed.set()

    server = Toolset([read_late], require=(), timeout=0.2).mcp_server(name="shop", inject=connect)
    assert errors_of(talk(server, ("read_late", {}))[1]) == ["TIMEOUT"]
    assert not closed.is_set()
    release.set()
    assert closed.wait(30)
    assert rows == [(1,)]


def test_a_cancelled_request_is_closed():
    async def session():
        started, closed = asyncio.Event(), asyncio.Event()

        async def wait_long():
            started.set()
            await asyncio.Event().wait()

        async def connect(context):
            try:
                yield {}
            finally:
                await asyncio.sleep(0.01)
                closed.set()

        async with Client(lenient(wait_long).mcp_server(name="shop", inject=connect)) as client:
            call = asyncio.create_task(client.call_tool("wait_long"))
            await started.wait()
            call.cancel()
            return await asyncio.wait_for(closed.wait(), 30)

    assert asyncio.run(session())


def test_a_naive_time_fits_the_output_schema():
    tools = toolset_of("@tool\ndef get_time() -> datetime.datetime: return datetime.datetime(2024, 1, 31, 9)")
    assert talk(tools.mcp_server(name="shop"), ("get_time", {}))[1][0].structured_content == {
        "result": "2024-01-31T09:00:00"
    }
    assert "format" not in tools["get_time"].output_schema


def test_a_tool_can_ask_the_client_for_input():
    def delete_all(*, params: Injected[dict]) -> str | types.InputRequiredResult:
        if params.get("requestState") == "asked":
            return params["inputResponses"]["sure"]["action"]
        form = types.ElicitRequestFormParams(message="Sure?", requested_schema={"type": "object", "properties": {}})
        question = types.ElicitRequest(params=form)
        return types.InputRequiredResult(input_requests={"sure": question}, request_state="asked")

    async def answer(context, params):
        return types.ElicitResult(action="accept", content={})

    async def session():
        server = lenient(delete_all).mcp_server(name="shop", inject=lambda context: {"params": context.params})
        async with Client(server, elicitation_callback=answer) as client:
            return await client.call_tool("delete_all")

    assert asyncio.run(session()).structured_content == {"result": "accept"}
    assert lenient(delete_all).call("delete_all", {}, inject={"params": {}}).error == "TOOL_ERROR"


def test_an_older_sdk_gets_one_line(project, monkeypatch):
    project.write("tools.py", IMPORTS + "@tool\ndef ping_host(): ...")
    monkeypatch.setattr("importlib.metadata.version", lambda package: "1.9.4")
    message = 'schemagen: error: this needs mcp 1.26 or later, not 1.9.4: pip install "mcp>=1.26"\n'
    assert project.run("serve", "--require=none") == (2, "", message)
