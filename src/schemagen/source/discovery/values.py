"""What an expression may stand for, through variables, branches, loops, lists and the project's own factories."""

import ast
import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from schemagen.source.discovery.known_names import is_library_name, known_name, wrapped_by
from schemagen.source.effects.callees import callees_of, returned_values
from schemagen.source.names.choosing import is_unconditional, runs_before
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Argument, Assignment, Class, Doubt, Function, LoopVariable, Opaque, Scope
from schemagen.source.tools.registrations import Registration, ScopedExpr, written_entries
from schemagen.source.values.evaluator import Evaluator
from schemagen.syntax import dotted_name

MAX_DEPTH = 24
MAX_STEPS = 50_000
"""For one file. Lists that are each made of the one before twice would otherwise take for ever."""
_COPYING_CALLS = ("builtins.list", "builtins.tuple", "builtins.sorted", "builtins.set", "builtins.frozenset")


class Candidate(NamedTuple):
    """An expression that something may stand for, and what was passed on the way to it."""

    node: ast.expr
    scope: Scope
    is_conditional: bool = False
    variables: tuple[ScopedExpr, ...] = ()
    blamed: ScopedExpr | None = None
    """The expression to name if this leads to no tool, where that is not `node` itself."""
    is_unopened: bool = False
    """Whether it is not an item, but a collection whose items are not known."""
    depth: int = 0

    @property
    def written(self) -> ScopedExpr:
        return ScopedExpr(self.node, self.scope)

    def at(self, node: ast.expr, scope: Scope | None = None) -> "Candidate":
        """One step on, to an expression that is as good to name in a message."""
        return self._replace(node=node, scope=scope or self.scope, is_unopened=False, depth=self.depth + 1)

    def inside(self, node: ast.expr, scope: Scope | None = None) -> "Candidate":
        """One step on, to a part of what a message should name."""
        return self.at(node, scope)._replace(blamed=self.blamed or self.written)

    def as_conditional(self) -> "Candidate":
        return self._replace(is_conditional=True)


def scope_with(values: Mapping[str, ScopedExpr], outer: Scope) -> Scope:
    """A scope in which these names stand for these expressions."""
    # The evaluator remembers a variable's value by its node, and one node may be bound in several ways.
    return outer.with_names({name: Assignment(name, copy.copy(node), scope) for name, (node, scope) in values.items()})


