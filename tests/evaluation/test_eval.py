"""`schemagen eval` through both SDKs, against a scripted server on loopback."""

import contextlib
import io
import json
import signal
import socket
import subprocess
import sys
import threading

import openai
import pytest
from support import import_path
from support.evaluation import EXAMPLE_REQUEST, PROVIDERS, TOOLS, command, export, sent_tools, write_cases
from support.replies import anthropic_reply, chat_reply, responses_reply
from support.scripted import KEY

from schemagen import Toolset, evaluate
from schemagen.cli import main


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
    server.script["slow"] = lambda _body: (asked.set(), finished.wait(60), 500)[-1]
    arguments = [*command(server), write_cases(project, {"request": "slow", "tool": None}), "--jobs=1"]
    with subprocess.Popen(
        [sys.executable, "-B", "-m", "schemagen", *arguments],
        stdout=subprocess.PIPE,
        text=True,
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


def chat_ending(reason, calls, **message):
    reply = chat_reply(calls)
    reply["choices"][0]["finish_reason"] = reason
    reply["choices"][0]["message"] |= message
    return reply


RIGHT_CALL = [("c1", "get_order", {"number": 1})]
INCOMPLETE = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}


@pytest.mark.parametrize(
    ("provider", "reply", "tool"),
    [
        ("openai", chat_ending("length", RIGHT_CALL), "get_order"),
        ("openai", chat_ending("length", []), None),
        ("openai", chat_ending("content_filter", []), None),
        ("openai", chat_ending("stop", [], refusal="No."), "get_order"),
        ("openai-responses", responses_reply([]) | INCOMPLETE, None),
        ("anthropic", anthropic_reply(RIGHT_CALL) | {"stop_reason": "max_tokens"}, "get_order"),
        ("anthropic", anthropic_reply([]) | {"stop_reason": "refusal"}, None),
    ],
)
def test_a_reply_that_is_not_whole_is_no_verdict(project, server, provider, reply, tool):
    server.script["a"] = json.dumps(reply)
    cases = write_cases(project, {"request": "a", "tool": tool})
    outcome = project.run(*command(server, provider), cases, "--output-format=json")
    assert outcome.status == 2
    assert [case["outcome"] for case in outcome.json()["cases"]] == ["passed", "service-failure"]
    assert outcome.json()["cases"][1]["detail"].startswith("the reply was ")
    assert outcome.json()["tokens"] == {"input": 20, "output": 4}


@pytest.mark.parametrize(
    ("provider", "effort", "options"),
    [
        ("openai", "none", {"reasoning_effort": "none"}),
        ("openai-responses", "low", {"reasoning": {"effort": "low"}}),
        ("anthropic", "low", {"max_tokens": 16_000, "output_config": {"effort": "low"}}),
        ("anthropic", "none", {"max_tokens": 4096, "thinking": {"type": "disabled"}}),
    ],
)
def test_reasoning_effort(project, server, provider, effort, options):
    project.run(*command(server, provider), "--reasoning-effort", effort)
    (body,) = server.requests
    assert {key: body[key] for key in body.keys() - {"model", "messages", "input", "tools"}} == options


def test_a_refused_chat_request_names_the_ways_out(project, server):
    server.script[EXAMPLE_REQUEST] = 400
    assert "try --reasoning-effort none, or --provider openai-responses." in project.run(*command(server)).err


def test_cached_tokens_count_as_input(project, server):
    usage = {"input_tokens": 5, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100, "output_tokens": 2}
    server.script[EXAMPLE_REQUEST] = json.dumps(anthropic_reply([]) | {"usage": usage})
    outcome = project.run(*command(server, "anthropic"))
    assert outcome.out.splitlines()[-1] == "Tokens used: 125 in (100 from the cache), 2 out."


def counting_tools(tools, examples):
    """Tools whose examples have the requests "<tool>.<example>"."""
    source = "from schemagen import tool\n"
    for number in range(tools):
        lines = "".join(f'        "{number}.{index}" -> count_{number}({index})\n' for index in range(examples))
        source += (
            f'@tool(require=())\ndef count_{number}(start: int):\n    """Count.\n\n    Examples:\n{lines}    """\n'
        )
    return source


