"""The rules on tools that are written as JSON."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from schemagen import check

TEXTS = ["How many (1-10, default: 5)", "Optional. One of 'a', 'b'.", "The mode.", "An id from list_things.", ""]
KEYWORDS = {
    "type": st.sampled_from(["string", "integer", "object", "array", "null", ["string", "null"], ["number", "array"]]),
    "description": st.sampled_from(TEXTS),
    "default": st.sampled_from([None, True, 3, 2.5, "a", [], {"a": 1}]),
    "enum": st.sampled_from([[1, 2], ["t1", "t2", None], [[], {}], []]),
    "const": st.sampled_from([1, "a", {}]),
    "minimum": st.sampled_from([0, 1.5, 10**400]),
    "exclusiveMaximum": st.sampled_from([11, 10**400]),
    "$ref": st.sampled_from(["#", "#/definitions/thing", "#/$defs/a~1b"]),
}


def with_subschemas(inner):
    lists = st.lists(inner, min_size=1, max_size=2)
    nested = {"items": inner, "not": inner, "anyOf": lists, "oneOf": lists, "allOf": lists, "prefixItems": lists}
    nested["properties"] = st.dictionaries(st.sampled_from(["type", "key"]), inner)
    return st.lists(st.sampled_from(sorted(KEYWORDS | nested)), max_size=4).flatmap(
        lambda keywords: st.fixed_dictionaries({keyword: (KEYWORDS | nested)[keyword] for keyword in keywords})
    )


schemas = st.recursive(st.booleans() | with_subschemas(st.booleans()), with_subschemas, max_leaves=4)


def write_tool(project, schema, description="Find things."):
    project.write(
        "tools.json", json.dumps([{"name": "find_things", "description": description, "inputSchema": schema}])
    )


@settings(max_examples=settings().max_examples // 3)
@given(st.dictionaries(st.sampled_from(["mode", "api_key", "timeout"]), schemas), schemas, st.booleans())
def test_any_legal_schema_is_judged(project, properties, thing, is_required):
    schema = {"type": "object", "$defs": {"a/b": {"type": "integer"}}}
    schema["definitions"] = {"thing": {"type": "object", "properties": {"inner": thing}}}
    schema["properties"] = {"mode": True} | properties
    schema["required"] = list(properties) if is_required else []
    Draft202012Validator.check_schema(schema)
    write_tool(project, schema)
    assert "missing-use-for" in [finding.rule for finding in check("tools.json")]


def test_foreign_spellings_hide_nothing_and_hints_speak_of_json(project):
    properties = {
        "api_key": {"type": ["string", "null"], "description": "Yours."},
        "limit": {"$ref": "#/definitions/count", "description": "How many (1-10)"},
        "order": {"type": "string"},
        "folder": {"oneOf": [{"type": "string"}], "description": "Optional folder."},
    }
    schema = {"type": "object", "properties": properties, "required": ["folder"]}
    schema["definitions"] = {"count": {"type": "integer"}}
    write_tool(project, schema, "Find things.\n\nArgs:\n    order: One of 'asc', 'desc'.")
    assert {finding.rule: finding.hint for finding in check("tools.json", require=[])} == {
        "secret-param": "Let the server supply it, from its settings or from the request's authorization.",
        "unstated-bound": 'Add "minimum": 1, "maximum": 10, or correct the text.',
        "string-should-be-enum": 'Add "enum": ["asc", "desc"].',
        "wrong-optional": 'Take it out of "required", or correct the text.',
    }
