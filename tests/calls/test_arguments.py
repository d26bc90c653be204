"""The schema decides on arguments, pydantic converts them once, and coercion mends only what is refused."""

import json
import re
from decimal import Decimal
from itertools import product
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from support import lenient, load, python, toolset_of
from support.signatures import arguments_of, function_of, json_values, kinds

from schemagen import DefinitionError, Toolset
from schemagen.json_schema.validation import misfits

ODD_VALUES = json_values | st.sampled_from([1.0, 0.5, 5.0, 5, "5", "true", "X", "x", "zz", "[]", "2024-02-29"])


@st.composite
def mutated(draw, value):
    """The value with one part of it replaced, added, removed or turned into JSON text."""
    if value and isinstance(value, dict | list) and draw(st.integers(0, 5)):
        step = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        changed = value.copy()
        if draw(st.integers(0, 5)):
            changed[step] = draw(mutated(value[step]))
        else:
            del changed[step]
        return changed
    if isinstance(value, dict) and draw(st.booleans()):
        return value | {draw(st.sampled_from(["key", "value", "other"])): draw(ODD_VALUES)}
    return draw(ODD_VALUES | st.just(json.dumps(value)))


@given(first=kinds, second=kinds, data=st.data())
def test_arguments_are_accepted_exactly_when_jsonschema_accepts_them(first, second, data):
    strict = lenient(function_of(first, second))
    coercing = Toolset(strict, coerce=True)
    oracle = Draft202012Validator(
        strict["echo_values"].input_schema, format_checker=Draft202012Validator.FORMAT_CHECKER
    )
    valid = data.draw(arguments_of(first, second))
    for arguments in [valid, *(data.draw(mutated(valid)) for _ in range(5))]:
        result = strict.call("echo_values", json.dumps(arguments))
        assert result.error == (None if oracle.is_valid(arguments) else "INVALID_ARGUMENTS")
        coerced = coercing.call("echo_values", json.dumps(arguments))
        assert coerced.error in (None, "INVALID_ARGUMENTS")
        if result.ok:
            assert repr(coerced) == repr(result)


@given(first=kinds, second=kinds, data=st.data())
def test_the_fast_path_and_the_validator_agree(first, second, data):
    function = function_of(first, second)
    fast, slow = lenient(function), lenient(function)
    with mock.patch("schemagen.calls.arguments.find_fast_path", return_value=None):
        slow.call("echo_values", {})  # The first call chooses the path.
    valid = data.draw(arguments_of(first, second))
    for arguments in map(json.dumps, [valid, *(data.draw(mutated(valid)) for _ in range(8))]):
        assert repr(fast.call("echo_values", arguments)) == repr(slow.call("echo_values", arguments))


def _keywords(inner):
    listed, named = st.lists(inner, min_size=1, max_size=2), st.dictionaries(st.sampled_from(["a", "key"]), inner)
    single = "items additionalProperties propertyNames contains not if then else unevaluatedProperties".split()
    options = (
        dict.fromkeys(single, inner)
        | dict.fromkeys(["anyOf", "oneOf", "allOf", "prefixItems"], listed)
        | dict.fromkeys(["properties", "patternProperties", "dependentSchemas"], named)
        | dict.fromkeys("minimum exclusiveMaximum minLength maxItems minProperties".split(), st.integers(0, 2))
        | {
            "type": st.sampled_from(["object", "array", "integer", "number", ["string", "null"], "boolean"]),
            "enum": st.lists(ODD_VALUES, max_size=3),
            "const": ODD_VALUES,
            "required": st.just(["a"]),
            "uniqueItems": st.booleans(),
            "multipleOf": st.just(2),
            "pattern": st.just("^a"),
            "$ref": st.just("#/definitions/small"),
        }
    )
    entry = st.sampled_from(sorted(options)).flatmap(lambda keyword: st.tuples(st.just(keyword), options[keyword]))
    return st.lists(entry, max_size=3).map(dict)


