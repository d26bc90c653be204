"""The tests that `pytest --schemagen` adds."""

import json
import subprocess
import sys

import pytest
from support.evaluation import EXAMPLE_REQUEST, TOOLS, write_cases
from support.scripted import scripted_server


@pytest.fixture
def server(project, monkeypatch):
    project.write("tools.py", TOOLS)
    with scripted_server(monkeypatch, {EXAMPLE_REQUEST: [("get_order", {"number": 1042})]}) as running:
        yield running


def run_pytest(*flags):
    command = [sys.executable, "-m", "pytest", "-q", "-rA", "-p", "no:cacheprovider", "-p", "schemagen.pytest_plugin"]
    plugins = ["--disable-plugin-autoload", "-p", "xdist.plugin"]
    return subprocess.run([*command, *plugins, *flags], capture_output=True, text=True).stdout.splitlines()


def verdicts(lines):
    return sorted(line.partition(" - ")[0] for line in lines if line.startswith(("PASSED", "FAILED")))


@pytest.fixture
def recorded(project, server):
    config = 'providers = ["anthropic", "openai"]\nmodel = "m"\ncases = "cases.jsonl"\nreplies = "replies.jsonl"\n'
    project.write("pyproject.toml", f"[tool.schemagen]\n{config}")
    write_cases(project, {"id": "chat", "request": "a", "tool": None})
    server.script["a"] = [("find_orders", {})]
    project.run("eval", "--provider=openai", "--base-url", server.url)
    server.requests.clear()


@pytest.mark.parametrize("flags", [[], ["-n2"]])
def test_pytest_has_a_test_for_each_tool_and_case(project, server, recorded, flags):
    project.write("tools.py", TOOLS.replace("(require=())\ndef find", '(require=["use-for"])\ndef find'))
    lines = run_pytest("--schemagen", *flags)
    assert verdicts(lines) == [
        "FAILED schemagen::case[chat]",
        "FAILED schemagen::tool[find_orders]",
        f"PASSED schemagen::case[{EXAMPLE_REQUEST}]",
        "PASSED schemagen::tool[get_order]",
    ]
    assert "tools.py:23: wrong-tool: chat: expected no call, got find_orders" in lines
    assert "cases.jsonl:1: note: the case is written here." in lines
    (finding,) = (one for one in project.run("check", "--output-format=json").json() if one["severity"] == "error")
    assert "tools.py:{line}:{column}: error: {message}  [missing-use-for]".format(**finding) in lines
    assert server.requests == []


def test_pytest_selects_by_keyword(project, recorded):
    assert verdicts(run_pytest("--schemagen", "-k", "get_order")) == ["PASSED schemagen::tool[get_order]"]


def test_pytest_reports_a_bad_config(project):
    project.write("pyproject.toml", "[tool.schemagen]\nstrict = 3\n")
    message = project.run("check").err.removeprefix("schemagen: error: ").rstrip()
    assert message in run_pytest("--schemagen")


def test_without_the_flag_the_plugin_loads_nothing_more(project):
    loaded = 'sorted(name for name in sys.modules if name.startswith("schemagen"))'
    expected = json.dumps(["schemagen", "schemagen.decorator", "schemagen.pytest_plugin"])
    project.write("test_it.py", f"import sys\ndef test_it():\n    assert {loaded} == {expected}\n")
    assert verdicts(run_pytest()) == ["PASSED test_it.py::test_it"]
