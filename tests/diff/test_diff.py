import json
import math
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import PROVIDERS, Project, lenient, schema_in, toolset_of
from support.dialects import fits
from support.signatures import arguments_of, function_of, kinds


def definitions(signature, provider="mcp", declarations="", text="Find rooms."):
    source = f'{declarations}\n@tool\ndef find_rooms{signature}:\n    """{text}"""'
    return toolset_of(source).definitions(provider)


def diff(project, old, new, *flags):
    files = [project.write(name, json.dumps(data)) for name, data in (("old.json", old), ("new.json", new))]
    return project.run("diff", *files, *flags)


def changes(project, old, new):
    outcome = diff(project, old, new, "--output-format=json")
    assert outcome.status == any(item["kind"] == "breaking" for item in outcome.json())
    return [(item["kind"], item["path"], item["message"]) for item in outcome.json()]


NARROWINGS = [
    ("(a: int = 1)", "()", "a", "removed", "added"),
    ("(a: int = Field(default_factory=int))", "(a: int)", "a", "now required", "no longer required"),
    ("(a: Literal['x', 'y'])", "(a: Literal['x'])", "a", 'enum values removed: "y"', 'enum values added: "y"'),
    ("(a: float)", "(a: int)", "a", "type changed from number to integer", "type changed from integer to number"),
    (
        "(a: int | None)",
        "(a: int)",
        "a",
        "type changed from integer | null to integer",
        "type changed from integer to integer | null",
    ),
    (
        "(a: list[Annotated[int, Field(le=9)]])",
        "(a: list[Annotated[int, Field(le=5)]])",
        "a[]",
        "bound tightened: maximum 9 is now maximum 5",
        "bound loosened: maximum 5 is now maximum 9",
    ),
]


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(("wide", "narrow", "path", "breaking", "compatible"), NARROWINGS)
def test_narrowing_breaks_in_every_dialect(project, provider, wide, narrow, path, breaking, compatible):
    old, new = definitions(wide, provider), definitions(narrow, provider)
    if provider.startswith("openai") and provider.endswith("strict") and "required" in breaking:
        breaking = "type changed from integer | null to integer"
    assert ("breaking", path, breaking) in changes(project, old, new)
    if provider == "mcp":
        assert changes(project, new, old) == [("compatible", path, compatible)]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_changed_default_breaks_also_where_it_is_words(project, provider):
    old, new = definitions("(a: int = 1)", provider), definitions("(a: int = 2)", provider)
    assert changes(project, old, new) == [("breaking", "a", "default changed from 1 to 2")]
    assert changes(project, old, old) == []


@pytest.mark.parametrize("provider", ["anthropic", "openai-strict", "gemini-openapi", "ollama"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("date = Field(ge=date(2020, 1, 1))", "date = Field(ge=date(2024, 1, 1))"),
        ("decimal.Decimal = Field(decimal_places=4)", "decimal.Decimal = Field(decimal_places=2)"),
        ("dict[str, Any]", "dict[str, str]"),
    ],
)
def test_constraints_that_exist_only_as_words(project, provider, old, new):
    assert diff(project, definitions(f"(a: {old})", provider), definitions(f"(a: {new})", provider)).status == 1


def test_the_meaning_of_null_in_openai_strict(project):
    required, optional, nullable = (
        definitions(f"(a: {kind})", "openai-strict") for kind in ("int", "int = 5", "int | None = 5")
    )
    assert diff(project, required, optional).status == 0
    assert diff(project, optional, nullable).status == 1


def test_through_a_recursive_reference(project):
    node = "class Node(BaseModel):\n    size: {}\n    children: list['Node']"
    old, new = (definitions("(root: Node)", declarations=node.format(kind)) for kind in ("int | str", "int"))
    message = "type changed from integer | string to integer"
    assert changes(project, old, new) == [("breaking", path, message) for path in ("root.size", "root.children[].size")]


def test_output_fields(project):
    old, new = (
        definitions("() -> Room", declarations=f"class Room(TypedDict):\n    {fields}")
        for fields in ("a: int; b: int", "a: int")
    )
    assert changes(project, old, new) == [("breaking", "output.b", "removed")]
    assert [kind for kind, _, _ in changes(project, new, old)] == ["compatible"]


