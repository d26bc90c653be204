"""The baseline. The files in `version_1/` are as the commits of their names wrote them for `tools.txt`."""

import json
from pathlib import Path

import pytest
from support import GET_ORDER

STORED = Path(__file__).with_name("version_1")
BARE = 'from schemagen import tool\n@tool\ndef get_order():\n    """Fetch one by number."""\n'
VERSION_1 = """\
{
  "version": 1,
  "findings": [
    {"file": "tools.py", "tool": "get_order", "rule": "missing-do-not-use", "subject": ""},
    {"file": "tools.py", "tool": "get_order", "rule": "missing-use-for", "subject": ""}
  ]
}
"""


VERSION_2 = VERSION_1.replace('"version": 1', '"version": 2')


def test_writing_a_baseline(project):
    project.write("tools.py", BARE)
    assert project.run("check", "--write-baseline") == (
        0,
        "Success: no issues found in 1 source file (2 in the baseline)\n",
        "Wrote 2 findings to schemagen-baseline.json.\n",
    )
    assert project.read("schemagen-baseline.json") == VERSION_2


def test_a_baseline_survives_moved_lines_and_fails_on_new_findings(project):
    project.write("accepted.json", VERSION_1.replace("\n", "\r\n").encode("utf-8-sig"))
    project.write("tools.py", "# A new line.\n" + BARE)
    assert project.findings("--baseline=accepted.json") == []
    assert project.run("export", "--provider=mcp", "--baseline=accepted.json").status == 0
    project.write("tools.py", BARE.replace("()", "(number: int)"))
    assert [rule for rule, _ in project.findings("--baseline=accepted.json")] == [
        "missing-examples",
        "missing-param-description",
    ]


def test_writing_for_some_files_keeps_the_others_findings(project):
    project.write("tools.py", BARE)
    project.write("clean.py", GET_ORDER.replace("get_order", "show_receipt"))
    project.write("schemagen-baseline.json", VERSION_1)
    project.run("check", "clean.py", "--write-baseline")
    assert project.read("schemagen-baseline.json") == VERSION_2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"version": 3, "findings": []}), "baseline version 3 is from a newer schemagen"),
        ("[]", "it is not a schemagen baseline"),
        ("<<<<<<< HEAD", "not JSON"),
    ],
)
def test_a_bad_baseline_is_left_alone(project, content, message):
    project.write("tools.py", BARE)
    project.write("schemagen-baseline.json", content)
    outcome = project.run("check", "--write-baseline")
    assert outcome.status == 2
    assert message in outcome.err
    assert project.read("schemagen-baseline.json") == content


def entries(project):
    return json.loads(project.read("schemagen-baseline.json"))["findings"]


def messages(project, *arguments):
    return [finding["message"] for finding in project.run("check", "--output-format=json", *arguments).json()]


@pytest.mark.parametrize("target", ["tools.py:get_order", "tools:get_order", "server.py"])
def test_writing_for_some_tools_keeps_all_else(project, target):
    project.write("pyproject.toml", "[tool.schemagen]\nmax-tools = 1")
    project.write("tools.py", BARE + BARE.replace("get_order", "list_bills").replace("Fetch one by", "Show all of a"))
    project.write("server.py", "import schemagen, tools\nfew = schemagen.Toolset([tools.get_order])")
    project.run("check", "--write-baseline")
    before = entries(project)
    assert {entry["tool"] for entry in before} == {"", "get_order", "list_bills"}
    assert project.run("check", "--write-baseline", target).status == 0
    assert entries(project) == before

    project.write(
        "tools.py", project.read("tools.py").replace("by number.", "by number. Use this for a receipt in hand.")
    )
    project.run("check", "--write-baseline", target)
    assert entries(project) == [
        entry for entry in before if (entry["tool"], entry["rule"]) != ("get_order", "missing-use-for")
    ]


def test_no_baseline_shows_what_is_accepted(project):
    project.write("tools.py", BARE)
    without = project.run("check")
    project.run("check", "--write-baseline")
    assert project.run("check", "--no-baseline") == without
    assert project.run("check", "--no-baseline", "--write-baseline").status == 2


