"""What a variable is given after its first value: other values, and further items."""

import ast
from collections.abc import Iterator

from schemagen.source.discovery.candidates import Candidate
from schemagen.source.names.choosing import is_unconditional, runs_before
from schemagen.source.scoping.scopes import Assignment, Doubt, Function, Scope
from schemagen.source.tools.registrations import ScopedExpr


def values_assigned(start: Candidate, name: str, scope: Scope) -> list[Candidate]:
    """Each value that a variable is given. One that is made from the variable itself leads back to it only once."""
    candidates = []
    for binding in scope.bindings.get(name, ()):
        if isinstance(binding.target, Assignment) and not _is_inside(start.node, binding.target.value):
            candidates.append(start.at(binding.target.value, scope).perhaps())
    return candidates


def _is_inside(inner: ast.expr, outer: ast.expr) -> bool:
    return any(node is inner for node in ast.walk(outer))


def last_assignment(start: Candidate, function: Function) -> list[Candidate] | None:
    """What a function's name surely holds after a statement such as `f = partial(f, "prod")`."""
    use = None
    if start.scope is function.scope:
        use = start.node
    bindings = [binding for binding in function.scope.bindings.get(function.node.name, ()) if runs_before(binding, use)]
    if not bindings or not is_unconditional(bindings[-1], function.scope):
        return None
    last = bindings[-1].target
    if not isinstance(last, Assignment):
        return None
    return [start._replace(variables=start.variables[:-1]).inside(last.value, last.scope)]


def additions_to(variable: Assignment) -> Iterator[ScopedExpr]:
    """The collections that `append`, `insert`, `extend` and `+=` add to a variable, in source order."""
    holder = variable.scope
    if variable.doubt is Doubt.PER_INSTANCE and not holder.is_class and holder.parent:
        holder = holder.parent  # Any method may add to an attribute.
    mentions = sorted(holder.mentions(variable.name), key=lambda mention: getattr(mention.cursor.node, "lineno", 0))
    for (node, above), scope in mentions:
        if above is None or (isinstance(node, ast.Name) and scope.owner_of(node.id) is not variable.scope):
            continue
        if isinstance(node, ast.Attribute) and not holder.is_class:
            continue
        match above.node, above.parent and above.parent.node:
            case ast.AugAssign(op=ast.Add(), target=target, value=added), _ if target is node:
                yield ScopedExpr(added, scope)
            case ast.Attribute(attr="extend"), ast.Call(args=[added]) if added is not above.node:
                yield ScopedExpr(added, scope)
            case ast.Attribute(attr="append" | "insert"), ast.Call(args=[*_, item]) if item is not above.node:
                yield ScopedExpr(ast.copy_location(ast.List([item], ast.Load()), item), scope)
