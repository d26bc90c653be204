"""Join the summaries of all files into a list of tools. A function that is registered twice may still be one tool."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from schemagen.source.summary import (
    CollectionSummary,
    Derivation,
    FileSummary,
    Location,
    RegistrationSummary,
    Removal,
    Server,
    Site,
    Unfollowed,
)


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


def link(summary: FileSummary) -> list[LinkedTool]:
    """The project's tools, in the order of their registrations."""
    tools = []
    for group in _registrations_by_definition(summary):
        sure = [registration for registration in group if not registration.is_presumed] or group[:1]
        calls = _calls_taking(sure, summary.collections)
        derived = [derivation for derivation in summary.derivations if derivation.expression in calls]
        tools += [_in_derived_sets(tool, derived) for tool in _tools_of_one_definition(sure, summary.collections)]
    return sorted(tools, key=lambda tool: tool.registration.site.order)


def unfollowed_in(summary: FileSummary) -> list[Unfollowed]:
    """The registrations that could not be followed, less those in a decorator whose uses were."""
    explained = set(summary.building_blocks)
    return [item for item in summary.unfollowed if item.definition not in explained]


def unread_tools_in(summary: FileSummary) -> list[Unfollowed]:
    """What looks like a tool, less what some file registers in a way that is read, or uses as a base."""
    explained = {*summary.building_blocks, *(registration.definition for registration in summary.registrations)}
    return [item for item in summary.unread_tools if item.definition not in explained]


def _registrations_by_definition(summary: FileSummary) -> Iterable[list[RegistrationSummary]]:
    """The registrations of each function, class or literal, each with its server filled in."""
    handed = handovers_by_receiver(summary)
    building_blocks = set(summary.building_blocks)
    removed = set()
    by_definition: dict[Location, list[RegistrationSummary]] = {}
    for registration in summary.registrations:
        if registration.may_be_base and registration.definition in building_blocks:
            continue
        group = by_definition.setdefault(registration.definition, [])
        for served in _on_each_server(registration, handed, summary.collections):
            undoing = [removal for removal in summary.removals if _takes_out(removal, served)]
            if undoing or served.server in summary.patched_servers:
                served = served._replace(is_conditional=True)
            if any(removal.is_sure and removal.server == served.server for removal in undoing):
                removed.add(served.definition)
            else:
                group.append(served)
    # Our marker alone does not bring back a tool that was taken off its server.
    served_groups = {place for place, group in by_definition.items() if any(each.server for each in group)}
    return [group for place, group in by_definition.items() if place in served_groups or place not in removed]


def _takes_out(removal: Removal, registration: RegistrationSummary) -> bool:
    """Whether a removal may be of this tool. One that is registered further down takes the removed one's place."""
    if removal.name != (registration.written_name or registration.function_name) or not registration.needs_server:
        return False
    is_later = registration.site.file == removal.place.file and registration.site.line > removal.place.line
    return not is_later and (None in (removal.server, registration.server) or removal.server == registration.server)


def handovers_by_receiver(summary: FileSummary) -> dict[Location | None, dict[Server, bool]]:
    """The servers that each parameter or call is handed, and whether that is only ever under a condition."""
    by_receiver: dict[Location | None, dict[Server, bool]] = {}
    for receiver, server, is_conditional in summary.handovers:
        servers = by_receiver.setdefault(receiver, {})
        servers[server] = servers.get(server, True) and is_conditional
    return by_receiver


def _on_each_server(
    registration: RegistrationSummary,
    handed: Mapping[Location | None, Mapping[Server, bool]],
    collections: list[CollectionSummary],
) -> list[RegistrationSummary]:
    servers = handed.get(registration.server_parameter, {})
    if not servers and registration.server is None:
        calls = _calls_taking([registration], collections)
        servers = dict(item for call in calls for item in handed.get(call, {}).items())
    is_conditional = registration.is_conditional
    served = [registration._replace(server=each, is_conditional=is_conditional or servers[each]) for each in servers]
    return served or [registration]


def _tools_of_one_definition(
    group: list[RegistrationSummary], collections: list[CollectionSummary]
) -> Iterator[LinkedTool]:
    makers = _makers(group)
    shared = [registration for registration in group if registration not in makers]
    # A list that gives the function a name of its own says nothing of the tools that others make of it.
    shared = [registration for registration in shared if not (registration.is_listing and registration.written_name)]

    sites_by_holder: dict[str, Site] = {}
    for registration in group:
        collected = [holder for found in _collections_of(registration, collections) for holder in found.holders]
        sites_by_holder |= dict.fromkeys([*registration.holders, *collected], registration.site)
    files = tuple(sorted({registration.site.file for registration in group}))
    is_marked_perhaps = any(found.is_conditional and not found.is_listing for found in shared)

    seen = set()
    for maker in sorted(makers, key=lambda registration: registration.is_conditional):
        if (maker.server, maker.written_name) in seen:  # Both arms of an `if` may register it.
            continue
        seen.add((maker.server, maker.written_name))
        option_sites = []
        for registration in (*shared, maker):
            option_sites += [found.site for found in reversed(_collections_of(registration, collections))]
            option_sites.append(registration.site)
        made = maker._replace(is_conditional=maker.is_conditional or is_marked_perhaps)
        yield LinkedTool(made, tuple(option_sites), sites_by_holder, files)


def _calls_taking(group: list[RegistrationSummary], collections: list[CollectionSummary]) -> list[Location]:
    """The decorators and calls that register these, with the calls of `Toolset.collect` that take them."""
    calls = []
    for registration in group:
        calls.append(registration.expression)
        calls += [found.expression for found in _collections_of(registration, collections)]
    return calls


def _in_derived_sets(tool: LinkedTool, derivations: list[Derivation]) -> LinkedTool:
    """A tool that goes into a derived set may be left out of it, or have another name there."""
    if not derivations or not tool.registration.is_ours:
        return tool
    holders = {found.holder: tool.registration.site for found in derivations if found.holder}
    return tool._replace(
        registration=tool.registration._replace(is_conditional=True),
        sites_by_holder={**holders, **tool.sites_by_holder},
    )


def _makers(group: list[RegistrationSummary]) -> list[RegistrationSummary]:
    """The registrations that each make a tool. Our marker and lists of tools do so only if nothing else does."""
    explicit = [registration for registration in group if not (registration.is_ours or registration.is_listing)]
    if explicit:
        served = {registration.framework for registration in explicit if registration.server}
        return [found for found in explicit if found.server or found.framework not in served]
    if on_servers := [registration for registration in group if registration.server]:
        return on_servers
    listings = [registration for registration in group if registration.is_listing]
    return listings or group[:1]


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
