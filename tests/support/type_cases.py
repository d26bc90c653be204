"""One parameter of each kind of type: its whole schema, a valid argument, and what the function receives for it."""

from functools import cache
from textwrap import dedent
from typing import Any, NamedTuple

from support import IMPORTS, closed, load

STRING, INTEGER, NUMBER, BOOLEAN, NULL = ({"type": kind} for kind in "string integer number boolean null".split())


class TypeCase(NamedTuple):
    parameter: str
    """What follows `value: ` in the signature."""
    schema: dict
    argument: Any
    received: str
    """A Python expression, in the module of the declarations."""
    declarations: str = ""
    definitions: dict | None = None

    @property
    def source(self):
        function = f'@tool\ndef take_value(value: {self.parameter}):\n    """Take it."""\n    seen.append(value)\n'
        return f"{IMPORTS}seen = []\n{dedent(self.declarations)}\n{function}"

    @property
    def is_recursive(self):
        return any(f"#/$defs/{name}" in str(body) for name, body in (self.definitions or {}).items())


@cache
def module_of(name):
    return load(CASES[name].source, imports="")


def array(items, **keywords):
    return {"type": "array", "items": items, **keywords}


def mapping(values, **keywords):
    return {"type": "object", "additionalProperties": values, **keywords}


def fixed(*items):
    return {"type": "array", "prefixItems": list(items), "minItems": len(items), "maxItems": len(items)}


def either(*branches, **keywords):
    return {"anyOf": list(branches), **keywords}


def text(**keywords):
    return STRING | keywords


COLOUR = '''
class Colour(enum.Enum):
    """A paint."""
    RED = "red"
    """Like a brick."""
    BLUE = "blue"
'''
POINT = "@dataclass\nclass Point:\n    x: int\n    y: int = 0\n"
POINT_SCHEMA = closed({"x": INTEGER, "y": INTEGER | {"default": 0}}, "x")
PETS = """
class Cat(BaseModel):
    kind: Literal["cat"] = "cat"
    lives: int = 9
class Dog(BaseModel):
    kind: Literal["dog"]
    tricks: dict[str, int]
"""
COLOUR_SCHEMA = text(enum=["red", "blue"], description="A paint.\nred: Like a brick.")
UUID = "123e4567-e89b-12d3-a456-426614174000"

