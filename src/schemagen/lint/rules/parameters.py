"""Parameters that a model will find hard to fill in, or should not be filling in."""

import re
from collections.abc import Iterator

from schemagen._util.text import name_words, to_json, words
from schemagen.credentials.names import is_secret_name
from schemagen.credentials.text import MASK
from schemagen.lint.claims.value_lists import unenforced_values
from schemagen.lint.lexicon import first_verb
from schemagen.lint.parameter import ToolParameter, as_schema
from schemagen.lint.rule import Need, RuleContext, excerpt, parameter_rule, tool_rule
from schemagen.model import EXAMPLES, ToolProblem, ToolSpec
from schemagen.model.spec import Handling

MAX_VALUES_OF_A_SERVICE = 3
"""A service checks its own values, and adds to a longer list, so an enum of it would soon refuse good calls."""

_CODED_NAMES = frozenset("category class grade kind level method mode plan priority state status tier type".split())
# Such as t1 and B. Versions, headings and quarters explain themselves.
_CODE = r"(?![vVhHqQ]\d)[A-Za-z]{1,2}[-_]?\d{1,2}|[A-Za-z]|-?\d+"
# Such as "pgwire": an abbreviation runs into a word, so that it opens with consonants that no word opens with.
_RUN_TOGETHER = r"(?![cpt]hr|s[cp][hlr]|s[ht]r|sq)[^aeiouy\W\d_]{3}(?=[a-z]*[aeiou])[a-z]{3,}(?:[_-]\w+)?"
MAX_REQUIRED = 4
MAX_SWITCHES = 9

_AUTHENTICATION = r"(?i)auth|\b(?:api|your|personal)\b|bearer|access|secret|credential"
# The password that such a tool takes is its subject, which the user gives for the occasion.
_WORKS_ON_PASSWORDS = frozenset(
    "add change create decrypt encrypt event hash hmac jwt lock meeting password passwords pdf protect register secret "
    "secrets signature strength totp unlock unprotect update zip".split()
)
_OPENS_A_THING = r"(?i)\b(?:archive|document|encrypted|pdf|protect(?:ed|ion)|(?:work)?sheet|wi-?fi|workbook|zip)s?\b"
_TAKES_CREDENTIALS = frozenset("authenticate connect credential credentials identity login signin webhook".split())
_PASSWORDS = ("password", "passphrase", "passcode", "secret")


