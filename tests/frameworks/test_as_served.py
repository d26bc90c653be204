"""`export --as-served`, against what the real packages send."""

import asyncio

import pytest
from support import import_path

# How a tool is registered, and an expression for its description and its schema.
FRAMEWORKS = {
    "fastmcp": (
        "from fastmcp import FastMCP\nserver = FastMCP('shop')\n@server.tool",
        "next((tool.description, tool.parameters) for tool in run(server.list_tools()))",
    ),
    "mcp": (
        "from mcp.server.mcpserver import MCPServer\nserver = MCPServer('shop')\n@server.tool()",
        "next((tool.description, tool.input_schema) for tool in run(server.list_tools()))",
    ),
    "langchain": (
        "from langchain_core.tools import tool\n@tool",
        "get_order.description, get_order.tool_call_schema.model_json_schema()",
    ),
    "langchain, described": (
        "from langchain_core.tools import tool\n@tool(description='Fetch it.')",
        "get_order.description, get_order.tool_call_schema.model_json_schema()",
    ),
    "fastmcp, described": (
        "from fastmcp import FastMCP\nserver = FastMCP('shop')\n@server.tool(description='Fetch it.')",
        "next((tool.description, tool.parameters) for tool in run(server.list_tools()))",
    ),
    "pydantic_ai": (
        "from pydantic_ai import Tool\n@Tool",
        "get_order.description, get_order.tool_def.parameters_json_schema",
    ),
    "agents": (
        "from agents import function_tool\n@function_tool",
        "get_order.description, get_order.params_json_schema",
    ),
    "strands": (
        "from strands import tool\n@tool",
        "get_order.tool_spec['description'], get_order.tool_spec['inputSchema']['json']",
    ),
}
ARGS = "Args:\n    number: On the receipt."
LAYOUTS = {
    "above": f"Use for:\n    - Known orders.\n\n{ARGS}",
    "below": f"{ARGS}\n\nUse for:\n    - Known orders.",
    "markdown": f"## Use for\n- Known orders.\n\n{ARGS}",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_words_are_the_frameworks(project, framework, layout):
    opening, expression = FRAMEWORKS[framework]
    text = f"Fetch one order.\n\n{LAYOUTS[layout]}\n".replace("\n", "\n    ")
    path = project.write("tools.py", f'{opening}\ndef get_order(number: int) -> str:\n    """{text}"""\n')
    description, schema = eval(expression, {"run": asyncio.run, **vars(import_path(path))})
    (served,) = project.run("export", "--provider=anthropic", "--as-served", "--require=none").json()
    assert served["description"].split() == description.split()
    assert served["input_schema"]["properties"]["number"].get("description") == (
        schema["properties"]["number"].get("description")
    )


@pytest.mark.parametrize(
    "own",
    [
        'int = Field(description="Six digits.")',
        'int = Field(description="On the receipt.")',
        'Annotated[int, "Six digits."]',
    ],
)
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_of_an_entry_and_a_field_the_framework_sends_one(project, framework, own):
    opening, expression = FRAMEWORKS[framework]
    text = f"Fetch one order.\n\n{ARGS}\n".replace("\n", "\n    ")
    function = f'def get_order(number: {own}) -> str:\n    """{text}"""\n'
    path = project.write("tools.py", f"{ENUMS}\n{opening}\n{function}")
    _, schema = eval(expression, {"run": asyncio.run, **vars(import_path(path))})
    (served,) = project.run("export", "--provider=anthropic", "--as-served", "--require=none").json()
    sent = served["input_schema"]["properties"]["number"]
    assert sent.get("description") == schema["properties"]["number"].get("description")


ENUMS = '''
import enum
from dataclasses import dataclass
from typing import Annotated, Literal
from pydantic import BaseModel, Field
from typing_extensions import Doc, TypedDict

class Stage(enum.Enum):
    """How far it has come."""
    OPEN = "open"
    """Not yet sent,
    nor paid."""
    DONE = "done"
    """Delivered."""

class Rank(enum.IntEnum):
    LOW = 1
    HIGH = 2

class Filter(BaseModel):
    stage: Stage
    size: int = Field(description="In boxes.")

class Box(BaseModel):
    width: int
    """In centimetres,
    outside."""
    depth: int = Field(description="In inches.")
    """Without the lid."""
    height: int = Field(description="In feet.")
    """In feet."""
    weight: Annotated[int, "In grams."]

class Documented(BaseModel, use_attribute_docstrings=True):
    label: str
    """On the lid."""

class Configured(BaseModel):
    model_config = {"use_attribute_docstrings": True}

class Crate(Configured):
    count: int
    """Of boxes."""

@dataclass
class Pallet:
    rows: int
    """Of crates."""
    load: Annotated[int, "In tonnes."] = 2

class Label(TypedDict):
    text: str
    """In capitals."""

class Form(BaseModel):
    form: Literal["a", "b"] = Field(description="a: Short.\\nb: Long.")
'''


def descriptions_in(data):
    if isinstance(data, dict):
        own = {data["description"]} if "description" in data else set()
        return own | descriptions_in(list(data.values()))
    return set().union(*map(descriptions_in, data)) if isinstance(data, list) else set()


@pytest.mark.parametrize("reading", ["--import", "--no-import"])
@pytest.mark.parametrize(
    "signature",
    [
        *("a: Stage", "a: Rank", "a: list[Stage], b: Form", "a: Filter", "a: Stage, b: Stage, c: Filter, d: Rank"),
        *("a: Box, b: int", "a: Box, b: list[Box]", "a: Crate, b: Documented", "a: Pallet, b: Label"),
        *('a: Annotated[int, "Bare."]', 'a: Annotated[int, Doc("In a Doc.")]', 'a: list[Annotated[int, "Inner."]]'),
        'a: Annotated[Rank, "Bare."], b: Annotated[Box, "Outer."]',
    ],
)
@pytest.mark.parametrize("framework", ["fastmcp", "mcp", "langchain", "pydantic_ai", "agents"])
def test_what_a_framework_sends_of_a_class(project, framework, signature, reading):
    opening, expression = FRAMEWORKS[framework]
    path = project.write("tools.py", f'{ENUMS}\n{opening}\ndef get_order({signature}) -> str:\n    """Fetch it."""\n')
    _, schema = eval(expression, {"run": asyncio.run, **vars(import_path(path))})
    (served,) = project.run("export", "--provider=anthropic", "--as-served", "--require=none", reading).json()
    assert descriptions_in(served["input_schema"]) == descriptions_in(list(schema.values()))


def test_what_langchain_sends_of_an_enum_in_a_schema_of_its_own(project):
    opening, expression = FRAMEWORKS["langchain"]
    marked = opening.replace("@tool", "@tool(args_schema=Filter)")
    path = project.write("tools.py", f'{ENUMS}\n{marked}\ndef get_order(stage, size) -> str:\n    """Fetch it."""\n')
    _, schema = eval(expression, vars(import_path(path)))
    (served,) = project.run("export", "--provider=anthropic", "--as-served", "--require=none").json()
    assert descriptions_in(served["input_schema"]) == descriptions_in(list(schema.values()))


@pytest.mark.parametrize(
    ("signature", "rule", "text"),
    [
        ('a: Annotated[int, "Bare."]', "guidance-not-sent", "Bare."),
        ('a: Annotated[int, Doc("In a Doc.")]', "guidance-not-sent", "In a Doc."),
        ('a: Annotated[int, Field(description="In a Field.")]', "guidance-not-sent", "In a Field."),
        ('a: Annotated[int, "Twice."] = Field(description="Twice.")', "guidance-not-sent", "Twice."),
        ('a: Annotated[int, "Twice", Field(description="Twice.")]', "guidance-not-sent", "Twice"),
        ("a: Pallet", "options-not-sent", "Of crates."),
        ("a: Crate", "options-not-sent", "Of boxes."),
        ("a: Box", "options-not-sent", "In centimetres"),
    ],
)
@pytest.mark.parametrize("framework", ["fastmcp", "mcp", "langchain", "pydantic_ai", "agents"])
def test_check_warns_of_just_the_text_that_a_framework_drops(project, framework, signature, rule, text):
    opening, expression = FRAMEWORKS[framework]
    path = project.write("tools.py", f'{ENUMS}\n{opening}\ndef get_order({signature}) -> str:\n    """Fetch it."""\n')
    sent = str(eval(expression, {"run": asyncio.run, **vars(import_path(path))}))
    findings = project.run("check", "--select=guidance-not-sent,options-not-sent", "--output-format=json").json()
    assert [finding["rule"] for finding in findings] == ([] if text in sent else [rule])


@pytest.mark.parametrize(
    "entry",
    [
        *("number: On the receipt.", "number (int): On the receipt.", "- number: On the receipt."),
        *("* number: On the receipt.", "`number`: On the receipt.", "**number**: On the receipt."),
        "number, line: On the receipt.",
    ],
)
@pytest.mark.parametrize("framework", ["fastmcp", "mcp", "langchain", "pydantic_ai", "agents", "strands"])
def test_entries_in_markup_are_lost_where_a_framework_parses_them(project, framework, entry):
    opening, expression = FRAMEWORKS[framework]
    docstring = f'"""Fetch it.\n\n    Args:\n        {entry}\n    """'
    path = project.write("tools.py", f"{opening}\ndef get_order(number: int, line: int) -> str:\n    {docstring}\n")
    is_sent = "On the receipt." in str(eval(expression, {"run": asyncio.run, **vars(import_path(path))}))
    assert (
        "On the receipt." in project.run("export", "--provider=mcp", "--as-served", "--require=none").out
    ) is is_sent
    findings = project.run("check", "--select=guidance-not-sent", "--output-format=json").json()
    assert len(findings) == (0 if is_sent else 1)


QUERY = 'from pydantic import BaseModel\nclass Query(BaseModel):\n    """Fetch an order."""\n    number: int\n'


@pytest.mark.parametrize("reading", ["--import", "--no-import"])
@pytest.mark.parametrize("body", ["...", '"""Its own text."""'])
def test_a_schemas_docstring_describes_a_langchain_tool_that_has_none(project, body, reading):
    marked = f"from langchain_core.tools import tool\n@tool(args_schema=Query)\ndef get_order(number):\n    {body}\n"
    path = project.write("tools.py", QUERY + marked)
    (exported,) = project.run("export", "--provider=anthropic", "--require=none", reading).json()
    described = import_path(path).get_order.description
    assert exported["description"] == described
    project.run("check", "--fix")
    assert import_path(path.rename(path.with_name("fixed.py"))).get_order.description.split("\n")[0] == described


@pytest.mark.parametrize("assignment", ["name = 'fetch_order'", "description = 'New.'", "description += ' More.'"])
@pytest.mark.parametrize("framework", ["langchain", "agents"])
def test_what_is_assigned_to_a_tool_object_is_imported_or_else_refused(project, framework, assignment):
    source = f'{FRAMEWORKS[framework][0]}\ndef get_order():\n    """Fetch it."""\nget_order.{assignment}\n'
    real = import_path(project.write("tools.py", source)).get_order
    (exported,) = project.run("export", "--provider=anthropic", "--require=none").json()
    assert (exported["name"], exported["description"]) == (real.name, real.description)
    assert project.run("export", "--provider=anthropic", "--require=none", "--no-import").status == 2


@pytest.mark.parametrize("registration", ["server.tool({})(get_order)", "server.add_tool(get_order, {})"])
def test_the_mcp_sdk_takes_a_title_and_a_description_by_position(project, registration):
    opening = "from mcp.server.mcpserver import MCPServer\nserver = MCPServer('shop')\ndef get_order(): 'Unused.'\n"
    path = project.write("tools.py", opening + registration.format("'fetch_order', 'An order', 'Fetch it.'"))
    (real,) = asyncio.run(import_path(path).server.list_tools())
    (exported,) = project.run("export", "--provider=mcp", "--require=none", "--no-import").json()
    assert [exported[key] for key in ("name", "title", "description")] == [real.name, real.title, real.description]


def test_googles_schema_objects_are_the_same_when_imported(project):
    project.write(
        "tools.py",
        "from google.genai.types import FunctionDeclaration, Schema, Type\n"
        "ITEMS = Schema(type=Type.ARRAY, items=Schema(type='STRING'), max_items=3, description='Their codes.')\n"
        "ORDER = Schema(type=Type.OBJECT, properties={'items': ITEMS}, required=['items'])\n"
        "PLACE = FunctionDeclaration(name='place_order', description='Order them.', parameters=ORDER)\n",
    )
    export = ("export", "--provider=anthropic", "--require=none")
    assert project.run(*export).json() == project.run(*export, "--no-import").json()
