"""One kind of cause that keeps several tools from being read is one finding."""

import json

DESCRIBED_TOOL = """
@mcp.tool(description=describe("{name}"))
def {name}(): ...
"""
HEADER = """
import os
from fastmcp import FastMCP

mcp = FastMCP()

def describe(name):
    return open(name).read()
"""


def write_tools(project, *names):
    project.write("tools.py", HEADER + "".join(DESCRIBED_TOOL.format(name=name) for name in names))


def messages(project):
    return [item["message"] for item in project.run("check", "--select=unresolved", "--output-format=json").json()]


def test_calls_that_differ_in_their_arguments_are_one_finding(project):
    write_tools(project, "get_order", "get_user", "get_invoice")
    assert messages(project) == [
        "\"get_order\" could not be read whole, in its definition: describe('get_order') calls a function of the "
        "project; so too for 2 other tools (get_user, get_invoice)"
    ]


def test_many_tools_are_all_counted(project):
    write_tools(project, *(f"t{number}" for number in range(11)))
    [message] = messages(project)
    assert message.endswith("; so too for 10 other tools (t1, t2, t3, t4, t5, t6, t7, t8, ...)")


def test_two_causes_in_one_tool_are_both_reported(project):
    project.write("tools.py", HEADER + "@mcp.tool\ndef get_order(a: str = describe('a'), b: str = describe('b')): ...")
    assert project.findings("--select=unresolved") == [("unresolved", "get_order")] * 2


def test_a_baseline_with_an_entry_for_each_tool_still_suppresses(project):
    names = "get_order", "get_user"
    write_tools(project, *names)
    entries = [{"file": "tools.py", "tool": name, "rule": "unresolved", "subject": ""} for name in names]
    project.write("accepted.json", json.dumps({"version": 1, "findings": entries}))
    assert project.findings("--select=unresolved", "--baseline=accepted.json") == []


def test_an_ignore_on_the_first_tool_leaves_the_others(project):
    tools = "".join(DESCRIBED_TOOL.format(name=name) for name in ("get_order", "get_user"))
    project.write("tools.py", HEADER + tools.replace("...", "...  # schemagen: ignore[unresolved]", 1))
    assert project.findings("--select=unresolved") == [("unresolved", "get_user")]


def test_a_baseline_leaves_the_new_tools_of_a_group(project):
    write_tools(project, "get_order", "get_user")
    project.run("check", "--select=unresolved", "--write-baseline")
    write_tools(project, "get_order", "get_user", "get_invoice")
    assert project.findings("--select=unresolved") == [("unresolved", "get_invoice")]


def test_a_baseline_entry_for_one_tool_accepts_the_very_same_cause_in_others(project):
    tools = "".join(f"@mcp.tool(description=describe('all'))\ndef {name}(): ...\n" for name in ("get_a", "get_b"))
    project.write("tools.py", HEADER + tools)
    entry = {"file": "tools.py", "tool": "get_a", "rule": "unresolved", "subject": ""}
    project.write("accepted.json", json.dumps({"version": 1, "findings": [entry]}))
    assert project.findings("--select=unresolved", "--baseline=accepted.json") == []


def test_one_kind_of_cause_in_several_files_is_one_finding(project):
    for name in ("get_order", "get_user"):
        project.write(f"{name}.py", HEADER + DESCRIBED_TOOL.format(name=name))
    assert project.findings("--select=unresolved") == [("unresolved", "get_order")]


def test_the_causes_in_one_definition_are_one_finding(project):
    project.write("tools.py", HEADER + "@mcp.tool(name=describe('a'), description=describe('b'))\ndef get_order(): ...")
    assert messages(project) == [
        "\"get_order\" could not be read whole, in its definition: describe('a') calls a function of the project; "
        "describe('b') calls a function of the project"
    ]


def test_the_registrations_of_a_file_that_cannot_be_followed_are_one_finding(project):
    write_tools(project)
    project.write("tools.py", project.read("tools.py") + "def add(a, b):\n    mcp.add_tool(a)\n    mcp.add_tool(b)")
    project.write("more.py", "from tools import mcp\n@mcp.tool\ndef get_order(): ...")
    assert messages(project) == [
        "cannot follow the registration of `a`: it is an argument of the enclosing function; so too at line 10"
    ]


def test_calls_that_are_too_long_to_quote_are_one_finding(project):
    write_tools(project, *(f"get_{noun}_{'x' * 60}" for noun in ("order", "user")))
    assert len(messages(project)) == 1


def test_the_names_of_one_missing_package_are_one_finding(project):
    tools = "".join(f"@mcp.tool(description=texts.{name.upper()})\ndef {name}(): ...\n" for name in ("get_a", "get_b"))
    project.write("tools.py", f"{HEADER}from vendor import texts\n{tools}")
    assert messages(project) == [
        '"get_a" could not be read whole, in its definition: vendor.texts.GET_A is not defined in the project, nor in '
        "the source of an installed package; so too for 1 other tool (get_b)"
    ]


def test_a_tool_whose_causes_have_all_been_reported_is_only_named(project):
    both = "@mcp.tool(name=os.environ['NAME'], description=describe('a'))\ndef get_order(): ..."
    project.write("tools.py", HEADER + both + DESCRIBED_TOOL.format(name="get_user"))
    [message] = messages(project)
    assert message.endswith("; so too for 1 other tool (get_user)")


def test_the_hint_says_when_a_tool_s_text_went_unchecked(project):
    write_tools(project, "get_order")
    [finding] = project.run("check", "--select=unresolved", "--output-format=json").json()
    assert finding["hint"] == (
        "Its text has not been checked. Use --import, or write it with literals, constants and the project's own types."
    )