CASES = {
    "str": TypeCase("str", STRING, "héllo", "'héllo'"),
    "int": TypeCase("int", INTEGER, 3.0, "3"),
    "float": TypeCase("float", NUMBER, 3, "3.0"),
    "bool": TypeCase("bool", BOOLEAN, False, "False"),
    "any": TypeCase("Any", {}, {"a": [1, None]}, "{'a': [1, None]}"),
    "any with a default": TypeCase("Any = 5", {"default": 5}, "7", "'7'"),
    "default": TypeCase("int = 3", INTEGER | {"default": 3}, 4, "4"),
    "required and nullable": TypeCase("int | None", either(INTEGER, NULL), None, "None"),
    "optional and nullable": TypeCase("Optional[str] = None", either(STRING, NULL, default=None), "a", "'a'"),
    "nullable with a default": TypeCase("int | None = 5", either(INTEGER, NULL, default=5), None, "None"),
    "none default that the type refuses": TypeCase("str = None", STRING, "a", "'a'"),
    "union": TypeCase("Union[str, None, int]", either(INTEGER, STRING, NULL), "1", "'1'"),
    "literal": TypeCase('Literal["b", "a"] = "a"', text(enum=["b", "a"], default="a"), "b", "'b'"),
    "literal in the other order": TypeCase('Literal["a", "b"]', text(enum=["a", "b"]), "b", "'b'"),
    "literal of one": TypeCase('Literal["only"]', text(enum=["only"]), "only", "'only'"),
    "literal of numbers": TypeCase("Literal[1, 2]", INTEGER | {"enum": [1, 2]}, 2, "2"),
    "mixed literal": TypeCase(
        'Literal["auto", 0, None]', either(INTEGER | {"enum": [0]}, text(enum=["auto"]), NULL), 0, "0"
    ),
    "list of literals": TypeCase('list[Literal["x", "y"]]', array(text(enum=["x", "y"])), ["y"], "['y']"),
    "enum": TypeCase("Colour = Colour.BLUE", COLOUR_SCHEMA | {"default": "blue"}, "red", "Colour.RED", COLOUR),
    "optional enum": TypeCase(
        "Colour | None = None",
        either(text(enum=["red", "blue"]), NULL, description=COLOUR_SCHEMA["description"], default=None),
        "blue",
        "Colour.BLUE",
        COLOUR,
    ),
    "enum used twice": TypeCase(
        'tuple[Annotated[Colour, Field(description="The walls.")], Colour]',
        fixed(COLOUR_SCHEMA | {"description": "The walls.\n" + COLOUR_SCHEMA["description"]}, COLOUR_SCHEMA),
        ["red", "blue"],
        "(Colour.RED, Colour.BLUE)",
        COLOUR,
    ),
    "integer enum": TypeCase(
        "Level",
        INTEGER | {"enum": [1, 2], "description": "1: LOW\n2: HIGH"},
        2,
        "Level.HIGH",
        "class Level(enum.IntEnum):\n    LOW = 1\n    HIGH = 2",
    ),
    "literal member": TypeCase("Literal[Colour.RED]", text(enum=["red"]), "red", "Colour.RED", COLOUR),
    "members as tags": TypeCase(
        'Annotated[Red | Blue, Field(discriminator="tag")]',
        either(*(closed({"tag": text(enum=[tag])}, "tag") for tag in ("blue", "red"))),
        {"tag": "red"},
        "Red(tag=Colour.RED)",
        COLOUR
        + "class Red(BaseModel):\n    tag: Literal[Colour.RED]\nclass Blue(BaseModel):\n    tag: Literal[Colour.BLUE]",
    ),
    "length of a union": TypeCase(
        "Annotated[str | list[str], Field(min_length=1)]",
        either(array(STRING, minItems=1), text(minLength=1)),
        "a",
        "'a'",
    ),
    "deprecated": TypeCase(
        'Annotated[int, Field(deprecated="Use size.")]',
        INTEGER | {"description": "Deprecated: Use size.", "deprecated": True},
        1,
        "1",
    ),
    "dataclass metadata": TypeCase(
        "Page",
        closed({"size": INTEGER | {"description": "Rows.", "minimum": 1, "default": 1}}),
        {"size": 2},
        "Page(2)",
        '@dataclass\nclass Page:\n    size: int = field(default=1, metadata={"description": "Rows.", "ge": 1})',
    ),
    "mixin": TypeCase(
        "Query",
        closed({"limit": INTEGER | {"default": 9}}),
        {"limit": 1},
        "Query(limit=1)",
        "class Paged:\n    limit: int = 9\nclass Query(Paged, BaseModel): ...",
    ),
    "automatic enum": TypeCase(
        "Mode",
        text(enum=["fast", "safe"]),
        "safe",
        "Mode.SAFE",
        "class Mode(enum.StrEnum):\n    FAST = enum.auto()\n    SAFE = enum.auto()",
    ),
    "field as default": TypeCase(
        'int = Field(5, ge=1, lt=10, description="How many.")',
        INTEGER | {"description": "How many.", "minimum": 1, "exclusiveMaximum": 10, "default": 5},
        9,
        "9",
    ),
    "constraint under optional": TypeCase(
        "Optional[Annotated[int, Field(ge=1)]]", either(INTEGER | {"minimum": 1}, NULL), 1, "1"
    ),
    "constraint over optional": TypeCase(
        "Annotated[int | None, Ge(1)] = None", either(INTEGER | {"minimum": 1}, NULL, default=None), 2, "2"
    ),
    "multiple": TypeCase(
        "Annotated[int, Field(gt=0, multiple_of=5)]", INTEGER | {"exclusiveMinimum": 0, "multipleOf": 5}, 10, "10"
    ),
    "string constraints": TypeCase(
        'Annotated[str, Field(min_length=2, max_length=5, pattern="^[a-z]+$")]',
        text(minLength=2, maxLength=5, pattern="^[a-z]+$"),
        "abc",
        "'abc'",
    ),
    "lookahead": TypeCase('Annotated[str, Field(pattern="^(?!x)[a-z]+$")]', text(pattern="^(?!x)[a-z]+$"), "a", "'a'"),
    "doc": TypeCase('Annotated[str, Doc("A city.")]', text(description="A city."), "Huế", "'Huế'"),
    "bare string": TypeCase('list[Annotated[str, "A city."]]', array(text(description="A city.")), [], "[]"),
    "sized list": TypeCase(
        "Annotated[list[int], Field(min_length=2), MaxLen(3)]", array(INTEGER, minItems=2, maxItems=3), [1, 2], "[1, 2]"
    ),
    "bare list": TypeCase("list", array({}), [1, "a"], "[1, 'a']"),
    "factory": TypeCase("list[str] = Field(default_factory=list)", array(STRING), ["a"], "['a']"),
    "set": TypeCase('set[str] = {"b", "a"}', array(STRING, uniqueItems=True, default=["a", "b"]), ["c"], "{'c'}"),
    "frozenset": TypeCase("frozenset[int]", array(INTEGER, uniqueItems=True), [1], "frozenset({1})"),
    "sequence": TypeCase("Sequence[float]", array(NUMBER), [1.5], "[1.5]"),
    "iterable": TypeCase("Iterable[int]", array(INTEGER), [1, 2], "[1, 2]"),
    "tuple": TypeCase("tuple[int, str]", fixed(INTEGER, STRING), [1, "a"], "(1, 'a')"),
    "tuple with a default": TypeCase(
        "tuple[int, int] = (0, 1)", fixed(INTEGER, INTEGER) | {"default": [0, 1]}, [2, 3], "(2, 3)"
    ),
    "open tuple": TypeCase("tuple[int, ...]", array(INTEGER), [1, 2], "(1, 2)"),
    "map": TypeCase("dict[str, int]", mapping(INTEGER), {"a": 1}, "{'a': 1}"),
    "bare dict": TypeCase("dict", mapping(True), {"a": {"b": None}}, "{'a': {'b': None}}"),
    "optional map": TypeCase("Mapping[str, str] | None = None", either(mapping(STRING), NULL, default=None), {}, "{}"),
    "integer keys": TypeCase(
        "dict[int, str]", mapping(STRING, propertyNames={"pattern": "^-?[0-9]+$"}), {"1": "a"}, "{1: 'a'}"
    ),
    "literal keys": TypeCase(
        'dict[Literal["a", "b"], int]', mapping(INTEGER, propertyNames=text(enum=["a", "b"])), {"a": 1}, "{'a': 1}"
    ),
    "literal numbers as keys": TypeCase(
        "dict[Literal[1, 2], int]",
        mapping(INTEGER, propertyNames={"type": "string", "enum": ["1", "2"]}),
        {"1": 5},
        "{1: 5}",
    ),
    "map of tuples": TypeCase(
        "dict[str, list[tuple[int, Any]]]", mapping(array(fixed(INTEGER, {}))), {"a": [[1, [2]]]}, "{'a': [(1, [2])]}"
    ),
    "map or list": TypeCase("dict[str, int] | list[str]", either(array(STRING), mapping(INTEGER)), {}, "{}"),
    "date": TypeCase(
        "date = date(2024, 1, 31)", text(format="date", default="2024-01-31"), "2024-02-29", "date(2024, 2, 29)"
    ),
    "bounded date": TypeCase(
        "Annotated[date, Field(ge=date(2020, 1, 1))]",
        text(format="date", description="Not before 2020-01-01."),
        "2020-01-01",
        "date(2020, 1, 1)",
    ),
    "datetime": TypeCase(
        "datetime.datetime",
        text(format="date-time"),
        "2024-01-31T09:30:00Z",
        "datetime.datetime(2024, 1, 31, 9, 30, tzinfo=datetime.UTC)",
    ),
    "time": TypeCase("datetime.time", text(format="time"), "09:30:00", "datetime.time(9, 30)"),
    "timedelta": TypeCase("datetime.timedelta", text(format="duration"), "PT1H", "datetime.timedelta(hours=1)"),
    "uuid": TypeCase("uuid.UUID", text(format="uuid"), UUID, f"uuid.UUID('{UUID}')"),
    "path": TypeCase("pathlib.Path", text(format="path"), "a/b", "pathlib.Path('a/b')"),
    "decimal": TypeCase("decimal.Decimal", either(NUMBER, text(format="decimal")), "1.10", "decimal.Decimal('1.10')"),
    "bytes": TypeCase("bytes", text(format="binary"), "ab", "b'ab'"),
    "union with branches that are no data": TypeCase(
        "str | bytes | bytearray | memoryview | Callable[[], str] | list[Socket] | Pipe[str] | int",
        either(INTEGER, text(format="binary"), STRING),
        "ab",
        "'ab'",
        'T = TypeVar("T")\nclass Socket: ...\nclass Pipe(Generic[T]): ...',
    ),
    "time zone": TypeCase(
        "zoneinfo.ZoneInfo", text(format="zoneinfo"), "UTC", "zoneinfo.ZoneInfo('UTC')", "import zoneinfo"
    ),
    "secret": TypeCase(
        'SecretStr = SecretStr("hunter2")', text(format="password", writeOnly=True), "a", "SecretStr('a')"
    ),
    "sentinel default": TypeCase("int = UNSET", INTEGER, 1, "1", "UNSET = object()"),
    "infinite default": TypeCase('float = float("inf")', NUMBER, 1.5, "1.5"),
    "constant default": TypeCase("int = HOUR * 2", INTEGER | {"default": 7200}, 1, "1", "HOUR = 60 * 60"),
    "computed default": TypeCase("int = size()", INTEGER | {"default": 4}, 1, "1", "def size(): return 4"),
    "new type": TypeCase("UserId", INTEGER, 7, "7", 'UserId = NewType("UserId", int)'),
    "alias": TypeCase(
        "Limit = 5",
        INTEGER | {"description": "At most this many.", "maximum": 9, "default": 5},
        9,
        "9",
        'Limit = Annotated[int, Field(le=9, description="At most this many.")]',
    ),
    "type alias object": TypeCase("Tags", array(STRING), ["a"], "['a']", 'Tags = TypeAliasType("Tags", list[str])'),
    "quoted": TypeCase('"list[Point]"', array(POINT_SCHEMA), [{"x": 1}], "[Point(1)]", POINT),
    "dataclass": TypeCase("Point", POINT_SCHEMA, {"x": 1, "y": 2}, "Point(1, 2)", POINT),
    "dataclass default": TypeCase(
        "Point = Point(1)", POINT_SCHEMA | {"default": {"x": 1, "y": 0}}, {"x": 2}, "Point(2)", POINT
    ),
    "documented dataclass": TypeCase(
        "Span",
        closed(
            {
                "start": text(format="date", description="The first day."),
                "tags": array(STRING, description="Any of these."),
            },
            "start",
            description="Some days.",
        ),
        {"start": "2024-01-31"},
        "Span(date(2024, 1, 31))",
        '''
        @dataclass
        class Span:
            """Some days.

            Attributes:
                start: The first day.
            """
            start: date
            tags: list[str] = field(default_factory=list)
            """Any of these."""
        ''',
    ),
    "typed dict": TypeCase(
        "Filter",
        closed({"since": text(format="date", description="Inclusive."), "limit": INTEGER}, "since"),
        {"since": "2024-01-31"},
        "{'since': date(2024, 1, 31)}",
        'class Filter(TypedDict):\n    since: date\n    """Inclusive."""\n    limit: NotRequired[int]',
    ),
    "partial typed dict": TypeCase(
        "Child",
        closed({"a": INTEGER, "b": STRING, "c": BOOLEAN}, "a", "c"),
        {"a": 1, "c": True},
        "{'a': 1, 'c': True}",
        "class Base(TypedDict):\n    a: int\nclass Child(Base, total=False):\n    b: str\n    c: Required[bool]",
    ),
    "named tuple": TypeCase(
        "Size",
        closed({"width": INTEGER, "height": INTEGER | {"default": 1}}, "width"),
        {"width": 2},
        "Size(2, 1)",
        "class Size(NamedTuple):\n    width: int\n    height: int = 1",
    ),
    "model": TypeCase(
        "Address",
        closed(
            {
                "street": text(description="With the number."),
                "floor": either(INTEGER | {"minimum": 0}, NULL, description="0 is the ground.", default=None),
            },
            "street",
            description="Where to deliver.",
        ),
        {"street": "1 Quay"},
        "Address(street='1 Quay')",
        '''
        class Address(BaseModel):
            """Where to deliver."""
            street: str
            """With the number."""
            floor: int | None = Field(None, ge=0, description="0 is the ground.")
        ''',
    ),
    "model with a validator": TypeCase(
        "Stay",
        closed({"day": text(format="date")}, "day"),
        {"day": "2024-01-31"},
        "Stay(day=date(2024, 1, 31))",
        """
        class Stay(BaseModel):
            day: date
            @field_validator("day", mode="before")
            @classmethod
            def trim(cls, given):
                return given.strip() if isinstance(given, str) else given
        """,
    ),
    "fields named like keywords": TypeCase(
        "Odd",
        closed(
            {"title": STRING, "type": STRING, "properties": mapping(STRING, default={"title": "kept", "const": "1"})},
            "title",
            "type",
        ),
        {"title": "a", "type": "b"},
        "Odd(title='a', type='b')",
        """
        class Odd(BaseModel):
            title: str
            type: str
            properties: dict[str, str] = {"title": "kept", "const": "1"}
        """,
    ),
    "aliased field": TypeCase(
        "Mail",
        closed({"from": STRING}, "from"),
        {"from": "a"},
        "Mail(sender='a')",
        'class Mail(BaseModel):\n    sender: str = Field(validation_alias=AliasChoices("from", "sender"))',
    ),
    "open model": TypeCase(
        "Tagged",
        closed({"name": STRING}, "name") | {"additionalProperties": True},
        {"name": "a", "other": 1},
        "Tagged(name='a', other=1)",
        'class Tagged(BaseModel):\n    model_config = ConfigDict(extra="allow")\n    name: str',
    ),
    "empty model": TypeCase("Nothing", closed({}), {}, "Nothing()", "class Nothing(BaseModel): ..."),
    "root model": TypeCase("Ids", array(INTEGER), [1], "Ids([1])", "class Ids(RootModel[list[int]]): ..."),
    "generic model": TypeCase(
        "Page[int]",
        closed({"items": array(INTEGER)}, "items"),
        {"items": [1]},
        "Page[int](items=[1])",
        'T = TypeVar("T")\nclass Page(BaseModel, Generic[T]):\n    items: list[T]',
    ),
    "generic dataclass": TypeCase(
        "Box[date]",
        closed({"item": text(format="date")}, "item"),
        {"item": "2024-01-31"},
        "Box(date(2024, 1, 31))",
        'T = TypeVar("T")\n@dataclass\nclass Box(Generic[T]):\n    item: T',
    ),
    "dataclass in a model": TypeCase(
        "Shape",
        closed({"corners": array(POINT_SCHEMA)}, "corners"),
        {"corners": [{"x": 1}]},
        "Shape(corners=[Point(1)])",
        POINT + "class Shape(BaseModel):\n    corners: list[Point]",
    ),
    "typed dict in a model": TypeCase(
        "Query",
        closed({"where": closed({"city": STRING}, "city")}, "where"),
        {"where": {"city": "Lviv"}},
        "Query(where={'city': 'Lviv'})",
        "import typing_extensions\nclass Where(typing_extensions.TypedDict):\n    city: str\n"
        "class Query(BaseModel):\n    where: Where",
    ),
    "tagged union": TypeCase(
        'Annotated[Dog | Cat, Field(discriminator="kind")]',
        either(
            closed({"kind": text(enum=["cat"]), "lives": INTEGER | {"default": 9}}, "kind"),
            closed({"kind": text(enum=["dog"]), "tricks": mapping(INTEGER)}, "kind", "tricks"),
        ),
        {"kind": "dog", "tricks": {"sit": 1}},
        "Dog(kind='dog', tricks={'sit': 1})",
        PETS,
    ),
    "recursive model": TypeCase(
        "Node",
        {"$ref": "#/$defs/Node"},
        {"name": "a", "children": [{"name": "b"}]},
        "Node(name='a', children=[Node(name='b')])",
        'class Node(BaseModel):\n    name: str\n    children: list["Node"] = []',
        {"Node": closed({"name": STRING, "children": array({"$ref": "#/$defs/Node"}, default=[])}, "name")},
    ),
    "recursive dataclass": TypeCase(
        "Link",
        {"$ref": "#/$defs/Link"},
        {"next": {"next": None}},
        "Link(Link())",
        '@dataclass\nclass Link:\n    next: "Link | None" = None',
        {"Link": closed({"next": either({"$ref": "#/$defs/Link"}, NULL, default=None)})},
    ),
    "recursive alias": TypeCase(
        "Tree",
        {"$ref": "#/$defs/Tree"},
        [1, [2]],
        "[1, [2]]",
        'Tree = TypeAliasType("Tree", "int | list[Tree]")',
        {"Tree": either(array({"$ref": "#/$defs/Tree"}), INTEGER)},
    ),
}
