"""Decorators of the project that hand their function on to a framework."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from schemagen.frameworks import Option
from schemagen.frameworks._unnamed import CUSTOM
from schemagen.source.discovery.known_names import wrapped_by
from schemagen.source.discovery.registrars import FoundRegistrar, RegistrarFinder
from schemagen.source.discovery.values import Candidate, ValueFinder
from schemagen.source.effects.callees import Callee, Slot, callees_of, receivers
from schemagen.source.scoping.scopes import Argument, Function, Scope
from schemagen.source.summary import Location
from schemagen.source.tools.registrations import SPREAD, ScopedExpr, location_of, written_entries
from schemagen.syntax import FunctionNode, dotted_name, last_name


class Forwarding(NamedTuple):
    """How a decorator of the project registers the function that it is given."""

    registrar: FoundRegistrar
    options: dict[str, ScopedExpr]
    """Those that the decorator decides itself."""
    parameters: dict[str, str]
    """The parameter of the decorator that each further option is taken from."""
    decorator: Location
    """The function that does the registering."""
    is_conditional: bool


class ProjectDecorators:
    """Looks into the project's decorators for one file's search."""

    def __init__(self, finder: ValueFinder, registrars: RegistrarFinder) -> None:
        self._finder = finder
        self._resolver = finder.resolver
        self._registrars = registrars
        self._by_callee: dict[tuple[Callee, bool], Forwarding | None] = {}

    def forwarding(self, decorator: ast.expr, scope: Scope) -> Forwarding | None:
        """What a decorator registers its function with. Its own `name=` and `description=` count too."""
        forwarding = next(filter(None, self._forwardings_behind(decorator, scope)), None)
        if forwarding is None or not isinstance(decorator, ast.Call):
            return forwarding
        as_custom = FoundRegistrar(CUSTOM).called(decorator, scope)
        given = self._registrars.options_of(as_custom, is_decorator=True)
        own = {forwarding.registrar.framework.option_for(name): value for name, value in given.items()}
        passed = self._passed_arguments(forwarding, decorator, scope)
        return forwarding._replace(options=own | passed | forwarding.options)

    def _forwardings_behind(self, decorator: ast.expr, scope: Scope) -> Iterator[Forwarding | None]:
        """What each function that a decorator may be does, and then each that may make it."""
        for callee in callees_of(self._resolver, decorator, scope):
            yield self._forwarding_of(callee, is_factory=False)
        if isinstance(decorator, ast.Call):
            for factory in callees_of(self._resolver, decorator.func, scope):
                yield self._forwarding_of(factory, is_factory=True)

    def _forwarding_of(self, callee: Callee, *, is_factory: bool) -> Forwarding | None:
        key = callee, is_factory
        if key not in self._by_callee:
            self._by_callee[key] = next(self._forwardings_in(callee, is_factory=is_factory), None)
        return self._by_callee[key]

    def _passed_arguments(self, forwarding: Forwarding, call: ast.Call, scope: Scope) -> dict[str, ScopedExpr]:
        """The options that a decorator takes from its own parameters, with the arguments that a call gives those."""
        given: dict[str, ScopedExpr] = {}
        for factory in callees_of(self._resolver, call.func, scope):
            for position, node in enumerate(call.args):
                given |= {receiver.name: ScopedExpr(node, scope) for receiver in receivers(factory, Slot(position))}
        given |= written_entries(ScopedExpr(call, scope))
        return {option: given[name] for option, name in forwarding.parameters.items() if name in given}

    def _forwardings_in(self, callee: Callee, *, is_factory: bool) -> Iterator[Forwarding]:
        body = callee.body
        source = "\n".join(body.module.lines[callee.node.lineno : callee.node.end_lineno]).lower()
        if "tool" not in source.replace("functools", ""):
            return
        registrars_in = self._returned_registrars if is_factory else self._registrations_in
        for statement in body.statements:
            is_a_choice = isinstance(getattr(statement, "value", None), ast.IfExp)
            for found, options in registrars_in(statement, callee):
                parameters = {name: self._parameter_behind(value) for name, value in options.items()}
                own = {name: value for name, value in options.items() if not parameters[name]}
                yield Forwarding(
                    registrar=found,
                    options={name: value for name, value in own.items() if not _is_default(name, value)},
                    parameters={name: parameter for name, parameter in parameters.items() if parameter},
                    decorator=location_of(callee.node, callee.scope),
                    is_conditional=is_a_choice or statement not in callee.node.body,
                )

    def _returned_registrars(
        self, statement: ast.stmt, callee: Callee
    ) -> Iterator[tuple[FoundRegistrar, dict[str, ScopedExpr]]]:
        """The framework's own decorator in a statement such as `return mcp.tool(name)`, with its options."""
        if not isinstance(statement, ast.Return):
            return
        for value in _values_of(statement):
            if found := self._registrars.find(value, callee.body):
                yield found, self._registrars.options_of(found, is_decorator=True)

    def _registrations_in(
        self, statement: ast.stmt, callee: Callee
    ) -> Iterator[tuple[FoundRegistrar, dict[str, ScopedExpr]]]:
        """The registrars that a statement gives the decorated function to, each with its options."""
        body = callee.body
        if isinstance(statement, FunctionNode):
            wrapped = wrapped_by(self._resolver, statement, body)
            if wrapped is None or not self._is_decorated_function(ScopedExpr(wrapped, body), callee):
                return
            for decorator in statement.decorator_list:
                if found := self._registrars.find(decorator, body):
                    yield found, self._registrars.options_of(found, is_decorator=True)
            return
        for call in _values_of(statement):
            if isinstance(call, ast.Call) and (found := self._registrars.find(call, body)):
                options = self._registrars.options_of(found, is_decorator=False)
                function = options.pop(Option.FUNCTION, None)
                if function and self._is_decorated_function(function, callee):
                    yield found, options

    def _is_decorated_function(self, written: ScopedExpr, callee: Callee) -> bool:
        """Whether an expression is the decorator's first argument, or a wrapper that takes its definition."""
        first = [receiver.name for receiver in receivers(callee, Slot(position=0))]
        for value in self._finder.values(Candidate(written.node, written.scope)):
            node = value.node
            while isinstance(node, ast.Call) and node.args:
                node = node.args[0]
            symbol = self._resolver.identify(node, value.scope)
            if isinstance(symbol, Function):
                node = wrapped_by(self._resolver, symbol.node, symbol.scope) or node
            if dotted_name(node) in first:
                return True
        return False

    def _parameter_behind(self, value: ScopedExpr) -> str | None:
        """The parameter that an option is just passed on from, perhaps with a default."""
        for candidate in self._finder.values(Candidate(value.node, value.scope)):
            symbol = self._resolver.identify(candidate.node, candidate.scope)
            if isinstance(symbol, Argument):
                return symbol.node.arg
        return None


def _values_of(statement: ast.stmt) -> list[ast.expr]:
    """What a statement returns, assigns or only evaluates, with each arm of a conditional expression apart."""
    match getattr(statement, "value", None):
        case ast.IfExp(body=body, orelse=orelse):
            return [body, orelse]
        case ast.expr() as value:
            return [value]
    return []


def _is_default(name: str, value: ScopedExpr) -> bool:
    """Whether an option says only what the decorator's caller or the function itself says."""
    return name == SPREAD or isinstance(value.node, ast.Starred) or _is_own_text(value.node)


def _is_own_text(node: ast.expr) -> bool:
    """Whether an expression is a function's name or docstring, perhaps tidied, as in `cleandoc(f.__doc__ or "")`."""
    match node:
        case ast.Attribute(attr="__name__" | "__doc__"):
            return True
        case ast.BoolOp(ast.Or(), [text, ast.Constant("")]) | ast.Call(ast.Attribute(text, "strip"), []):
            return _is_own_text(text)
        case ast.Call(callee, [text]) if last_name(callee) in ("cleandoc", "dedent"):
            return _is_own_text(text)
    return isinstance(node, ast.Call) and last_name(node.func) == "getdoc"
