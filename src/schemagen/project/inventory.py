"""The tools that a loader found, in their sets, and all that it could not read."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from schemagen._util.text import count, did_you_mean
from schemagen.lint.ignores import IgnoreComment
from schemagen.model import Finding, ToolKey, ToolSpec, Unresolved, UsageError
from schemagen.readers.renaming import with_prefix
from schemagen.source.files import Dependencies, UnreadableFile

if TYPE_CHECKING:
    from schemagen.calls.tool import Tool
    from schemagen.readers.declaration import Reading


@dataclass(frozen=True)
class ProjectTool:
    """A tool as one set holds it."""

    unprefixed: ToolSpec
    prefix: str = ""
    """What a mount or a configured set puts before its name."""
    is_target: bool = True
    """False for a tool that was read only because it shares a set with those asked for."""
    live: Reading | None = field(default=None, repr=False)
    """Its Python types and function. Absent for a tool from the cache or from JSON."""
    member: Tool | None = field(default=None, repr=False)
    """The tool that an imported `Toolset` made of it, which has that set's settings for calls."""

    @property
    def key(self) -> ToolKey:
        return self.spec.key

    @property
    def file(self) -> Path:
        return Path(self.key.file)

    @cached_property
    def spec(self) -> ToolSpec:
        return with_prefix(self.unprefixed, self.prefix)

    @property
    def reading(self) -> Reading | None:
        """`live`, under the name that the tool has in its set."""
        return self.live and replace(self.live, brief_spec=with_prefix(self.live.brief_spec, self.prefix))


class ProjectSet(NamedTuple):
    """Tools that reach a model together."""

    name: str
    tools: tuple[ProjectTool, ...]
    is_declared: bool = True
    """Whether a server or the config says that these tools go together, and not just a shared project."""
    is_complete: bool = True
    """False where it may have tools that could not be found."""

    @property
    def targets(self) -> list[ProjectTool]:
        return [tool for tool in self.tools if tool.is_target]

    @property
    def specs(self) -> list[ToolSpec]:
        """The specs of the tools that were asked for."""
        return [tool.spec for tool in self.targets]

    def narrowed(self, names: Collection[str]) -> ProjectSet:
        """The same tools, of which only those with these names, with or without the prefix, are still asked for."""
        tools = (
            tool if tool.key.name in names or tool.unprefixed.name in names else replace(tool, is_target=False)
            for tool in self.tools
        )
        return self._replace(tools=tuple(tools))


@dataclass
class Inventory:
    """What a loader found."""

    files: list[Path]
    """The files that were asked about. A server is among them under its name, which is no absolute path."""
    is_imported: bool = False
    sets: list[ProjectSet] = field(default_factory=list)
    unfollowed: list[Unresolved] = field(default_factory=list)
    """The registrations whose functions could not be found."""
    unread_tools: list[Unresolved] = field(default_factory=list)
    """What else looks like a tool and could not be read."""
    unreadable: list[UnreadableFile] = field(default_factory=list)
    raised: list[Finding] = field(default_factory=list)
    """The findings of toolsets that refused to be built while their modules were imported."""
    comments: dict[str, tuple[IgnoreComment, ...]] = field(default_factory=dict)
    has_other_tools: bool = False
    """Whether the project has tools outside the files asked for."""
    is_narrowed: bool = False
    """Whether only some of those files' tools are asked for."""
    dependencies: Dependencies | None = None
    """All that was read for it, where its findings depend on nothing else."""

    @property
    def tools(self) -> list[ProjectTool]:
        return [tool for group in self.sets for tool in group.targets]

    @property
    def is_whole(self) -> bool:
        """Whether every file was read to its end."""
        return not (self.unreadable or self.raised)

    @property
    def what_was_read(self) -> str:
        """Words such as "2 source files and the server"."""
        unreadable = {file.path for file in self.unreadable}
        files = [file for file in self.files if file.is_absolute() and file not in unreadable]
        if all(file.is_absolute() for file in self.files):
            return count(len(files), "source file")
        if not files:
            return f"the server's {count(len(self.tools), 'tool')}"
        return f"{count(len(files), 'source file')} and the server"

    def narrowed(self, *, set_name: str | None = None, tool_names: Sequence[str] | None = None) -> Inventory:
        """Only one set, or only some tools. The other tools stay in their sets, for the rules that compare tools."""
        if set_name is None and not tool_names:
            return self
        sets = [group for group in self.sets if set_name in (None, group.name)]
        if not sets and set_name is not None and self.is_whole:
            names = [group.name for group in self.sets]
            listed = ", ".join(names) or "none"
            raise UsageError(f'there is no set "{set_name}".{did_you_mean(set_name, names)} The sets are: {listed}.')
        if tool_names:
            if self.is_whole:
                _require_known(tool_names, (tool for group in sets for tool in group.targets))
            sets = [group.narrowed(tool_names) for group in sets]
        return replace(self, sets=[group for group in sets if group.targets], is_narrowed=True)

    def require_readable(self) -> None:
        """Raise `UsageError`, with a line for each file that could not be read."""
        if self.unreadable:
            raise UsageError(*(f"{file.place}: {file.reason}. {file.hint}" for file in self.unreadable))

    def require_some_tool(self) -> None:
        """Raise `UsageError` if there is no tool, and no failure that would explain that."""
        if self.tools or not self.is_whole:
            return
        if self.files and not self.files[0].is_absolute():
            raise UsageError(
                f'the server "{self.files[0]}" lists no tools. Check --server, and the server\'s settings.'
            )
        remedy = "Mark functions with @tool, or name your own decorator under `decorators` in [tool.schemagen]."
        if self.files and not any(file.suffix == ".py" and file.is_absolute() for file in self.files):
            remedy = "Give a list of tool definitions, or an object with `tools`."
        if self.has_other_tools:
            remedy = "The project has some elsewhere: name their folder, or their server as module:attribute."
        raise UsageError(f"no tool was found in {self.what_was_read}. {remedy}")


def _require_known(names: Sequence[str], tools: Iterable[ProjectTool]) -> None:
    known = sorted({name for tool in tools for name in (tool.key.name, tool.unprefixed.name)})
    if unknown := [name for name in names if name not in known]:
        raise UsageError(
            *(f'there is no tool "{name}".{did_you_mean(name, known)} See `schemagen list`.' for name in unknown)
        )