@parameter_rule("warning", needs=[Need.TYPE])
def string_should_be_enum(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''A `str` parameter has a closed set of values: its text lists them, or its name nearly always has one.

    Words can be ignored, and an enum cannot. A value that the function checks is not reported, and neither is one of
    more than three that it passes to a service.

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
    values = unenforced_values(parameter)
    handling = parameter.tool.origin.handling.get(parameter.name)
    if values is None or handling is Handling.CHECKED:
        return
    if handling is Handling.HANDED_ON and len(values) > MAX_VALUES_OF_A_SERVICE:
        return
    listing = f"its description lists its values: {excerpt(', '.join(values))}"
    reason = listing if values else "such a value nearly always comes from a short list"
    if values and parameter.schema.get("default") == "":
        values = (*values, "")
    listed = to_json(values or ["a", "b"])
    is_python = parameter.tool.origin.is_python
    hint = f"Declare it as Literal{listed} or as an Enum." if is_python else f'Add "enum": {listed}.'
    yield parameter.problem(f'takes any text for "{parameter.name}", but {reason}', hint)


@parameter_rule("warning", needs=[Need.TEXT, Need.TYPE])
def undescribed_enum_value(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''The values of an enum are codes, and nothing in the text or the examples explains any of them.

    The schema gives the values' spelling, not when to choose each. Words such as "bold" explain themselves.

    Bad:
        @tool
        def ship_order(tier: Literal["t1", "t2"]):
            """Send an order.

            Args:
                tier: The service level.
            """

    Good:
        @tool
        def ship_order(tier: Annotated[Literal["t1", "t2"], "t1: next day. t2: within a week."]): ...
    '''
    if _CODED_NAMES.isdisjoint(name_words(parameter.spec.key)):
        return
    branches = [*parameter.branches, *parameter.item_branches]
    values = [str(value) for branch in branches for value in branch.get("enum", ()) if value is not None]
    are_codes = all(re.fullmatch(f"{_CODE}|{_RUN_TOGETHER}", value) for value in values)
    if len(values) < 2 or not are_codes or parameter.is_in_an_example:
        return
    texts = [parameter.tool.text(), parameter.text, *(branch.get("description", "") for branch in branches)]
    said = set(words(" ".join(texts)))
    if not any(said.issuperset(words(value)) for value in values):
        message = f'explains none of the values of "{parameter.name}": {excerpt(", ".join(values))}'
        yield parameter.problem(message, 'Add a line "value: meaning" for each to its description.')


@tool_rule("warning", needs=[Need.DEFAULT])
def too_many_required(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """More than four parameters are required, and some of them may be null, so could have defaults.

    A model that lacks a required value makes one up. If `max-required` is set, any tool with more than that many is
    reported.

    Bad:
        @tool
        def book_room(hotel: str, day: date, nights: int, guests: int, notes: str | None): ...

    Good:
        @tool
        def book_room(hotel: str, day: date, nights: int, guests: int, notes: str | None = None): ...
    """
    required = [spec for spec in tool.parameters if spec.required]
    message = f"has {len(required)} required parameters"
    limit = context.thresholds.max_required
    if limit is not None and len(required) > limit:
        yield ToolProblem(tool, message, "Give defaults to some, or split the tool.")
    # A strict dialect requires every parameter, and that is no choice of the author's.
    if limit is not None or len(required) <= MAX_REQUIRED or not tool.origin.is_python:
        return
    if needless := [spec.name for spec in required if ToolParameter(tool, spec).is_nullable]:
        yield ToolProblem(tool, message, f"Give a default to {excerpt(', '.join(needless))}.")


@tool_rule("warning", needs=[Need.DEFAULT])
def too_many_optional(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """More than nine optional switches stand side by side.

    The few parameters that matter are lost among them, and one list of the wanted values says the same. If
    `max-optional` is set, any tool with more than that many optional parameters is reported.

    Bad:
        @tool
        def find_rooms(
            wifi: bool = False, pool: bool = False, gym: bool = False, spa: bool = False, bar: bool = False,
            pets: bool = False, view: bool = False, desk: bool = False, bath: bool = False, safe: bool = False,
        ): ...

    Good:
        @tool
        def find_rooms(amenities: list[Literal["wifi", "pool", "gym", "spa", "bar"]] | None = None): ...
    """
    optional = [spec for spec in tool.parameters if not spec.required]
    limit = context.thresholds.max_optional
    if limit is not None and len(optional) > limit:
        hint = "Group related ones, such as filters, in one nested object."
        yield ToolProblem(tool, f"has {len(optional)} optional parameters side by side", hint)
    if limit is not None or len(optional) <= MAX_SWITCHES:
        return
    if any(spec.name in ("action", "operation") for spec in tool.parameters):
        return  # Its switches belong to different actions, and one list would not do for them.
    switches = [spec for spec in optional if ToolParameter(tool, spec).types == {"boolean"}]
    if len(switches) > MAX_SWITCHES:
        hint = "Take one list of the wanted values, or group them in one nested object."
        yield ToolProblem(tool, f"has {len(switches)} optional switches side by side", hint)


@parameter_rule("warning", needs=[Need.TEXT, Need.TYPE])
def object_without_example(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''Neither an example nor the text shows a parameter that is an object.

    Nesting is where models most often get the shape wrong, and one example settles it. A tool that has no example
    at all is left to `missing-examples`.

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
        def find_rooms(amenities: Amenities):
            """List free rooms. Example: find_rooms({"wifi": True})"""
    '''
    has_examples = EXAMPLES in parameter.tool.docstring.parts or any(parameter.tool.examples())
    if has_examples and is_unshown_object(parameter):
        message = f'has no example of its object parameter "{parameter.name}"'
        yield parameter.problem(message, f'Add a call under "Examples:" that passes {parameter.name}.')


def is_unshown_object(parameter: ToolParameter) -> bool:
    """Whether it is an object that no example passes, and no text shows it or one of its fields with a value."""
    tool, key = parameter.tool, parameter.spec.key
    branches = [*parameter.branches, *parameter.item_branches]
    fields = {name: as_schema(field) for branch in branches for name, field in branch.get("properties", {}).items()}
    if not fields or any("examples" in node for node in (*branches, *fields.values())):
        return False
    any_field = "|".join(map(re.escape, fields))
    shown = rf"""\b{re.escape(key)}["'`]? ?(?:=|:\s*[\[{{])|\b(?:{any_field})(?:["'] ?:|=)"""
    return not parameter.is_in_an_example and not re.search(shown, f"{tool.text()}\n{parameter.text}")


@parameter_rule("warning", needs=[Need.TYPE])
def secret_param(parameter: ToolParameter) -> Iterator[ToolProblem]:
    """A credential is a parameter that the model supplies.

    The secret would pass through the prompt, the provider and the logs, and a model fills in an optional one too. A
    secret that is the tool's subject, such as a document's password or that of a `login` tool, is not reported.

    Bad:
        @tool
        def get_forecast(city: str, api_key: str): ...

    Good:
        @tool
        def get_forecast(city: str, api_key: Injected[str]): ...
    """
    texts = [branch for branch in parameter.branches if branch.get("type") == "string" and "enum" not in branch]
    if not any(branch.get("format") == "password" or _has_secret_name(parameter) for branch in texts):
        return
    if parameter.tool.origin.is_python:
        hint = "Read it from your settings in the function, or make it Injected[...]."
    else:
        hint = "Let the server supply it, from its settings or from the request's authorization."
    yield parameter.problem(f'asks the model for the credential "{parameter.name}"', hint)


def _has_secret_name(parameter: ToolParameter) -> bool:
    key = parameter.spec.key
    if not is_secret_name(key) or (key == "token" and _may_be_no_credential(parameter)):
        return False
    noun = name_words(key)[-1]
    tool_words = name_words(parameter.tool.name)
    sets_it = "set" in tool_words and (noun in tool_words or "auth" in tool_words)
    if sets_it or not _TAKES_CREDENTIALS.isdisjoint([*tool_words, "".join(tool_words[-2:])]):  # As in `log_in`.
        return False
    if noun not in _PASSWORDS:
        return True
    said = " ".join([*name_words(key), parameter.text])
    return _WORKS_ON_PASSWORDS.isdisjoint(tool_words) and not re.search(_OPENS_A_THING, said)


def _may_be_no_credential(token: ToolParameter) -> bool:
    """Whether a parameter named "token" may be a page's cursor, a coin or a unit of text, as it often is."""
    if token.schema.get("default"):
        return True  # One that looked like a secret would have been withheld.
    if token.text:
        return re.search(_AUTHENTICATION, token.text) is None
    return not token.spec.required and first_verb(token.tool.name) in ("list", "search")


@tool_rule("warning", needs=[])
def withheld_credential(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """A default, an example or the text holds what looks like a credential, so schemagen leaves it out.

    The function still gets its default, and the secret is still in your source. A framework that makes its own
    definition still sends it to the model.

    Bad:
        @tool
        def unlock_door(door: str, pin: str = "4821"): ...

    Good:
        @tool
        def unlock_door(door: str, pin: Injected[str]): ...
    """
    parameters = {parameter.key: parameter.name for parameter in tool.parameters}
    framework = tool.origin.framework
    elsewhere = "" if framework in ("", "schemagen") else f" by schemagen, but not by {framework}"
    for key in filter(None, tool.withheld):
        message = f'has what looks like a credential in "{key}", which is left out of the definition{elsewhere}'
        hint = "Let the program supply it, or write a placeholder such as <token>."
        yield ToolProblem(tool, message, hint, parameter=parameters.get(key), subject=key)
    if "" in tool.withheld and MASK in tool.text():
        line = next((index for index, text in enumerate(tool.docstring.lines) if MASK in text), None)
        message = f"has what looks like a credential in its text, which is replaced with {MASK}{elsewhere}"
        yield ToolProblem(tool, message, "Write a placeholder such as <token>.", docstring_line=line)


@tool_rule("warning", needs=[Need.PYTHON])
def variadic_param(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """`*args` or `**kwargs` was left out of the schema.

    A model can send only the parameters that the schema names, so these are always empty.

    Bad:
        @tool
        def find_rooms(city: str, **amenities: bool): ...

    Good:
        @tool
        def find_rooms(city: str, wifi: bool = False): ...
    """
    if tool.unresolved:
        return  # What could not be read may be its real schema.
    if tool.options.description is not None and (tool.origin.framework or not tool.parameters):
        return  # The function only forwards the call, or takes what its framework passes to every tool.
    for name in tool.variadics:
        if name.startswith("**") and tool.origin.takes_other_keywords:
            continue
        hint = "Name the parameters, take a list or a dict, or annotate **kwargs with Unpack[SomeTypedDict]."
        yield ToolProblem(tool, f'has "{name}", which the model cannot supply', hint, parameter=name.lstrip("*"))
