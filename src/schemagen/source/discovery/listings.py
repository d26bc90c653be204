"""Lists of tools that are given to a `Toolset`, to `adapt` or to a framework's agent, and the sets made of them."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from schemagen.frameworks import Framework, Option, all_frameworks
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.source.discovery.classes import ToolClasses, ancestry_of
from schemagen.source.discovery.known_names import known_callee
from schemagen.source.discovery.notes import Notes
from schemagen.source.discovery.registrars import FoundRegistrar, RegistrarFinder
from schemagen.source.discovery.values import Candidate, ValueFinder, functions_at, functions_in
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Argument, Assignment, Doubt, Instance, Module
from schemagen.source.summary import CollectionSummary, Derivation, Handover, Location, Server
from schemagen.source.tools.registrations import ADAPTED, Registration, ScopedExpr, location_of, written_entries
from schemagen.source.values.evaluation import shown
from schemagen.syntax import dotted_name

_LIST_METHODS = {method: framework for framework in all_frameworks() for method in framework.list_methods}
_SET_OPTIONS = ("require", "omit")
SET_METHODS = ("only", "prefixed", "search")


class Listing(NamedTuple):
    """A call that takes lists of tools."""

    call: Candidate
    framework: Framework
    lists: list[ast.expr]
    options: Mapping[str, ScopedExpr]
    is_collection: bool = False
    """Whether it is `Toolset.collect`, whose arguments are modules and instances."""

    @property
    def place(self) -> Location:
        return location_of(self.call.node, self.call.scope)


class Listings:
    """Recognises lists of tools for one file's search."""

    def __init__(self, finder: ValueFinder, registrars: RegistrarFinder, classes: ToolClasses, notes: Notes) -> None:
        self._finder = finder
        self._resolver = finder.resolver
        self._registrars = registrars
        self._classes = classes
        self._notes = notes

    def find(self, found: Candidate) -> Listing | None:
        """The listing that an expression is, if it is one."""
        call = found.node
        if not isinstance(call, ast.Call):
            return None
        keywords = written_entries(found.written)
        if isinstance(call.func, ast.Attribute) and call.func.attr in _LIST_METHODS:
            lists = [*call.args[:1], *(value.node for name, value in keywords.items() if name == "tools")]
            return Listing(found, _LIST_METHODS[call.func.attr], lists, options={})
        known = known_callee(self._resolver, call.func, found.scope)
        if known is None:
            return None
        framework = known.framework
        options: dict[str, ScopedExpr] = {}
        if framework is SCHEMAGEN:
            options = {f"set_{name}": keywords[name] for name in _SET_OPTIONS if name in keywords}
            if known.ending_among(["Toolset.collect"]):
                return Listing(found, framework, call.args, options, is_collection=True)
            if known.ending_among(["adapt"]):
                options[ADAPTED] = found.written
        lists = [keywords[name].node for name in framework.list_keywords if name in keywords]
        if lister := known.ending_among(framework.listers):
            lists += call.args[framework.listers[lister] :][:1]
        elif framework is SCHEMAGEN:
            return None
        return Listing(found, framework, lists, options) if lists else None

    def read(self, listing: Listing, holders: frozenset[str], server: Server | None) -> None:
        """Note the tools of a listing. `holders` are the variables that it is assigned to, and `server` the first."""
        if listing.is_collection:
            self._note_collection(listing, listing.options, holders, listing.place)
            return
        for node in listing.lists:
            for member in self._finder.members(listing.call.at(node)):
                inner = self.find(self._without_set_methods(member))
                if inner is None:
                    self._read_member(member, listing, holders)
                elif ADAPTED in listing.options:
                    self._read_adapted(inner, listing, holders)
                elif server and listing.framework.methods and ADAPTED in inner.options:
                    self._notes.summary.handovers.append(Handover(inner.place, server))

    def read_variable(self, variable: Candidate, name: str) -> None:
        """Note the function, or the list of functions, that the user says a variable holds."""
        for member in self._finder.members(variable):
            for found in self._tools_in(member, SCHEMAGEN):
                if isinstance(found, Registration):
                    listed = replace(found, holders=frozenset({name}), is_listing=True)
                    self._notes.add(listed, location_of(variable.node, variable.scope))

    def _without_set_methods(self, member: Candidate) -> Candidate:
        """The set that an expression such as `tools.only("get_order")` starts from."""
        match member.node:
            case ast.Call(func=ast.Attribute(value=whole, attr=method)) if method in SET_METHODS:
                return self._without_set_methods(next(self._finder.values(member.inside(whole)), member.inside(whole)))
        return member

    def _read_adapted(self, inner: Listing, adapting: Listing, holders: frozenset[str]) -> None:
        """Note the tools of a set as tools of the `adapt` call that it is given to."""
        if inner.is_collection:
            self._note_collection(inner, {**inner.options, **adapting.options}, holders, adapting.place)
            return
        for node in inner.lists:
            for member in self._finder.members(inner.call.at(node)):
                if deeper := self.find(self._without_set_methods(member)):
                    self._read_adapted(deeper, adapting, holders)
                    continue
                for found in self._tools_in(member, SCHEMAGEN):
                    if isinstance(found, Registration):
                        self._add(found, adapting, holders)

    def _read_member(self, member: Candidate, listing: Listing, holders: frozenset[str]) -> None:
        for found in self._tools_in(member, listing.framework):
            if isinstance(found, Registration):
                self._add(found, listing, holders)
            elif listing.framework is not SCHEMAGEN:
                self._note_if_computed(found)
            elif ADAPTED not in listing.options or not isinstance(self._resolver.identify(*found.written), Argument):
                self._notes.give_up(found, FoundRegistrar(SCHEMAGEN))

    def _add(self, found: Registration, listing: Listing, holders: frozenset[str]) -> None:
        options = {**found.options, **listing.options}
        listed = replace(found, framework=listing.framework, options=options, holders=holders, is_listing=True)
        self._notes.add(listed, listing.place)

    def _tools_in(self, member: Candidate, framework: Framework) -> Iterator[Registration | Candidate]:
        """The functions and classes that a member of a list stands for, and the expressions that lead to neither."""
        registrar = self._registrars.find(member.node, member.scope)
        if registrar and isinstance(member.node, ast.Call):
            function = self._registrars.options_of(registrar, is_decorator=False).get(Option.FUNCTION)
            if function is None:
                return  # It is a definition by hand, which is noted where it is written.
            given = functions_at(self._finder, member.at(function.node, function.scope))
            yield from (found for found in given if isinstance(found, Registration))
            return
        symbol = self._resolver.identify(member.node, member.scope)
        found = None
        if isinstance(symbol, Instance) and framework is SCHEMAGEN:
            ancestry = ancestry_of(self._resolver, symbol.of)
            if ancestry.framework and not written_entries(member.written).keys() & set(Option):
                found = self._classes.registration_of(ancestry)
        else:
            found = self._classes.model_as_tool(member.written, framework)
        yield from [found] if found else functions_in(self._finder, member)

    def _note_if_computed(self, member: Candidate) -> None:
        """Report a function that is made or picked at run time. Other members are a framework's own tool objects."""
        match member.node:
            case ast.Lambda() | ast.Call(func=ast.Name(id="getattr")):
                reason = f"`{shown(member.node)}` is listed as a tool, and is only known at run time"
                self._notes.add_unread(member.written, "computed-member", reason)

    def _note_collection(
        self, listing: Listing, options: Mapping[str, ScopedExpr], holders: frozenset[str], place: Location
    ) -> None:
        """Note the files, packages and classes whose marked functions `Toolset.collect` takes."""
        scope = listing.call.scope
        site = self._notes.new_site(place.line, options)
        for node in listing.lists:
            symbol = self._resolver.identify(node, scope)
            if isinstance(symbol, Assignment):
                symbol = self._resolver.identify(symbol.value, symbol.scope)
            path = cls = None
            if isinstance(symbol, Module):
                path = symbol.places[0].parent if symbol.places[0].name == "__init__.py" else symbol.places[0]
            elif isinstance(symbol, Instance):
                cls = location_of(symbol.of.node, symbol.of.scope)
            elif any(dotted_name(part) == "__name__" for part in ast.walk(node)):
                path = scope.module.path
            self._notes.summary.collections.append(CollectionSummary(site, path, cls, tuple(sorted(holders)), place))