PARTS = [True, False, {"type": "integer"}, {"const": 1}, {"enum": ["a", None]}, {"required": ["a"]}, {"minimum": 2}]
KEYWORD_FORMS = {
    **{name: lambda one, _, name=name: {name: one} for name in ("items", "not", "contains", "propertyNames")},
    **{name: lambda *both, name=name: {name: list(both)} for name in ("anyOf", "oneOf", "allOf", "prefixItems")},
    "then": lambda one, other: {"if": one, "then": other},
    "else": lambda one, other: {"if": one, "else": other},
    "maxContains": lambda one, _: {"contains": one, "minContains": 0, "maxContains": 1},
    "patternProperties": lambda one, other: {"patternProperties": {"^a": one}, "additionalProperties": other},
    "dependentSchemas": lambda one, _: {"dependentSchemas": {"b": one}, "dependentRequired": {"ab": ["a"]}},
    "unevaluatedProperties": lambda one, other: {"allOf": [{"properties": {"a": one}}], "unevaluatedProperties": other},
    "unevaluatedItems": lambda one, other: {"prefixItems": [one], "unevaluatedItems": other},
}
SAMPLES = [None, True, 1, 1.0, 2, 2.5, "a", [], [1], [1, 1], ["a", 2], {}, {"a": 1}, {"b": 2}, {"a": "a", "ab": 1}]


@pytest.mark.parametrize("keyword", KEYWORD_FORMS)
def test_each_keyword_with_subschemas_is_judged_as_jsonschema_does(keyword):
    """Random schemas seldom reach the rarer keywords, so each is tried with every pair of parts."""
    schemas = [KEYWORD_FORMS[keyword](one, other) for one, other in product(PARTS, PARTS)]
    verdicts = [(schema, value, not misfits(value, schema)) for schema, value in product(schemas, SAMPLES)]
    assert [each for each in verdicts if each[2] != Draft202012Validator(each[0]).is_valid(each[1])] == []
    assert {fits for _, _, fits in verdicts} == {True, False}


@given(node=st.recursive(st.booleans(), _keywords, max_leaves=4), values=st.lists(ODD_VALUES, min_size=6, max_size=6))
def test_foreign_schemas_are_judged_as_jsonschema_does(node, values):
    schema = {"allOf": [node], "definitions": {"small": {"type": ["integer", "object"], "maximum": 1}}}
    for value in values:
        assert (not misfits(value, schema)) == Draft202012Validator(schema).is_valid(value), value


@pytest.mark.parametrize(
    "schema",
    [{"type": "any"}, {"required": True}, {"minimum": "1"}, {"pattern": "("}, {"$ref": "other.json"}, {"anyOf": [7]}],
)
def test_what_is_malformed_in_a_schema_refuses_nothing(schema):
    assert [misfits(value, schema) for value in (0, "a", {}, [])] == [[]] * 4


def test_a_schema_that_only_names_itself():
    assert list(map(str, misfits(1, {"$ref": "#"}))) == [
        "arguments: it is nested too deeply to check. Send a flatter value."
    ]


CLASSES = """
    import re
    import pydantic
    from pydantic import AfterValidator, AnyUrl, BeforeValidator, StrictInt, model_validator
    from pydantic.json_schema import SkipJsonSchema
    class Colour(enum.Enum):
        RED = "red"
    class Level(enum.Enum):
        LOW = 1
    class Switch(enum.Enum):
        ON = "on"
    class Lenient(enum.Enum):
        A = "a"
        _missing_ = classmethod(lambda cls, value: cls.A)
    class Note(BaseModel):
        text: str = None
        price: decimal.Decimal = 0
        colour: Literal[Colour.RED] = Colour.RED
        sender: str = Field("", validation_alias=AliasChoices("from", "by"))
    @dataclass
    class Memo:
        text: str = None
    class Exact(BaseModel):
        model_config = ConfigDict(strict=True)
        day: date
    class Open(BaseModel):
        model_config = ConfigDict(extra="allow")
        admin: SkipJsonSchema[bool] = False
    class Guest(BaseModel):
        name: str
        admin: SkipJsonSchema[bool] = False
    class Staff(BaseModel):
        name: str
        admin: bool
    SLOW = re.compile(r"^(\\w+\\s?)+$")
    class Post(BaseModel):
        title: Annotated[str, Field(pattern=SLOW)] | Annotated[str, Field(pattern="!$")]
"""


