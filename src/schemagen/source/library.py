"""The names from outside a project that the source reader understands. Nothing else is ever imported or called."""

import sys
from functools import cache
from importlib import import_module
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

NOT_UNDERSTOOD = object()


class _Names(NamedTuple):
    """What is understood of one module."""

    values: str = ""
    """The names that may only be mentioned."""
    functions: str = ""
    """Those that may also be called with constants."""


class _UnderstoodName(NamedTuple):
    module: str
    name: str
    is_callable: bool


_NAMES = {
    "builtins": _Names(
        values="bytes bytearray memoryview complex type Ellipsis",
        functions="abs bool dict float frozenset int len list max min object repr set sorted str tuple",
    ),
    "typing_extensions": _Names(
        values=(
            "AbstractSet Annotated Any AsyncGenerator AsyncIterator Awaitable Callable ClassVar Collection "
            "Counter DefaultDict Deque Dict Final FrozenSet Generator Generic Hashable Iterable Iterator List "
            "Literal Mapping MutableMapping MutableSequence MutableSet NotRequired Optional OrderedDict Pattern "
            "Protocol ReadOnly Required Self Sequence Set Text Tuple Type Union Unpack final LiteralString "
            "AsyncIterable Coroutine NamedTuple NewType TypedDict TypeVar TypeAliasType cast"
        ),
        functions="Doc get_args",
    ),
    "collections": _Names(values="Counter OrderedDict defaultdict deque"),
    "collections.abc": _Names(
        values=(
            "AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Coroutine Generator Hashable "
            "Iterable Iterator Mapping MutableMapping MutableSequence MutableSet Sequence Set"
        )
    ),
    "abc": _Names(values="ABC"),
    "dataclasses": _Names(values="InitVar KW_ONLY dataclass", functions="field"),
    "datetime": _Names(values="UTC timezone timezone.utc", functions="date datetime time timedelta"),
    "decimal": _Names(functions="Decimal"),
    "enum": _Names(values="Enum IntEnum StrEnum Flag IntFlag unique", functions="auto"),
    "fractions": _Names(values="Fraction"),
    "functools": _Names(values="total_ordering"),
    "http": _Names(values="HTTPMethod HTTPStatus"),
    "inspect": _Names(functions="cleandoc"),
    "ipaddress": _Names(values="IPv4Address IPv4Interface IPv4Network IPv6Address IPv6Interface IPv6Network"),
    "json": _Names(functions="dumps"),
    "logging": _Names(values="CRITICAL DEBUG ERROR INFO WARNING"),
    "math": _Names(values="e inf nan pi"),
    "pathlib": _Names(functions="Path PurePath PurePosixPath"),
    "re": _Names(values="A ASCII DOTALL I IGNORECASE M MULTILINE Pattern S VERBOSE X", functions="compile"),
    "string": _Names(values="ascii_letters ascii_lowercase ascii_uppercase digits hexdigits punctuation"),
    "sys": _Names(values="maxsize"),
    "textwrap": _Names(functions="dedent"),
    "uuid": _Names(functions="UUID"),
    "zoneinfo": _Names(functions="ZoneInfo"),
    "annotated_types": _Names(functions="Ge Gt Interval Le Len Lt MaxLen MinLen MultipleOf"),
    "pydantic": _Names(
        values=(
            "AnyHttpUrl AnyUrl AwareDatetime Base64Bytes Base64Str BaseModel ByteSize DirectoryPath EmailStr FilePath "
            "FiniteFloat FutureDate FutureDatetime HttpUrl IPvAnyAddress IPvAnyNetwork Json JsonValue "
            "NaiveDatetime NegativeFloat NegativeInt NewPath NonNegativeFloat NonNegativeInt NonPositiveFloat "
            "NonPositiveInt PastDate PastDatetime PositiveFloat PositiveInt RootModel SecretBytes SecretStr "
            "SkipValidation StrictBool StrictBytes StrictFloat StrictInt StrictStr UUID1 UUID3 UUID4 UUID5 "
            "AnyWebsocketUrl Base64UrlBytes Base64UrlStr FileUrl IPvAnyInterface SerializeAsAny UUID6 UUID7 UUID8 "
            "WebsocketUrl confrozenset conlist conset"
        ),
        functions=(
            "AfterValidator AliasChoices AliasPath BeforeValidator ConfigDict Discriminator Field Strict "
            "StringConstraints Tag WithJsonSchema WrapValidator conbytes condate condecimal confloat "
            "conint constr UrlConstraints"
        ),
    ),
    "pydantic.alias_generators": _Names(values="to_camel to_pascal to_snake"),
    "pydantic.dataclasses": _Names(values="dataclass"),
    "pydantic.json_schema": _Names(functions="Examples SkipJsonSchema WithJsonSchema"),
    "schemagen": _Names(values="Injected Media"),
}
_SAME_AS = {
    "typing": "typing_extensions",
    "pydantic.config": "pydantic",
    "pydantic.fields": "pydantic",
    "pydantic.functional_serializers": "pydantic",
    "pydantic.functional_validators": "pydantic",
    "pydantic.main": "pydantic",
    "pydantic.networks": "pydantic",
    "pydantic.types": "pydantic",
}
_EMAIL = "pydantic.EmailStr"


@cache
def _understood_names() -> dict[str, _UnderstoodName]:
    """Every understood name, under each of its spellings."""
    names = {}
    for spelling in [*_NAMES, *_SAME_AS]:
        module = _SAME_AS.get(spelling, spelling)
        for name in _NAMES[module].values.split():
            names[f"{spelling}.{name}"] = _UnderstoodName(module, name, is_callable=False)
        for name in _NAMES[module].functions.split():
            names[f"{spelling}.{name}"] = _UnderstoodName(module, name, is_callable=True)
    return names


def library_name(dotted: str) -> str | None:
    """The one spelling of an understood name. None for any other name."""
    understood = _understood_names().get(dotted)
    return None if understood is None else f"{understood.module}.{understood.name}"


@cache
def library_value(dotted: str) -> Any:
    """The object that a name stands for, or `NOT_UNDERSTOOD`. Its module is imported only now."""
    understood = _understood_names().get(dotted)
    if understood is None:
        return NOT_UNDERSTOOD
    if library_name(dotted) == _EMAIL:  # The real class wants a package that need not be installed where we run.
        return Annotated[str, library_value("pydantic.WithJsonSchema")({"type": "string", "format": "email"})]
    return attrgetter(understood.name)(import_module(understood.module))


def is_library_value(value: Any, *dotted_names: str) -> bool:
    """Whether an object is one of these. Nothing is imported to tell: an object's own module is loaded already."""
    loaded = (dotted for dotted in dotted_names if _understood_names()[dotted].module in sys.modules)
    return any(value is library_value(dotted) for dotted in loaded)


def may_call(dotted: str) -> bool:
    return dotted in _understood_names() and _understood_names()[dotted].is_callable


def star_exports(module: str, name: str) -> bool:
    """Whether `import *` from a module outside the project is known to give this name."""
    return f"{module}.{name}" in _understood_names() or (module, name) == ("schemagen", "tool")
