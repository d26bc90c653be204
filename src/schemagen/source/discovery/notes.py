"""Gather what one file's search finds."""

import ast
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from schemagen.frameworks import Option
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.source.discovery.known_names import wrapped_by
from schemagen.source.discovery.registrars import FoundRegistrar
from schemagen.source.discovery.values import Candidate, ValueFinder
from schemagen.source.modules import SourceModule
from schemagen.source.scoping.scopes import Argument, Class, Definition, Function
from schemagen.source.summary import FileSummary, Location, Site, Unfollowed
from schemagen.source.tools.registrations import Registration, ScopedExpr, location_of
from schemagen.source.values.evaluation import shown
from schemagen.syntax import FunctionNode


class Notes:
    """One file's registrations, and all else that goes into its summary.

    Attributes:
        base_classes: The names of the user's own base classes, each with that of the method which runs a tool.
        registrations: What each place in the summary registers.
        options: The options that each such place gives, `Toolset.collect` included.
        may_rename_any_set: Whether the file calls `prefixed` on something that could not be followed.
    """

    def __init__(self, finder: ValueFinder, module: SourceModule, base_classes: Collection[str]) -> None:
        self.base_classes = [name.split(".")[-2:] for name in base_classes]
        self.registrations: dict[Site, Registration] = {}
        self.options: dict[Site, Mapping[str, ScopedExpr]] = {}
        self.summary = FileSummary()
        self.may_rename_any_set = False
        self._finder = finder
        self._resolver = finder.resolver
        self._module = module

    @property
    def count(self) -> int:
        """How many tools, read or not, have been noted so far."""
        return len(self.summary.registrations) + len(self.summary.unread_tools)

    def new_site(self, line: int, options: Mapping[str, ScopedExpr]) -> Site:
        site = Site(self._module.path, line, len(self.options))
        self.options[site] = options
        return site

    def add(self, registration: Registration, place: Location) -> None:
        """Note a registration that the decorator, call or definition at `place` makes."""
        original = self._original_of(registration)
        if original is None:
            return
        if assigned := dict(_assigned_options(original)):
            original = replace(original, options={**original.options, **assigned})
        site = self.new_site(place.line, original.options)
        self.registrations[site] = original
        name = original.options.get(Option.NAME)
        written_name = (self._finder.text_of(name) or ast.dump(name.node)) if name else None
        self.summary.registrations.append(original.summary(site, place, written_name))

    def add_bases(self, bases: Iterable[Class]) -> None:
        """Note the classes that a tool derives from, which are then not reported themselves."""
        self.summary.building_blocks += [location_of(base.node, base.scope) for base in bases]

    def give_up(self, target: Candidate, registrar: FoundRegistrar) -> None:
        """Note a registration whose function is not known."""
        blamed = target.blamed or target.written
        attributes = {node.attr for node in ast.walk(target.node) if isinstance(node, ast.Attribute)}
        if any(method in attributes for _, method in self.base_classes):
            return  # Such methods are noted where they are written.
        symbol = self._resolver.identify(blamed.node, blamed.scope)
        reason = "an argument of the enclosing function" if isinstance(symbol, Argument) else "only known at run time"
        enclosing = blamed.scope.node
        expression = shown(blamed.node)
        cause = blamed.unresolved(f"cannot follow the registration of `{expression}`: it is {reason}")
        self.summary.unfollowed.append(
            Unfollowed(
                cause._replace(code="registration", subject=expression),
                server=registrar.server,
                server_parameter=registrar.server_parameter,
                is_found_by_import=registrar.framework is SCHEMAGEN and blamed.scope.parent is None,
                definition=location_of(enclosing, blamed.scope) if isinstance(enclosing, FunctionNode) else None,
            )
        )

    def add_unread(
        self, written: ScopedExpr, code: str, reason: str, about: Definition | ast.expr | None = None, remedy: str = ""
    ) -> None:
        """Note something that looks like a tool and cannot be read: `about`, or else what is `written`."""
        place = location_of(about.node, about.scope) if isinstance(about, Definition) else None
        subject = about.node.name if isinstance(about, Definition) else shown(about or written.node)
        cause = written.unresolved(reason)._replace(code=code, subject=subject, remedy=remedy)
        self.summary.unread_tools.append(Unfollowed(cause, definition=place))

    def _original_of(self, registration: Registration) -> Registration | None:
        """The registration of the function that `@functools.wraps` names, if any. None if that is not known."""
        if not isinstance(registration.node, FunctionNode):
            return registration
        wrapped = wrapped_by(self._resolver, registration.node, registration.scope)
        if wrapped is None:
            return registration
        original = self._resolver.follow_in_body(wrapped, registration.scope)
        if isinstance(original, Function):
            return replace(registration, node=original.node, scope=original.scope, decorators=None, is_wrapped=True)
        registrar = FoundRegistrar(registration.framework, server=registration.server)
        self.give_up(Candidate(wrapped, registration.scope), registrar)
        return None


def _assigned_options(registration: Registration) -> Iterator[tuple[str, ScopedExpr]]:
    """The name and the description that are assigned later to the object which a decorator made of a function."""
    function, framework = registration.node, registration.framework
    fields = {Option.NAME, Option.DESCRIPTION}.intersection(framework.harmless_fields.split())
    if fields and isinstance(function, FunctionNode) and registration.decorators is not None and not framework.methods:
        for (_, above), scope in registration.scope.uses_of(function.name):
            match above and above.node:
                case ast.Attribute(attr=option, ctx=ast.Store()) as target if option in fields:
                    yield option, ScopedExpr(target, scope)
