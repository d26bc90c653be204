"""Classes that offer some of their methods as tools."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from schemagen.frameworks import Option, Toolkit
from schemagen.source.discovery.attributes import NewInstance, base_constructor_call
from schemagen.source.discovery.candidates import Candidate
from schemagen.source.discovery.classes import Ancestry
from schemagen.source.discovery.functions import functions_in
from schemagen.source.discovery.notes import Notes
from schemagen.source.discovery.values import ValueFinder
from schemagen.source.scoping.scopes import Argument, Function, Scope
from schemagen.source.tools.records import written_entries
from schemagen.source.tools.registrations import Registration, ScopedExpr, location_of
from schemagen.source.values.evaluation import shown
from schemagen.syntax import FunctionNode, dotted_name


class _Entry(NamedTuple):
    """A method that a toolkit offers, and the name that it gives it."""

    method: Candidate
    name: ScopedExpr | None = None


class ToolkitReader:
    """Notes the tools of one toolkit class, those that its bases offer included."""

    def __init__(self, finder: ValueFinder, notes: Notes, ancestry: Ancestry) -> None:
        assert ancestry.framework
        assert ancestry.framework.toolkit
        self._finder = finder
        self._notes = notes
        self._framework = ancestry.framework
        self._toolkit: Toolkit = ancestry.framework.toolkit
        self._classes = ancestry.classes
        self._class = ancestry.classes[0]

    def read(self) -> None:
        by_name: dict[str, list[Registration]] = {}
        for registration in self._registrations():
            assert isinstance(registration.node, FunctionNode)
            name = registration.node.name
            if Option.NAME in registration.options:
                name = self._notes.text_of(registration.options[Option.NAME]) or name
            by_name.setdefault(name, []).append(registration)
        for twins in by_name.values():
            # An async method under the name of a sync one is the same tool.
            chosen = next((twin for twin in twins if isinstance(twin.node, ast.FunctionDef)), twins[0])
            self._notes.add(chosen, location_of(self._class.node, self._class.scope))

    def _registrations(self) -> Iterator[Registration]:
        for entry in self._entries():
            options: dict[str, ScopedExpr] = {}
            if entry.name:
                options[Option.NAME] = entry.name
            for found in functions_in(self._finder, entry.method):
                if isinstance(found, Registration):
                    yield replace(self._overridden(found), framework=self._framework, options=options, is_listing=True)
                else:
                    self._note_unread(found)
        if self._toolkit.names_attribute:
            yield from self._named_methods(self._toolkit.names_attribute)

    def _entries(self) -> Iterator[_Entry]:
        for cls in self._classes:
            for method in cls.body.statements:
                if isinstance(method, FunctionNode):
                    yield from self._entries_in(method, cls.body.child(method))

    def _entries_in(self, method: FunctionNode, body: Scope) -> Iterator[_Entry]:
        for statement in body.statements:
            call = getattr(statement, "value", None)
            if not isinstance(call, ast.Call):
                continue
            start = Candidate(call, body, is_conditional=statement not in method.body)
            keywords = written_entries(start.written)
            if base_constructor_call(statement):
                for keyword in self._toolkit.list_keywords:
                    if keyword in keywords:
                        yield from self._listed(start.at(keywords[keyword].node))
            elif dotted_name(call.func) == f"self.{self._toolkit.register_method}":
                given = [*(ScopedExpr(node, body) for node in call.args), *keywords.values()]
                for function in given[:1]:
                    name = next(iter(given[1:]), None)
                    yield from (_Entry(value, name) for value in self._finder.values(start.at(function.node)))

    def _listed(self, listing: Candidate) -> Iterator[_Entry]:
        for member in self._finder.members(listing):
            match member.node:
                case ast.Tuple(elts=[method, name]):
                    for value in self._finder.values(member.at(method)):
                        yield _Entry(value, ScopedExpr(name, member.scope))
                case _:
                    yield _Entry(member)

    def _named_methods(self, attribute: str) -> Iterator[Registration]:
        instance = NewInstance(self._finder.resolver, self._classes)
        listing = instance.attribute(attribute)
        if listing is None:
            return
        members = list(self._finder.members(Candidate(listing.node, listing.scope, instance.may_differ(attribute))))
        for use in instance.uses_on_self(attribute):
            members += self._finder.members(Candidate(use.node, use.scope, is_conditional=True))
        for member in members:
            if isinstance(member.node, ast.Tuple) and member.node.elts:  # The names of a sync and an async method.
                member = member.at(member.node.elts[0])
            method = instance.method(self._notes.text_of(member.written) or "")
            if method is None:
                self._note_unread(member)
                continue
            registration = Registration(method.node, method.scope, self._framework, is_listing=True)
            yield replace(registration, is_conditional=member.is_conditional)

    def _overridden(self, registration: Registration) -> Registration:
        """The method that this toolkit has under the name of one that a base lists."""
        assert isinstance(registration.node, FunctionNode)
        if not any(registration.scope is cls.body for cls in self._classes[1:]):
            return registration
        own = self._finder.resolver.member(self._class, registration.node.name)
        if isinstance(own, Function):
            return replace(registration, node=own.node, scope=own.scope)
        return registration

    def _note_unread(self, entry: Candidate) -> None:
        is_passed_in = isinstance(self._finder.resolver.identify(entry.node, entry.scope), Argument)
        if is_passed_in or entry.scope.module.path != self._class.scope.module.path:
            return  # It is noted where it is written.
        reason = f"a toolkit offers `{shown(entry.node)}`, which is only known at run time"
        self._notes.add_unread(entry.blamed or entry.written, "computed-member", reason, entry.node)
