"""What a registration's arguments say of a tool."""

import ast
from collections.abc import Mapping
from typing import Any, NamedTuple

from schemagen.annotations.names import Unknown
from schemagen.docstrings.vocabulary import normal_title
from schemagen.frameworks import Delivery, Option
from schemagen.frameworks._delivery import SENDS_NOTHING
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.model import Options, Unresolved, parse_require
from schemagen.readers.declaration import HINTS, Policy, options_in_annotations
from schemagen.readers.json_text import NotJsonError, plain_json
from schemagen.source.names.environment import STATIC
from schemagen.source.scoping.scopes import Assignment, Function
from schemagen.source.tools.registrations import SPREAD, Registration, ScopedExpr, constant_at, written_entries
from schemagen.source.values.evaluation import shown
from schemagen.source.values.evaluator import Evaluator
from schemagen.syntax import FunctionNode, dotted_name, last_name, parameter_nodes

_TEXTS = (Option.NAME, Option.DESCRIPTION, Option.TITLE)
_SWITCHES = (
    Option.CONTEXT_NAME,
    Option.TAKES_CONTEXT,
    Option.SENDS_DOCSTRING,
    Option.PARSES_DOCSTRING,
    Option.IS_STRICT,
)
_NAME_LISTS = ("require", "set_require", "set_omit", Option.HIDDEN)
_ONLY_OURS = ("extra", "strict")
_READ = (*_TEXTS, *HINTS, *_SWITCHES, *_NAME_LISTS, *_ONLY_OURS, SPREAD)


class Settings(NamedTuple):
    """What a registration's arguments come to."""

    options: Options
    policy: Policy
    hidden: frozenset[str]
    """The parameters that the framework supplies, whatever their types."""
    schema: ScopedExpr | None
    """What declares the parameters in place of the signature."""
    description: ScopedExpr | None
    delivery: Delivery | None
    unsent_options: tuple[str, ...]
    """Those of `@tool`'s options that the framework is not given too."""
    unread: frozenset[str]
    """The options whose values are not known."""
    unresolved: tuple[Unresolved, ...]
    unread_hints: tuple[Unresolved, ...]
    takes_other_keywords: bool
    """Whether the framework lets the model give `**kwargs`."""
    is_overridable: bool
    """Whether the description is only a default, which the program that makes the tool may replace."""


def read_settings(evaluator: Evaluator, registration: Registration, policy: Policy, *, overrides_set: bool) -> Settings:
    """Evaluate a registration's options. `overrides_set` says that the user chose `policy.require` over a set's."""
    written = _flattened(evaluator, registration)
    default_description = _default_description(evaluator, written.get(Option.DESCRIPTION))
    if default_description:
        written[Option.DESCRIPTION] = default_description
    values: dict[str, Any] = {}
    unresolved: dict[str, tuple[Unresolved, ...]] = {}
    for name, expression in written.items():
        if name not in _READ or (name in _ONLY_OURS and not _is_in_marker(expression, registration, evaluator)):
            continue
        value, gaps = evaluator.read(expression.node, expression.scope)
        if not gaps and (fault := _fault(name, value)):
            gaps = (expression.unresolved(fault),)
        if gaps:
            unresolved[name] = gaps
        elif value is not None:
            values[name] = value

    if "set_require" in values and not overrides_set:
        policy = policy._replace(require=parse_require(values["set_require"]))
    hints = written.get("annotations")
    marked = [name for name in (*_TEXTS, *HINTS) if name in values]
    return Settings(
        options=_options(values, registration),
        policy=policy._replace(omit=policy.omit | frozenset(map(normal_title, values.get("set_omit", ())))),
        hidden=_hidden_parameters(values, registration, evaluator),
        schema=written.get(Option.SCHEMA),
        description=written.get(Option.DESCRIPTION),
        delivery=_delivery(values, registration),
        unsent_options=tuple(str(name) for name in marked if _is_in_marker(written[name], registration, evaluator)),
        unread=frozenset(unresolved),
        unresolved=tuple(gap for gaps in unresolved.values() for gap in gaps),
        unread_hints=(hints.unresolved(f"its annotations {shown(hints.node)} are computed"),) if hints else (),
        takes_other_keywords=registration.framework.takes_other_keywords or values.get(Option.IS_STRICT) is False,
        is_overridable=default_description is not None,
    )


def _default_description(evaluator: Evaluator, written: ScopedExpr | None) -> ScopedExpr | None:
    """`TEXT` in `overrides.get("name", TEXT)` or `override or TEXT`, where a factory's caller gives the override."""
    if evaluator.resolver.environment is not STATIC:
        return None  # What is read after importing is taken for sure, and exported.
    match written:
        case ScopedExpr(
            ast.Call(ast.Attribute(override, "get"), [_, default]) | ast.BoolOp(ast.Or(), [override, default]), scope
        ):
            pass
        case _:
            return None
    if isinstance(default, ast.Constant) and not default.value:
        return None  # `tool.description or ""` has no text of its own.
    variable = dotted_name(override).partition(".")[0]
    is_local = scope.owner_of(variable).parent is not None
    return ScopedExpr(default, scope) if is_local and evaluator.read(override, scope).unresolved else None


