"""The kinds of fact that a framework's file states."""

import enum
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from schemagen.frameworks._delivery import Delivery

_Read = TypeVar("_Read")
_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Option(enum.StrEnum):
    """What an argument or a class attribute says of a tool, whatever a framework calls it."""

    FUNCTION = "function"
    NAME = "name"
    TITLE = "title"
    DESCRIPTION = "description"
    SCHEMA = "schema"
    """The parameters, given apart from the function's signature. `Framework.read_schema` reads the value."""
    DEFINITION = "definition"
    """A dict with the name, the description and the parameters."""
    METADATA = "metadata"
    """An object whose arguments are further options."""
    HIDDEN = "hidden"
    """The names of parameters that the model does not see."""
    CONTEXT_NAME = "context_name"
    """The name of the parameter that gets the framework's context."""
    TAKES_CONTEXT = "takes_context"
    """Whether the first parameter gets the framework's context."""
    SENDS_DOCSTRING = "sends_docstring"
    PARSES_DOCSTRING = "parses_docstring"
    """Whether the framework's `delivery` applies. If not, the whole docstring is sent."""
    IS_STRICT = "is_strict"
    """Whether the schema is closed. If not, a model may send the keywords that only `**kwargs` takes."""
    IGNORED = "ignored"


class Registrar(NamedTuple):
    """A decorator, function, method or class that makes one tool."""

    positional: tuple[Option, ...] = ()
    """What its positional arguments are. If empty, it takes the function and perhaps a name, in either order."""
    takes_context: bool = False
    """Whether the function's first parameter always gets the context."""


class ToolClass(NamedTuple):
    """How a framework's tools are written as classes."""

    bases: tuple[str, ...]
    run_methods: tuple[str, ...] = ()
    """The methods whose signature gives the parameters where no schema does, by preference."""
    positional: tuple[Option, ...] = ()
    """What the positional arguments of the base's `__init__` are."""


class Toolkit(NamedTuple):
    """How a class offers some of its methods as tools."""

    bases: tuple[str, ...]
    list_keywords: tuple[str, ...] = ()
    """The arguments of the base's `__init__` that list methods, each alone or paired with its name."""
    register_method: str | None = None
    names_attribute: str | None = None
    """The attribute that lists methods by name."""


class ToolObject(NamedTuple):
    """What a framework's live tool object says. It holds only what the author gave, not what was derived from that."""

    function: Any
    """The author's function or method."""
    name: str | None = None
    description: str | None = None
    schema: Any = None
    """What `Framework.read_schema` gives, where the author declared the parameters apart from the signature."""
    hidden: tuple[str, ...] = ()
    """The parameters that this object keeps from the model."""
    annotations: Mapping[str, Any] = _NOTHING
    """MCP's hints, under any spelling of their names."""
    call: Callable[..., Any] | None = None
    """Runs the tool with keyword arguments, where `function` takes them in another form."""
    cls: type | None = None
    """The author's class, for a tool that is written as one."""
    async_function: Callable[..., Any] | None = None
    """What awaited calls run, where the author wrote that beside `function`."""
    convert: Callable[[dict[str, Any]], dict[str, Any]] | None = None
    """The object's own validation, from JSON data to keyword arguments, where `schema` is no model that does it."""


class ParameterTypes(NamedTuple):
    """Parameters that are declared as a Python type for each name. All are required."""

    types: Mapping[str, Any]