def test_examples_are_held_out_in_rounds(project, server):
    project.write("tools.py", counting_tools(tools=3, examples=2))
    requests = [f"{number}.{index}" for number in range(3) for index in range(2)]
    server.script |= {request: [] for request in [*requests, "a"]}
    cases = write_cases(project, {"request": "a", "tool": None})
    outcome = project.run(*command(server), cases, "--jobs=1", "--output-format=json")
    shown = {
        body["messages"][0]["content"]: [request for request in requests if request in sent_tools(body)]
        for body in server.requests
    }
    assert list(shown.items()) == [
        *((f"{number}.0", ["0.1", "1.1", "2.1"]) for number in range(3)),
        *((f"{number}.1", ["0.0", "1.0", "2.0"]) for number in range(3)),
        ("a", requests),
    ]
    assert [case["request"] for case in outcome.json()["cases"]] == [*requests, "a"]


def test_anthropic_is_asked_to_cache_definitions_that_are_long_and_reused(project, server):
    project.write("tools.py", counting_tools(tools=30, examples=1))
    server.script |= {f"{number}.0": [] for number in range(30)}
    project.run(*command(server, "anthropic"))
    assert len({sent_tools(body) for body in server.requests}) == 1
    assert server.requests[0]["tools"][-1]["cache_control"] == {"type": "ephemeral"}


WITHOUT_GUIDANCE = TOOLS.replace("    Use for:\n        - A known number.\n\n", "")


def guided(with_guidance, without_guidance):
    return lambda body: with_guidance if "A known number" in sent_tools(body) else without_guidance


def script_changes(project, server, *, won, lost):
    right, wrong = [("get_order", {"number": 1})], [("find_orders", {})]
    answers = {f"won {number}": guided(right, wrong) for number in range(won)}
    answers |= {f"lost {number}": guided([], right) for number in range(lost)}
    server.script |= answers
    return write_cases(project, *({"request": request, "tool": "get_order"} for request in answers))


def test_against_an_earlier_export(project, server):
    flags = [export(project, "openai", WITHOUT_GUIDANCE), script_changes(project, server, won=2, lost=1)]
    outcome = project.run(*command(server), *flags)
    assert outcome.status == 0
    assert outcome.out.partition("out.\n\n")[2] == (
        "Against old.json, which passed 2 of 4 cases (50%):\n"
        "\nWon, with what went wrong before:\n"
        '  "won 0": expected get_order, got find_orders\n'
        '  "won 1": expected get_order, got find_orders\n'
        "\nLost, with what goes wrong now:\n"
        '  "lost 0": expected get_order, but no tool was called\n'
        "\nWon 2 and lost 1 of 4 paired cases.\n"
        "Definitions, estimated: 139 -> 148 tokens (+6%).\n"
        "Input of a request, as the service counts it: 10 -> 10 tokens (+0%).\n"
        "Gain: +25.0 points (95% interval: -47.3 to +80.6).\n"
        "It would take about 521 cases to detect a gain of ten points.\n"
        "Cannot tell whether this is chance (exact sign test, p = 1): too few cases differ. "
        "It takes at least 6, so add cases with --cases.\n"
    )


@pytest.mark.parametrize(
    ("won", "lost", "repeat", "conclusion"),
    [
        (6, 0, 1, "Today's tools do better, and that is unlikely to be chance (exact sign test, p = 0.031)."),
        (1, 8, 1, "Today's tools do worse, and that is unlikely to be chance (exact sign test, p = 0.039)."),
        (7, 1, 1, "The difference could be chance (exact sign test, p = 0.07)."),
        (2, 0, 4, "Cannot tell whether this is chance (exact sign test, p = 0.5): too few cases differ."),
    ],
)
def test_the_sign_test(project, server, won, lost, repeat, conclusion):
    flags = [export(project, "openai", WITHOUT_GUIDANCE), script_changes(project, server, won=won, lost=lost)]
    outcome = project.run(*command(server), *flags, f"--repeat={repeat}")
    assert outcome.out.splitlines()[-1].startswith(conclusion)


