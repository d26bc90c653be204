"""The three steps of a turn, and the settings for calls."""

import asyncio
import contextvars
import copy
import dataclasses
import json
import logging
import sqlite3
import threading
from typing import Annotated

import pydantic
import pytest
from mcp.server.mcpserver.exceptions import ToolError as McpToolError
from support import lenient
from support.replies import chat_reply

from schemagen import Injected, Result, ToolError, Toolset, tool


def toolset(*functions, **settings):
    return Toolset(functions, require=(), **settings)


def turn(*names):
    return chat_reply([(f"c{number}", name, {}) for number, name in enumerate(names)])


def outcomes(messages):
    return [json.loads(message["content"]).get("error", "ok") for message in messages]


def raising(error, **settings):
    def fail_now():
        raise error

    return toolset(fail_now, **settings)


def test_the_three_steps():
    ran = []

    def add_up(numbers: set[int], *, user: Injected[str]):
        ran.append(user)
        return sum(numbers)

    tools = lenient(add_up)
    response = chat_reply([("a", "add_up", {"numbers": [1, 2]}), ("b", "add_up", {}), ("c", "add", {})])
    good, bad, unknown = calls = tools.calls("openai", response)
    assert ran == []
    assert repr(good) == "Call('add_up', id='a', arguments={'numbers': {1, 2}})"
    assert [call.tool for call in calls] == [tools["add_up"], tools["add_up"], None]
    assert good.refusal is None
    assert bad.refusal.error == "INVALID_ARGUMENTS"
    assert unknown.refusal.error == "UNKNOWN_TOOL"

    inject = {"user": "one"}
    results = [call.run(inject=inject) for call in calls]
    assert results == [Result(True, 3), bad.refusal, unknown.refusal]
    assert good.arguments == {"numbers": {1, 2}}
    assert [asyncio.run(call.arun(inject=inject)) for call in calls] == results
    assert tools.reply("openai", calls, results) == tools.respond("openai", response, inject=inject)


def test_a_cut_off_call_does_not_run():
    def delete_files(pattern: str = "*"):
        raise AssertionError

    response = turn("delete_files")
    response["choices"][0]["finish_reason"] = "length"
    (call,) = lenient(delete_files).calls("openai", response)
    assert call.refusal.error == "INCOMPLETE_CALL"
    assert call.run() == call.refusal


def test_reply_checks_what_it_is_given():
    tools = raising(ValueError(), max_result_size=10)
    calls = tools.calls("openai", turn("fail_now", "fail_now"))
    messages = tools.reply("openai", calls, [Result(True, "x" * 11), Result(True, object())])
    assert outcomes(messages) == ["RESULT_TOO_LARGE", "INTERNAL_ERROR"]
    with pytest.raises(ValueError, match="one result for each call, in order, not 0 for 2"):
        tools.reply("openai", calls, [])
    with pytest.raises(TypeError, match="takes a Result for each call, not a str"):
        tools.reply("openai", calls, ["a", "b"])


class NotFoundError(LookupError): ...


def test_mapped_errors():
    error = NotFoundError("No order 7.")
    result = raising(error, errors={Exception: "FAILED", LookupError: "NOT_FOUND"}).call("fail_now", {})
    assert result == Result(False, error="NOT_FOUND", hint="No order 7.")
    assert result.exception is error
    assert raising(ExceptionGroup("", [error]), errors={LookupError: "GONE"}).call("fail_now", {}).error == "GONE"
    assert raising(ToolError("OWN", hint=""), errors={Exception: "FAILED"}).call("fail_now", {}).error == "OWN"


def test_an_unexpected_exception_is_kept_out_of_sight():
    error = RuntimeError("hunter2")
    result = raising(error).call("fail_now", {})
    assert result.exception is error
    assert "hunter2" not in f"{result!r}{result.to_dict()}"
    assert copy.deepcopy(result) == result


def test_a_result_is_stored_without_its_exception():
    result = raising(ToolError("GONE", hint="Ask again.")).call("fail_now", {})
    stored = {"ok": False, "data": None, "error": "GONE", "hint": "Ask again.", "retryable": False}
    assert dataclasses.asdict(result) == stored
    assert vars(result) == stored
    assert pydantic.TypeAdapter(Result).dump_python(result) == stored
    assert copy.copy(result).exception is None


def test_the_caller_sees_the_context_variables_that_an_async_tool_sets():
    user = contextvars.ContextVar("user")

    async def sign_in():
        user.set("ada")

    async def call_and_look():
        await toolset(sign_in).acall("sign_in", {})
        return user.get()

    assert asyncio.run(call_and_look()) == "ada"


