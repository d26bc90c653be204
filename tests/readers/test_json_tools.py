"""Tool definitions in a JSON file, as a target of the commands."""

import json

import pytest
from support import GET_ORDER, PROVIDERS, REPOSITORY, closed, load, schema_in
from support.dialects import check_dialect
from support.type_cases import INTEGER, NULL, STRING, array, either

from schemagen import Toolset

EXPORTS = REPOSITORY / "examples" / "exports"
ORDERS = Toolset.collect(load(GET_ORDER))
ROOMS = {"name": "find_rooms", "description": "Find rooms."}
SCHEMA = closed({"floor": INTEGER}, "floor")
MCP_TOOL = ROOMS | {"inputSchema": SCHEMA}


def export(project, data, provider):
    project.write("tools.json", json.dumps(data))
    return project.run("export", "tools.json", "--provider", provider, "--require=none").json()


def places(project, *flags):
    found = project.run("check", "tools.json", "--output-format=json", *flags).json()
    return [(item["rule"], item["line"], item["column"], item["end_column"]) for item in found]


@pytest.mark.parametrize("provider", [*PROVIDERS, "openai-realtime", "gemini-interactions"])
def test_each_export_is_read_back_clean(project, provider):
    project.write("tools.json", json.dumps(ORDERS.definitions(provider)))
    assert project.findings("tools.json", "--provider", provider) == []
    assert export(project, ORDERS.definitions(provider), provider) == ORDERS.definitions(provider)


@pytest.mark.parametrize(("source", "target"), [("mcp", "anthropic"), ("mcp", "openai-strict")])
def test_converting_an_export_gives_the_other_export(project, source, target):
    converted = project.run("export", EXPORTS / f"{source}.json", "--provider", target).json()
    assert converted == json.loads((EXPORTS / f"{target}.json").read_text("utf-8"))


@pytest.mark.parametrize(
    "data",
    [
        MCP_TOOL,
        {"tools": [MCP_TOOL], "nextCursor": "2"},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP_TOOL]}},
        {"model": "m", "functions": [ROOMS | {"parameters": SCHEMA}]},
        {"toolConfig": {"tools": [{"toolSpec": ROOMS | {"inputSchema": {"json": SCHEMA}}}, {"cachePoint": {}}]}},
        ROOMS | {"inputSchema": {"json": SCHEMA}},
        [{"type": "web_search"}, {"type": "namespace", "tools": [ROOMS | {"type": "function", "parameters": SCHEMA}]}],
        [{"googleSearch": {}}, {"function_declarations": [ROOMS | {"parameters_json_schema": SCHEMA}]}],
        {"type": "function", "function": ROOMS | {"parameters": SCHEMA}},
    ],
)
def test_the_shapes_of_a_file(project, data):
    assert export(project, data, "anthropic") == [ROOMS | {"input_schema": SCHEMA}]


POINT = {"type": "object", "properties": {"x": INTEGER}}
REFERENCE = {"$ref": "#/$defs/Point"}


@pytest.mark.parametrize(
    ("written", "converted"),
    [
        (True, {}),
        ({"type": ["string", "null"], "minLength": 1}, either(STRING | {"minLength": 1}, NULL)),
        ({"type": "STRING", "nullable": True, "enum": ["a"]}, either(STRING | {"enum": ["a"]}, NULL)),
        ({"const": 5, "title": "Value", "$comment": "Ours."}, INTEGER | {"enum": [5]}),
        ({"type": "integer", "minimum": 0, "exclusiveMinimum": True}, INTEGER | {"exclusiveMinimum": 0}),
        ({"oneOf": [STRING, INTEGER]}, either(INTEGER, STRING)),
        ({"type": "array"}, array({})),
        ({"items": [STRING], "additionalItems": False}, {"type": "array", "prefixItems": [STRING], "maxItems": 1}),
        ({"$ref": "#/definitions/Point"}, REFERENCE),
        ({"allOf": [{"$ref": "#/definitions/Point"}], "description": "Where."}, REFERENCE | {"description": "Where."}),
        (
            {"allOf": [{"$ref": "#/definitions/Point"}, {"properties": {"y": INTEGER | {"required": True}}}]},
            {"type": "object", "properties": {"x": INTEGER, "y": INTEGER}, "required": ["y"]},
        ),
        ({"$ref": "https://example.invalid/a"}, {"description": "Must fit the schema at https://example.invalid/a"}),
    ],
)
def test_any_draft_is_converted(project, written, converted):
    schema = {"properties": {"value": written, "never": False}, "definitions": {"Point": POINT}}
    tool = ROOMS | {"inputSchema": schema}
    assert schema_in(export(project, tool, "anthropic"))["properties"] == {"value": converted}
    for provider in ("openai-strict", "gemini-openapi"):
        check_dialect(provider, schema_in(export(project, tool, provider)))