def taking(parameter, **settings):
    module = load(f"{CLASSES}\n    def take_value(value: {parameter}, admin: bool = False): return value")
    return Toolset([module.take_value], require=(), **settings)


def send(parameter, text, **settings):
    return taking(parameter, **settings).call("take_value", f'{{"value": {text}}}')


TITLE = "An ordinary title that has about fifty two characters!"


@pytest.mark.parametrize(
    ("parameter", "text", "received"),
    [
        ("decimal.Decimal", "1.000000000000000001", "Decimal('1.000000000000000001')"),
        ("list[decimal.Decimal | None]", "[19.90, 1e2, null]", "[Decimal('19.90'), Decimal('1E+2'), None]"),
        ("Note", '{"price": 0.10, "colour": "red", "by": "a", "text": null}', None),
        ("str = None", "null", "None"),
        ("list[Memo]", '[{"text": null}]', "[Memo(text=None)]"),
        ("bool | int", "1.0", "1"),
        ("Literal[1] | bool", "true", "True"),
        ("bool | Switch", '"on"', "<Switch.ON: 'on'>"),
        ("tuple[Switch, bool | Switch]", '["on", "on"]', "(<Switch.ON: 'on'>, <Switch.ON: 'on'>)"),
        ("bool | Level", "1", "<Level.LOW: 1>"),
        ("list[Switch] | Lenient", '["on"]', "[<Switch.ON: 'on'>]"),
        ("int | str | None", '"5"', "'5'"),
        ("dict[str, int | list[float]]", '{"a": 1.0, "b": [1]}', "{'a': 1, 'b': [1.0]}"),
        ("date", '"2024-01-31T00:00"', "datetime.date(2024, 1, 31)"),
        ("int", "1e20", "100000000000000000000"),
        ("Annotated[int | str, Field(union_mode='left_to_right')]", '"5"', "'5'"),
        ("StrictInt", "3.0", "3"),
        ("int | pathlib.PurePosixPath", '"5"', "PurePosixPath('5')"),
        ("dict[Level, Level]", '{"1": 1.0}', "{<Level.LOW: 1>: <Level.LOW: 1>}"),
        ("dict[Literal[Colour.RED], int]", '{"red": 1}', "{<Colour.RED: 'red'>: 1}"),
        ("Exact", '{"day": "2024-01-31"}', "Exact(day=datetime.date(2024, 1, 31))"),
        ("Memo | dict[str, str]", '{"text": "a", "more": "b"}', "{'text': 'a', 'more': 'b'}"),
        ("Annotated[str, Field(pattern=re.compile('^a$', re.I))]", '"A"', "'A'"),
        ("Post", f'{{"title": "{TITLE}"}}', f"Post(title='{TITLE}')"),
    ],
)
def test_what_the_function_receives(parameter, text, received):
    note = "Note(text=None, price=Decimal('0.10'), colour=<Colour.RED: 'red'>, sender='a')"
    assert repr(send(parameter, text).data) == (received or note)


