"""The names in a function's return type, which are far quicker to find than its schema."""

import ast

from schemagen._util.text import identifiers
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Class, Function, Scope
from schemagen.syntax import dotted_name


def result_names(function: Function, resolver: Resolver) -> frozenset[str]:
    """The fields and enum values of the project's classes in a return type, at any depth."""
    names: set[str] = set()
    seen: set[Assignment | Class] = set()
    pending: list[tuple[ast.AST, Scope]] = [(function.node.returns, function.scope)] if function.node.returns else []
    while pending:
        annotation, scope = pending.pop()
        for node in ast.walk(annotation):
            symbol = resolver.identify(node, scope) if isinstance(node, ast.Name | ast.Attribute) else None
            if isinstance(node, ast.Constant) and isinstance(node.value, str):  # A `Literal`'s value, or a type.
                names.add(node.value)
                pending += [
                    (ast.copy_location(ast.Name(name, ast.Load()), node), scope) for name in identifiers(node.value)
                ]
            elif isinstance(symbol, Assignment) and symbol not in seen:
                seen.add(symbol)
                pending.append((symbol.value, symbol.scope))
            elif isinstance(symbol, Class) and symbol not in seen:
                seen.add(symbol)
                fields = [each for each in symbol.node.body if isinstance(each, ast.AnnAssign)]
                members = [each.value for each in symbol.node.body if isinstance(each, ast.Assign)]
                names.update(dotted_name(field.target) for field in fields)
                parts = [*symbol.node.bases, *members, *(field.annotation for field in fields)]
                pending += [(part, symbol.scope) for part in parts]
    return frozenset(names)
