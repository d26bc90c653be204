"""The names from outside a project that the source reader understands. Nothing else is ever imported or called."""

from functools import cache
from importlib import import_module
from typing import Annotated, Any

import pydantic

NOT_UNDERSTOOD = object()

# By module: the names that may only be mentioned, and those that may also be called with constants.
_NAMES = {
    "builtins": (
        "bytes bytearray complex type Ellipsis",
        "abs bool dict float frozenset int len list max min object repr set sorted str sum tuple range",
    ),
    "typing_extensions": (
        "AbstractSet Annotated Any AsyncGenerator AsyncIterator Awaitable Callable ClassVar Collection Counter "
        "DefaultDict Deque Dict Final FrozenSet Generator Generic Hashable Iterable Iterator List Literal "
        "Mapping MutableMapping MutableSequence MutableSet NotRequired Optional OrderedDict Pattern Protocol ReadOnly "
        "Required Self Sequence Set Text Tuple Type Union Unpack final LiteralString "
        "NamedTuple NewType TypedDict TypeVar TypeAliasType cast",
        "Doc get_args",
    ),
    "collections": ("Counter OrderedDict defaultdict deque", ""),
    "collections.abc": (
        "Callable Collection Hashable Iterable Iterator Mapping MutableMapping MutableSequence MutableSet Sequence Set",
        "",
    ),
    "abc": ("ABC", ""),
    "dataclasses": ("InitVar KW_ONLY dataclass", "field"),
    "datetime": ("UTC timezone timezone.utc", "date datetime time timedelta"),
    "decimal": ("", "Decimal"),
    "enum": ("Enum IntEnum StrEnum Flag IntFlag unique", "auto"),
    "fractions": ("Fraction", ""),
    "functools": ("total_ordering", ""),
    "inspect": ("", "cleandoc"),
    "ipaddress": ("IPv4Address IPv4Interface IPv4Network IPv6Address IPv6Interface IPv6Network", ""),
    "json": ("", "dumps"),
    "math": ("e inf nan pi", ""),
    "pathlib": ("", "Path PurePath PurePosixPath"),
    "re": ("Pattern", ""),
    "sys": ("maxsize", ""),
    "textwrap": ("", "dedent"),
    "uuid": ("", "UUID"),
    "annotated_types": ("", "Ge Gt Interval Le Len Lt MaxLen MinLen MultipleOf"),
    "pydantic": (
        "AnyHttpUrl AnyUrl AwareDatetime Base64Bytes Base64Str BaseModel ByteSize DirectoryPath FilePath FiniteFloat "
        "FutureDate FutureDatetime HttpUrl IPvAnyAddress IPvAnyNetwork Json JsonValue NaiveDatetime NegativeFloat "
        "NegativeInt NewPath NonNegativeFloat NonNegativeInt NonPositiveFloat NonPositiveInt PastDate PastDatetime "
        "PositiveFloat PositiveInt RootModel SecretBytes SecretStr SkipValidation StrictBool StrictBytes StrictFloat "
        "StrictInt StrictStr UUID1 UUID3 UUID4 UUID5",
        "AfterValidator AliasChoices AliasPath BeforeValidator ConfigDict Discriminator Field Strict StringConstraints "
        "Tag WithJsonSchema WrapValidator conbytes condate condecimal confloat confrozenset "
        "conint conlist conset constr",
    ),
    "pydantic.alias_generators": ("to_camel to_pascal to_snake", ""),
    "pydantic.dataclasses": ("dataclass", ""),
    "pydantic.json_schema": ("SkipJsonSchema", "WithJsonSchema"),
    "schemagen": ("Injected", ""),
}
_SAME_AS = {
    "typing": "typing_extensions",
    **{
        f"pydantic.{name}": "pydantic"
        for name in ("config", "fields", "functional_validators", "main", "networks", "types")
    },
}
# The real class wants a package that need not be installed where we run.
_EMAIL = Annotated[str, pydantic.WithJsonSchema({"type": "string", "format": "email"})]


@cache
def _entries() -> dict[str, tuple[str, str, bool]]:
    entries: dict[str, tuple[str, str, bool]] = {}
    for spelling, module in ({module: module for module in _NAMES} | _SAME_AS).items():
        for names, is_callable in zip(_NAMES[module], (False, True), strict=True):
            entries |= {f"{spelling}.{name}": (module, name, is_callable) for name in names.split()}
    return entries


@cache
def library_value(dotted: str) -> Any:
    if dotted in ("pydantic.EmailStr", "pydantic.networks.EmailStr"):
        return _EMAIL
    if dotted not in _entries():
        return NOT_UNDERSTOOD
    module, name, _ = _entries()[dotted]
    value: Any = import_module(module)
    for attribute in name.split("."):
        value = getattr(value, attribute)
    return value


def may_call(dotted: str) -> bool:
    return dotted in _entries() and _entries()[dotted][2]


def star_exports(module: str, name: str) -> bool:
    return f"{module}.{name}" in _entries() or (module, name) == ("schemagen", "tool")