@pytest.mark.parametrize(
    ("parameter", "text", "hint"),
    [
        ("int = Field(json_schema_extra={'maximum': 5})", "9", "value: 9 is not allowed. Maximum: 5."),
        ("Guest", '{"name": "a", "admin": true}', "value.admin: unknown key. Allowed: name."),
        ("Open", '{"admin": true}', "value.admin: this key cannot be set."),
        ("Guest | Staff", '{"name": "a", "admin": true}', "value.admin: this key cannot be set."),
        ("Note", '{"from": "a", "by": "b"}', "one parameter is given under two of its names. Use one."),
        ("str = 'a'", "null", "value: expected string, got null."),
        ("Staff", '{"name": "a", "admin": 1}', "value.admin: expected boolean, got 1."),
        ("Staff", '{"name": "a", "admin": true, "x": 1}', "value.x: unknown key. Allowed: name, admin."),
        ("date", '"86400"', 'value: expected a date such as "2024-01-31", got "86400".'),
        (
            "dict[str, int | bool]",
            '{"a": "1"}',
            'value.a: expected boolean or integer, got "1". Send the value itself, without quotes around it.',
        ),
        ("dict", '{"a": [NaN]}', "the arguments hold NaN or a number too large to represent. Send finite numbers."),
        ("Lenient", '"b"', 'value: expected one of "a", got "b".'),
        ("set[float]", "[1, 1.0]", "value: the items must be unique."),
        (
            "date | None = None",
            '""',
            'value: expected a date such as "2024-01-31", got "". It is optional: leave it out if there is no value.',
        ),
        ("list[int]", '"[1]"', 'value: expected array, got "[1]". Send the value itself, without quotes around it.'),
        (
            "Annotated[str, Field(pattern=SLOW)]",
            f'"{TITLE}"',
            rf'value: "{TITLE}" is not allowed. Must match the pattern ^(\w+\s?)+$',
        ),
        (
            "list[Annotated[str, Field(pattern=re.compile('^(a|aa)+$'))]]",
            json.dumps(["a" * 60 + "!"] * 100),
            "arguments: it takes too long to match the pattern ^(a|aa)+$ so send shorter text.",
        ),
    ],
    ids=lambda value: value[:40],
)
def test_what_is_refused(parameter, text, hint):
    assert send(parameter, text).hint == hint


def test_an_example_cannot_hang_a_pattern():
    module = load(f'''{CLASSES}
    def add_post(title: Annotated[str, Field(pattern=SLOW)]):
        """Example: add_post("{TITLE}")"""
    ''')
    with pytest.raises(DefinitionError, match="invalid-example"):
        Toolset([module.add_post], require=["examples"])


def test_arguments_that_were_encoded_twice():
    twice = json.dumps(json.dumps({"value": 1}))
    hint = "the arguments were encoded twice, as JSON text in a string. Send the object itself."
    assert taking("int").call("take_value", twice).hint == hint
    for provider in (None, "openai-strict"):
        assert taking("int", coerce=True).call("take_value", twice, provider=provider).data == 1


def test_a_validator_runs_once_and_only_on_what_fits():
    module = load("""
        seen = []
        class Stay(BaseModel):
            day: date
            @field_validator("day", mode="before")
            @classmethod
            def note(cls, day):
                seen.append(day)
                return day
        def book_stay(stay: Stay, nights: int): ...
    """)
    tools = Toolset([module.book_stay], require=(), coerce=True)
    results = [tools.call("book_stay", {"stay": {"day": "2024-01-31"}, "nights": nights}) for nights in (2.0, "2", "x")]
    assert [result.ok for result in results] == [True, True, False]
    assert module.seen == ["2024-01-31"] * 2


def test_a_plain_dataclass_keeps_the_validator_of_its_base():
    module = load("""
        from dataclasses import dataclass
        from pydantic import field_validator
        @dataclass
        class Person:
            name: str
            @field_validator("name")
            @classmethod
            def capitalise(cls, name): return name.title()
        @dataclass
        class Guest(Person):
            nights: int = 1
        def greet_guest(guest: Guest): return guest.name
    """)
    assert lenient(module.greet_guest).call("greet_guest", {"guest": {"name": "kim"}}).data == "Kim"


