"""The names in a function's return type, which are far quicker to find than its schema."""

import ast
import contextlib

from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Class, Function, Scope
from schemagen.syntax import dotted_name, parse_expression

MAX_TYPE_PARTS = 5_000


def result_names(function: Function, resolver: Resolver) -> frozenset[str]:
    """The fields and enum values of the project's classes in a return type, at any depth."""
    names: set[str] = set()
    pending: list[tuple[ast.AST | None, Scope]] = [(function.node.returns, function.scope)]
    seen: set[Assignment | Class] = set()
    for _ in range(MAX_TYPE_PARTS):
        if not pending:
            break
        node, scope = pending.pop()
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.islower():
            names.add(node.value)  # It is a value of a `Literal`.
            continue
        if not isinstance(node, ast.Name | ast.Attribute):
            pending += [(part, scope) for part in _parts_of(node)]
            continue
        symbol = resolver.identify(node, scope)
        if not isinstance(symbol, Assignment | Class) or symbol in seen:
            continue
        seen.add(symbol)
        if isinstance(symbol, Assignment):
            pending.append((symbol.value, symbol.scope))
            continue
        pending += [(base, symbol.scope) for base in symbol.node.bases]
        for statement in symbol.node.body:
            match statement:
                case ast.AnnAssign(target=target, annotation=annotation):
                    names.add(dotted_name(target))
                    pending.append((annotation, symbol.body))
                case ast.Assign(value=ast.Constant(value=str(text))):
                    names.add(text)
    return frozenset(names)


def _parts_of(annotation: ast.AST | None) -> list[ast.expr]:
    """The types that an annotation is made of."""
    match annotation:
        case ast.Subscript(value=generic, slice=inside):
            return [generic, inside]
        case ast.Tuple(elts=arguments):
            return arguments
        case ast.BinOp(left=left, right=right):
            return [left, right]
        case ast.Constant(value=str(text)):
            with contextlib.suppress(SyntaxError):
                parsed = parse_expression(text)
                return [ast.copy_location(parsed, annotation)]
    return []