def test_what_cannot_be_decided_counts_as_breaking(project):
    old, new = (definitions(f"(a: str = Field(pattern='{pattern}'))") for pattern in ("a+", "a*"))
    message = 'pattern changed from "a+" to "a*"; cannot decide whether calls still fit, so it counts as breaking'
    assert changes(project, old, new) == [("breaking", "a", message)]


def with_parameter(schema):
    return [{"name": "find_rooms", "inputSchema": {"type": "object", "properties": {"a": schema}}}]


@pytest.mark.parametrize("keyword", ["default", "enum", "x-sizes"])
def test_a_whole_number_is_the_same_with_a_fraction_at_any_depth(project, keyword):
    assert changes(project, with_parameter({keyword: [[1]]}), with_parameter({keyword: [[1.0]]})) == []


@pytest.mark.parametrize(
    ("schema", "problem"),
    [
        ({"maxLength": math.inf}, '"maxLength" must be a whole number, not Infinity'),
        ({"multipleOf": math.inf}, '"multipleOf" must be a number above 0, not Infinity'),
        ({"dependentRequired": 3, "dependencies": {"a": ["b"]}}, '"dependentRequired" must be an object, not 3'),
    ],
)
def test_a_keyword_with_an_impossible_value_is_refused(project, schema, problem):
    outcome = diff(project, with_parameter({"multipleOf": 2}), with_parameter(schema))
    assert outcome.status == 2
    assert problem in outcome.err


def test_infinity_is_no_integer_and_no_stated_step(project):
    listed = with_parameter({"type": ["integer", "null"], "enum": [1, math.inf]})
    assert changes(project, listed, with_parameter({"type": "integer", "enum": [1]})) == []
    old, new = (with_parameter({"description": f"Multiple of: {step}."}) for step in ("2", "Infinity"))
    assert changes(project, old, new) == [
        ("compatible", "a", "constraint removed: Multiple of: 2."),
        ("wording", "a", "description: {+Multiple of: Infinity.+}"),
    ]


