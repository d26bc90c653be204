"""The replies file."""

import subprocess
import sys
import threading

import openai
import pytest
from support import import_path
from support.evaluation import EXAMPLE_REQUEST, TOOLS, command, export, write_cases

from schemagen import Toolset, evaluate

VERSION_LINE = '{"format": "schemagen-replies", "version": 1}\n'
REPLIES = "--replies=replies.jsonl"
OFFLINE = ["eval", "--provider=openai", "--model=m", REPLIES, "--offline"]


def requests_in(server):
    return [body["messages"][0]["content"] for body in server.requests]


def test_only_new_requests_are_sent_and_offline_none(project, server, monkeypatch):
    server.script |= {"a": [("find_orders", {})], "b": []}
    first = project.run(*command(server), REPLIES, write_cases(project, {"request": "a", "tool": None}))
    monkeypatch.delenv("OPENAI_API_KEY")
    assert project.run(*OFFLINE, "--cases=cases.jsonl") == first
    more = write_cases(project, {"request": "b", "tool": None}, {"request": "a", "tool": None})
    assert project.run(*command(server), REPLIES, more, "--dry-run").out.splitlines()[-1].startswith("1 request,")
    assert project.run(*OFFLINE, more)[::2] == (
        2,
        "schemagen: error: 1 request failed: no reply to this request is recorded. "
        "Run `schemagen eval` with --replies, online.\n",
    )
    project.run(*command(server), REPLIES, more)
    assert sorted(requests_in(server)) == [EXAMPLE_REQUEST, "a", "b"]


def test_version_1_is_written_and_read(project, server):
    stored = VERSION_LINE + (
        '{"digest": "f9589aced86a2d390bb698c82fac2ea7", "repeat": 0, '
        '"calls": [{"name": "get_order", "arguments": "{\\"number\\": 1042}"}], '
        '"tokens": {"input": 10, "output": 2, "cached": 0}}\n'
    )
    project.run(*command(server), REPLIES)
    assert project.read("replies.jsonl") == stored
    project.write("replies.jsonl", stored.replace("\n", "\r\n").encode("utf-8-sig"))
    assert project.run(*OFFLINE).status == 0


@pytest.mark.parametrize("change", ["--model=other", "--reasoning-effort=low", "--system=tools.py", "--omit=Use for"])
def test_a_reply_answers_only_its_own_request(project, server, change):
    project.run(*command(server), REPLIES)
    assert project.run(*OFFLINE, change).status == 2


def test_the_file_is_the_same_whatever_the_order(project, server):
    server.script |= {request: [] for request in "abcd"}
    for file, requests in (("one.jsonl", "abcd"), ("two.jsonl", "dc"), ("two.jsonl", "ba")):
        cases = write_cases(project, *({"request": request, "tool": None} for request in requests))
        project.run(*command(server), f"--replies={file}", cases)
    assert project.read("one.jsonl") == project.read("two.jsonl")


def test_each_repeat_is_kept_and_a_failure_is_not(project, server):
    answers = iter([[], [("find_orders", {})], 400, []])
    server.script["a"] = lambda _body: next(answers)
    flags = [write_cases(project, {"request": "a", "tool": None}), "--repeat=3", "--jobs=1", "--output-format=json"]
    runs = [
        project.run(*start, *flags) for start in ([*command(server), REPLIES], [*command(server), REPLIES], OFFLINE)
    ]
    assert [[case["outcome"] for case in run.json()["cases"][3:]] for run in runs] == [
        ["passed", "wrong-tool", "service-failure"],
        ["passed", "wrong-tool", "passed"],
        ["passed", "wrong-tool", "passed"],
    ]


def test_a_crash_loses_no_reply(project, server):
    asked, finished = threading.Event(), threading.Event()
    server.script["slow"] = lambda _body: (asked.set(), finished.wait(60), [])[-1]
    arguments = [*command(server), REPLIES, write_cases(project, {"request": "slow", "tool": None}), "--jobs=1"]
    with subprocess.Popen([sys.executable, "-m", "schemagen", *arguments]) as running:
        assert asked.wait(60)
        running.kill()
    finished.set()
    project.write("replies.jsonl", project.read("replies.jsonl") + '{"digest": "cut of')
    assert project.run(*arguments).status == 0
    assert requests_in(server) == [EXAMPLE_REQUEST, "slow", "slow"]
    assert project.run(*OFFLINE, "--cases=cases.jsonl").status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"request": "a"}\n', "1: this is no replies file, as it lacks the version line. Name a new file."),
        (VERSION_LINE.replace("1", "2"), "1: this release reads replies of version 1 only. Upgrade schemagen."),
        (f"{VERSION_LINE}<<<<<<< HEAD\n", "2: this is no reply. Delete the line."),
    ],
)
def test_another_file_is_refused_and_left_alone(project, server, text, message):
    project.write("replies.jsonl", text)
    assert project.run(*command(server), REPLIES) == (2, "", f"schemagen: error: replies.jsonl:{message}\n")
    assert project.read("replies.jsonl") == text
    assert server.requests == []


def test_from_python_with_an_export_a_system_prompt_and_replies(project, server):
    export(project, "openai", TOOLS.replace("Fetch", "Get"))
    tools = Toolset.collect(import_path(project.root / "tools.py"))
    options = {"provider": "openai", "model": "m", "system": "Be brief.", "against": "old.json", "replies": "r.jsonl"}
    online = evaluate(tools, client=openai.OpenAI(base_url=server.url), **options)
    assert [body["messages"][0]["content"] for body in server.requests] == ["Be brief."] * 2
    assert (online.accuracy, online.earlier.accuracy, online.gain) == (1, 1, 0)
    assert evaluate(tools, **options).to_dict() == online.to_dict()
