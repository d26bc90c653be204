"""The examples in docstrings."""

import json
from textwrap import indent

import humanize
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator, FormatChecker
from support import definition_of, lenient, load, schema_in
from support.dialects import check_dialect
from support.signatures import function_of, json_values, kinds

from schemagen import DefinitionError, Toolset


def finder(examples):
    return load(f'''
class Speed(enum.Enum):
    FAST = "fast"

@dataclass
class Area:
    city: str

@tool(name="find_rooms")
async def search(db: Injected[object], nights: int, speed: Speed = Speed.FAST, area: Area | None = None):
    """Find rooms.

    Examples:
{indent(examples, " " * 8)}
    """
''').search


@pytest.mark.parametrize(
    ("written", "arguments"),
    [
        ("find_rooms(2)", {"nights": 2}),
        (">>> search(nights=2)", {"nights": 2}),
        ("- `find_rooms(2)`", {"nights": 2}),
        ("```python\nawait find_rooms(\n    2,\n    speed='fast',\n)\n```", {"nights": 2, "speed": "fast"}),
        (">>> find_rooms(\n...     2)", {"nights": 2}),
        ("find_rooms(db, 2, Speed.FAST)", {"nights": 2, "speed": "fast"}),
        ("find_rooms(nights=2, db=connect())", {"nights": 2}),
        ('find_rooms(2, area=Area(city="Huế"))', {"nights": 2, "area": {"city": "Huế"}}),
        ('{"nights": 2, "area": null}', {"nights": 2, "area": None}),
        ('```json\n{\n  "nights": 2\n}\n```', {"nights": 2}),
    ],
)
def test_forms_go_to_anthropics_own_field(written, arguments):
    definition = definition_of(finder(written))
    assert definition["description"] == "Find rooms."
    assert definition["input_examples"] == [arguments]


@pytest.mark.parametrize(
    "written",
    [
        "Ask for two nights.",
        "find_rooms(nights)",
        "find_rooms(1 + 1)",
        "find_rooms(**given)",
        "find_rooms(2",
        "Bad: find_rooms(2)",
    ],
)
def test_anything_else_is_prose_that_satisfies_the_requirement(written):
    definition = Toolset([finder(written)], require=["examples"]).definitions("anthropic")[0]
    assert definition["description"] == f"Find rooms.\n\nExamples:\n    {written}"
    assert "input_examples" not in definition


def test_a_call_shown_as_wrong_is_no_example():
    assert definition_of(finder("find_rooms(2)\n# Wrong, never do this:\nfind_rooms(0)"))["input_examples"] == [
        {"nights": 2}
    ]


def test_examples_are_never_run(tmp_path):
    lenient(finder(f">>> find_rooms(open({str(tmp_path / 'ran')!r}, 'w').write('x'))"))
    assert list(tmp_path.iterdir()) == []


def test_requests_and_shown_outputs_stay_in_the_description():
    definition = definition_of(finder('"Two nights" -> find_rooms(2)\n>>> find_rooms(3)\n[101]'))
    assert definition["input_examples"] == [{"nights": 2}, {"nights": 3}]
    assert definition["description"].endswith('    "Two nights" -> find_rooms(2)\n    >>> find_rooms(3)\n    [101]')


def test_an_examples_title_stays():
    module = load(
        'def get_order(number: int):\n    """Fetch.\n\n    Example 2 - the newest:\n        get_order(9)\n    """'
    )
    assert definition_of(module.get_order)["description"] == "Fetch.\n\nExample 2 - the newest:\n    get_order(9)"


def test_the_description_shows_only_calls_that_the_model_can_make():
    function = definition_of(finder('search(db, 2, area=Area(city="Huế"))'), "openai")["function"]
    assert function["description"] == 'Find rooms.\n\nExamples:\n    find_rooms({"nights": 2, "area": {"city": "Huế"}})'
    assert function["parameters"]["properties"]["area"]["examples"] == [{"city": "Huế"}]


def test_examples_can_be_left_out():
    assert definition_of(finder("find_rooms(2)"), "openai", examples=False)["function"]["description"] == "Find rooms."


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ('find_rooms("2")', 'nights: expected integer, got "2".'),
        ("find_rooms()", "nights: required but missing; expected integer."),
        ("find_rooms(2, sped='fast')", 'sped: unknown key. Did you mean "speed"? Allowed: nights, speed, area.'),
        ("find_rooms(2, Speed.SLOW)", "Speed has no member SLOW."),
        ("find_rooms(2, nights=3)", "nights: given twice."),
    ],
)
def test_a_wrong_example_is_an_error_or_with_no_requirements_prose(written, reason):
    function = finder(written)
    with pytest.raises(DefinitionError) as raised:
        Toolset([function], require=["summary"])
    (finding,) = raised.value.findings
    assert finding.rule == "invalid-example"
    assert finding.message == f'"find_rooms" has an example that does not fit: {reason}'
    assert finding.line == function.__code__.co_firstlineno + 5
    assert definition_of(function)["description"].endswith(written)


HUMANIZE = "ordinal intcomma intword naturalsize naturaldelta naturalday precisedelta".split()


@pytest.mark.parametrize("provider", ["openai", "openai-responses", "anthropic", "gemini", "mcp"])
@pytest.mark.parametrize("name", HUMANIZE)
def test_humanize(name, provider):
    schema = schema_in(lenient(getattr(humanize, name)).definitions(provider))
    check_dialect(provider, schema)
    assert schema["required"] == ["value"]
    assert {"type", "anyOf"} & schema["properties"]["value"].keys()
    assert ("description" in schema["properties"]["value"]) == ("Args:" in getattr(humanize, name).__doc__)


def test_humanize_types_exist_only_for_type_checkers():
    tools = lenient(*(getattr(humanize, name) for name in HUMANIZE))
    definitions = {item["name"]: item for item in tools.definitions("anthropic")}
    assert definitions["naturalday"]["input_schema"]["properties"]["value"]["anyOf"] == [
        {"type": "string", "format": "date"},
        {"type": "string", "format": "date-time"},
    ]
    assert definitions["naturalsize"]["input_examples"][:2] == [
        {"value": 3000000},
        {"value": 300, "binary": False, "gnu": True},
    ]
    assert tools.call("naturaldelta", {"value": "PT2H"}).data == "2 hours"


@given(kind=kinds, data=st.data())
def test_an_example_is_wrong_exactly_when_jsonschema_says_so(kind, data):
    function = function_of(kind, kind)
    arguments = {"first": data.draw(kind.values | json_values)}
    schema = definition_of(function)["input_schema"]
    function.__doc__ = f"Echo.\n\nExamples:\n    {json.dumps(arguments)}"
    is_valid = Draft202012Validator(schema, format_checker=FormatChecker(["date"])).is_valid(arguments)
    assert ("input_examples" in definition_of(function)) == is_valid