def scope_with_unknown(target: ast.expr, outer: Scope) -> Scope:
    """A scope in which the variables of a loop are known to be unknown."""
    names = [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
    return outer.with_names({name: Opaque(f"{name} is computed") for name in names})


class ValueFinder:
    """Follows expressions for one file's search."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self._evaluator = Evaluator(resolver)
        self._steps = 0

    def values(self, start: Candidate) -> Iterator[Candidate]:
        """The expressions that one may have the value of. One that cannot be followed stands for itself."""
        following = self._next_values(start)
        if following is None:
            yield start
            return
        for candidate in following:
            yield from self.values(candidate)

    def items(self, start: Candidate) -> Iterator[Candidate]:
        """The items of a collection, as they are written."""
        for value in self.values(start):
            yield from self._items_of_value(value)
        yield from self._added_items(start)

    def members(self, start: Candidate) -> Iterator[Candidate]:
        """What the items of a collection may stand for."""
        for item in self.items(start):
            yield from [item] if item.is_unopened else self.values(item)

    def text_of(self, written: ScopedExpr) -> str | None:
        """The text that an expression surely gives."""
        value, unresolved = self._evaluator.read(written.node, written.scope)
        return str.__str__(value) if isinstance(value, str) and not unresolved else None

    def texts(self, start: Candidate) -> list[str]:
        """The names that an expression may stand for. There are none if it may be anything else."""
        texts = [self.text_of(value.written) for value in self.values(start)]
        return list(filter(None, texts)) if all(texts) else []

    def turns(self, target: ast.expr, iterable: Candidate) -> list[Candidate] | None:
        """Each turn of a loop, as a candidate whose scope has the loop's variables. None if they are not all known."""
        turns = []
        for item in self.items(iterable):
            bound = self._unpacked(target, item)
            if item.is_unopened or bound is None:
                return None
            turns.append(item._replace(scope=scope_with(bound, iterable.scope)))
        return turns

    def _unpacked(self, target: ast.expr, item: Candidate) -> dict[str, ScopedExpr] | None:
        if isinstance(target, ast.Name):
            return {target.id: item.written}
        parts = list(self.items(item))
        if not isinstance(target, ast.Tuple) or len(parts) != len(target.elts):
            return None
        bound: dict[str, ScopedExpr] = {}
        for inner_target, part in zip(target.elts, parts, strict=True):
            inner = self._unpacked(inner_target, part)
            if inner is None or part.is_unopened:
                return None
            bound |= inner
        return bound

    def _next_values(self, start: Candidate) -> list[Candidate] | None:
        """The expressions that are one step nearer to the value. None if there is no such step."""
        self._steps += 1
        if start.depth > MAX_DEPTH or self._steps > MAX_STEPS:
            return None
        match start.node:
            case ast.IfExp(body=body, orelse=orelse):
                return [start.inside(body).as_conditional(), start.inside(orelse).as_conditional()]
            case ast.BoolOp(values=operands):
                return [start.inside(operand).as_conditional() for operand in operands]
            case ast.Await(value=inner):
                return [start.inside(inner)]
            case ast.Name() | ast.Attribute():
                return self._values_of_name(start)
            case ast.Call():
                return self._values_of_call(start, start.node)
        return None

    def _values_of_name(self, start: Candidate) -> list[Candidate] | None:
        symbol = self.resolver.follow(start.node, start.scope)
        start = start._replace(variables=(*start.variables, start.written))
        match symbol:
            case LoopVariable(iterable=iterable, scope=scope):
                return list(self.items(start.at(iterable, scope)))
            case Assignment(doubt=Doubt.REBOUND):
                assigned = _values_assigned(start, symbol.name, symbol.scope)
                return assigned or [start.at(symbol.value, symbol.scope).as_conditional()]
            case Assignment(value=value, scope=scope):
                return [start.at(value, scope)]
            case Function(doubt=Doubt.REBOUND):
                return _last_assignment(start, symbol)
        return None

    def _values_of_call(self, start: Candidate, call: ast.Call) -> list[Candidate] | None:
        if len(call.args) == 2 and is_library_name(self.resolver, call.func, start.scope, "typing.cast"):
            return [start.inside(call.args[1])]
        if len(call.args) == 2 and is_library_name(self.resolver, call.func, start.scope, "builtins.getattr"):
            names = self.texts(start.at(call.args[1]))
            attributes = [ast.copy_location(ast.Attribute(call.args[0], name, ast.Load()), call) for name in names]
            return [start.inside(attribute) for attribute in attributes] or None
        callee = self.resolver.identify(call.func, start.scope)
        if not isinstance(callee, Function) or known_name(callee):
            return None
        if call.args and self._is_function(start.at(call.args[0])):
            return None  # It is a decorator, and not a factory.
        factories = callees_of(self.resolver, call.func, start.scope)
        returned = [start.inside(value, factory.body) for factory in factories for value in returned_values(factory)]
        if call.args and any(map(self._wraps_an_argument, returned)):
            return None  # It is a decorator too, though its function is not known.
        return [candidate.as_conditional() for candidate in returned] if len(returned) > 1 else returned or None

    def _wraps_an_argument(self, returned: Candidate) -> bool:
        for value in self.values(returned):
            wrapper = self.resolver.identify(value.node, value.scope)
            if not isinstance(wrapper, Function):
                continue
            wrapped = wrapped_by(self.resolver, wrapper.node, wrapper.scope)
            if wrapped and isinstance(self.resolver.identify(wrapped, wrapper.scope), Argument):
                return True
        return False

    def _is_function(self, candidate: Candidate) -> bool:
        return any(isinstance(self.resolver.identify(*value.written), Function) for value in self.values(candidate))

    def _items_of_value(self, value: Candidate) -> Iterator[Candidate]:
        match value.node:
            case _ if value.depth > MAX_DEPTH or self._steps > MAX_STEPS:
                yield value._replace(is_unopened=True)
            case ast.Constant(value=None):
                return
            case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
                for element in elements:
                    if isinstance(element, ast.Starred):
                        yield from self.items(value.at(element.value))
                    else:
                        yield value.at(element)
            case ast.BinOp(left=left, op=ast.Add() | ast.BitOr(), right=right):
                yield from self.items(value.at(left))
                yield from self.items(value.at(right))
            case ast.ListComp(generators=[loop], elt=element) | ast.GeneratorExp(generators=[loop], elt=element):
                yield from self._items_of_comprehension(value, loop, element)
            case ast.Call(func=ast.Attribute(value=mapping, attr="values" | "items" as view), args=[]):
                yield from self._items_of_view(value, mapping, view)
            case ast.Call(callee, [inner]) if is_library_name(self.resolver, callee, value.scope, *_COPYING_CALLS):
                yield from self.items(value.inside(inner))
            case _:
                yield value._replace(is_unopened=True)

    def _items_of_comprehension(
        self, value: Candidate, loop: ast.comprehension, element: ast.expr
    ) -> Iterator[Candidate]:
        value = value.as_conditional() if loop.ifs else value
        if dotted_name(element) == dotted_name(loop.target) != "":  # It only filters.
            yield from self.items(value.inside(loop.iter))
            return
        turns = self.turns(loop.target, value.inside(loop.iter))
        if turns is None:
            yield value.inside(element, scope_with_unknown(loop.target, value.scope))
        for turn in turns or ():
            yield turn.at(element)

    def _items_of_view(self, value: Candidate, mapping: ast.expr, view: str) -> Iterator[Candidate]:
        symbol = self.resolver.follow(mapping, value.scope)
        for found in self.values(value.inside(mapping)):
            if not isinstance(found.node, ast.Dict) or None in found.node.keys:
                yield value._replace(is_unopened=True)
                continue
            for key, item in zip(found.node.keys, found.node.values, strict=True):
                pair = key and ast.copy_location(ast.Tuple([key, item], ast.Load()), item)
                yield found.at(pair if pair and view == "items" else item)
        if isinstance(symbol, Assignment) and symbol.doubt is Doubt.CHANGED:
            yield value._replace(is_unopened=True)

    def _added_items(self, start: Candidate) -> Iterator[Candidate]:
        """What is appended or added to the variables that lead to a collection."""
        names = dict.fromkeys(name for value in self.values(start) for name in value.variables)
        for name in names:
            if name in start.variables:
                continue
            symbol = self.resolver.follow(name.node, name.scope)
            if not isinstance(symbol, Assignment) or symbol.doubt is None:
                continue
            variable = start.at(name.node, name.scope)._replace(variables=(*start.variables, name)).as_conditional()
            additions = list(_additions_to(symbol))
            if not additions and symbol.doubt is Doubt.CHANGED:
                yield variable._replace(is_unopened=True)
            for added in additions:
                yield from self.items(variable.inside(added.node, added.scope))


def functions_in(finder: ValueFinder, value: Candidate) -> Iterator[Registration | Candidate]:
    """The functions that a value from `finder` stands for, and the values that lead to none."""
    resolver = finder.resolver
    symbol = resolver.follow(value.node, value.scope)
    if isinstance(symbol, Function):
        yield Registration(
            symbol.node,
            symbol.scope,
            doubt=symbol.doubt,
            is_conditional=value.is_conditional,
            variables=(*value.variables, value.written),
        )
        return
    call = value.node
    if not isinstance(call, ast.Call) or not call.args:
        yield value
    elif is_library_name(resolver, call.func, value.scope, "functools.partial"):
        names = written_entries(value.written).keys()
        for found in functions_at(finder, value.at(call.args[0])):
            if isinstance(found, Registration):
                count = found.bound_count + len(call.args) - 1
                found = replace(found, bound_count=count, bound_names=found.bound_names.union(names))
            yield found
    elif _is_decoration(resolver, call, value.scope):
        for found in functions_at(finder, value.inside(call.args[0])):
            decorator = ScopedExpr(call.func, value.scope)
            yield replace(found, applied=(*found.applied, decorator)) if isinstance(found, Registration) else value
    else:
        yield value


def functions_at(finder: ValueFinder, start: Candidate) -> Iterator[Registration | Candidate]:
    """As `functions_in`, for each value that an expression may have."""
    for value in finder.values(start):
        yield from functions_in(finder, value)


def _is_decoration(resolver: Resolver, call: ast.Call, scope: Scope) -> bool:
    """Whether a call may be a decorator of the project at work. What it does is judged when the tool is read."""
    return not isinstance(resolver.identify(call.func, scope), Class) and bool(callees_of(resolver, call.func, scope))


def _values_assigned(start: Candidate, name: str, scope: Scope) -> list[Candidate]:
    """Each value that a variable is given. Those that are made from the variable itself lead only to the others."""
    values = [found.target.value for found in scope.bindings.get(name, ()) if isinstance(found.target, Assignment)]
    if any(start.node in ast.walk(value) for value in values):
        values = [value for value in values if name not in map(dotted_name, ast.walk(value))]
    return [start.at(value, scope).as_conditional() for value in values]


def _last_assignment(start: Candidate, function: Function) -> list[Candidate] | None:
    """What a function's name surely holds after a statement such as `f = partial(f, "prod")`."""
    use = start.node if start.scope is function.scope else None
    bindings = [binding for binding in function.scope.bindings.get(function.node.name, ()) if runs_before(binding, use)]
    last = bindings[-1].target if bindings and is_unconditional(bindings[-1], function.scope) else None
    if not isinstance(last, Assignment):
        return None
    return [start._replace(variables=start.variables[:-1]).inside(last.value, last.scope)]


def _additions_to(variable: Assignment) -> Iterator[ScopedExpr]:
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
