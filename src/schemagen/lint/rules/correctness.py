"""What would make a definition wrong, or make a provider refuse it."""

import re
from collections.abc import Iterator
from typing import Any

from schemagen._util.text import did_you_mean
from schemagen.json_schema.walk import JsonPath, dotted, property_at, transform, without
from schemagen.lint.parameter import ToolParameter, names_in
from schemagen.lint.rule import Need, RuleContext, or_adapt, parameter_rule, set_rule, tool_rule
from schemagen.model import REQUIRABLE, Entry, Schema, Severity, ToolProblem, ToolSpec

_ACCEPTED_SOMEWHERE = r"[A-Za-z0-9_.-]{1,128}|[A-Za-z_][A-Za-z0-9_.:-]{0,63}"


def _error_unless_lenient(tool: ToolSpec) -> Severity:
    """With `require=()`, the author has asked for the docstring to be taken as it is."""
    return "warning" if tool.require.isdisjoint(REQUIRABLE) else "error"


@parameter_rule("error", needs=[Need.PYTHON])
def missing_annotation(parameter: ToolParameter) -> Iterator[ToolProblem]:
    """A parameter has no type.

    The model would be told that any value will do, and the function would get whatever it sent.

    Bad:
        @tool
        def get_order(number): ...

    Good:
        @tool
        def get_order(number: int): ...
    """
    if parameter.spec.annotated:
        return
    if parameter.name in ("self", "cls"):
        hint = "Pass the method of an instance, or use Toolset.collect(instance)."
    else:
        hint = f'Annotate it, as in "{parameter.name}: str", or as Injected[...] if the program supplies it.'
    yield parameter.problem(f'has no type for its parameter "{parameter.name}"', hint)