VALIDATORS = """
    import json
    from pydantic import BeforeValidator, WrapValidator, model_validator
    from pydantic.json_schema import SkipJsonSchema
    Price = Annotated[int, BeforeValidator(lambda text: int(text.strip("$")))]
    Same = BeforeValidator(lambda value: value)
    class Post(BaseModel):
        day: date = date(2024, 1, 31)
        tags: list[str] = Field(alias="labels")
        @field_validator("tags", mode="before")
        @classmethod
        def split(cls, tags): return tags.split(",")
    class Page(BaseModel):
        size: int = Field(json_schema_extra={"maximum": 5})
        @model_validator(mode="before")
        @classmethod
        def look(cls, fields): return fields
    class User(BaseModel):
        admin: SkipJsonSchema[bool] = False
"""


def validating(parameter):
    source = f"{VALIDATORS}\n    def take_value(value: {parameter}, unique: set[int] = set()): return value"
    return lenient(load(source).take_value)


@pytest.mark.parametrize(
    ("parameter", "sent", "received"),
    [
        ("Price", "$5", 5),
        ("dict[str, list[Price | None]]", {"a": ["$5", None]}, {"a": [5, None]}),
        ("Annotated[Literal['a'], BeforeValidator(str.lower)]", "A", "a"),
        ("Annotated[list[int], BeforeValidator(json.loads)]", "[1]", [1]),
        ("Annotated[int, WrapValidator(lambda value, check: check(len(value)))]", "abc", 3),
        ("Post | None", {"day": "2020-01-01", "labels": "a,b"}, {"day": "2020-01-01", "labels": ["a", "b"]}),
    ],
)
def test_a_validator_of_raw_values_may_mend_what_the_schema_refuses(parameter, sent, received):
    assert validating(parameter).call("take_value", {"value": sent}).to_dict() == {"ok": True, "data": received}


@pytest.mark.parametrize(
    ("parameter", "arguments", "hint"),
    [
        ("Price", {"value": "five"}, 'value: expected integer, got "five".'),
        ("Price", {"value": True}, "value: expected integer, got true."),
        ("Annotated[int, Same]", {"value": True}, "value: expected integer, got true."),
        ("Annotated[int, Same]", {"value": 1, "unique": [1, 1]}, "unique: the items must be unique."),
        ("Page", {"value": {"size": 9}}, "value.size: 9 is not allowed. Maximum: 5."),
        ("Page", {"value": {"size": 1, "sise": 1}}, "value.sise: unknown key."),
        ("Annotated[User, BeforeValidator(json.loads)]", {"value": '{"admin": true}'}, "value: expected object"),
    ],
)
def test_a_validator_lets_nothing_else_through(parameter, arguments, hint):
    result = validating(parameter).call("take_value", arguments)
    assert result.error == "INVALID_ARGUMENTS"
    assert result.hint.startswith(hint)


def test_classes_are_built_as_pydantic_builds_them():
    module = load("""
        import pydantic
        class Inner(BaseModel):
            n: int
            _twice: int = pydantic.PrivateAttr(0)
            def model_post_init(self, context): self._twice = self.n * 2
        @pydantic.dataclasses.dataclass(slots=True, frozen=True)
        class Slotted:
            n: int
        class Own(BaseModel):
            n: int
            def __init__(self, n): super().__init__(n=n + 1)
        class Outer(BaseModel):
            inner: Inner
            made: Annotated[Inner, pydantic.BeforeValidator(lambda given: Inner(**given))]
            slotted: Slotted
            own: Own
            unset: int = 0
        def take_value(value: Outer): return value
    """)
    data = {key: {"n": 1} for key in ("inner", "made", "slotted", "own")}
    received = lenient(module.take_value).call("take_value", {"value": data}).data
    assert received == module.Outer.model_validate(data)
    assert received.inner._twice == 2
    assert received.model_fields_set == set(data)


