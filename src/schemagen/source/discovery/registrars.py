"""Recognise the decorators and calls that make a tool, and read their arguments."""

import ast
import re
import sys
from collections.abc import Collection
from typing import NamedTuple

from schemagen.frameworks import Framework, Option, Registrar, all_frameworks
from schemagen.frameworks._unnamed import CUSTOM, UNKNOWN_SERVER
from schemagen.source.discovery import known_names
from schemagen.source.effects.callees import Slot, callees_of, receivers
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Definition, External, Scope, Symbol
from schemagen.source.summary import Location, Server
from schemagen.source.tools.registrations import SPREAD, ScopedExpr
from schemagen.syntax import dotted_name, unsubscripted

MAX_STEPS = 10
_METHODS = frozenset(method for framework in all_frameworks() for method in framework.methods)
_FUNCTION_KEYWORDS = ("fn", "func", "function", "coroutine", "tool", "name_or_fn", "name_or_callable")
_SERVER_NAME = re.compile(r"mcp|server|agent|\bapp\b", re.IGNORECASE)
_TOOL_NAME = re.compile(r"[a-z][\w.-]*")


class FoundRegistrar(NamedTuple):
    """Something in source that makes a tool, with the calls that have given it arguments so far."""

    framework: Framework
    registrar: Registrar = Registrar()
    server: Server | None = None
    server_parameter: Location | None = None
    calls: tuple[ScopedExpr, ...] = ()
    is_certain: bool = True
    """False for a method that only has the name of a server's."""

    def called(self, call: ast.Call, scope: Scope) -> "FoundRegistrar":
        return self._replace(calls=(*self.calls, ScopedExpr(call, scope)))


