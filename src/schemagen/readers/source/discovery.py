"""Find the decorators and calls that register tools."""

import ast
import re
import sys
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from schemagen.frameworks import Framework, all_frameworks, framework_at
from schemagen.frameworks._unnamed import CUSTOM, UNKNOWN_SERVER
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.model import Unresolved
from schemagen.readers.source.modules import SourceModule
from schemagen.readers.source.registrations import Registration, ScopedExpr, location_of
from schemagen.readers.source.resolver import Resolver, unsubscripted
from schemagen.readers.source.scopes import (
    Argument,
    Assignment,
    Definition,
    Doubt,
    External,
    Instance,
    LoopVariable,
    Module,
    Scope,
)
from schemagen.readers.source.servers import framework_of, parameter_behind, server_of, servers_passed
from schemagen.readers.source.summary import (
    CollectionSummary,
    FileSummary,
    Handover,
    Location,
    Mount,
    RegistrationSummary,
    Server,
    Site,
    Unfollowed,
)
from schemagen.syntax import FunctionNode, dotted_name, span_of
from schemagen.text import clip

_METHODS = frozenset(method for framework in all_frameworks() for method in framework.methods)
_MOUNTS = ("mount", "import_server")
_FUNCTION_KEYWORDS = ("fn", "func", "function", "coroutine", "tool", "name_or_fn", "name_or_callable")
_ALIAS = re.compile(r"tool\w* +as +(\w+)|\b(\w+) *= *[\w.(]*(?:tool\b|mcp\w*\()")
_STANDARD_MODULES = re.compile("functools|itertools|setuptools")
_SERVER_NAME = re.compile(r"mcp|server|agent|\bapp\b", re.IGNORECASE)
_MAX_STEPS = 10


class _Registrar(NamedTuple):
    """A decorator or function that registers, with the arguments that it has been given so far."""

    framework: Framework
    server: Server | None
    calls: tuple[ScopedExpr, ...] = ()
    is_certain: bool = True
    server_parameter: Location | None = None


def may_register(text: str, decorators: Collection[str]) -> bool:
    """Whether a file's text has any of the words without which it cannot register a tool."""
    searched = _searched_form(text)
    return any(word in searched for word in _telling_words(decorators))


def _telling_words(decorators: Collection[str]) -> tuple[str, ...]:
    custom = (name.rpartition(".")[2].lower() for name in decorators)
    return ("tool", "mcp", "add_function", *(f".{name}" for name in _MOUNTS), *custom)