def test_a_table_class_is_converted():
    tools = toolset_of("""
        class Row(BaseModel):  # As SQLModel makes one.
            model_config = {"table": True}
            day: date
            def __init__(self, **fields): object.__setattr__(self, "__dict__", fields)
            @classmethod
            def model_validate(cls, fields): return cls(day=date.fromisoformat(fields["day"]))
        @tool
        def add_row(row: Row): return row.day.year
    """)
    assert tools.call("add_row", {"row": {"day": "2024-01-31"}}).data == 2024


def test_the_deepest_value_that_the_limit_allows():
    tools = toolset_of('class Link(BaseModel):\n    next: "Link | None"\n@tool\ndef walk_links(next: Link): ...')
    assert tools.call("walk_links", '{"next": ' * 195 + "null" + "}" * 195).ok


def test_errors_under_a_long_key_take_little_memory():
    program = """
import resource, pydantic, schemagen
class Holder(pydantic.BaseModel):
    links: dict[str, list[pydantic.AnyUrl]]
def take_maps(a: dict[str, list[int]] = {}, b: Holder | None = None, c: dict[str, list[int]] | dict[str, list[str]] = {}): ...
tools = schemagen.Toolset([take_maps], require=())
big = {"k" * 100_000: ["a"] * 10_000}
print([tools.call("take_maps", sent).ok for sent in ({"a": big}, {"b": {"links": big}}, {"c": big})])
"""  # noqa: E501
    cap = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (500_000_000, 500_000_000))"
    assert python("-c", cap + program).out == "[False, False, True]\n"


@pytest.mark.parametrize(
    ("parameter", "sent", "received"),
    [
        ("int", "5", 5),
        ("float", " 2.5 ", 2.5),
        ("bool", "False", False),
        ("int | None", "null", None),
        ("int = 3", None, 3),
        ("int = 3", "null", 3),
        ("date | None = None", "", None),
        ("str | None = None", "null", "null"),
        ("str = 'a'", "", ""),
        ("int | str", "5", "5"),
        ("Literal['price', 'rating']", "PRICE", "price"),
        ("Literal['price', 'rating']", '"price"', "price"),
        ("dict[Literal['a'], int]", {"A": "1"}, {"a": 1}),
        ("list[dict[str, list[int]]]", json.dumps([json.dumps({"a": '["1"]'})]), [{"a": [1]}]),
        ("list[decimal.Decimal]", "[1.000000000000000001]", [Decimal("1.000000000000000001")]),
        ("list[int] | dict[str, int]", {"a": "1"}, {"a": 1}),
        ("list[str]", "urgent", ["urgent"]),
        ("list[str] | None", "5", ["5"]),
        ("list[int]", "5", [5]),
        ("set[int]", 5, {5}),
        ("list[Literal['price']]", "Price", ["price"]),
        ("list[dict[str, int]]", {"a": "1"}, [{"a": 1}]),
        ("list[dict[str, int]]", '{"a": 1, "b": 2}', [{"a": 1, "b": 2}]),
        ("list[int] | int", "5", 5),
        ("list[str]", "['a', 'b']", ["a", "b"]),
        ("dict[str, bool | None]", "{'a': True, 'b': None}", {"a": True, "b": None}),
        ("int | None", "None", None),
        ("list[str] | None", "None", None),
        ("int = 3", "None", 3),
        ("str | None", "None", "None"),
        ("Literal['none', 'all'] = 'all'", "None", "none"),
    ],
)
def test_coercion(parameter, sent, received):
    result = send(parameter, json.dumps(sent), coerce=True)
    assert result.ok, result.hint
    assert repr(result.data) == repr(received)


def test_coercion_reaches_aliases():
    assert send("Note", json.dumps('{"by": "a", "colour": "RED"}'), coerce=True).data.sender == "a"