@pytest.mark.parametrize(
    ("provider", "exported_for"),
    [
        ("openai", "openai"),
        ("openai-strict", "openai-strict"),
        ("anthropic", "anthropic"),
        ("openai", "openai-strict"),
        ("openai-strict", "mcp"),
        ("anthropic", "gemini"),
    ],
)
def test_an_export_of_the_same_tools_ties_and_never_shows_the_answer(project, server, provider, exported_for):
    server.script[EXAMPLE_REQUEST] = [("get_order", {"number": 1042, "copies": 1})]
    outcome = project.run(*command(server, provider), export(project, exported_for, TOOLS), "--output-format=json")
    against = outcome.json()["against"]
    assert against["report"]["accuracy"] == 1
    assert against["unchanged"] == 1
    assert ["1042" in sent_tools(body) for body in server.requests] == [False, False]


def test_an_export_is_sent_as_it_was_written(project, server):
    server.script["a"] = []
    flags = [export(project, "openai", WITHOUT_GUIDANCE), write_cases(project, {"request": "a", "tool": None})]
    project.run(*command(server), *flags, "--jobs=1")
    assert server.requests[-1]["tools"] == json.loads(project.read("old.json"))


def test_cases_without_two_answers_are_not_compared(project, server):
    server.script |= {"a": [("find_orders", {})], "b": guided([], json.dumps(chat_ending("length", [])))}
    against = export(project, "openai", WITHOUT_GUIDANCE.replace("find_orders", "list_orders"))
    cases = write_cases(project, {"request": "a", "tool": "find_orders"}, {"request": "b", "tool": None})
    outcome = project.run(*command(server), against, cases, "--output-format=json")
    assert outcome.status == 2
    assert outcome.json()["against"]["won"] == []
    assert outcome.json()["against"]["not_compared"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[", "old.json:1:2: not JSON"),
        ("[]", "old.json holds no tool."),
        ('[{"name": "other", "input_schema": {"type": "object"}}]', "old.json has none of the tools"),
    ],
)
def test_a_bad_export_is_reported_before_any_request(project, server, text, message):
    project.write("old.json", text)
    outcome = project.run(*command(server), "--against=old.json")
    assert outcome.status == 2
    assert outcome.err.startswith(f"schemagen: error: {message}")
    assert server.requests == []


@pytest.mark.parametrize(
    ("sent", "verdict"),
    [
        ({"tags": ["b", "a"]}, "passed"),
        ({"tags": ["a", "b"], "size": 2.0}, "passed"),
        ({"tags": ["a", "b"], "size": 3}, "wrong-values"),
        ({"size": 2}, "invalid-arguments"),
        ('{"tags": ', "invalid-arguments"),
    ],
)
def test_a_json_tool_is_graded_by_its_schema(project, server, sent, verdict):
    tags = {"type": "array", "items": {"type": "string"}, "uniqueItems": True}
    properties = {"tags": tags, "size": {"type": "integer", "default": 2}}
    schema = {"type": "object", "properties": properties, "required": ["tags"]}
    project.write("tools.json", json.dumps([{"name": "tag_it", "description": "Tag it.", "inputSchema": schema}]))
    server.script["a"] = [("tag_it", sent)]
    cases = write_cases(project, {"request": "a", "tool": "tag_it", "arguments": {"tags": ["a", "b"], "size": 2}})
    outcome = project.run(*command(server), "tools.json", cases, "--require=none", "--output-format=json")
    assert [case["outcome"] for case in outcome.json()["cases"]] == [verdict]


def test_a_terminal_shows_progress(project, server, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    terminal, out = Terminal(), io.StringIO()
    with contextlib.redirect_stderr(terminal):
        assert main(command(server), out) == 0
    project.forget_modules()
    assert "Asking" in terminal.getvalue()
    assert out.getvalue().startswith("m passed 1 of 1 case")
