"""Gather what one file's search finds."""

import ast
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from schemagen.frameworks import Option
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.source.discovery.candidates import Candidate
from schemagen.source.discovery.known_names import wrapped_by
from schemagen.source.discovery.registrars import FoundRegistrar
from schemagen.source.modules import SourceModule
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Argument, Class, Definition, Function
from schemagen.source.summary import (
    CollectionSummary,
    Derivation,
    FileSummary,
    Handover,
    Location,
    Mount,
    RegistrationSummary,
    Removal,
    Server,
    Site,
    Unfollowed,
)
from schemagen.source.tools.registrations import Registration, ScopedExpr, location_of
from schemagen.source.values.evaluation import shown
from schemagen.source.values.evaluator import Evaluator
from schemagen.syntax import FunctionNode


class Notes:
    """One file's registrations, and all else that goes into its summary.

    Attributes:
        base_classes: The names of the user's own base classes, each with that of the method which runs a tool.
        registrations: What each place in the summary registers.
        options: The options that each such place gives, `Toolset.collect` included.
        may_rename_any_set: Whether the file calls `prefixed` on something that could not be followed.
    """

    def __init__(self, resolver: Resolver, module: SourceModule, base_classes: Collection[str]) -> None:
        self.base_classes = [name.split(".")[-2:] for name in base_classes]
        self.registrations: dict[Site, Registration] = {}
        self.options: dict[Site, Mapping[str, ScopedExpr]] = {}
        self.collections: list[CollectionSummary] = []
        self.mounts: list[Mount] = []
        self.handovers: list[Handover] = []
        self.removals: list[Removal] = []
        self.derivations: list[Derivation] = []
        self.may_rename_any_set = False
        self.patched_servers: list[Server] = []
        self.building_blocks: list[Location] = []
        self._resolver = resolver
        self._evaluator = Evaluator(resolver)
        self._module = module
        self._summaries: list[RegistrationSummary] = []
        self._unfollowed: list[Unfollowed] = []
        self._unread_tools: list[Unfollowed] = []

    @property
    def summary(self) -> FileSummary:
        derivations = list(self.derivations)
        if self.may_rename_any_set:
            derivations += [Derivation(found.expression) for found in self._summaries if found.is_listing]
            derivations += [Derivation(found.expression) for found in self.collections]
        return FileSummary(
            registrations=tuple(self._summaries),
            collections=tuple(self.collections),
            mounts=tuple(self.mounts),
            handovers=tuple(dict.fromkeys(self.handovers)),
            removals=tuple(self.removals),
            derivations=tuple(dict.fromkeys(derivations)),
            patched_servers=tuple(self.patched_servers),
            unfollowed=tuple(dict.fromkeys(self._unfollowed)),
            unread_tools=tuple(dict.fromkeys(self._unread_tools)),
            building_blocks=tuple(dict.fromkeys(self.building_blocks)),
        )

    @property
    def count(self) -> int:
        """How many tools, read or not, have been noted so far."""
        return len(self._summaries) + len(self._unread_tools)

    def new_site(self, line: int, options: Mapping[str, ScopedExpr]) -> Site:
        site = Site(self._module.path, line, len(self.options))
        self.options[site] = options
        return site

    def add(self, registration: Registration, place: Location) -> None:
        """Note a registration that the decorator, call or definition at `place` makes."""
        original = self._original_of(registration)
        if original is None:
            return
        site = self.new_site(place.line, original.options)
        self.registrations[site] = original
        self._summaries.append(original.summary(site, place, self._written_name(original)))

    def add_bases(self, bases: Iterable[Class]) -> None:
        """Note the classes that a tool derives from, which are then not reported themselves."""
        self.building_blocks += [location_of(base.node, base.scope) for base in bases]

    def text_of(self, written: ScopedExpr) -> str | None:
        """The text that an expression surely gives."""
        value, unresolved = self._evaluator.read(written.node, written.scope)
        return str.__str__(value) if isinstance(value, str) and not unresolved else None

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
        self._unfollowed.append(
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
        self._unread_tools.append(Unfollowed(cause, definition=place))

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

    def _written_name(self, registration: Registration) -> str | None:
        name = registration.options.get(Option.NAME)
        return (self.text_of(name) or ast.dump(name.node)) if name else None