@pytest.mark.parametrize("schema", [True, {}, {"type": "object"}, None])
def test_a_tool_without_parameters(project, schema):
    converted = export(project, ROOMS | {"inputSchema": schema}, "openai-strict")
    assert schema_in(converted) == closed({}) | {"required": []}


def test_a_union_at_the_root_becomes_parameters_and_words(project):
    branches = [closed({"floor": INTEGER}, "floor"), closed({"wing": STRING}, "wing")]
    schema = schema_in(export(project, ROOMS | {"inputSchema": {"anyOf": branches}}, "anthropic"))
    assert schema == {
        "type": "object",
        "description": f"anyOf: {json.dumps(branches)}.",
        "properties": {"floor": INTEGER, "wing": STRING},
    }


@pytest.mark.parametrize("provider", ["openai-strict", "anthropic-strict", "gemini-openapi"])
def test_a_condition_becomes_words_that_say_the_same(project, provider):
    condition = {"if": {"properties": {"floor": {"minimum": 9}}}, "then": {"required": ["lift"]}}
    place = closed({"floor": INTEGER, "lift": STRING}, "floor", "lift", **condition)
    schema = schema_in(export(project, ROOMS | {"inputSchema": closed({"place": place}, "place")}, provider))
    assert schema["properties"]["place"]["description"] == (
        'if: {"type": "object", "properties": {"floor": {"minimum": 9}}}.\nthen: {"required": ["lift"]}.'
    )


@pytest.mark.parametrize("sort_keys", [False, True])
@pytest.mark.parametrize(
    ("call", "required", "examples"),
    [
        ('"old.txt", "new.txt"', ["source", "destination"], [{"source": "old.txt", "destination": "new.txt"}]),
        ('"old.txt", "new.txt"', ["source"], [{"source": "old.txt", "destination": "new.txt"}]),
        ('"old.txt", destination="new.txt"', [], [{"source": "old.txt", "destination": "new.txt"}]),
        ('"old.txt", "new.txt"', [], None),
    ],
)
def test_the_order_of_keys_means_nothing(project, sort_keys, call, required, examples):
    schema = closed({"source": STRING, "destination": STRING}, *required)
    tool = {"name": "move_file", "description": f"Move.\n\nExamples:\n  move_file({call})", "inputSchema": schema}
    (converted,) = export(project, json.loads(json.dumps(tool, sort_keys=sort_keys)), "anthropic")
    assert converted.get("input_examples") == examples


def test_hints_and_output_are_kept_for_mcp(project):
    tool = MCP_TOOL | {
        "title": "Rooms",
        "outputSchema": POINT,
        "annotations": {"readOnlyHint": True},
        "_meta": {"a": 1},
    }
    assert export(project, tool, "mcp") == [tool]


@pytest.mark.parametrize("provider", ["mcp", "anthropic"])
def test_a_credential_is_not_exported(project, provider):
    tool = ROOMS | {"inputSchema": closed({"api_key": STRING | {"default": "hunter2"}})}
    assert schema_in(export(project, tool, provider)) == closed({"api_key": STRING})


FAULTY = r"""[
  {
    "name": "find_rooms",
    "description": "Find rooms.\n\nExamples:\n  find_rooms(floor=\"x\")",
    "input_schema": {
      "type": "object",
      "properties": {
        "floor": {"type": "integer", "description": "Counted from the ground."},
        "wing": {"type": ["string", "null"]}
      }
    },
    "input_examples": [
      {"floor": 1},
      {"wing": 5}
    ]
  }
]"""


@pytest.mark.parametrize("text", [FAULTY, "\ufeff" + FAULTY.replace("\n", "\r\n")], ids=["plain", "BOM and CRLF"])
def test_findings_point_into_the_file(project, text):
    project.write("tools.json", text.encode())
    assert places(project, "--select=missing-use-for,invalid-example,missing-param-description") == [
        ("missing-use-for", 3, 13, 25),
        ("invalid-example", 4, 47, 72),
        ("missing-param-description", 9, 9, 15),
        ("invalid-example", 14, 7, 18),
    ]


