"""Toolsets that are made of others: by `prefixed`, `only`, `search`, `|`, a filter or nesting.

Source does not work out what such a set holds. It notes which `Toolset` calls feed it, so that their tools are still
checked, and are not exported as if nothing had happened to them.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.source.discovery.candidates import Candidate
from schemagen.source.discovery.listings import SET_METHODS, Listings
from schemagen.source.discovery.notes import Notes
from schemagen.source.discovery.values import ValueFinder
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Doubt
from schemagen.source.summary import Derivation, Location
from schemagen.source.tools.registrations import ADAPTED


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
    """Recognises derived toolsets for one file's search."""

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
            self._notes.derivations += [Derivation(part.place) for part in parts]

    def read_variable(self, variable: Candidate, name: str) -> None:
        """Note the sets in a variable that the user names, unless it is just one of them."""
        parts = list(self._parts_of(variable))
        if len(parts) > 1 or any(part.is_renamed or part.is_narrowed for part in parts):
            self._notes.derivations += [Derivation(part.place, holder=name) for part in parts]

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
