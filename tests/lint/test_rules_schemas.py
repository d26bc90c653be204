"""`invalid-schema` and `schema-refused`."""

import json

import pytest
from support import IMPORTS, closed
from support.type_cases import INTEGER, STRING, array

GOOD_TOOL = {"name": "count_rooms", "description": "Count.", "inputSchema": closed({})}


def listing(project, schema):
    project.write("tools.json", json.dumps([{"name": "find_rooms", "inputSchema": schema}, GOOD_TOOL], indent=1))


def messages(project, rule, *arguments):
    return [
        item["message"] for item in project.run("check", f"--select={rule}", "--output-format=json", *arguments).json()
    ]


@pytest.mark.parametrize(
    ("schema", "fault"),
    [
        (closed({"a": {"type": "int"}}), 'properties.a.type, "int" is not a type of JSON Schema, which has "integer"'),
        (closed({"a": STRING | {"enum": None}}), 'properties.a.enum, "enum" must be a list, not null'),
        (closed({"a": "string"}), 'properties.a, a schema must be an object, not "string"'),
        ({"required": "a"}, 'required, "required" must be a list of names, not "a"'),
        ({"$ref": "#/$defs/Gone"}, '$ref, the reference "#/$defs/Gone" points to nothing'),
        ({"$ref": "#"}, 'the root, the definition "Root" is defined only by itself'),
    ],
)
def test_an_invalid_schema_in_json_or_in_source(project, schema, fault):
    listing(project, schema)
    project.write("tools.py", f"from mcp.types import Tool\nROOMS = Tool(name='find_rooms', inputSchema={schema})")
    for target in ("tools.json", "tools.py"):
        expected = [f'"find_rooms" has an invalid schema: at {fault}']
        assert messages(project, "invalid-schema,unresolved,provider-limit", target, "--provider=all") == expected
        exported = project.run("export", target, "--provider=mcp", "--require=none")
        assert (exported.status, exported.out) == (1, "")
    assert ("missing-use-for", "count_rooms") in project.findings("tools.json")


def test_the_finding_stands_at_the_property(project):
    listing(project, closed({"a": {"type": "str"}}))
    (finding,) = project.run("check", "tools.json", "--select=invalid-schema", "--output-format=json").json()
    assert (finding["severity"], finding["line"], finding["column"]) == ("error", 7, 5)


def test_the_nulls_of_a_dump_from_geminis_sdk_are_no_fault(project):
    unset = {"enum": None, "description": None, "any_of": None, "nullable": None}
    schema = {"type": "OBJECT", "properties": {"a": {"type": "STRING"} | unset}} | unset
    project.write("tools.json", json.dumps({"function_declarations": [{"name": "find_rooms", "parameters": schema}]}))
    assert messages(project, "invalid-schema", "tools.json") == []


def test_a_part_that_cannot_be_read_is_no_fault(project):
    schema = "{'type': 'object', 'properties': {'a': {'type': os.environ['T'], 'enum': os.listdir()}}}"
    project.write("tools.py", f"import os\nfrom mcp.types import Tool\nTool(name='find_rooms', inputSchema={schema})")
    assert {rule for rule, _ in project.findings("--select=invalid-schema,unresolved")} == {"unresolved"}


@pytest.mark.parametrize(
    ("schema", "providers", "refusal"),
    [
        (closed({"a": array({"type": "array"})}), "openai", 'at properties.a.items, an array has no "items"'),
        ({"type": "object"}, "openai", 'the root of its schema has no "properties"'),
        (
            closed({"a": INTEGER}, anyOf=[{"required": ["a"]}]),
            "anthropic, openai",
            'the root of its schema has "anyOf"',
        ),
        ({}, "anthropic", "the root of its schema is not an object"),
        (closed({"a": STRING | {"pattern": r"\p{L}"}}), "mistral", r"at properties.a, a pattern may not use \p{"),
    ],
)
def test_a_listed_schema_is_refused(project, schema, providers, refusal):
    listing(project, schema)
    flags = [f"--provider={name}" for name in providers.split(", ")]
    assert messages(project, "schema-refused", "tools.json", *flags) == [
        f'"find_rooms" would be refused by {providers} as it is listed: {refusal}'
    ]
    assert messages(project, "schema-refused", "tools.json") == []
    assert messages(project, "schema-refused", "tools.json", "--provider=ollama") == []


def test_strict_mode_adds_no_refusal(project):
    listing(project, {"type": "object", "properties": {"a": INTEGER | {"minimum": 1}}})
    flags = ["--provider=openai-strict", "--provider=anthropic-strict"]
    assert messages(project, "schema-refused", "tools.json", *flags) == []


@pytest.mark.parametrize(
    ("decorator", "is_refused"),
    [
        ("from fastmcp import FastMCP\nmcp = FastMCP()\n@mcp.tool", True),
        ("from mcp.server.fastmcp import FastMCP\nmcp = FastMCP()\n@mcp.tool()", True),
        ("@tool", False),
    ],
)
def test_what_a_framework_would_list(project, decorator, is_refused):
    project.write("tools.py", f"{IMPORTS}{decorator}\ndef plot(size: tuple[int, int], names: list, rest: dict): ...")
    message = '"plot" would be refused by openai as it is listed: at properties.size, an array has no "items"'
    assert messages(project, "schema-refused", "--provider=openai") == [message] * is_refused
