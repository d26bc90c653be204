"""A tool as a project holds it."""

from dataclasses import dataclass, replace
from pathlib import Path

from schemagen.model import Example, ToolSpec
from schemagen.readers.frameworks import Delivery
from schemagen.readers.source.reader import returned_kinds
from schemagen.readers.source.registrations import Registration
from schemagen.rules.base import SourceFacts


@dataclass(frozen=True)
class ProjectTool:
    spec: ToolSpec
    registration: Registration | None = None
    """Absent for a tool that only importing reveals."""
    delivery: Delivery | None = None
    prefix: str = ""
    is_target: bool = True
    """False for a tool that was read only because it shares a set with those asked for."""

    @property
    def file(self) -> Path:
        return self.registration.scope.module.path if self.registration else Path(self.spec.places().file)

    @property
    def home(self) -> object:
        """What it shares with the tools that are surely defined beside it: its class, else its file."""
        if self.registration and self.registration.is_conditional:
            return self.registration.node
        return self.registration.scope.node if self.registration and self.registration.scope.is_class else self.file

    @property
    def own_name(self) -> str:
        return self.spec.name.removeprefix(self.prefix)

    def facts(self) -> SourceFacts:
        if self.registration is None:
            return SourceFacts(prefix=self.prefix)
        is_parsed = self.delivery and self.spec.options.description is None
        dropped = self.delivery.dropped_lines(self.spec.docstring.lines) if self.delivery and is_parsed else ()
        return SourceFacts(
            self.registration.framework.name,
            frozenset(dropped),
            bool(is_parsed),
            self.prefix,
            returned_kinds(self.registration),
        )

    def with_prefix(self, prefix: str) -> "ProjectTool":
        if not prefix:
            return self
        # The examples call the tool by a name that the model no longer sees.
        description = tuple(
            passage._replace(
                parts=tuple(
                    part._replace(faithful=False) if isinstance(part, Example) else part for part in passage.parts
                )
            )
            for passage in self.spec.description
        )
        return replace(
            self, spec=replace(self.spec, name=prefix + self.spec.name, description=description), prefix=prefix
        )


@dataclass(frozen=True)
class ProjectSet:
    name: str
    tools: tuple[ProjectTool, ...]
    is_declared: bool
    """Whether a server or the config says that these tools go together, and not just a shared project."""

    @property
    def targets(self) -> list[ProjectTool]:
        return [tool for tool in self.tools if tool.is_target]
