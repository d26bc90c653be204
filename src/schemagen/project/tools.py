"""A tool as a project holds it."""

from dataclasses import dataclass, replace
from pathlib import Path

from schemagen.frameworks import CUSTOM, SCHEMAGEN, UNKNOWN_SERVER, Delivery
from schemagen.model import Origin, ToolSpec
from schemagen.readers.reading import Reading
from schemagen.readers.renaming import with_prefix
from schemagen.readers.source.reader import returned_kinds
from schemagen.readers.source.registrations import Registration


@dataclass(frozen=True)
class ProjectTool:
    reading: Reading
    registration: Registration | None = None
    """Absent for a tool that only importing reveals."""
    is_target: bool = True
    """False for a tool that was read only because it shares a set with those asked for."""

    @property
    def spec(self) -> ToolSpec:
        return self.reading.spec

    @property
    def file(self) -> Path:
        return Path(self.spec.places.file)

    @property
    def own_name(self) -> str:
        return self.spec.own_name

    def with_prefix(self, prefix: str) -> "ProjectTool":
        if not prefix:
            return self
        return replace(self, reading=replace(self.reading, brief_spec=with_prefix(self.reading.brief_spec, prefix)))


def project_tool(reading: Reading, registration: Registration | None, delivery: Delivery | None = None) -> ProjectTool:
    spec = reading.brief_spec
    if registration is None:
        return ProjectTool(reading.changed(origin=Origin(groups=frozenset({spec.places.file}))))
    home = spec.places.file
    if registration.is_conditional:
        home += f":{registration.node.lineno}"
    elif registration.scope.is_class:
        home += ":" + ".".join(registration.scope.names)
    is_parsed = delivery is not None and spec.options.description is None
    origin = Origin(
        framework="" if registration.framework is SCHEMAGEN else registration.framework.name,
        dropped_lines=frozenset(delivery.dropped_lines(spec.docstring.lines) if delivery and is_parsed else ()),
        cuts_docstrings=is_parsed,
        may_cut_docstrings=delivery is not None or registration.framework in (UNKNOWN_SERVER, CUSTOM),
        returned_kinds=returned_kinds(registration),
        groups=registration.holders | {home},
    )
    return ProjectTool(reading.changed(origin=origin), registration)


@dataclass(frozen=True)
class ProjectSet:
    name: str
    tools: tuple[ProjectTool, ...]
    is_declared: bool
    """Whether a server or the config says that these tools go together, and not just a shared project."""

    @property
    def targets(self) -> list[ProjectTool]:
        return [tool for tool in self.tools if tool.is_target]
