"""Which parts of a docstring each framework sends, against the real package."""

import asyncio
import json

import pytest
from support import import_path
from support.worksheets import apply, table

from schemagen import Toolset

# The package, how a tool is registered, and an expression for all that the framework then sends.
FRAMEWORKS = {
    "fastmcp": (
        "from fastmcp import FastMCP\nserver = FastMCP('shop')\n@server.tool",
        "[tool.to_mcp_tool() for tool in run(server.list_tools())]",
    ),
    "mcp": (
        "from mcp.server.mcpserver import MCPServer\nserver = MCPServer('shop')\n@server.tool()",
        "run(server.list_tools())",
    ),
    "langchain_core": ("from langchain_core.tools import tool\n@tool", "get_order.description"),
    "langchain_core, parsing": (
        "from langchain_core.tools import tool\n@tool(parse_docstring=True, error_on_invalid_docstring=False)",
        "get_order.description",
    ),
    "pydantic_ai": (
        "from pydantic_ai import FunctionToolset\nserver = FunctionToolset()\n@server.tool_plain",
        "server.tools['get_order'].tool_def.description",
    ),
    "agents": ("from agents import function_tool\n@function_tool", "get_order.description"),
    "strands": ("from strands import tool\n@tool", "get_order.tool_spec['description']"),
    "smolagents": ("from smolagents import tool\n@tool", "get_order.description"),
    "anthropic": ("from anthropic import beta_tool\n@beta_tool", "get_order.description"),
}
MARKS = {"Use for": "usemark", "Do not use": "notmark", "Examples": "examplemark"}
ARGS = "Args:\n    number: On the receipt."
INDENTED = "\n\n".join(f"{title}:\n    - {mark}" for title, mark in MARKS.items())
MARKDOWN = "\n\n".join(f"## {title}\n- {mark}" for title, mark in MARKS.items())
LAYOUTS = {
    "indented above": f"{INDENTED}\n\n{ARGS}",
    "indented below": f"{ARGS}\n\n{INDENTED}",
    "markdown above": f"{MARKDOWN}\n\n{ARGS}",
    "markdown below": f"{ARGS}\n\n{MARKDOWN}",
    "bold above": "\n\n".join(f"**{title}**\n- {mark}" for title, mark in MARKS.items()) + f"\n\n{ARGS}",
    "sentences above": f"Use this when usemark. Do not use for notmark.\n\nExample: examplemark\n\n{ARGS}",
    "below returns": f"{ARGS}\n\nReturns:\n    It.\n\n{INDENTED}",
}


def write_tool(project, framework, layout):
    text = f"Fetch one order.\n\n{layout}\n".replace("\n", "\n    ")
    return project.write(
        "tools.py",
        f'{FRAMEWORKS[framework][0]}\ndef get_order(number: int) -> str:\n    """{text}"""\n    return "ok"\n',
    )


def sent_by(framework, path):
    return str(eval(FRAMEWORKS[framework][1], {"run": asyncio.run, **vars(import_path(path))}))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_guidance_not_sent_names_what_is_really_dropped(project, framework, layout):
    sent = sent_by(framework, write_tool(project, framework, LAYOUTS[layout]))
    findings = project.run("check", "--select=guidance-not-sent", "--output-format=json").json()
    assert [item["message"].split('"')[3] for item in findings] == [
        title for title in MARKS if MARKS[title] not in sent
    ]


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_fix_writes_where_the_framework_passes_it_on(project, framework):
    path = write_tool(project, framework, f"{ARGS}\n\nReturns:\n    It.")
    project.run("check", "--fix")
    sent = sent_by(framework, path)
    assert [title for title in MARKS if title not in sent] == []


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize(
    "layout", [f"{ARGS}\n\nReturns:\n    It.", f"Use for:\n    TODO\n\n{ARGS}\n\nExamples:\n    None"]
)
def test_apply_writes_where_the_framework_passes_it_on(project, framework, layout):
    path = write_tool(project, framework, layout)
    filled = table(use_for="Note: usemark.", do_not_use="Returns: notmark.", examples='"examplemark" -> get_order(7)')
    assert apply(project, filled).status == 0
    sent = sent_by(framework, path)
    assert [mark for mark in MARKS.values() if mark not in sent] == []


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_frameworks_wrapper_is_read_whole(project, framework):
    tools = Toolset([import_path(write_tool(project, framework, LAYOUTS["indented below"])).get_order])
    assert all(mark in json.dumps(tools.definitions("openai")) for mark in MARKS.values())
    assert tools.call("get_order", {"number": 1}).data == "ok"
    for mode in ("--import", "--no-import"):
        assert project.run("export", "--provider=openai", mode).json() == tools.definitions("openai")