class _Part(NamedTuple):
    """A call that makes a toolset, and what happens to its tools on the way to the set that is asked about."""

    place: Location
    has_own_variable: bool
    """Whether a module's variable holds it as it was made."""
    is_adapted: bool
    is_renamed: bool = False
    is_narrowed: bool = False
    is_nested: bool = False


class DerivedSets:
    """Recognises toolsets that are made of others: by `prefixed`, `only`, `search`, `|`, a filter or nesting.

    Source does not work out what such a set holds. It notes which `Toolset` calls feed it, so that their tools are
    still checked, and are not exported as if nothing had happened to them.
    """

    def __init__(self, resolver: Resolver, listings: Listings, notes: Notes) -> None:
        self._resolver = resolver
        self._finder = ValueFinder(resolver)
        self._listings = listings
        self._notes = notes

    def read(self, found: Candidate) -> None:
        """Note the sets in an expression, if it may give the file other tools than those sets list."""
        parts = list(self._parts_of(Candidate(found.node, found.scope)))
        if not parts and _set_method(found.node) == "prefixed":
            self._notes.may_rename_any_set = True
        is_adapted = any(part.is_adapted for part in parts)
        if any(_alters_file(part, found, is_adapted=is_adapted) for part in parts):
            self._notes.summary.derivations += [Derivation(part.place) for part in parts]

    def read_variable(self, variable: Candidate, name: str) -> None:
        """Note the sets in a variable that the user names, unless it is just one of them."""
        parts = list(self._parts_of(variable))
        if len(parts) > 1 or any(part.is_renamed or part.is_narrowed for part in parts):
            self._notes.summary.derivations += [Derivation(part.place, holder=name) for part in parts]

    def _parts_of(self, start: Candidate) -> Iterator[_Part]:
        for member in self._finder.members(start):
            for part in self._parts_of_member(member._replace(is_conditional=False)):
                yield part._replace(is_narrowed=part.is_narrowed or member.is_conditional)

    def _parts_of_member(self, member: Candidate) -> Iterator[_Part]:
        match member.node:
            case ast.Call(func=ast.Attribute(value=whole, attr="prefixed")):
                yield from (part._replace(is_renamed=True) for part in self._parts_of(member.inside(whole)))
                return
            case ast.Call(func=ast.Attribute(value=whole, attr=method)) if method in SET_METHODS:
                yield from (part._replace(is_narrowed=True) for part in self._parts_of(member.inside(whole)))
                return
        listing = self._listings.find(member)
        if listing is None or listing.framework is not SCHEMAGEN:
            return
        is_adapted = ADAPTED in listing.options
        yield _Part(listing.place, has_own_variable=self._has_own_variable(member), is_adapted=is_adapted)
        if listing.is_collection:
            return
        for node in listing.lists:
            for part in self._parts_of(member.at(node)):
                yield part._replace(is_nested=part.is_nested or not is_adapted)

    def _has_own_variable(self, member: Candidate) -> bool:
        if not member.variables or member.scope.parent is not None:
            return False
        symbol = self._resolver.follow(*member.variables[-1])
        return isinstance(symbol, Assignment) and symbol.value is member.node and symbol.doubt is not Doubt.REBOUND


def may_be_derived_set(node: ast.expr) -> bool:
    """Whether an expression has the form of a union of sets, or of a call of one of their methods."""
    return (isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr)) or _set_method(node) is not None


def _set_method(node: ast.expr) -> str | None:
    match node:
        case ast.Call(func=ast.Attribute(attr=method)) if method in SET_METHODS:
            return method
    return None


def _alters_file(part: _Part, whole: Candidate, *, is_adapted: bool) -> bool:
    """Whether importing the file may show other names, or another choice or order of tools, for this part."""
    if part.is_renamed or (part.is_narrowed and is_adapted):
        return True
    if part.place.file != whole.scope.module.path:
        return whole.scope.parent is None and not is_adapted
    # A set in a variable of its own is exported whole, whatever is taken from it later.
    return (part.is_narrowed or part.is_nested) and not part.has_own_variable
