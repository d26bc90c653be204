"""`schemagen eval` through both SDKs, against a scripted server on loopback."""

import json
import signal
import socket
import subprocess
import sys
import threading

import openai
import pytest
from scripted import KEY, scripted_server
from support import import_path

from schemagen import Toolset, evaluate

PROVIDERS = ["openai", "openai-strict", "openai-responses", "openai-responses-strict", "anthropic", "anthropic-strict"]
TOOLS = '''
from schemagen import tool

@tool(require=())
def get_order(number: int, copies: int = 1):
    """Fetch one order.

    Use for:
        - A known number.

    Args:
        number: On the receipt.

    Examples:
        "Where is 1042?" -> get_order(1042, copies=1)
        get_order(7)
    """
    open("ran", "w")

@tool(require=())
def find_orders():
    """List them.

    Do not use:
        - For chat.
    """
'''
EXAMPLE_REQUEST = "Where is 1042?"


@pytest.fixture
def server(project, monkeypatch):
    project.write("tools.py", TOOLS)
    with scripted_server(monkeypatch, {EXAMPLE_REQUEST: [("get_order", {"number": 1042})]}) as running:
        yield running


def command(server, provider="openai"):
    return ["eval", "--provider", provider, "--model=m", "--base-url", server.url]


def write_cases(project, *cases):
    project.write("cases.jsonl", "".join(f"{json.dumps(case)}\r\n\r\n" for case in cases).encode("utf-8-sig"))
    return "--cases=cases.jsonl"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_report(project, server, provider):
    cases = write_cases(
        project,
        *({"request": request, "tool": "get_order", "arguments": {"number": 1}} for request in "abcd"),
        *({"request": request, "tool": None} for request in "ef"),
    )
    server.script |= {
        "a": [("find_orders", {})],
        "b": [],
        "c": [("get_order", {"number": "one"})],
        "d": [("get_order", {"number": 2})],
        "e": [],
        "f": [("find_orders", {})],
    }
    assert project.run(*command(server, provider), cases) == (
        0,
        'tools.py:7: wrong-tool: "a": expected get_order, got find_orders\n'
        'tools.py:7: no-call: "b": expected get_order, but no tool was called\n'
        'tools.py:11: invalid-arguments: "c": number: expected integer, got "one".\n'
        'tools.py:11: wrong-values: "d": number: expected 1, got 2\n'
        'tools.py:23: wrong-tool: "f": expected no call, got find_orders\n'
        "\nConfused tools:\n  get_order -> find_orders: 1\n  (no tool) -> find_orders: 1\n"
        "\nm passed 2 of 7 cases (29%).\n"
        "Wrong tool: 2, no call: 1, invalid arguments: 1, wrong values: 1.\n"
        "Tokens used: 70 in, 14 out.\n",
        "",
    )
    assert "ran" not in project.files()


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_model_is_never_shown_the_answer(project, server, provider):
    project.run(*command(server, provider))
    sent = json.dumps(server.requests[0]["tools"])
    assert "1042" not in sent
    assert "7" in sent


def test_json_repeat_and_min_accuracy(project, server):
    server.script["a"] = [("get_order", '{"number": ')]
    flags = [write_cases(project, {"request": "a", "tool": "get_order"}), "--repeat=2", "--output-format=json"]
    passing, failing = (project.run(*command(server), *flags, f"--min-accuracy={least}") for least in (0.5, 0.6))
    assert passing.status == 0
    assert failing.status == 1
    assert passing.json()["accuracy"] == 0.5
    assert [case["outcome"] for case in passing.json()["cases"]] == ["passed"] * 2 + ["invalid-arguments"] * 2


@pytest.mark.parametrize("provider", ["openai", "openai-responses", "anthropic"])
@pytest.mark.parametrize(
    ("answer", "detail"),
    [
        (401, "refused the key (HTTP 401)"),
        (429, "rate limit was reached (HTTP 429)"),
        (500, "Refused ***"),
        ("{", "JSON"),
    ],
)
def test_a_failure_of_the_service_is_not_the_models(project, server, provider, answer, detail):
    server.script["a"] = answer
    outcome = project.run(
        *command(server, provider), write_cases(project, {"request": "a", "tool": None}), "--output-format=json"
    )
    assert outcome.status == 2
    assert outcome.json()["accuracy"] == 1
    assert [case["outcome"] for case in outcome.json()["cases"]] == ["passed", "service-failure"]
    assert detail in outcome.err
    assert KEY not in outcome.out + outcome.err


def test_an_unreachable_server(project, server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server.url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        outcome = project.run(*command(server))
    assert outcome.status == 2
    assert "could not be reached" in outcome.err


def test_a_dry_run_sends_nothing(project, server):
    outcome = project.run(*command(server), "--dry-run")
    assert outcome.out.startswith(f'"{EXAMPLE_REQUEST}" -> get_order\n1 request, an estimated ')
    assert outcome.status == 0
    assert server.requests == []


def test_every_bad_case_is_reported_before_any_request(project, server):
    cases = write_cases(
        project,
        {"request": "a", "tool": "get_ordr"},
        {"request": "a", "tool": "get_order", "arguments": {"number": "x"}},
    )
    assert project.run(*command(server), cases) == (
        2,
        "",
        'schemagen: error: cases.jsonl:1: there is no tool "get_ordr". Did you mean "get_order"?\n'
        'schemagen: error: cases.jsonl:3: the arguments do not fit get_order: number: expected integer, got "x".\n',
    )
    assert server.requests == []


def test_no_cases(project, server):
    project.write("tools.py", TOOLS.replace(f'"{EXAMPLE_REQUEST}" -> ', ""))
    outcome = project.run(*command(server))
    assert outcome.status == 2
    assert outcome.err.partition(".")[0] == "schemagen: error: there are no cases"


def test_ctrl_c_prints_the_results_so_far(project, server):
    asked, finished = threading.Event(), threading.Event()
    server.script["slow"] = lambda: (asked.set(), finished.wait(60), 500)[-1]
    arguments = [*command(server), write_cases(project, {"request": "slow", "tool": None}), "--jobs=1"]
    with subprocess.Popen(
        [sys.executable, "-B", "-m", "schemagen", *arguments],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as running:
        assert asked.wait(60)
        running.send_signal(signal.SIGINT)
        out = running.communicate(timeout=30)[0]
    finished.set()
    assert running.returncode == 130
    assert out.splitlines()[0] == "m passed 1 of 1 case (100%)."


def test_from_python(project, server):
    server.script["Hello"] = []
    tools, client = Toolset.collect(import_path(project.root / "tools.py")), openai.OpenAI(base_url=server.url)
    report = evaluate(tools, provider="openai", model="m", client=client, cases=[{"request": "Hello", "tool": None}])
    assert report.accuracy == 1
    assert [case.request for case in report.cases] == [EXAMPLE_REQUEST, "Hello"]