def test_text_and_markdown(project):
    old, new = definitions("()"), [*definitions("()", text="Find @free | rooms."), definitions("()")[0] | {"name": "b"}]
    cost = "Estimated tokens: 32 -> 64 (+32)."
    totals = "Changes: 0 breaking, 1 compatible, 1 wording."
    assert diff(project, old, new) == (
        0,
        "compatible: b: the tool was added\nwording: find_rooms: description: Find {+@free |+} rooms.\n"
        f"{totals}\n{cost}\n",
        "",
    )
    assert diff(project, old, new, "--output-format=markdown").out.splitlines() == [
        "### Tool definitions",
        "",
        f"{totals} {cost}",
        "",
        "| Kind | Tool | Path | Change |",
        "|---|---|---|---|",
        "| compatible | `b` |  | `the tool was added` |",
        "| wording | `find_rooms` |  | `description: Find {+@free \\|+} rooms.` |",
    ]
    assert changes(project, new, new[:1]) == [("breaking", "", "the tool was removed")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "new.json:1:2: not JSON"),
        ("[" * 100_000, "new.json: it is nested too deeply"),
        ('{"name": "app"}', "new.json: not a tool export: it is not a list of tool definitions"),
        ('[{"name": "app"}]', "new.json: not a tool export: entry 1 is no provider's tool definition"),
        ('[{"name": "find_rooms", "inputSchema": {"type": 5}}]', 'the tool "find_rooms" has an invalid schema'),
        ('[{"name": "a", "input_schema": {}}]', "the old file is for mcp and the new one for anthropic"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input(project, content, message):
    project.write("old.json", json.dumps(definitions("()")))
    project.write("new.json", content)
    outcome = project.run("diff", "old.json", "new.json")
    assert outcome.status == 2
    assert outcome.out == ""
    assert message in outcome.err


def is_compatible(old, new):
    with tempfile.TemporaryDirectory() as folder:
        status = diff(Project(Path(folder)), old, new).status
    assert status in (0, 1)
    return status == 0


@given(first=kinds, second=kinds, other=kinds, widened=st.booleans(), data=st.data())
def test_without_breaking_changes_old_arguments_still_fit(first, second, other, widened, data):
    changed = other._replace(annotation=first.annotation | other.annotation) if widened else other
    old, new = (lenient(function_of(kind, second)).definitions("mcp") for kind in (first, changed))
    if is_compatible(old, new):
        assert fits(data.draw(arguments_of(first, second)), schema_in(new))


_small = st.integers(0, 2)
_VALUES = [None, True, 0, 1, 1.5, 2, 3, "", "a", "ab", "abc"]
_VALUES += [
    [],
    *([value] for value in _VALUES),
    [1, 1],
    [1, "a"],
    {},
    *({key: value} for key in "pq" for value in _VALUES),
]


def _schemas(inner):
    keywords = {
        "type": st.sampled_from(["string", "integer", "number", "array", "object", ["string", "null"]]),
        "enum": st.lists(st.sampled_from(_VALUES[:11]), min_size=1, max_size=3),
        **dict.fromkeys(("minimum", "exclusiveMaximum", "maxLength", "minItems", "maxProperties"), _small),
        "uniqueItems": st.booleans(),
        "required": st.just(["p"]),
        "properties": st.fixed_dictionaries({"p": inner}),
        "additionalProperties": st.booleans() | inner,
        "items": inner,
        "prefixItems": st.lists(inner, min_size=1, max_size=2),
        "anyOf": st.lists(inner, min_size=1, max_size=2),
    }
    names = st.lists(st.sampled_from(list(keywords)), max_size=3, unique=True)
    return names.flatmap(lambda chosen: st.fixed_dictionaries({name: keywords[name] for name in chosen}))


schemas = st.recursive(_schemas(st.just({})), _schemas, max_leaves=4)


@given(shared=schemas, before=schemas, after=schemas)
def test_the_same_holds_for_schemas_written_by_hand(shared, before, after):
    old, new = ({"type": "object", "properties": {"a": shared | own}} for own in (before, after))
    if is_compatible(*([{"name": "f", "inputSchema": schema}] for schema in (old, new))):
        assert [value for value in _VALUES if fits({"a": value}, old) and not fits({"a": value}, new)] == []


CANNOT_DECIDE = "; cannot decide what that does, so it counts as breaking"


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ({"readOnlyHint": True}, {}, ("breaking", "readOnlyHint changed from true to null")),
        ({}, {"readOnlyHint": True}, ("compatible", "readOnlyHint changed from null to true")),
        ({"destructiveHint": False}, {}, ("breaking", "destructiveHint changed from false to null")),
        ({"destructiveHint": True}, {}, ("compatible", "destructiveHint changed from true to null")),
        ({"title": "Rooms"}, {"title": "Beds"}, ("wording", 'title: [-"Rooms"-]{+"Beds"+}')),
        ({"tier": 1}, {"tier": 2}, ("breaking", f"tier changed from 1 to 2{CANNOT_DECIDE}")),
    ],
)
def test_only_a_lost_promise_of_safety_or_an_unknown_key_breaks(project, old, new, change):
    (plain,) = definitions("()")
    exports = [[plain | {"annotations": annotations}] for annotations in (old, new)]
    assert changes(project, *exports) == [(change[0], "", change[1])]


def test_an_output_schema_may_be_added_but_not_removed(project):
    bare, typed = definitions("()"), definitions("() -> int")
    assert changes(project, bare, typed) == [("compatible", "output", "an output schema was added")]
    assert changes(project, typed, bare) == [("breaking", "output", "the output schema was removed")]


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ("str", "Literal['x']"),
        ("str", "Annotated[str, Field(pattern='^a')]"),
        ("list[int]", "set[int]"),
        ("dict[str, int]", "dict[Annotated[str, Field(max_length=3)], int]"),
        ("Annotated[int, Field(multiple_of=2)]", "Annotated[int, Field(multiple_of=4)]"),
    ],
)
def test_a_new_constraint_breaks_also_where_it_is_words(project, provider, wide, narrow):
    old, new = (definitions(f"(a: {kind})", provider) for kind in (wide, narrow))
    assert "breaking" in [kind for kind, _, _ in changes(project, old, new)]