def _options(values: Mapping[str, Any], registration: Registration) -> Options:
    given: dict[str, Any] = {str(name): str.__str__(values[name]) for name in _TEXTS if name in values}
    if registration.framework is not SCHEMAGEN:  # Frameworks take an empty text for none.
        given = {name: text for name, text in given.items() if text}
    written_name = given.get("name") or getattr(registration.node, "name", "")
    sent_name = registration.framework.sent_name(written_name)
    if sent_name != written_name and ("name" in given or isinstance(registration.node, FunctionNode)):
        given["name"] = sent_name
    given |= {name: values[name] for name in (*HINTS, "strict") if name in values}
    if "require" in values:
        given["require"] = tuple(values["require"])
    if "extra" in values:
        given["extra"] = plain_json(values["extra"])
    return Options(**given)


def _hidden_parameters(values: Mapping[str, Any], registration: Registration, evaluator: Evaluator) -> frozenset[str]:
    framework, function = registration.framework, registration.function
    hidden = {*values.get(Option.HIDDEN, ()), *framework.injected_names}
    if isinstance(values.get(Option.CONTEXT_NAME), str):
        hidden.add(values[Option.CONTEXT_NAME])
    if function is None:
        return frozenset(hidden)
    parameters = parameter_nodes(function.node)
    if registration.is_method:
        del parameters[:1]
    for first in parameters[:1]:
        is_declared = values.get(Option.TAKES_CONTEXT)
        if is_declared or (registration.takes_context and _may_be_context(first, function, evaluator)):
            hidden.add(first.arg)
    untyped = {parameter.arg for parameter in parameters if parameter.annotation is None}
    return frozenset(hidden | untyped.intersection(framework.injected_if_untyped))


def _may_be_context(parameter: ast.arg, function: Function, evaluator: Evaluator) -> bool:
    """Whether a parameter has no type, or one that only the framework knows. Any other is the model's to give."""
    if parameter.annotation is None:
        return True
    annotation, _ = evaluator.read(parameter.annotation, function.scope, as_type=True)
    return isinstance(annotation, Unknown) or annotation is Any


def _delivery(values: Mapping[str, Any], registration: Registration) -> Delivery | None:
    framework = registration.framework
    if not values.get(Option.SENDS_DOCSTRING, True):
        return SENDS_NOTHING
    return framework.delivery if values.get(Option.PARSES_DOCSTRING, framework.parses_docstring) else None


def _is_in_marker(option: ScopedExpr, registration: Registration, evaluator: Evaluator) -> bool:
    """Whether an option is an argument of our own `@tool`."""
    if registration.framework is SCHEMAGEN:
        return True
    for decorator in getattr(registration.node, "decorator_list", ()):
        if isinstance(decorator, ast.Call) and any(keyword.value is option.node for keyword in decorator.keywords):
            symbol = evaluator.resolver.identify(decorator.func, registration.scope)
            return getattr(symbol, "dotted", "").startswith("schemagen.")
    return False


def _fault(name: str, value: Any) -> str | None:
    """Why an option cannot have this value."""
    if name == SPREAD:
        return "its options are spread from a mapping"
    if value is None:
        return None
    if name in _TEXTS and not isinstance(value, str):
        return f"its {name} is not text"
    if name in (*HINTS, "strict") and not isinstance(value, bool):
        return f"its {name} is not True or False"
    if name in _NAME_LISTS and not _is_list_of_names(value):
        return f"its {name.removeprefix('set_')} is not a list of names"
    try:
        if name == "extra":
            plain_json(value)
        if name.endswith("require"):
            parse_require(value)
    except (ValueError, NotJsonError) as error:
        return str(error)
    return None


def _is_list_of_names(value: Any) -> bool:
    return isinstance(value, list | tuple | set | frozenset | dict) and all(isinstance(item, str) for item in value)


def _flattened(evaluator: Evaluator, registration: Registration) -> dict[str, ScopedExpr]:
    """The options, in which `**{...}`, a metadata object and MCP's `annotations=` give way to what they hold."""
    framework = registration.framework
    options = dict(registration.options)
    for holder in (Option.METADATA, SPREAD):
        if holder not in options:
            continue
        written = options.pop(holder)
        entries = _all_entries(evaluator, written)
        if entries is None:
            options[SPREAD] = written
        else:
            options |= {framework.option_for(name): value for name, value in entries.items()}
    if "annotations" in options and (entries := _all_entries(evaluator, options["annotations"])) is not None:
        del options["annotations"]
        annotations = options_in_annotations(entries)
        title = options.get("title") or annotations.get("title")
        options |= annotations
        if title:
            options["title"] = title
    if Option.HIDDEN in options and (bound := _all_entries(evaluator, options[Option.HIDDEN])):
        options[Option.HIDDEN] = constant_at(tuple(bound), options[Option.HIDDEN])  # The values need not be known.
    return options


def _all_entries(evaluator: Evaluator, written: ScopedExpr) -> dict[str, ScopedExpr] | None:
    """The entries of a dict or the fields of an object, as written or else by value. None unless all are known."""
    symbol = evaluator.resolver.follow(*written)
    literal = ScopedExpr(symbol.value, symbol.scope) if isinstance(symbol, Assignment) and not symbol.doubt else written
    entries = written_entries(literal)
    match literal.node:
        case ast.Dict(keys=keys) if len(entries) == len(keys):
            return entries
        case ast.Call(func=maker, args=[], keywords=keywords) if len(entries) == len(keywords):
            if last_name(maker) == "dict" or last_name(maker)[:1].isupper():  # A class, whose fields they are.
                return entries
    value, gaps = evaluator.read(*written)
    members = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return None if gaps else {key: constant_at(member, written) for key, member in members.items()}