@tool_rule("error", needs=[Need.PYTHON])
def unsupported_type(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """A parameter's type has no JSON form, or passes a limit of size or nesting.

    A model can only send JSON. A connection, a callback or an instance of a plain class must come from the program.

    Bad:
        class Database: ...

        @tool
        def get_order(number: int, db: Database): ...

    Good:
        class Database: ...

        @tool
        def get_order(number: int, db: Injected[Database]): ...
    """
    hint = (
        "Use a JSON type, an enum, a dataclass, a TypedDict or a pydantic model; "
        "or write Injected[...] if the program supplies the value."
    )
    for name, reason in [(each.name, each.unsupported) for each in tool.parameters if each.unsupported]:
        yield ToolProblem(tool, f'has a parameter "{name}" that {reason}', hint, parameter=name)
    if tool.origin.returns_pydantic_1:  # Every call would fail once the function had run.
        hint = "Import BaseModel and Field from pydantic, not from pydantic.v1."
        yield ToolProblem(tool, "has a return type that uses pydantic 1", hint, subject="return")


@tool_rule("error", needs=[Need.PYTHON], misleads=True)
def injected_exposed(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """`Injected` stands where nothing hides it: on a field, or on a tool that a framework registers itself.

    The model is shown the value and can set it, and so can choose its own user id. Only schemagen knows the marker,
    and only on a function's own parameters. `adapt` gives a framework the tool without them.

    Bad:
        class Search(BaseModel):
            text: str
            user: Injected[str]

        @tool
        def find_orders(search: Search): ...

    Good:
        @tool
        def find_orders(text: str, user: Injected[str]): ...
    """
    for name in tool.origin.exposed_injected:
        message = f'marks "{name}" as Injected, but {tool.origin.framework} shows it to the model, which can set it'
        hint = or_adapt("Take the value from the framework's own context.", tool)
        yield ToolProblem(tool, message, hint, parameter=name)
    for parameter in tool.parameters:
        if parameter.injected_field:
            message = f'marks the field "{parameter.injected_field}" as Injected, but the model can set any field'
            yield ToolProblem(tool, message, "Make it a parameter of the function itself.", parameter=parameter.name)


@tool_rule("error", needs=[Need.TYPE], misleads=True)
def invalid_example(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''An example's arguments do not fit the tool.

    Models copy examples, so a wrong one teaches the wrong call, and Anthropic refuses a request that holds one. With
    `require=()` this is a warning, and the example stays in the description as prose.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Examples:
                get_order(numbr=1042)
            """

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order. Example: get_order(number=1042)"""
    '''
    if not tool.wrong_examples or any(parameter.unsupported for parameter in tool.parameters):
        return
    for example in tool.wrong_examples:
        message = f"has an example that does not fit: {example.reason}"
        hint = "Correct the example, or the parameters if the example is right."
        yield ToolProblem(tool, message, hint, docstring_line=example.line, severity=_error_unless_lenient(tool))


@tool_rule("error", needs=[], misleads=True)
def unknown_param(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''The docstring describes a parameter that the function lacks.

    It was usually renamed or removed, and the model is being told about something that it cannot send. An entry for
    a field of one of the parameters is fine. With `require=()`, or where only `**kwargs` would take the name, this is
    a warning, and the entry stays in the description as prose.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Args:
                order_id: As printed on the receipt.
            """

    Good:
        @tool
        def get_order(number: Annotated[int, "As printed on the receipt."]): ...
    '''
    has_kwargs = any(name.startswith("**") for name in tool.variadics)
    if has_kwargs and tool.origin.takes_other_keywords:
        return
    for entry in _stray_entries(tool):
        message = f'describes a parameter "{entry.name}" that it does not have'
        if has_kwargs:
            severity: Severity = "warning"
            hint = "The model cannot send what only **kwargs takes. Name the parameter, or use Unpack[SomeTypedDict]."
        else:
            severity = _error_unless_lenient(tool)
            hint = "Rename or remove the entry." + did_you_mean(entry.name, [each.name for each in tool.parameters])
        yield ToolProblem(tool, message, hint, docstring_line=entry.start, subject=entry.name, severity=severity)


def _stray_entries(tool: ToolSpec) -> list[Entry]:
    """The entries that name neither a parameter, nor a field or an enum value within one."""
    if not tool.unknown_entries:
        return []
    has_only_unknown_entries = len(tool.unknown_entries) == len(tool.docstring.entries)
    parameters = [ToolParameter(tool, parameter) for parameter in tool.parameters]
    if has_only_unknown_entries and any(map(_may_hold_any_key, parameters)):
        return []
    shown_keys = {key for parameter in parameters for key in re.findall(r"""["'](\w+)["'] ?:""", parameter.text)}
    inner_names = names_in(tool.input_schema) | shown_keys
    unknown = [entry for entry in tool.unknown_entries if entry.name.partition(".")[0] not in inner_names]
    # An entry may only label some real parameters, as in "video: format (short, long), style".
    keys = tool.input_schema["properties"]
    return [entry for entry in unknown if re.split(r" \(|,|\n", entry.text, maxsplit=1)[0] not in keys]


def _may_hold_any_key(parameter: ToolParameter) -> bool:
    if parameter.spec.type_unread:
        return True
    return any(branch.get("type") == "object" and "properties" not in branch for branch in parameter.branches)


@tool_rule("error", needs=[Need.NAME])
def invalid_name(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """No provider that has a rule for names takes this one.

    Up to 64 ASCII letters, digits and underscores, not starting with a digit, suit every provider.

    Bad:
        @tool(name="get order")
        def get_order(): ...

    Good:
        @tool(name="get_order")
        def get_order(): ...
    """
    if re.fullmatch(_ACCEPTED_SOMEWHERE, tool.name):
        return
    sample = '@tool(name="get_order")' if tool.origin.is_python else '"get_order"'
    hint = f"Name it with up to 64 ASCII letters, digits and underscores, as in {sample}."
    yield ToolProblem(tool, "is not a name that providers take", hint)


@set_rule("error", needs=[Need.NAME])
def duplicate_name(context: RuleContext) -> Iterator[ToolProblem]:
    """Two tools of one set have the same name.

    A call names its tool and nothing else, so one of the two could never be reached. It stays an error whatever
    `[tool.schemagen.severity]` says.

    Bad:
        @tool(name="find_orders")
        def find_by_customer(): ...

        @tool(name="find_orders")
        def find_by_date(): ...

    Good:
        @tool
        def find_orders_by_customer(): ...

        @tool
        def find_orders_by_date(): ...
    """
    by_name: dict[str, list[ToolSpec]] = {}
    for tool in context.tools:
        namesakes = by_name.setdefault(tool.name, [])
        # Two namesakes that each stand under a condition are most likely alternatives.
        rivals = (other for other in namesakes if not (other.origin.is_conditional and tool.origin.is_conditional))
        first = next((other for other in rivals if context.are_sent_together(other, tool)), None)
        if first is None:
            namesakes.append(tool)
            continue
        message = f"is also the name of the tool at {first.places.shown}"
        other_way = ", or give it another name with @tool(name=...)" if tool.origin.is_python else ""
        yield ToolProblem(tool, message, f"Rename one of them{other_way}.")


@set_rule("error", needs=[])
def provider_limit(context: RuleContext) -> Iterator[ToolProblem]:
    """A tool, or the set, cannot be expressed for a provider chosen with `--provider`.

    The provider would refuse the request. The limits are on recursion, names, nesting, enum sizes, the number of
    tools and Anthropic's strict budgets. It stays an error whatever `[tool.schemagen.severity]` says. The samples are
    for `--provider anthropic-strict`.

    Bad:
        class Comment(BaseModel):
            replies: list["Comment"]

        @tool
        def post_thread(root: Comment): ...

    Good:
        class Comment(BaseModel):
            parent_id: int

        @tool
        def post_thread(comments: list[Comment]): ...
    """
    for provider in context.providers:
        from schemagen.providers import limit_problems  # A cached check needs the rules' names, and no provider.

        yield from limit_problems(context.tools, provider)


@tool_rule("error", needs=[])
def invalid_schema(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """A schema that was written by hand or read from JSON is no JSON Schema.

    Providers refuse every request that holds it. The tool's parameters are not checked until it is mended.

    Bad:
        from mcp.types import Tool

        ORDER = Tool(name="get_order", inputSchema={"type": "object", "properties": {"id": {"type": "int"}}})

    Good:
        from mcp.types import Tool

        ORDER = Tool(name="get_order", inputSchema={"type": "object", "properties": {"id": {"type": "integer"}}})
    """
    for fault in tool.origin.schema_faults[:1]:
        keys = [key for key in tool.places.parameters if fault.startswith(f"at properties.{key}")]
        hint = "Mend the schema. Any draft of JSON Schema will do."
        yield ToolProblem(tool, f"has an invalid schema: {fault}", hint, parameter=max(keys, key=len, default=None))


@set_rule("warning", needs=[])
def schema_refused(context: RuleContext) -> Iterator[ToolProblem]:
    """A provider chosen with `--provider` would refuse an MCP server's schema as it is listed.

    Many hosts forward it unconverted, so every request fails. The samples are for `--provider openai`.

    Bad:
        from mcp.types import Tool

        TAG = Tool(name="set_tags", inputSchema={"type": "object", "properties": {"tags": {"type": "array"}}})

    Good:
        from mcp.types import Tool

        TAGS = {"type": "array", "items": {"type": "string"}}
        TAG = Tool(name="set_tags", inputSchema={"type": "object", "properties": {"tags": TAGS}})
    """
    for tool in context.tools if context.providers else ():
        if tool.origin.is_served_over_mcp and not tool.origin.schema_faults and not tool.unresolved:
            yield from _refusal_problems(tool, context)


def _refusal_problems(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """One problem for each refusal, which names all the providers that share it."""
    from schemagen.providers import get_provider, refusals_of  # A cached check needs no provider.

    written = tool.origin.written_schema
    schema = transform(tool.input_schema, _without_our_additions) if written is None else written
    refusers: dict[tuple[JsonPath, Any], list[str]] = {}
    # A host that asks for strict mode converts the schema first, so only the plain twin's refusals count.
    for name in dict.fromkeys(get_provider(name).api for name in context.providers if name != "mcp"):
        dialect = get_provider(name).dialect
        dialect = dialect._replace(root_checks=dialect.root_checks + dialect.reported_root_checks)
        for found in refusals_of(schema, dialect):
            refusers.setdefault(found, []).append(name)
    names = {parameter.key: parameter.name for parameter in tool.parameters}
    for (path, refusal), providers in refusers.items():
        where = f"at {dotted(path)}, " if path else ""
        message = f"would be refused by {', '.join(providers)} as it is listed: {where}{refusal.problem}"
        yield ToolProblem(tool, message, refusal.hint, parameter=names.get(property_at(path)), subject=dotted(path))


def _without_our_additions(node: Schema) -> Schema:
    """A node of a function's schema, less what a framework would not write."""
    return without(node, "additionalProperties") if node.get("additionalProperties") is False else node
