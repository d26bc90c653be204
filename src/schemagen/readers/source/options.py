"""What a registration's arguments say of a tool."""

import ast
from dataclasses import replace
from typing import Any, NamedTuple

from schemagen.docstrings.vocabulary import normal_title
from schemagen.frameworks import Delivery
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.model import Options, Span, Unresolved, parse_require
from schemagen.readers.declaration import Policy
from schemagen.readers.source.evaluator import Evaluator
from schemagen.readers.source.registrations import Registration, ScopedExpr
from schemagen.readers.source.scopes import Assignment, LiveValue
from schemagen.syntax import parameter_nodes
from schemagen.text import name_words

_TEXT_OPTIONS = ("name", "description", "title")
_HINTS = ("read_only", "destructive", "idempotent", "open_world")
_NAME_LISTS = ("require", "set_require", "set_omit", "exclude_args")


class Settings(NamedTuple):
    options: Options
    policy: Policy
    hidden: frozenset[str]
    arguments_model: Any
    delivery: Delivery | None
    unread: frozenset[str]
    unresolved: tuple[Unresolved, ...]


def read_settings(evaluator: Evaluator, registration: Registration, policy: Policy, *, overrides_set: bool) -> Settings:
    """`overrides_set` says that the user chose `policy.require`, so a `Toolset`'s own gives way."""
    framework = registration.framework
    switch, is_on = "parse_docstring", framework.parses_docstring
    values: dict[str, Any] = {}
    gaps: list[Unresolved] = []
    unread = set()
    for name, written in _spread(evaluator, registration).items():
        if name in (*_TEXT_OPTIONS, *_HINTS, *_NAME_LISTS, "args_schema", "**", switch):
            value, found = evaluator.read(*written)
            if not found and (fault := _fault(name, value)):
                found = (Unresolved(fault, str(written.scope.module.path), Span.at(written.node.lineno, 1)),)
            gaps += found
            if found:
                unread.add(name)
            elif value is not None:
                values[name] = value

    if "set_require" in values and not overrides_set:
        policy = replace(policy, require=parse_require(values["set_require"]))
    policy = replace(policy, omit=policy.omit | frozenset(map(normal_title, values.get("set_omit", ()))))
    texts: dict[str, Any] = {name: str.__str__(values[name]) for name in _TEXT_OPTIONS if name in values}
    if framework is not SCHEMAGEN and not texts.get("description"):
        texts.pop("description", None)  # Frameworks take an empty one for none.
    required = tuple(values["require"]) if "require" in values else None
    hints: dict[str, Any] = {name: values[name] for name in _HINTS if name in values}
    options = Options(require=required, **texts, **hints)
    hidden = frozenset([*values.get("exclude_args", ()), *framework.injected_names])
    untyped = {parameter.arg for parameter in parameter_nodes(registration.node) if parameter.annotation is None}
    hidden |= untyped.intersection(["ctx", "tool_context"])
    delivery = framework.delivery if values.get(switch, is_on) else None
    return Settings(options, policy, hidden, values.get("args_schema"), delivery, frozenset(unread), tuple(gaps))


def _fault(name: str, value: Any) -> str | None:
    if name == "**":
        return "its options are spread from a mapping"
    if value is None:
        return None
    if name in _TEXT_OPTIONS and not isinstance(value, str):
        return f"its {name} is not text"
    if name in _HINTS and not isinstance(value, bool):
        return f"its {name} is not True or False"
    if name in _NAME_LISTS and not (
        isinstance(value, list | tuple | set | frozenset) and all(isinstance(item, str) for item in value)
    ):
        return f"its {name.removeprefix('set_')} is not a list of names"
    try:
        parse_require(value if name.endswith("require") else ())
    except ValueError as error:
        return str(error)
    return None


def _spread(evaluator: Evaluator, registration: Registration) -> dict[str, ScopedExpr]:
    """The options, with those inside `**{...}` and MCP's `annotations=` brought up beside the others."""
    options = dict(registration.options)
    if "**" in options and (spread := _items_of(evaluator, options["**"])) is not None:
        del options["**"]
        options |= spread
    if "annotations" in options:
        given = _items_of(evaluator, options["annotations"]) or {}
        hints = {"_".join(name_words(key)).removesuffix("_hint"): written for key, written in given.items()}
        options = {name: hints[name] for name in (*_HINTS, "title") if name in hints} | options
    return options


def _items_of(evaluator: Evaluator, written: ScopedExpr) -> dict[str, ScopedExpr] | None:
    """The entries of a dict display or the keywords of a call, which need not be understood as a whole."""
    node, scope = written
    if isinstance(symbol := evaluator.resolver.follow(node, scope), Assignment) and not symbol.doubt:
        node, scope = symbol.value, symbol.scope
    elif isinstance(symbol, LiveValue):
        known = symbol.value if isinstance(symbol.value, dict) else getattr(symbol.value, "__dict__", {})
        return {key: ScopedExpr(ast.copy_location(ast.Constant(value), node), scope) for key, value in known.items()}
    if isinstance(node, ast.Call) and not node.args and node.keywords and all(keyword.arg for keyword in node.keywords):
        return {str(keyword.arg): ScopedExpr(keyword.value, scope) for keyword in node.keywords}
    if isinstance(node, ast.Dict) and all(isinstance(key, ast.Constant) for key in node.keys):
        keys = (str(key.value) for key in node.keys if isinstance(key, ast.Constant))
        return {key: ScopedExpr(value, scope) for key, value in zip(keys, node.values, strict=True)}
    return None