class Discovery:
    """The registrations of one file.

    Attributes:
        registrations: What each place in the summary registers.
        options: The options that each such place gives, `Toolset.collect` included.
    """

    def __init__(
        self, resolver: Resolver, module: SourceModule, decorators: Collection[str], variables: Collection[str]
    ) -> None:
        """Search a file.

        Args:
            resolver: Follows its names.
            module: The file.
            decorators: The user's own decorators, by bare or dotted name.
            variables: Names in the file that the user says are a function, or a list of functions, to take as tools.
        """
        self.registrations: dict[Site, Registration] = {}
        self.options: dict[Site, Mapping[str, ScopedExpr]] = {}
        self._resolver = resolver
        self._module = module
        self._custom = {name.rpartition(".")[2] for name in decorators}
        self._summaries: list[RegistrationSummary] = []
        self._collections: list[CollectionSummary] = []
        self._mounts: list[Mount] = []
        self._handovers: list[Handover] = []
        self._unfollowed: list[Unfollowed] = []
        if may_register(module.text, decorators):
            self._search(_telling_words(decorators))
        for name in variables:
            self._take_variable(name)

    @property
    def summary(self) -> FileSummary:
        return FileSummary(
            registrations=tuple(self._summaries),
            collections=tuple(self._collections),
            mounts=tuple(self._mounts),
            handovers=tuple(self._handovers),
            unfollowed=tuple(self._unfollowed),
        )

    def _search(self, words: tuple[str, ...]) -> None:
        # Walking every expression would cost several times the parse, so calls are sought only on promising lines.
        numbered = list(enumerate(_searched_form(self._module.text).split("\n"), 1))
        aliases = (
            "".join(names) for _, line in numbered if "tool" in line or "mcp" in line for names in _ALIAS.findall(line)
        )
        promising = re.compile("|".join(map(re.escape, (*words, *sorted(set(aliases))))))
        lines = [number for number, line in numbered if promising.search(line)]
        scope = self._resolver.scope_of(self._module)
        for statement in scope.statements:
            self._search_statement(statement, scope, lines)

    def _take_variable(self, name: str) -> None:
        node = ast.Name(name, lineno=len(self._module.lines), col_offset=0)
        scope = self._resolver.scope_of(self._module)
        for target in self._targets(node, scope):
            if isinstance(target, Registration):
                self._record(node, scope, replace(target, holders=frozenset({name}), is_listing=True))

    def _new_site(self, node: ast.expr, options: Mapping[str, ScopedExpr]) -> Site:
        site = Site(self._module.path, node.lineno, len(self.options))
        self.options[site] = options
        return site

    def _search_statement(self, statement: ast.stmt, scope: Scope, lines: list[int]) -> None:
        if isinstance(statement, FunctionNode):
            for decorator in statement.decorator_list:
                if registrar := self._registrar(decorator, scope):
                    self._add(decorator, scope, registrar, Registration(statement, scope, registrar.framework))
        index = bisect_left(lines, statement.lineno)
        if index == len(lines) or lines[index] > (statement.end_lineno or 0):
            return
        if isinstance(statement, FunctionNode | ast.ClassDef):
            body = scope.child(statement)
            for inner in body.statements if statement.name not in self._custom else ():
                self._search_statement(inner, body, lines)
        elif isinstance(value := getattr(statement, "value", None), ast.expr):
            self._search_expression(statement, value, scope)

    def _search_expression(self, statement: ast.stmt, value: ast.expr, scope: Scope) -> None:
        targets = getattr(statement, "targets", None) or [getattr(statement, "target", statement)]
        holders = frozenset(filter(None, map(dotted_name, targets)))
        for call in (node for node in ast.walk(value) if isinstance(node, ast.Call)):
            if isinstance(call.func, ast.Attribute) and call.func.attr in _MOUNTS:
                self._read_mount(call, call.func.value, scope)
            elif registrar := self._registrar(call.func, scope):
                self._read_registration(call, registrar, scope)
            elif isinstance(callee := self._resolver.follow(unsubscripted(call.func), scope), External):
                self._read_listing(call, callee.dotted, scope, holders)
            else:
                self._handovers += servers_passed(self._resolver, call, scope)

    def _registrar(self, node: ast.expr, scope: Scope, steps: int = 0) -> _Registrar | None:
        if steps > _MAX_STEPS:
            return None
        if isinstance(node, ast.Call):
            is_partial = self._resolver.follow(node.func, scope) == External("functools.partial") and node.args
            inner = self._registrar(node.args[0] if is_partial else node.func, scope, steps + 1)
            call = ast.Call(node.func, node.args[1:], node.keywords) if is_partial else node
            return inner and inner._replace(calls=(*inner.calls, ScopedExpr(call, scope)))
        if not isinstance(node, ast.Name | ast.Attribute):
            return None
        symbol = self._resolver.lookup(node, scope)
        written = node.id if isinstance(node, ast.Name) else node.attr
        original = symbol.node.name if isinstance(symbol, Definition) else getattr(symbol, "dotted", written)
        is_standard = isinstance(symbol, External) and original.partition(".")[0] in sys.stdlib_module_names
        if not (is_standard or self._custom.isdisjoint((written, original.rpartition(".")[2]))):
            return _Registrar(CUSTOM, None)
        if isinstance(symbol, External) and (framework := _framework_with(symbol.dotted, "functions")):
            return _Registrar(framework, None)
        if isinstance(symbol, Assignment):
            return self._registrar(symbol.value, symbol.scope, steps + 1)
        return self._method_registrar(node, scope) if isinstance(node, ast.Attribute) and written in _METHODS else None

    def _method_registrar(self, node: ast.Attribute, scope: Scope) -> _Registrar | None:
        if isinstance(node.value, ast.Call) and dotted_name(node.value.func) == "super":
            return None
        framework = framework_of(self._resolver, node.value, scope)
        if node.attr not in (framework or UNKNOWN_SERVER).methods:
            return None
        is_certain = bool(framework or _SERVER_NAME.search(dotted_name(node.value)))
        server = server_of(self._resolver, node.value, scope)
        parameter = parameter_behind(self._resolver, node.value, scope)
        return _Registrar(framework or UNKNOWN_SERVER, server, (), is_certain, parameter)

    def _read_registration(self, call: ast.Call, registrar: _Registrar, scope: Scope) -> None:
        by_keyword = [keyword.value for keyword in call.keywords if keyword.arg in _FUNCTION_KEYWORDS]
        candidates = [node for node in (*call.args[:2], *by_keyword) if not self._is_text(node, scope)]
        if not candidates:
            return  # It only makes a decorator.
        registrar = registrar._replace(calls=(*registrar.calls, ScopedExpr(call, scope)))
        for target in self._targets(candidates[0], scope):
            if isinstance(target, Registration):
                self._add(call, scope, registrar, target)
            elif isinstance(target.node, ast.Call) and self._registrar(target.node.func, target.scope):
                if registrar.server:
                    self._handovers.append(Handover(location_of(*target), registrar.server))
            elif registrar.is_certain or len(registrar.calls) > 1:
                self._give_up(target, registrar)

    def _is_text(self, node: ast.expr, scope: Scope) -> bool:
        symbol = self._resolver.follow(node, scope)
        return isinstance(symbol.value if isinstance(symbol, Assignment) else node, ast.Constant | ast.JoinedStr)

    def _give_up(self, target: ScopedExpr, registrar: _Registrar) -> None:
        is_argument = isinstance(self._resolver.follow(target.node, target.scope), Argument)
        reason = "it is an argument of the enclosing function" if is_argument else "it is only known at run time"
        module = target.scope.module
        reason = f"cannot follow the registration of `{clip(ast.unparse(target.node), 60)}`: {reason}"
        cause = Unresolved(reason, str(module.path), span_of(target.node, module.lines))
        is_found_by_import = registrar.framework is SCHEMAGEN and target.scope.parent is None
        self._unfollowed.append(Unfollowed(cause, registrar.server, registrar.server_parameter, is_found_by_import))

    def _targets(self, node: ast.expr, scope: Scope, steps: int = 0) -> Iterator[Registration | ScopedExpr]:
        """The functions that an expression stands for, and the expressions that lead to none."""
        symbol = self._resolver.follow(node, scope) if steps < _MAX_STEPS else None
        inner: list[tuple[ast.expr, Scope]] = []
        match node, symbol:
            case _, Definition(node=ast.FunctionDef() | ast.AsyncFunctionDef() as function, scope=outer):
                yield Registration(function, outer, SCHEMAGEN)
                return
            case _, Assignment(value=value, scope=outer) | LoopVariable(iterable=value, scope=outer):
                inner = [(value, outer)]
                if getattr(symbol, "doubt", None) in (Doubt.REBOUND, Doubt.CHANGED):
                    yield ScopedExpr(node, scope)
            case ast.List(elts=items) | ast.Tuple(elts=items), symbol if symbol:
                inner = [(item.value if isinstance(item, ast.Starred) else item, scope) for item in items]
            case ast.BinOp(left=left, op=ast.Add(), right=right), symbol if symbol:
                inner = [(left, scope), (right, scope)]
            case ast.Call(func=callee, args=[wrapped, *bound], keywords=keywords), symbol if (
                symbol and self._resolver.follow(callee, scope) == External("functools.partial")
            ):
                names = frozenset(str(keyword.arg) for keyword in keywords)
                for target in self._targets(wrapped, scope, steps + 1):
                    is_function = isinstance(target, Registration)
                    yield replace(target, bound_count=len(bound), bound_names=names) if is_function else target  # type: ignore[type-var]
                return
            case _:
                yield ScopedExpr(node, scope)
        for item in inner:
            yield from self._targets(*item, steps + 1)

    def _add(self, site: ast.expr, site_scope: Scope, registrar: _Registrar, function: Registration) -> None:
        framework = registrar.framework
        ours = {key: value for key, value in framework.keywords.items() if value in ("name", "description")}
        options: dict[str, ScopedExpr] = {}
        for call, scope in registrar.calls:
            assert isinstance(call, ast.Call)
            # A decorator's first argument is the name; so is text beside the function in a call.
            is_decorator = site in function.node.decorator_list or call is not registrar.calls[-1].node
            names = [node for node in call.args[:2] if is_decorator or self._is_text(node, scope)]
            if names and (framework is not CUSTOM or _looks_like_a_name(names[0])):
                options["name"] = ScopedExpr(names[0], scope)
            for keyword in call.keywords:
                if keyword.arg not in _FUNCTION_KEYWORDS or self._is_text(keyword.value, scope):
                    options[ours.get(keyword.arg or "", keyword.arg or "**")] = ScopedExpr(keyword.value, scope)
        function = replace(function, server=registrar.server, server_parameter=registrar.server_parameter)
        self._record(site, site_scope, replace(function, framework=framework, options=options))

    def _record(self, site: ast.expr, scope: Scope, registration: Registration) -> None:
        if wrapped := self._wrapped_by(registration):
            original = self._resolver.follow_in_body(wrapped, registration.scope)
            if not (isinstance(original, Definition) and isinstance(original.node, FunctionNode)):
                self._give_up(
                    ScopedExpr(wrapped, registration.scope), _Registrar(registration.framework, registration.server)
                )
                return
            registration = replace(registration, node=original.node, scope=original.scope, is_wrapped=True)
        place = self._new_site(site, registration.options)
        self.registrations[place] = registration
        self._summaries.append(registration.summary(place, location_of(site, scope)))

    def _wrapped_by(self, registration: Registration) -> ast.expr | None:
        """The function whose name, docstring and signature `@functools.wraps` gives this one."""
        calls = (item for item in registration.node.decorator_list if isinstance(item, ast.Call) and item.args)
        wraps = External("functools.wraps")
        return next(
            (call.args[0] for call in calls if self._resolver.follow(call.func, registration.scope) == wraps), None
        )

    def _read_listing(self, call: ast.Call, dotted: str, scope: Scope, holders: frozenset[str]) -> None:
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        policy = {f"set_{name}": ScopedExpr(keywords[name], scope) for name in ("require", "omit") if name in keywords}
        if dotted.startswith("schemagen.") and dotted.endswith(".Toolset.collect"):
            site = self._new_site(call, policy)
            self._collections += [self._collection(site, node, scope, holders) for node in call.args]
        framework = _framework_with(dotted, "listers")
        if framework is None:
            return
        lists = [node for node in call.args if dotted.endswith(".Toolset") or isinstance(node, ast.List)]
        for node in filter(None, (keywords.get("tools"), keywords.get("callables"), *lists)):
            for target in self._targets(node, scope):
                if isinstance(target, Registration):
                    listed = replace(target, framework=framework, options=policy, holders=holders, is_listing=True)
                    self._record(call, scope, listed)
                elif framework is SCHEMAGEN:  # In other lists, it is usually one of the framework's own tool objects.
                    self._give_up(target, _Registrar(framework, None))

    def _collection(self, site: Site, node: ast.expr, scope: Scope, holders: frozenset[str]) -> CollectionSummary:
        """The file, package or class whose marked functions `Toolset.collect` takes."""
        symbol = self._resolver.follow(node, scope)
        if isinstance(symbol, Assignment):
            symbol = self._resolver.follow(symbol.value, symbol.scope)
        path = cls = None
        if isinstance(symbol, Module):
            path = symbol.places[0]
            if path.name == "__init__.py":
                path = path.parent
        elif isinstance(symbol, Instance):
            cls = location_of(symbol.of.node, symbol.of.scope)
        elif "__name__" in ast.unparse(node):
            path = scope.module.path
        return CollectionSummary(site, path, cls, tuple(sorted(holders)))

    def _read_mount(self, call: ast.Call, parent_node: ast.expr, scope: Scope) -> None:
        parent = server_of(self._resolver, parent_node, scope)
        given = [
            *call.args,
            *(keyword.value for keyword in call.keywords if keyword.arg in ("server", "prefix", "namespace")),
        ]
        child = next(filter(None, (server_of(self._resolver, node, scope) for node in given)), None)
        texts = (
            symbol.value if isinstance(symbol := self._resolver.follow(node, scope), Assignment) else node
            for node in given
        )
        prefix = next(
            (node.value for node in texts if isinstance(node, ast.Constant) and isinstance(node.value, str)), ""
        )
        # A web framework's mount has a path, and leaves each server its own set.
        if parent and child and not prefix.startswith("/"):
            self._mounts.append(Mount(parent, child, f"{prefix}_" if prefix else ""))


def _looks_like_a_name(node: ast.expr) -> bool:
    """What a user's own decorator takes first may as well be a title or a description."""
    return isinstance(node, ast.Constant) and re.fullmatch(r"[a-z][\w.-]*", str(node.value)) is not None


def _searched_form(text: str) -> str:
    return _STANDARD_MODULES.sub("", text.lower())


def _framework_with(dotted: str, kind: str) -> Framework | None:
    framework = framework_at(dotted)
    if framework is None or dotted.endswith("types.Tool"):
        return None
    if kind == "listers" and framework.list_keywords:
        return framework
    return framework if dotted.endswith(tuple(f".{name}" for name in getattr(framework, kind))) else None
