"""What users stored with the first release, and the commands that they wrote against it.

Everything in `tests/released/` was read or written by commit 94aed30, and `recorded/` has that commit's answers. None
of it is ever regenerated. Later releases may add rules, flags and JSON keys, and may reword messages.
"""

import json
import re
import shutil
from types import SimpleNamespace

import openai
import pytest
import tiktoken
from support import PROVIDERS, REPOSITORY, import_path
from support.scripted import scripted_server

from schemagen import DefinitionError, Toolset, evaluate

RELEASED = REPOSITORY / "tests" / "released"
FINDING_KEYS = ("rule", "severity", "tool", "file", "line", "column", "message", "hint")
WORDING = {"message", "hint", "detail"}
# These guess at a writer's meaning, so a later release may find less.
HEURISTIC_RULES = {"weak-summary", "weak-param-description", "vague-name", "too-many-required", "unstable-return"}
ANSWERS = {
    "What did I buy in 2024?": [("find_orders", {"since": "2024-01-01", "limit": 50})],
    "Send 1042 to Huế": [("ship_order", {"number": 1042})],
    "Rush order 7 to Oslo": [("ship_order", {"number": 7, "to": {"city": "Oslo"}})],
    "Send order 8 to Oslo": [("ship_order", {"number": 8, "to": {"city": "Oslo"}})],
    "Đơn hàng của tôi?": [],
    "How full is the warehouse?": [("count_parcels", {})],
    "Good morning!": [],
    "Thank you.": [("count_parcels", {})],
    "Where is order 1042?": [("get_order", {"number": 1042})],
    "What do buyers say this week?": [],
}


def recorded(name):
    return json.loads((RELEASED / "recorded" / f"{name}.json").read_text("utf-8"))


def as_released(current, released):
    """Today's JSON, without the keys that were added since and with the release's wording."""
    if isinstance(current, list) and isinstance(released, list) and len(current) == len(released):
        return [as_released(*pair) for pair in zip(current, released, strict=True)]
    if not (isinstance(current, dict) and isinstance(released, dict)):
        return current
    kept = {key: as_released(current[key], released[key]) for key in released if key in current}
    return kept | {key: released[key] for key in WORDING if kept.get(key)}


def assert_as_recorded(current, name):
    released = recorded(name)
    assert as_released(current, released) == released


def select_released_rules(without=()):
    return "--select=" + ",".join(rule for rule in recorded("rules") if rule not in without)


def copy_of(name, project):
    shutil.copytree(RELEASED / name, project.root, dirs_exist_ok=True)
    return project


@pytest.fixture
def shop(project):
    """A project whose config has every key."""
    return copy_of("shop", project)


@pytest.fixture
def legacy(project):
    """A project with many findings, all in its baseline."""
    return copy_of("legacy", project)


@pytest.fixture
def toolset(project):
    """A clean project, with its exports for every provider and its eval cases."""
    return copy_of("toolset", project)


@pytest.fixture
def server(monkeypatch):
    with scripted_server(monkeypatch, ANSWERS) as running:
        yield running


def test_the_config_steers_check(shop):
    outcome = shop.run("check")
    assert outcome.status == 1
    assert_as_recorded(outcome.json(), "shop-check")


def test_the_config_steers_list(shop, monkeypatch):
    one_a_byte = SimpleNamespace(encode_ordinary=str.encode)
    monkeypatch.setattr(tiktoken, "get_encoding", {"o200k_base": one_a_byte}.get)
    assert_as_recorded(shop.run("list", "--output-format=json").json(), "shop-list")


def test_the_config_steers_eval(shop, server):
    shop.write("pyproject.toml", shop.read("pyproject.toml").replace("PORT", str(server.server_port)))
    outcome = shop.run("eval", "--set=orders", "--output-format=json")
    assert outcome.status == 1
    assert_as_recorded(outcome.json(), "shop-eval")


def exports_of(project):
    """Hidden files are left out: a later release may keep its own records there."""
    files = project.files()
    return {name: files[name].decode() for name in files if re.fullmatch(r"exports(/[\w-]+)+\.json", name)}


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
@pytest.mark.parametrize(("name", "files"), [("toolset", 15), ("nullable", 14)])
def test_exports_keep_their_bytes(project, name, files, mode):
    released = exports_of(copy_of(name, project))
    assert len(released) == files
    assert project.run("export", "--check", mode).status == 0
    shutil.rmtree("exports")
    assert project.run("export", mode).status == 0
    assert exports_of(project) == released