@pytest.mark.parametrize(
    "arguments", [["check"], ["check", "out/mcp.json", "--no-baseline"], ["diff", "out/mcp.json", "out/mcp.json"]]
)
def test_utf_16_is_named_as_the_cause(project, arguments):
    project.write("tools.py", GET_ORDER)
    project.write("out/mcp.json", project.run("export", "--provider=mcp").out.encode("utf-16"))
    project.write("schemagen-baseline.json", VERSION_1.encode("utf-16"))
    outcome = project.run(*arguments)
    assert outcome.status == 2
    assert outcome.err.endswith(": it is not UTF-8 text. Save it as UTF-8; `>` in Windows PowerShell writes UTF-16.\n")


@pytest.mark.parametrize(
    ("commit", "rules"), [("94aed30", "unresolved,unused-ignore"), ("b4b7f1d", "unresolved,unused-ignore,unread-tool")]
)
def test_version_1_opens_whole(project, commit, rules):
    stored = (STORED / f"{commit}.json").read_bytes()
    project.write("tools.py", (STORED / "tools.txt").read_bytes())
    project.write("schemagen-baseline.json", stored)
    assert messages(project, f"--select={rules}") == []
    assert project.files()["schemagen-baseline.json"] == stored

    project.run("check", "--write-baseline", "--select=vague-name")
    assert messages(project, f"--select={rules}") == []
    assert len(entries(project)) == len(json.loads(stored)["findings"])


def test_version_2_holds_codes_and_no_messages(project):
    project.write("tools.py", (STORED / "tools.txt").read_bytes())
    project.run("check", "--write-baseline", "--select=unresolved,unread-tool")
    assert [entry["subject"] for entry in entries(project) if not entry["tool"]] == [
        "base Search",
        "callee get_parcel",
        "computed-definition mcp.types.Tool(**entry)",
        "computed-instance Endpoint",
        "computed-member acme.shelf_tool()",
        "computed-member lambda: 1",
        "registration acme.bills()",
        "registration acme.first if acme.is_live else acme.second",
        "registration acme.load_plugin('returns', acme.SETTINGS['plugins']['ret...",
        "registration acme.parcels()",
        "registration acme.plugins()",
        "registration each",
        "registration function",
        "registration given",
        "registration handler",
        "registration make_tool()",
    ]


SERVER = "import acme, fastmcp\nserver = fastmcp.FastMCP()\n@server.tool\ndef get_order(): ...\n"


@pytest.mark.parametrize(
    ("version", "subject"),
    [
        (1, "cannot follow the registration of `acme.old()`: it is only known at run time"),
        (2, "registration acme.old()"),
    ],
)
@pytest.mark.parametrize("names", ["a", "abc"])
def test_a_stale_entry_hides_no_new_registration(project, version, subject, names):
    project.write("tools.py", SERVER + "".join(f"server.tool(acme.{name}())\n" for name in names))
    entry = {"file": "tools.py", "tool": "", "rule": "unresolved", "subject": subject}
    project.write("schemagen-baseline.json", json.dumps({"version": version, "findings": [entry]}))
    assert messages(project, "--select=unresolved") == messages(project, "--select=unresolved", "--no-baseline") != []


def test_an_unknown_decorator_in_version_1(project):
    project.write("tools.py", f"{SERVER}@acme.ai_tool\ndef get_bill(): ...\n@acme.ai_tool\ndef get_parcel(): ...\n")
    subject = "get_bill looks like a tool, but the decorator acme.ai_tool is not known"
    entry = {"file": "tools.py", "tool": "", "rule": "unread-tool", "subject": subject}
    project.write("schemagen-baseline.json", json.dumps({"version": 1, "findings": [entry]}))
    assert messages(project, "--select=unread-tool") == [subject.replace("get_bill", "get_parcel")]


def test_an_unresolved_schema_that_is_now_called_invalid_stays_accepted(project):
    definition = "{{'name': '{}', 'description': 'Get.', 'input_schema': {{'type': 'object', 'properties': {}}}}}"
    broken = "{'number': {'type': 'int'}}"
    project.write(
        "tools.py", f"A = {definition.format('get_order', broken)}\nB = {definition.format('get_bill', broken)}"
    )
    entry = {"file": "tools.py", "tool": "get_order", "rule": "unresolved", "subject": ""}
    project.write("schemagen-baseline.json", json.dumps({"version": 1, "findings": [entry]}))
    assert project.findings("--select=unresolved,invalid-schema") == [("invalid-schema", "get_bill")]
