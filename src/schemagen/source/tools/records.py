"""Dict displays and calls with keywords, taken apart without understanding them as a whole."""

import ast

from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, LiveValue
from schemagen.source.tools.registrations import ScopedExpr


def written_entries(written: ScopedExpr) -> dict[str, ScopedExpr]:
    """The entries of a dict display that have a text as their key, or the keywords of a call."""
    node, scope = written
    entries = {}
    if isinstance(node, ast.Call):
        entries = {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                entries[key.value] = value
    return {key: ScopedExpr(value, scope) for key, value in entries.items()}


def all_entries(resolver: Resolver, written: ScopedExpr) -> dict[str, ScopedExpr] | None:
    """The entries of a dict display or a call, or of a variable that surely holds one. None unless all are known."""
    symbol = resolver.follow(written.node, written.scope)
    if isinstance(symbol, LiveValue):
        values = symbol.value
        if not isinstance(values, dict):
            values = getattr(values, "__dict__", {})
        return {key: constant_at(value, written) for key, value in values.items()}
    if isinstance(symbol, Assignment) and not symbol.doubt:
        written = ScopedExpr(symbol.value, symbol.scope)
    entries = written_entries(written)
    match written.node:
        case ast.Call(args=[], keywords=keywords) if entries and len(entries) == len(keywords):
            return entries
        case ast.Dict(keys=keys) if len(entries) == len(keys):
            return entries
    return None


def constant_at(value: object, place: ScopedExpr) -> ScopedExpr:
    """An expression that has a value which is at hand, and the place of another."""
    return ScopedExpr(ast.copy_location(ast.Constant(value), place.node), place.scope)  # type: ignore[arg-type]