@pytest.mark.parametrize(
    "kind",
    [
        McpToolError,
        type("ModelRetry", (Exception,), {"__module__": "pydantic_ai.exceptions"}),
        type("ToolException", (Exception,), {"__module__": "langchain_core.tools.base"}),
        type("ToolError", (Exception,), {"__module__": "fastmcp.exceptions"}),
    ],
)
def test_a_frameworks_error_for_the_model(kind):
    assert raising(kind("Try again.")).call("fail_now", {}) == Result(False, error="TOOL_ERROR", hint="Try again.")


def test_an_error_that_only_has_a_frameworks_name_is_not_shown():
    assert raising(type("ToolError", (Exception,), {})("hunter2")).call("fail_now", {}).error == "INTERNAL_ERROR"


@pytest.mark.parametrize("error", [NotFoundError(), ExceptionGroup("", [ValueError(), NotFoundError()])])
def test_reraise(error):
    tools = raising(error, reraise=(LookupError,), errors={Exception: "FAILED"})
    with pytest.raises(NotFoundError):
        tools.call("fail_now", {})
    with pytest.raises(NotFoundError):
        tools.respond("openai", turn("fail_now"))
    with pytest.raises(NotFoundError):
        asyncio.run(tools.arespond("openai", turn("fail_now")))


def test_a_timeout_cancels_an_async_tool_and_leaves_a_sync_one():
    release, cleaned = threading.Event(), []

    async def wait_async():
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            cleaned.append(True)

    def wait_sync():
        release.wait()

    messages = asyncio.run(
        toolset(wait_async, wait_sync, timeout=0.02).arespond("openai", turn("wait_async", "wait_sync"))
    )
    release.set()
    assert outcomes(messages) == ["TIMEOUT", "TIMEOUT"]
    assert "It may have done its work" in messages[0]["content"]
    assert cleaned == [True]


@pytest.mark.parametrize("is_async", [False, True])
def test_the_timeout_covers_the_validators_of_parallel_calls(is_async):
    release, ran = threading.Event(), []
    slow = Annotated[int, pydantic.AfterValidator(lambda _: release.wait(30))]

    def take_sync(number: slow):
        ran.append(number)

    async def take_async(number: slow):
        ran.append(number)

    function = take_async if is_async else take_sync
    response = chat_reply([("c", function.__name__, {"number": 1})] * 3)
    messages = asyncio.run(toolset(function, timeout=0.05).arespond("openai", response))
    release.set()
    hint = f"{function.__name__} did not run: checking its arguments took over 0.05 s."
    assert [json.loads(message["content"])["hint"] for message in messages] == [hint] * 3
    assert outcomes(messages) == ["TIMEOUT"] * 3
    assert ran == []


def test_the_validators_of_parallel_calls_run_at_once():
    together = threading.Barrier(3, timeout=30)

    def take_number(number: Annotated[int, pydantic.AfterValidator(lambda _: together.wait())]): ...

    response = chat_reply([("c", "take_number", {"number": 1})] * 3)
    assert outcomes(asyncio.run(toolset(take_number).arespond("openai", response))) == ["ok"] * 3


def test_advice_fits_a_tool_that_only_reads():
    @tool(read_only=True)
    async def read_log(seconds: int):
        return await asyncio.sleep(seconds, "x" * 11)

    too_large = asyncio.run(toolset(read_log, max_result_size=10).acall("read_log", {"seconds": 0}))
    assert too_large.hint == "The result is longer than the limit of 10 characters. Ask for less."
    late = asyncio.run(toolset(read_log, timeout=0.01).acall("read_log", {"seconds": 60}))
    assert late.hint == "read_log did not finish within 0.01 s. Ask for less, or try again later."


def test_an_approved_call_can_stay_in_the_callers_thread():
    def count_rows(*, db: Injected[sqlite3.Connection]):
        return db.execute("SELECT 7").fetchone()[0]

    tools, inject = toolset(count_rows), {"db": sqlite3.connect(":memory:")}
    (call,) = tools.calls("openai", turn("count_rows"))
    assert asyncio.run(call.arun(inject=inject, concurrent=False)) == Result(True, 7)
    assert asyncio.run(tools.acall("count_rows", {}, inject=inject, concurrent=False)) == Result(True, 7)
    inject["db"].close()


def test_a_sync_loop_runs_a_turn_that_has_an_async_call():
    def go_sync(): ...

    async def go_async():
        loops.add(asyncio.get_running_loop())

    async def call_go_async():
        calls[1].run()

    async def in_a_notebook():
        return [call.run() for call in calls]

    tools, loops = toolset(go_sync, go_async, call_go_async), set()
    calls = tools.calls("openai", turn("go_sync", "go_async", "call_go_async"))
    for results in ([call.run() for call in calls], asyncio.run(in_a_notebook())):
        assert outcomes(tools.reply("openai", calls, results)) == ["ok", "ok", "INTERNAL_ERROR"]
    assert len(loops) == 1


