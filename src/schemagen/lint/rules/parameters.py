"""Parameters that a model will find hard to fill in, or should not be filling in."""

import re
from collections.abc import Iterator
from typing import Any

from schemagen.credentials import is_secret_name
from schemagen.json_schema.walk import alternatives, reachable
from schemagen.lint.rule import RuleContext, warning
from schemagen.model import EXAMPLES, Parameter, Schema, ToolSpec
from schemagen.model.problems import ToolProblem
from schemagen.text import name_words, to_json

_QUOTED = r"""["'`][\w .+-]{1,30}["'`](?: \([^()]{1,60}\))?"""
_BARE = r"""["'`]?[\w.+-]{1,30}["'`]?(?: \([^()]{1,60}\))?"""
_CLOSED_LIST = re.compile(
    rf"(?:one of|options?(?: are)?|choices|(?:valid|allowed|possible|supported) (?:values|options)(?: are)?"
    r"|allowed(?=:)|可选值?[为有是]?|取值[为有是]?|只能是)"
    rf"\s*[:：]?\s*[\[({{]?{_BARE}(?:(?:\s*[,|/、，]\s*(?:or |and )?| or | ?或 ?){_BARE})+"
    r"\s*(?:[\])}.。;\n]|, default|$)"
    r"|(?:either|must be|can be|:) [\w-]+(?:, [\w-]+)*,? or [\w-]+(?:\.|$)"
    r"|(?:^| )[\w-]+(?:\|[\w-]+){2,}(?:\.|$)"
    r"|(?:one of|options|values)[^\n]{0,20}:(?:\n *[-*] .+){2}"
    rf"|(?:^|[:(,-] ?|either |must be |can be |[.] ){_QUOTED}(?:, {_QUOTED})*,? or {_QUOTED}\s*(?:[).;\n]|$)"
    rf"|(?:[:(]|can be) ?{_QUOTED}(?:(?:, | ?\| ?){_QUOTED}){{2,}}\s*(?:[).;\n]|$)",
    re.IGNORECASE,
)
_OPEN_LIST = re.compile(
    r"\bcommon\b|e\.g\b|\bfor example|\bexamples?\b|such as"
    r"|\blike\b|\betc\b|\.\.\.|separated|\bor (?:an?|any)\b|例如|等(?![待级于])",
    re.IGNORECASE,
)
_CLOSED_NAMES = frozenset(
    {"priority", "severity", "sort_order", "sort_direction", "order_direction", "log_level", "http_method"}
)
_AUTHENTICATION = re.compile(r"auth|\b(?:api|your|personal)\b|bearer|access|secret|credential", re.IGNORECASE)


def _readable(context: RuleContext) -> Iterator[tuple[ToolSpec, Parameter, Schema, list[Schema]]]:
    """Each parameter that was read whole, with its schema and that schema's branches other than null."""
    for tool in context.tools:
        for parameter in tool.parameters:
            node = tool.input_schema["properties"][parameter.key]
            branches = [
                branch
                for branch in alternatives(node, tool.input_schema.get("$defs", {}))
                if branch.get("type") != "null"
            ]
            if not parameter.type_unread:
                yield tool, parameter, node, branches


@warning
def string_should_be_enum(context: RuleContext) -> Iterator[ToolProblem]:
    '''A `str` parameter has a closed set of values: its text lists them, or its name nearly always has one.

    Words can be ignored. An enum is enforced by strict modes, and checked before the function runs.

    Bad:
        @tool
        def find_orders(status: str):
            """List orders.

            Args:
                status: One of "open", "shipped" or "lost".
            """

    Good:
        @tool
        def find_orders(status: Literal["open", "shipped", "lost"]): ...
    '''
    for tool, parameter, node, branches in _readable(context):
        if (
            len(branches) != 1
            or branches[0].get("type") != "string"
            or {"enum", "pattern", "format"} & branches[0].keys()
        ):
            continue
        text = node.get("description", "")
        is_listed = _CLOSED_LIST.search(text[:2000])
        if (is_listed or "_".join(name_words(parameter.key)) in _CLOSED_NAMES) and not _OPEN_LIST.search(text):
            why = (
                "its description lists its values"
                if is_listed
                else "such a value nearly always comes from a short list"
            )
            message = f'takes any text for "{parameter.name}", but {why}'
            yield ToolProblem(tool, message, 'Declare it as Literal["a", "b"] or as an Enum.', parameter.name)


@warning
def undescribed_enum_value(context: RuleContext) -> Iterator[ToolProblem]:
    '''Nothing in the text or the examples explains any value of an enum.

    The schema gives the values' spelling, not when to choose each.

    Bad:
        @tool
        def ship_order(tier: Literal["t1", "t2"]):
            """Send an order.

            Args:
                tier: The service level.
            """

    Good:
        @tool
        def ship_order(tier: Literal["t1", "t2"]):
            """Send an order.

            Args:
                tier: The service level.
                    t1: next day.
                    t2: within a week.
            """
    '''
    for tool, parameter, node, branches in _readable(context):
        candidates = [*branches, *(branch["items"] for branch in branches if "items" in branch)]
        values = [value for branch in candidates for value in branch.get("enum", ())]
        if (
            len(values) < 2
            or tool.text_unread
            or any(parameter.key in example.arguments for example in tool.examples())
        ):
            continue
        text = " ".join([tool.text(), *(part.get("description", "") for part in (node, *candidates))]).casefold()
        if not any(_is_mentioned(value, text) for value in values):
            message = f'explains none of the values of "{parameter.name}"'
            yield ToolProblem(tool, message, 'Add a line "value: meaning" for each under its entry.', parameter.name)


