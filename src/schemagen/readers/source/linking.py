"""Join the summaries of all files into a list of tools. A function that is registered twice may still be one tool."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from schemagen.readers.source.summary import CollectionSummary, FileSummary, Location, RegistrationSummary, Server, Site


class LinkedTool(NamedTuple):
    """One tool, with all the places that say something of it."""

    registration: RegistrationSummary
    """The registration that makes it, with its server filled in."""
    option_sites: tuple[Site, ...]
    """The places whose options it takes. A later one overrides an earlier one."""
    sites_by_holder: Mapping[str, Site]
    """The variables that hold it, each with the place that puts it there."""
    registering_files: tuple[Path, ...]

    @property
    def file(self) -> Path:
        """The file that defines it."""
        return self.registration.definition.file

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that register it, and the one that defines it."""
        return (*self.registering_files, self.file)


def servers_by_receiver(summaries: Iterable[FileSummary]) -> dict[Location | None, list[Server]]:
    """The servers that each parameter or call is handed."""
    servers: dict[Location | None, list[Server]] = {}
    for handover in dict.fromkeys(handover for summary in summaries for handover in summary.handovers):
        servers.setdefault(handover.receiver, []).append(handover.server)
    return servers


def link(summaries: Sequence[FileSummary]) -> list[LinkedTool]:
    """The project's tools, in the order of their registrations."""
    handed = servers_by_receiver(summaries)
    collections = [collection for summary in summaries for collection in summary.collections]
    by_definition: dict[Location, list[RegistrationSummary]] = {}
    for summary in summaries:
        for registration in summary.registrations:
            by_definition.setdefault(registration.definition, []).extend(_on_each_server(registration, handed))
    tools = [tool for group in by_definition.values() for tool in _tools_of_one_definition(group, collections)]
    return sorted(tools, key=lambda tool: tool.registration.site)


def _on_each_server(
    registration: RegistrationSummary, handed: Mapping[Location | None, list[Server]]
) -> list[RegistrationSummary]:
    servers = handed.get(registration.server_parameter)
    if not servers and registration.server is None:
        servers = handed.get(registration.expression)
    if not servers:
        return [registration]
    return [registration._replace(server=server) for server in servers]


def _tools_of_one_definition(
    group: list[RegistrationSummary], collections: list[CollectionSummary]
) -> Iterator[LinkedTool]:
    makers = _makers(group)
    shared = [registration for registration in group if registration not in makers]
    if not makers:
        listings = [registration for registration in shared if registration.is_listing]
        makers = (listings or shared)[:1]

    sites_by_holder: dict[str, Site] = {}
    for registration in group:
        collected = [holder for found in _collections_of(registration, collections) for holder in found.holders]
        sites_by_holder |= dict.fromkeys([*registration.holders, *collected], registration.site)
    files = tuple(sorted({registration.site.file for registration in group}))

    seen = set()
    for maker in makers:
        if (maker.server, maker.written_name) in seen:  # Both arms of an `if` may register it.
            continue
        seen.add((maker.server, maker.written_name))
        option_sites = []
        for registration in (*shared, maker):
            option_sites += [found.site for found in reversed(_collections_of(registration, collections))]
            option_sites.append(registration.site)
        yield LinkedTool(maker, tuple(option_sites), sites_by_holder, files)


def _makers(group: list[RegistrationSummary]) -> list[RegistrationSummary]:
    """The registrations that each make a tool. Our marker and lists of tools only add to those."""
    explicit = [registration for registration in group if not (registration.is_ours or registration.is_listing)]
    served = {registration.framework for registration in explicit if registration.server}
    return [registration for registration in explicit if registration.server or registration.framework not in served]


def _collections_of(registration: RegistrationSummary, collections: list[CollectionSummary]) -> list[CollectionSummary]:
    """The calls of `Toolset.collect` that take this function."""
    if not registration.is_ours:
        return []
    if registration.enclosing_class:
        return [found for found in collections if found.cls == registration.enclosing_class]
    if registration.enclosing_names:
        return []
    file = registration.definition.file
    return [found for found in collections if found.path and file.is_relative_to(found.path)]