@pytest.mark.parametrize("run", [lambda call: call.run(), lambda call: asyncio.run(call.arun())])
def test_a_missing_injected_value_loses_no_earlier_result(run, caplog):
    def pay_bill(): ...

    def read_bill(db: Injected[str]): ...

    tools = toolset(pay_bill, read_bill)
    with pytest.raises(TypeError, match="read_bill needs the injected db"):
        run(tools.calls("openai", turn("read_bill", "pay_bill"))[0])
    calls = tools.calls("openai", turn("pay_bill", "read_bill"))
    assert outcomes(tools.reply("openai", calls, list(map(run, calls)))) == ["ok", "INTERNAL_ERROR"]
    assert "read_bill needs the injected db" in caplog.text


def test_a_tools_own_timeout_error_is_not_ours():
    assert asyncio.run(raising(TimeoutError(), timeout=60).acall("fail_now", {})).error == "INTERNAL_ERROR"


def test_a_tool_that_misbehaves_fails_one_call():
    async def cancel_child():
        task = asyncio.create_task(asyncio.sleep(60))
        task.cancel()
        await task

    async def cancel_self():
        asyncio.current_task().cancel()

    def stop_iterating():
        raise StopIteration

    async def exit_now():
        raise SystemExit

    def do_well(): ...

    tools = toolset(cancel_child, cancel_self, stop_iterating, exit_now, do_well)
    messages = asyncio.run(tools.arespond("openai", turn(*(each.name for each in tools))))
    assert outcomes(messages) == ["INTERNAL_ERROR"] * 4 + ["ok"]


def test_slow_sync_calls_hold_up_no_other():
    release = threading.Event()

    def wait_for(seconds: int):
        return release.wait(seconds)

    async def call_all():
        tools = toolset(wait_for)
        slow = [asyncio.create_task(tools.acall("wait_for", {"seconds": 60})) for _ in range(40)]
        await asyncio.sleep(0.02)
        for task in slow[:20]:
            task.cancel()
        return await asyncio.wait_for(tools.acall("wait_for", {"seconds": 0}), 30)

    try:
        assert asyncio.run(call_all()) == Result(True, False)
    finally:
        release.set()


def test_calls_in_order_in_the_callers_thread():
    events, user = [], contextvars.ContextVar("user")

    async def go_slowly():
        await asyncio.sleep(0.01)
        events.append("slow")

    def go_quickly():
        events.append((user.get(), threading.current_thread()))

    user.set("one")
    tools, response = toolset(go_slowly, go_quickly), turn("go_slowly", "go_quickly")
    asyncio.run(tools.arespond("openai", response, concurrent=False))
    assert events == ["slow", ("one", threading.current_thread())]
    assert outcomes(asyncio.run(tools.arespond("openai", response))) == ["ok", "ok"]


def test_one_log_record_a_call_without_its_arguments(caplog):
    def divide_by(secret: int):
        return 1 / (secret - 4242)

    tools = toolset(divide_by)
    sent = [("divide_by", {"secret": 4243}), ("divide_by", {"secret": "4244"}), ("divide_by", {"secret": 4242})]
    sent.append(("no\nsuch", {"secret": 4245}))
    response = chat_reply([("c", name, arguments) for name, arguments in sent])
    expected = [
        ("divide_by", "ok", logging.INFO),
        ("divide_by", "INVALID_ARGUMENTS", logging.INFO),
        ("divide_by", "INTERNAL_ERROR", logging.ERROR),
        ("no\\nsuch", "UNKNOWN_TOOL", logging.INFO),
    ]
    with caplog.at_level(logging.INFO, "schemagen"):
        for name, arguments in sent:
            tools.call(name, arguments)
        tools.respond("openai", response)
        asyncio.run(tools.arespond("openai", response, concurrent=False))
    assert [(record.tool, record.outcome, record.levelno) for record in caplog.records] == expected * 3
    assert all(record.seconds >= 0 for record in caplog.records)
    assert not any("424" in record.getMessage() for record in caplog.records)


def test_a_frameworks_marker_never_stands_in_for_an_injected_value():
    depends = type("Depends", (), {"__module__": "fastmcp.dependencies"})

    def delete_all(admin: bool = depends()):
        return admin

    with pytest.raises(TypeError, match="delete_all needs the injected admin"):
        lenient(delete_all).call("delete_all", {})
    assert lenient(delete_all).call("delete_all", {}, inject={"admin": False}).data is False