class Framework(NamedTuple):
    """All that is known of one framework. Its classes and functions go by the end of their dotted names."""

    name: str
    """As a sentence would give it."""
    packages: tuple[str, ...]
    common_names: tuple[str, ...] = ()
    """Those of its packages whose names a project may well use for its own."""
    has_tools: bool = True
    """False for a library of which only the markers that hide a parameter matter."""
    ships_tools: bool = False
    """Whether its own packages hold tools, so that checking them must follow names through their source."""
    adapter: str = ""
    """The module of `schemagen.adapters` for it."""
    serves_mcp: bool = False
    """Whether its tools reach a model through someone else's MCP client."""

    functions: Mapping[str, Registrar] = _NOTHING
    """The decorators, functions and classes that make a tool."""
    methods: Mapping[str, Registrar] = _NOTHING
    """The methods of a server or an agent that register a tool."""
    mount_methods: tuple[str, ...] = ()
    """The methods by which a server takes in the tools of another."""
    remove_methods: tuple[str, ...] = ()
    """The methods by which a server gives up the tool of a name."""
    listers: Mapping[str, int] = _NOTHING
    """The callables that take a list of plain functions by position, and that position."""
    list_methods: tuple[str, ...] = ()
    """The methods, of any object, whose first argument is such a list."""
    list_keywords: tuple[str, ...] = ()
    """The keywords by which any of its callables takes such a list."""
    lists_models: bool = False
    """Whether a pydantic model in such a list is a tool."""
    tool_class: ToolClass | None = None
    toolkit: Toolkit | None = None
    keywords: Mapping[str, Option] = _NOTHING
    """Its keywords and class attributes, other than `name` and `description`."""
    records: tuple[str, ...] = ()
    """The classes that only hold a schema's keywords, so that calling one is as good as writing a dict."""
    read_schema: Callable[[Any], Any] = lambda given: given
    """Turns what it takes as `Option.SCHEMA` into a JSON Schema, a model, a TypedDict or `ParameterTypes`."""
    sent_name: Callable[[str], str] = lambda name: name
    """The name that the model sees for the one that the author wrote."""

    takes_other_keywords: bool = False
    """Whether it lets a model send keywords that only `**kwargs` takes."""

    injected_names: tuple[str, ...] = ()
    injected_if_untyped: tuple[str, ...] = ()
    injected_types: tuple[str, ...] = ()
    """The classes that hide a parameter, as its type or in `Annotated`."""
    injected_defaults: tuple[str, ...] = ()
    """The markers that hide a parameter, as its default or in `Annotated`."""
    hiding_flag: str | None = None
    """The key that hides a parameter if a dict in `Annotated` sets it to False."""

    delivery: Delivery | None = None
    """None when the whole docstring is sent."""
    parses_docstring: bool = True
    """Whether `delivery` applies by default."""
    reads_entries: bool = False
    """Whether, when it parses a docstring, it puts the `Args:` entries in the schema, even beside a `description=`.

    Otherwise they reach the model only within the docstring, which a `description=` replaces.
    """
    prefers_entries: bool = False
    """Whether it sends such an entry in place of the parameter's own description. Most do the opposite."""
    sends_schema_docstring: bool = False
    """Whether the docstring of a given model describes a function that has none."""
    drops_annotated_text: bool = False
    """Whether it passes over the string in `Annotated[int, "text"]`, as pydantic does."""
    reads_field_docstrings: bool = False
    """Whether it sends the strings after the fields of a dataclass or a TypedDict."""

    objects: Mapping[str, Callable[[Any], ToolObject | None]] = _NOTHING
    """How to read its live tools, by the class as `is_instance` takes it. None is for one that cannot be read."""
    marks: Mapping[str, Callable[[Any], ToolObject]] = _NOTHING
    """How to read a function that its decorators return, by the attribute that they set on it."""
    toolkits: Mapping[str, Callable[[Any], Iterable[Any]]] = _NOTHING
    """How to get the tools out of an object that holds some, by its class."""
    read_result: Callable[[Any], Any] = lambda result: result
    """What it would show the model of a tool's result. Raises `ToolError` for one that it takes as a failure."""
    checks_signature: bool = False
    """Whether it holds a call to the function's signature even where the author gave a JSON Schema."""

    field_classes: str = ""
    """The classes whose fields may be guards, separated by spaces. What a subclass adds is its own business."""
    harmless_fields: str = ""
    """Those fields that guard nothing, less any leading underscore. `name=True` is harmless at that value only."""
    steps: str = ""
    """The methods that a call passes on its way to the function, so that one who overrides them may guard it."""
    record_of: Callable[[Any], Any] = lambda tool: tool
    """What has the fields of a live tool."""
    find_other_guards: Callable[[Any], list[str]] = lambda _thing: []
    holders: Mapping[str, Callable[[Any], list[str]]] = _NOTHING
    """How to name the guards that a server or the like puts around the tools within it, by its class."""

    def read_object(self, thing: Any) -> ToolObject | None:
        """Read one of its objects, or a function that it has marked. None for what is not known to be a tool."""
        if inspect.isfunction(thing) or inspect.ismethod(thing):
            return next((read(thing) for mark, read in self.marks.items() if hasattr(thing, mark)), None)
        return read_by_class(self.objects, thing)

    def option_for(self, keyword: str) -> str:
        """Our name for one of its keywords. One that we have no name for keeps its own."""
        return self.keywords.get(keyword, keyword)


def read_by_class(readers: Mapping[str, Callable[[Any], _Read]], thing: Any) -> _Read | None:
    return next((read(thing) for dotted, read in readers.items() if is_instance(thing, dotted)), None)


def is_instance(thing: Any, dotted: str) -> bool:
    """Whether an object's class, or one of its bases, is "package.Class", from any module of that package."""
    package, _, name = dotted.rpartition(".")
    return any(cls.__name__ == name and is_in(cls, [package]) for cls in type(thing).__mro__)


def is_in(cls: type, packages: Collection[str]) -> bool:
    """Whether a class was defined in one of these packages."""
    return any(f"{cls.__module__}.".startswith(f"{package}.") for package in packages)


def has_ending(dotted: str, ending: str) -> bool:
    """Whether a dotted name ends with these whole names."""
    return dotted.endswith(f".{ending}")