@pytest.mark.parametrize(
    ("parameter", "sent"),
    [
        ("int", True),
        ("int", "true"),
        ("int", "2.5"),
        ("int", ""),
        ("bool", "1"),
        ("float", "NaN"),
        ("str", 5),
        ("list[str]", "a, b"),
        ("list[str]", "['a'"),
        ("list[str]", "None"),
        ("list[str]", ""),
        ("list[int]", "[print(1)]"),
        ("list[float]", "[1e999, True]"),
        ("list[list[int]]", 5),
        ("Literal['mb', 'MB']", "Mb"),
        ("Literal['NULL'] | None", "null"),
        ("list[int] | list[Literal['a', '\"A\"'] | float]", "[" * 500),
    ],
)
def test_coercion_never_guesses(parameter, sent):
    assert send(parameter, json.dumps(sent), coerce=True).error == "INVALID_ARGUMENTS"


def test_coercion_drops_only_the_keys_that_a_client_adds():
    def run_job(action: str, dry_run: bool = False):
        return action

    tools = Toolset([run_job], require=(), coerce=True)
    added = {"toolCallId": "call_1", "sessionId": "s", "chatInput": "Go."}
    assert tools.call("run_job", {"action": "start"} | added).data == "start"
    assert tools.call("run_job", {"action": "start", "dryrun": True} | added).error == "INVALID_ARGUMENTS"
    assert lenient(run_job).call("run_job", {"action": "start"} | added).error == "INVALID_ARGUMENTS"


@pytest.mark.parametrize("kind", ["Base64Bytes", "Base64Str", "Base64UrlBytes", "Base64UrlStr"])
def test_base64_loses_no_character(kind):
    for text in ("????", "data:text/plain;base64,aGk=", "aGk=aGk=", "aGké"):
        assert send(f"list[pydantic.{kind}]", json.dumps([text])).error == "INVALID_ARGUMENTS"
    assert send(f"pydantic.{kind}", json.dumps("aG\nk=\n")).data in ("hi", b"hi")


def test_a_model_with_its_own_init_is_held_to_the_time_limit_of_patterns():
    source = """
        import re
        class Code(BaseModel):
            text: str = Field(pattern=re.compile("^(a+)+$|!"))
            def __init__(self, **fields):
                super().__init__(text=fields["text"].strip())
        @tool
        def take_code(code: Code): return code
    """
    result = toolset_of(source).call("take_code", {"code": {"text": "a" * 40 + "! "}})
    assert vars(result.data) == {"text": "a" * 40 + "!"}


@pytest.mark.parametrize("parameter", ["bytes | str", "bytes | memoryview | str | int | float"])
def test_text_stays_text_beside_bytes(parameter):
    assert send(parameter, '"x"').data == "x"


def test_a_mutable_default_is_fresh_for_each_call():
    def send_mail(cc: list[str] = [], headers: dict[str, list[str]] = {"to": []}):  # noqa: B006
        cc.append("me")
        headers["to"].append("you")
        return [cc, headers]

    tools = lenient(send_mail)
    assert [tools.call("send_mail", {}).data for _ in range(2)] == [[["me"], {"to": ["you"]}]] * 2


def test_coercion_leaves_the_hint_on_the_real_fault():
    assert send("list[int]", json.dumps('["1", "x"]'), coerce=True).hint == 'value[1]: expected integer, got "x".'


def test_enum_case_is_restored_for_the_provider_that_changes_it():
    tools, arguments = taking("Literal['New york']"), {"value": "New York"}
    assert tools.call("take_value", arguments, provider="anthropic-strict").data == "New york"
    assert re.search("Did you mean", tools.call("take_value", arguments, provider="anthropic").hint)


def test_a_tables_pattern_has_the_time_limit():
    tools = toolset_of("""
        import re
        class Row(BaseModel):  # `re` would take years to give up on the first branch.
            model_config = {"table": True}
            code: str = Field(pattern=re.compile("^(a+)+$|^a+!$"))
            note: str = ""
            def __init__(self, **fields): object.__setattr__(self, "__dict__", fields)
        @tool
        def add_row(row: Row): return sorted(row.model_fields_set)
    """)
    assert tools.call("add_row", {"row": {"code": "a" * 60 + "!"}}).data == ["code"]