def test_the_config_steers_export(shop):
    released = exports_of(shop)
    assert shop.run("export", "--check").status == 0
    shutil.rmtree("exports")
    assert shop.run("export").status == 0
    assert exports_of(shop) == released


@pytest.mark.parametrize("provider", PROVIDERS)
def test_diff_reads_exports(toolset, provider):
    toolset.write("tools.py", toolset.read("tools.py").replace("@tool\ndef count_parcels", "def count_parcels"))
    toolset.run("export", "--provider", provider, "--out=new")
    outcome = toolset.run("diff", f"exports/{provider}.json", f"new/{provider}.json", "--output-format=json")
    assert outcome.status == 1
    assert_as_recorded(outcome.json(), "diff")


def test_the_findings_behind_the_baseline(legacy):
    (legacy.root / "schemagen-baseline.json").unlink()
    findings = legacy.run("check", "--output-format=json", select_released_rules(without=HEURISTIC_RULES)).json()
    findings.sort(key=lambda finding: [finding[key] for key in ("file", "line", "column", "rule")])
    # That tool has no example at all, which `missing-examples` already says.
    withdrawn = ("object-without-example", "delete_category")
    released = [finding for finding in recorded("legacy-check") if (finding["rule"], finding["tool"]) != withdrawn]
    assert as_released(findings, released) == released


def test_the_baseline_accepts_them_all(legacy):
    outcome = legacy.run("check", "--output-format=json", select_released_rules())
    assert outcome.json() == []
    assert outcome.status == 0


def test_the_baseline_accepts_nothing_new(legacy):
    legacy.write("server.py", legacy.read("server.py").replace("code: str", "code: str, shop: int"))
    assert legacy.findings(select_released_rules()) == [("missing-param-description", "get_price")]


def test_writing_part_of_the_baseline_keeps_the_rest(legacy):
    assert legacy.run("check", "--write-baseline", "--select=missing-summary").status == 0
    assert legacy.findings(select_released_rules()) == []


def test_eval_cases(toolset, server):
    flags = ["--provider=openai", "--model=m", "--base-url", server.url, "--cases=cases.jsonl", "--output-format=json"]
    outcome = toolset.run("eval", *flags)
    assert outcome.status == 0
    assert_as_recorded(outcome.json(), "eval")


def test_the_report_of_evaluate(toolset, server):
    tools = Toolset.collect(import_path(toolset.root / "tools.py"))
    client = openai.OpenAI(base_url=server.url)
    report = evaluate(tools, provider="openai", model="m", client=client, cases="cases.jsonl")
    released = recorded("eval")
    assert report.accuracy == released["accuracy"]
    assert report.to_dict()["outcomes"] == released["outcomes"]
    assert [case.request for case in report.cases] == [case["request"] for case in released["cases"]]
    assert [case.outcome for case in report.failures] == ["invalid-arguments", "wrong-values", "no-call", "wrong-tool"]
    assert report.service_failures == []
    assert report.confusions == {(None, "count_parcels"): 1}


def test_the_findings_of_a_definition_error(project):
    path = project.write("tools.py", "def get_order(): ...")
    with pytest.raises(DefinitionError) as raised:
        Toolset([import_path(path).get_order], require=["summary"])
    findings = [{key: getattr(finding, key) for key in FINDING_KEYS} for finding in raised.value.findings]
    assert [finding.pop("file") for finding in findings] == [str(path)]
    assert_as_recorded(findings, "definition-error")


@pytest.mark.parametrize("command", recorded("flags"))
def test_commands_keep_their_flags(project, command):
    outcome = project.run(*command.split(), "--help")
    assert outcome.status == 0
    assert set(recorded("flags")[command]) - set(re.findall(r"--[\w-]+", outcome.out)) == set()


def test_rules_keep_their_names_and_severities(project):
    severities = dict(line.split()[:2] for line in project.run("rule").out.splitlines())
    assert_as_recorded(severities, "rules")