def _is_mentioned(value: Any, text: str) -> bool:
    written = (value if isinstance(value, str) else to_json(value)).casefold()
    return written in text and re.search(rf"(?<![a-z0-9]){re.escape(written)}(?![a-z0-9])", text) is not None


@warning
def too_many_required(context: RuleContext) -> Iterator[ToolProblem]:
    """More than `max-required` parameters, by default four, are required.

    A model that lacks a required value makes one up.

    Bad:
        @tool
        def book_room(hotel: str, day: date, nights: int, guests: int, smoking: bool): ...

    Good:
        @tool
        def book_room(hotel: str, day: date, nights: int = 1, guests: int = 1, smoking: bool = False): ...
    """
    for tool in context.tools:
        if (count := sum(parameter.required for parameter in tool.parameters)) > context.thresholds.max_required:
            yield ToolProblem(tool, f"has {count} required parameters", "Give defaults to some, or split the tool.")


@warning
def too_many_optional(context: RuleContext) -> Iterator[ToolProblem]:
    """More than `max-optional` optional parameters, by default nine, stand side by side.

    The few that matter are lost among the rest. Related ones belong in one nested object, with an example.

    Bad:
        @tool
        def find_rooms(
            wifi: bool = False, pool: bool = False, gym: bool = False, spa: bool = False, bar: bool = False,
            pets: bool = False, view: bool = False, desk: bool = False, bath: bool = False, safe: bool = False,
        ): ...

    Good:
        class Amenities(TypedDict, total=False):
            wifi: bool
            pool: bool

        @tool
        def find_rooms(amenities: Amenities | None = None): ...
    """
    for tool in context.tools:
        if (count := sum(not parameter.required for parameter in tool.parameters)) > context.thresholds.max_optional:
            hint = "Group related ones, such as filters, in one nested object."
            yield ToolProblem(tool, f"has {count} optional parameters side by side", hint)


@warning
def object_without_example(context: RuleContext) -> Iterator[ToolProblem]:
    '''No example shows a parameter that is a nested object.

    Nesting is where models most often get the shape wrong, and one example settles it.

    Bad:
        class Amenities(TypedDict, total=False):
            wifi: bool

        @tool
        def find_rooms(city: str, amenities: Amenities | None = None):
            """List free rooms.

            Examples:
                find_rooms("Hanoi")
            """

    Good:
        class Amenities(TypedDict, total=False):
            wifi: bool

        @tool
        def find_rooms(city: str, amenities: Amenities | None = None):
            """List free rooms.

            Examples:
                find_rooms("Hanoi", amenities={"wifi": True})
            """
    '''
    for tool, parameter, node, _ in _readable(context):
        inner = list(reachable(node, tool.input_schema.get("$defs", {})))
        if (
            tool.text_unread
            or not any(part.get("properties") for part in inner)
            or any("examples" in part for part in inner)
        ):
            continue
        prose = "".join(
            part for item in tool.description if item.role == EXAMPLES for part in item.parts if isinstance(part, str)
        )
        if parameter.key not in prose and not any(example.arguments.get(parameter.key) for example in tool.examples()):
            message = f'has no example of its object parameter "{parameter.name}"'
            yield ToolProblem(
                tool, message, f'Add a call under "Examples:" that passes {parameter.name}.', parameter.name
            )


@warning
def secret_param(context: RuleContext) -> Iterator[ToolProblem]:
    """A credential is a parameter that the model supplies.

    The secret would have to pass through the prompt, the provider and the logs. Such a parameter's default is never
    exported, whether or not this rule is on.

    Bad:
        @tool
        def get_forecast(city: str, api_key: str): ...

    Good:
        @tool
        def get_forecast(city: str, api_key: Injected[str]): ...
    """
    for tool, parameter, node, branches in _readable(context):
        texts = [branch for branch in branches if branch.get("type") == "string" and "enum" not in branch]
        description = node.get("description", "")
        # A bare "token" is as often a cursor or a unit of text.
        is_doubtful = parameter.key == "token" and description and not _AUTHENTICATION.search(description)
        if any(
            branch.get("format") == "password" or (is_secret_name(parameter.key) and not is_doubtful)
            for branch in texts
        ):
            message = f'asks the model for the credential "{parameter.name}"'
            yield ToolProblem(
                tool, message, "Make it Injected[...], or bind it with functools.partial.", parameter.name
            )


@warning
def variadic_param(context: RuleContext) -> Iterator[ToolProblem]:
    """`*args` or `**kwargs` was left out of the schema.

    A model can send only the parameters that the schema names, so these are always empty.

    Bad:
        @tool
        def find_rooms(city: str, **amenities: bool): ...

    Good:
        class Amenities(TypedDict, total=False):
            wifi: bool

        @tool
        def find_rooms(city: str, **amenities: Unpack[Amenities]): ...
    """
    for tool in context.tools:
        for name in tool.variadics:
            hint = "Name the parameters, take a list or a dict, or annotate **kwargs with Unpack[SomeTypedDict]."
            yield ToolProblem(tool, f'has "{name}", which the model cannot supply', hint, name.lstrip("*"))