class RegistrarFinder:
    """Recognises registrars for one file's search."""

    def __init__(self, resolver: Resolver, decorators: Collection[str]) -> None:
        """`decorators` are the user's own, by bare or dotted name."""
        self._resolver = resolver
        self.custom_names = {name.rpartition(".")[2] for name in decorators}

    def find(self, node: ast.expr, scope: Scope, steps: int = 0) -> FoundRegistrar | None:
        """The registrar that an expression stands for, such as `mcp.tool` or `tool(name="get_order")`."""
        node = unsubscripted(node)
        if steps > MAX_STEPS:
            return None
        if isinstance(node, ast.Call):
            return self._find_in_call(node, scope, steps)
        if not isinstance(node, ast.Name | ast.Attribute):
            return None
        symbol = self._resolver.identify(node, scope)
        if self._is_custom(node, symbol):
            return FoundRegistrar(CUSTOM)
        known = known_names.known_name(symbol)
        if known and (ending := known.ending_among(known.framework.functions)):
            return FoundRegistrar(known.framework, known.framework.functions[ending])
        if isinstance(symbol, Assignment):
            return self.find(symbol.value, symbol.scope, steps + 1)
        if isinstance(node, ast.Attribute) and node.attr in _METHODS:
            return self._find_method(node, scope)
        # `register = mcp.tool` is a method of an object, which following names alone does not reach.
        alias = self._resolver.lookup(node, scope)
        return self.find(alias.value, alias.scope, steps + 1) if isinstance(alias, Assignment) else None

    def options_of(self, found: FoundRegistrar, *, is_decorator: bool) -> dict[str, ScopedExpr]:
        """What its calls say, by our own names. Unless it is a decorator, the last call may give the function."""
        options: dict[str, ScopedExpr] = {}
        for index, (call, scope) in enumerate(found.calls):
            assert isinstance(call, ast.Call)
            may_give_function = not is_decorator and index == len(found.calls) - 1
            if may_give_function and index > 0 and len(call.args) == 1 and not self._is_text(call.args[0], scope):
                options[Option.FUNCTION] = ScopedExpr(call.args[0], scope)
            else:
                options |= self._positional_options(found, call, scope, may_give_function=may_give_function)
            for keyword in call.keywords:
                option = self._option_for(keyword, found.framework, scope)
                if option != Option.FUNCTION or option not in options:  # An async twin comes second.
                    options[option] = ScopedExpr(keyword.value, scope)
        return options

    def _find_in_call(self, call: ast.Call, scope: Scope, steps: int) -> FoundRegistrar | None:
        callee = call.func
        if call.args and known_names.is_library_name(self._resolver, callee, scope, "functools.partial"):
            callee = call.args[0]
            call = ast.Call(call.func, call.args[1:], call.keywords)
        found = self.find(callee, scope, steps + 1)
        return found.called(call, scope) if found else None

    def _is_custom(self, node: ast.Name | ast.Attribute, symbol: Symbol) -> bool:
        if not self.custom_names:
            return False
        names = [ast.unparse(node)]
        if isinstance(symbol, Definition):
            names.append(symbol.node.name)
        if isinstance(symbol, External):
            if symbol.dotted.partition(".")[0] in sys.stdlib_module_names:
                return False
            names.append(symbol.dotted)
        return any(name.rpartition(".")[2] in self.custom_names for name in names)

    def _find_method(self, node: ast.Attribute, scope: Scope) -> FoundRegistrar | None:
        owner = node.value
        if isinstance(owner, ast.Call) and dotted_name(owner.func) == "super":
            return None
        known = known_names.framework_of(self._resolver, ScopedExpr(owner, scope))
        framework = known or UNKNOWN_SERVER
        if node.attr not in framework.methods:
            return None
        return FoundRegistrar(
            framework,
            framework.methods[node.attr],
            server=known_names.server_of(self._resolver, owner, scope),
            server_parameter=known_names.parameter_behind(self._resolver, owner, scope),
            is_certain=bool(known or _SERVER_NAME.search(dotted_name(owner))),
        )

    def _positional_options(
        self, found: FoundRegistrar, call: ast.Call, scope: Scope, *, may_give_function: bool
    ) -> dict[str, ScopedExpr]:
        options: dict[str, ScopedExpr] = {}
        for option, node in zip(found.registrar.positional, call.args, strict=False):
            if not (isinstance(node, ast.Constant) and node.value is None):
                options.setdefault(option, ScopedExpr(node, scope))
        if found.registrar.positional:
            return options
        for position, node in enumerate(call.args[:2]):
            if may_give_function and not self._is_text(node, scope):
                options.setdefault(Option.FUNCTION, ScopedExpr(node, scope))
            elif found.framework is not CUSTOM:
                options.setdefault(Option.NAME, ScopedExpr(node, scope))
            elif custom := self._custom_option_at(position, call, scope):
                options.setdefault(custom, ScopedExpr(node, scope))
        return options

    def _custom_option_at(self, position: int, call: ast.Call, scope: Scope) -> Option | None:
        """What an argument of a user's own decorator is, by the name of its parameter or else by its form."""
        for callee in callees_of(self._resolver, call.func, scope):
            if any(receiver.name == "description" for receiver in receivers(callee, Slot(position))):
                return Option.DESCRIPTION
        first = call.args[0]  # It may as well be a title or a description.
        is_name = position == 0 and isinstance(first, ast.Constant) and _TOOL_NAME.fullmatch(str(first.value))
        return Option.NAME if is_name else None

    def _option_for(self, keyword: ast.keyword, framework: Framework, scope: Scope) -> str:
        if keyword.arg is None:
            return SPREAD
        option = framework.option_for(keyword.arg)
        if keyword.arg not in _FUNCTION_KEYWORDS and option != Option.FUNCTION:
            return option
        if not self._is_text(keyword.value, scope):
            return Option.FUNCTION
        return option if option == Option.NAME else Option.IGNORED

    def _is_text(self, node: ast.expr, scope: Scope) -> bool:
        symbol = self._resolver.identify(node, scope)
        return isinstance(symbol.value if isinstance(symbol, Assignment) else node, ast.Constant | ast.JoinedStr)
