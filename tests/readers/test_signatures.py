"""Which of a function's parameters the model supplies, and what is reported of the others."""

import re

import pytest
from support import IMPORTS, closed, load, toolset_of
from support.type_cases import INTEGER, STRING

from schemagen import DefinitionError, Toolset

MODES = pytest.mark.parametrize("mode", ["--import", "--no-import"])
SKIP = "from pydantic.json_schema import SkipJsonSchema\n"


def schema_from(project, source, mode):
    project.write("tools.py", IMPORTS + source)
    return project.run("export", "--provider=mcp", "--require=none", mode).json()[0]["inputSchema"]


def test_patterns_that_differ_late_have_their_own_schemas():
    patterns = ["^" + "a?" * 150 + ending for ending in ("b$", "c$")]
    for pattern in patterns:
        tools = toolset_of(f"import re\n@tool\ndef match_text(text: str = Field(pattern=re.compile({pattern!r}))): ...")
        assert tools["match_text"].input_schema == closed({"text": STRING | {"pattern": pattern}}, "text")


@MODES
@pytest.mark.parametrize(
    "hidden",
    [
        "debug: SkipJsonSchema[bool] = False",
        "debug: SkipJsonSchema[bool] = Field(False)",
        "debug: SkipJsonSchema[Callable] = None",
        "**options: Unpack[Options]",
    ],
)
def test_a_skipped_parameter_is_left_out(project, mode, hidden):
    source = f'''{SKIP}
class Options(TypedDict, total=False):
    debug: SkipJsonSchema[bool]
@tool
def get_order(number: int, {hidden}):
    """Fetch it.

    Args:
        debug: For us.
    """
'''
    assert schema_from(project, source, mode) == closed({"number": INTEGER}, "number")


@pytest.mark.parametrize("default", ["False", "Field(False)", "Field(default_factory=bool)"])
def test_a_skipped_parameter_keeps_its_default(default):
    tools = toolset_of(f"{SKIP}@tool\ndef get_order(debug: SkipJsonSchema[bool] = {default}):\n    return debug")
    assert tools.call("get_order", {}).data is False
    assert tools.call("get_order", {"debug": True}).error == "INVALID_ARGUMENTS"


def test_a_skipped_parameter_needs_a_default():
    with pytest.raises(DefinitionError, match="is hidden by SkipJsonSchema, but has no default"):
        toolset_of(f"{SKIP}@tool\ndef get_order(debug: SkipJsonSchema[bool]): ...")


INJECTED_FIELDS = {
    "class Query(BaseModel):\n    user: Injected[str]": "Query.user",
    'class Query(BaseModel):\n    user: "Injected[str] | None" = None': "Query.user",
    "@dataclass\nclass Query:\n    user: Injected[str]": "Query.user",
    'class Query(TypedDict):\n    more: "list[Query]"\n    user: NotRequired[Injected[str]]': "Query.user",
    '@dataclass\nclass Who:\n    user: "Injected[str]"\nclass Query(BaseModel):\n    who: list[Who]': "Who.user",
}


@MODES
@pytest.mark.parametrize(("declaration", "field"), INJECTED_FIELDS.items())
def test_injected_on_a_field_is_reported(project, mode, declaration, field):
    project.write("tools.py", f"{IMPORTS}{declaration}\n@tool\ndef find_orders(query: Query | None, limit: int): ...")
    (finding,) = project.run("check", "--select=injected-exposed", "--output-format=json", mode).json()
    assert field in finding["message"]


def test_injected_on_an_unpacked_key_is_refused():
    source = "class Keys(TypedDict):\n    user: Injected[str]\n@tool\ndef find_orders(**keys: Unpack[Keys]): ..."
    with pytest.raises(DefinitionError) as raised:
        toolset_of(source)
    assert [finding.rule for finding in raised.value.findings] == ["injected-exposed"]


def test_an_entry_that_kwargs_would_take_is_reported_and_still_builds(project):
    source = '''
from schemagen import tool
@tool
def list_files(**kwargs):
    """List them.

    Args:
        folder: Where to look.
    """
'''
    project.write("tools.py", source)
    assert project.findings("--select=unknown-param") == [("unknown-param", "list_files")]
    assert len(Toolset([load(source).list_files], require=["summary", "args"])) == 1


@pytest.mark.parametrize("signature", ["**kwargs", "city, **kwargs", "city, days=2, verbose=False"])
def test_a_model_supplies_all_the_parameters(project, signature):
    source = f"""
from langchain_core.tools import tool as langchain_tool
class Forecast(BaseModel):
    city: str
    days: int = 3
@langchain_tool(args_schema=Forecast)
def get_weather({signature}): ...
"""
    assert schema_from(project, source, "--no-import") == closed(
        {"city": STRING, "days": INTEGER | {"default": 3}}, "city"
    )
    assert project.findings("--select=variadic-param") == []


@pytest.mark.parametrize(
    "declaration",
    [
        "Value = Socket",
        "Value = dict[str, Socket | None]",
        "@dataclass\nclass Value:\n    socket: Socket",
        "class Value(BaseModel, arbitrary_types_allowed=True):\n    socket: Socket",
    ],
)
def test_the_class_without_a_json_form_is_named(declaration):
    with pytest.raises(DefinitionError, match=re.escape("uses the class Socket, which has no JSON form")):
        toolset_of(f"class Socket: ...\n{declaration}\n@tool\ndef send_value(value: Value): ...")


def output_schema_from(project, source, mode):
    project.write("tools.py", IMPORTS + source)
    (definition,) = project.run("export", "--provider=mcp", "--require=none", mode).json()
    return definition.get("outputSchema")


@MODES
@pytest.mark.parametrize(
    "returned",
    [
        "Media",
        "list[str | Media]",
        "Chart",
        "list[TextContent]",
        "types.CallToolResult | None",
        "list[types.ContentBlock]",
    ],
)
def test_a_type_that_carries_a_result_has_no_output_schema(project, mode, returned):
    source = f"""
from mcp import types
from mcp.types import TextContent
from schemagen import Media
@dataclass
class Chart:
    picture: Media
@tool
def draw_chart() -> {returned}: ...
"""
    assert output_schema_from(project, source, mode) is None


@MODES
def test_only_an_aware_time_in_a_result_has_a_format(project, mode):
    source = """
from pydantic import AwareDatetime
@dataclass
class Times:
    any_zone: datetime.datetime
    zoned: AwareDatetime
@tool
def get_times() -> Times: ...
"""
    assert output_schema_from(project, source, mode)["properties"] == {
        "any_zone": STRING,
        "zoned": STRING | {"format": "date-time", "description": "Must have a time zone."},
    }


@pytest.mark.parametrize("fields", ["a: Picture | int", "a: Picture | int\n    b: Picture | int"])
def test_a_models_union_keeps_the_members_that_have_a_json_form(fields):
    tools = toolset_of(f"""
class Raw: ...
class Picture(BaseModel, arbitrary_types_allowed=True):
    raw: Raw
class Message(BaseModel):
    {fields}
@tool
def send_message(message: Message): ...
""")
    assert tools["send_message"].input_schema["properties"]["message"]["properties"]["a"] == INTEGER
