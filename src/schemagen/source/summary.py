"""What one file says about tools, as plain data that needs no syntax tree and can be cached."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from schemagen.model import Unresolved


class Location(NamedTuple):
    """Where a definition, a call or a parameter begins. A definition begins at its first decorator."""

    file: Path
    line: int
    column: int


class Server(NamedTuple):
    """A server or agent object, by where it is assigned."""

    file: Path
    within: tuple[str, ...]
    name: str


class Mount(NamedTuple):
    """A server that serves the tools of another, with a prefix before their names."""

    parent: Server
    child: Server
    prefix: str


class Site(NamedTuple):
    """A place that registers tools: its file and line, and its number among the places in that file."""

    file: Path
    line: int
    number: int

    @property
    def order(self) -> tuple[object, ...]:
        """What sites are sorted by. It compares as they do, and far quicker than a `Path`."""
        return self.file.parts, self.line, self.number


class RegistrationSummary(NamedTuple):
    """One place where something becomes a tool."""

    site: Site
    expression: Location
    """The decorator or call that registers."""
    definition: Location
    """The function, class or literal that defines the tool."""
    framework: str
    is_ours: bool
    """Whether schemagen makes the definition, and not another framework."""
    needs_server: bool
    """Whether its framework registers tools on a server or agent object."""
    function_name: str = ""
    enclosing_names: tuple[str, ...] = ()
    """The classes and functions that lead from the module to the definition."""
    enclosing_class: Location | None = None
    written_name: str | None = None
    """The expression that names it, by which two registrations of one function are told apart."""
    server: Server | None = None
    server_parameter: Location | None = None
    """The parameter through which its server arrives, if it does."""
    holders: tuple[str, ...] = ()
    """The variables, such as a `Toolset`'s, that hold the tool."""
    is_listing: bool = False
    """Whether the function was only named in a list of tools."""
    is_conditional: bool = False
    may_be_base: bool = False
    """Whether it is an unfinished class, which is no tool if another class derives from it."""
    is_presumed: bool = False
    """Whether only its decorator's name says that it is a tool, so that any other registration goes first."""


class CollectionSummary(NamedTuple):
    """One argument of `Toolset.collect`: a module or package, or an instance of a class."""

    site: Site
    path: Path | None
    cls: Location | None
    holders: tuple[str, ...]
    expression: Location
    """The call that takes the tools, which a server may be handed."""


class Handover(NamedTuple):
    """A server that is given to a function's parameter, or that is given the tool which a call makes."""

    receiver: Location
    server: Server
    is_conditional: bool = False


class Removal(NamedTuple):
    """A call that takes a tool off a server. `server` is None where it is not known."""

    server: Server | None
    name: str
    place: Location
    is_sure: bool


class Derivation(NamedTuple):
    """A toolset whose tools are renamed, picked from or joined with others, in a way that only an import shows."""

    expression: Location
    """The call that makes the toolset."""
    holder: str | None = None
    """The variable that holds the result."""


class Unfollowed(NamedTuple):
    """A registration whose function could not be found, or something else that looks like a tool and was not read."""

    cause: Unresolved
    server: Server | None = None
    server_parameter: Location | None = None
    is_found_by_import: bool = False
    """Whether importing the file shows the tool all the same, as in a module's `Toolset`."""
    definition: Location | None = None
    """The function or class that it is about. If another file shows what that is, there is nothing to report."""


@dataclass
class FileSummary:
    """All that the rest of the project needs to know of one file, or of several."""

    registrations: list[RegistrationSummary] = field(default_factory=list)
    collections: list[CollectionSummary] = field(default_factory=list)
    mounts: list[Mount] = field(default_factory=list)
    handovers: list[Handover] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    derivations: list[Derivation] = field(default_factory=list)
    patched_servers: list[Server] = field(default_factory=list)
    """The servers whose method for registering it replaces with a wrapper."""
    unfollowed: list[Unfollowed] = field(default_factory=list)
    unread_tools: list[Unfollowed] = field(default_factory=list)
    building_blocks: list[Location] = field(default_factory=list)
    """The base classes of its tools, and the project's decorators through which it registers them."""


def joined(summaries: Iterable[FileSummary]) -> FileSummary:
    """What several files say together, with nothing twice."""
    columns = zip(*(vars(summary).values() for summary in summaries), strict=True)
    return FileSummary(*(list(dict.fromkeys(chain(*column))) for column in columns))