def chat(schema, **keys):
    return {"type": "function", "function": ROOMS | {"parameters": schema} | keys}


def declared(node):
    return {"functionDeclarations": [ROOMS | {"parameters": {"type": "OBJECT", "properties": {"a": node}}}]}


@pytest.mark.parametrize(
    ("provider", "tool", "problem"),
    [
        ("openai", chat(closed({"a": {"type": "array"}})), ' at its parameter "a": an array has no "items"'),
        ("openai", chat(POINT | {"anyOf": [{"required": ["x"]}]}), ': the root of its schema has "anyOf"'),
        (
            "openai-strict",
            chat(closed({"a": INTEGER}), strict=True),
            ' at its parameter "a": the property "a" is not required',
        ),
        (
            "openai-strict",
            chat(POINT | {"required": ["x"]}, strict=True),
            ": an object allows other keys than its properties",
        ),
        (
            "anthropic-strict",
            ROOMS | {"input_schema": closed({"a": INTEGER | {"minimum": 1}}), "strict": True},
            ' at its parameter "a": the keyword "minimum" is not allowed',
        ),
        ("gemini-openapi", declared({"type": ["string", "null"]}), ' at its parameter "a": "type" is a list'),
        (
            "gemini-openapi",
            declared(STRING | {"const": "a"}),
            ' at its parameter "a": the keyword "const" is not allowed',
        ),
        ("mcp", ROOMS | {"inputSchema": {"properties": {}}}, ": the root of its schema is not an object"),
    ],
)
def test_a_definition_is_judged_as_it_stands_by_its_own_provider_only(project, provider, tool, problem):
    project.write("tools.json", json.dumps(tool))
    flags = ["--select=provider-limit", "--output-format=json"]
    found = project.run("check", "tools.json", "--provider", provider, *flags).json()
    assert [item["message"] for item in found] == [f'"find_rooms" cannot be sent to {provider}{problem}']
    assert project.run("check", "tools.json", "--provider=openai-responses-strict", *flags).json() == []


def with_schema(schema):
    return json.dumps([ROOMS | {"inputSchema": schema}], indent=1)


def chain(length):
    links = {f"A{number}": array({"$ref": f"#/$defs/A{number + 1}"}) for number in range(length)}
    return closed({"a": {"$ref": "#/$defs/A0"}}) | {"$defs": links | {f"A{length}": INTEGER}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n  {"name": tools}\n]', "2:12: error: not JSON: Expecting value"),
        ('{"name": "app", "version": "1"}', "1:1: error: it is not a list of tool definitions"),
        ('[\n{"name": "a", "input_shema": {}}]', "2:1: error: entry 1 is no provider's tool definition"),
        ('[{"inputSchema": {}}]', '1:2: error: a tool has no "name"'),
        ('{"name": "a", "inputSchema": {}, "name": "b"}', '1:34: error: the key "name" is given twice'),
        ('{"name": "a", "inputSchema": {"default": NaN}}', "1:31: error: nan has no place in JSON"),
        (
            '{"function": {"name": "a", "schema": {"properties": {}}}}',
            '1:28: error: the schema of "a" belongs under "parameters"',
        ),
        (with_schema(chain(2_000)), "it nests more than 130 schemas deep"),
        (with_schema(closed({f"a{number}": {} for number in range(20_001)})), "it has more than 20,000 parts"),
        ("[" * 200 + "]" * 200, "it is nested more than 150 levels deep"),
        ("[" * 100_000, "it is nested more than 150 levels deep"),
    ],
    ids=lambda value: value[-24:],
)
def test_bad_input(project, text, message):
    project.write("tools.json", text)
    outcome = project.run("check", "tools.json")
    assert outcome.status == 2
    assert outcome.err.startswith("tools.json:")
    assert message in outcome.err


def test_list_and_a_dry_run_of_eval(project):
    project.write("tools.json", json.dumps(ORDERS.definitions("openai")))
    project.write("tools.py", GET_ORDER)
    assert project.names("tools.json") == ["get_order"]
    flags = ["--provider=openai", "--model=m", "--dry-run"]
    from_json = project.run("eval", "tools.json", *flags)
    assert from_json.status == 0
    assert from_json == project.run("eval", "tools.py", *flags)
