"""The project's Python files, through the cache: a summary of each, and the specs of the tools that it defines."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from schemagen.docstrings.vocabulary import normal_title
from schemagen.lint.ignores import IgnoreComment, ignore_comments
from schemagen.model import REQUIRABLE, ToolKey, ToolSpec
from schemagen.project.cache import Cache, Question
from schemagen.project.config import Config
from schemagen.project.inventory import ProjectTool
from schemagen.project.selection import Selection
from schemagen.readers.source.files import ChangedNames, Dependencies, digest_of
from schemagen.readers.source.linking import LinkedTool
from schemagen.readers.source.modules import ModuleStore
from schemagen.readers.source.summary import FileSummary
from schemagen.readers.unreadable import UnreadableFile, UnreadableFileError

if TYPE_CHECKING:
    from schemagen.readers.declaration import Policy
    from schemagen.readers.reading import Reading
    from schemagen.readers.source.codebase import Codebase


class SourceFile(NamedTuple):
    """What is known of a file without the others."""

    summary: FileSummary = FileSummary()
    comments: tuple[IgnoreComment, ...] = ()
    unreadable: UnreadableFile | None = None
    may_hold_tools: bool = True


class Sources:
    """Reads the files of one selection. The reader itself is loaded only if the cache lacks an answer."""

    def __init__(self, selection: Selection, config: Config, store: ModuleStore, cache: Cache) -> None:
        self._selection = selection
        self._config = config
        self._store = store
        self._cache = cache
        # Imports are also sought from the current folder.
        self._shared_inputs = digest_of(ascii([Path.cwd(), config.decorators, self._selection.packages]).encode())

    @cached_property
    def codebase(self) -> "Codebase":
        from schemagen.readers.source.codebase import Codebase

        variables = self._selection.variables
        return Codebase(self._store, self._selection.packages, decorators=self._config.decorators, variables=variables)

    @cached_property
    def policy(self) -> "Policy":
        """What the config asks of every tool."""
        from schemagen.readers.declaration import Policy

        config = self._config
        required = frozenset(REQUIRABLE)
        if config.require is not None:
            required = frozenset(config.require)
        return Policy(
            required,
            omit=frozenset(map(normal_title, config.omit)),
            injected_types=frozenset(config.injected_types),
            sections=config.sections,
        )

    @property
    def overrides_set(self) -> bool:
        """Whether the user chose what is required, so that a `Toolset`'s own choice gives way."""
        return self._config.require is not None

    @cached_property
    def files(self) -> dict[Path, SourceFile]:
        """Every file, those asked about first."""
        return {path: self._file(path) for path in (*self._selection.files, *self._selection.context)}

    @cached_property
    def changed_names(self) -> ChangedNames:
        names: dict[str, set[str]] = {}
        for file in self.files.values():
            for change in file.summary.changes:
                names.setdefault(str(change.file), set()).add(change.name)
        return {path: frozenset(changed) for path, changed in names.items()}

    def tools(self, linked: Sequence[LinkedTool]) -> list[ProjectTool]:
        """Read these tools from source."""
        positions_by_file: dict[Path, list[int]] = {}
        for position, tool in enumerate(linked):
            positions_by_file.setdefault(tool.file, []).append(position)
        read: dict[int, ProjectTool] = {}
        for path, positions in positions_by_file.items():
            tools = self._tools_of_file(path, [linked[position] for position in positions])
            read.update(zip(positions, tools, strict=True))
        return [read[position] for position in range(len(linked))]

    def json_specs(self, path: Path) -> list[ToolSpec]:
        """Read the tools of a JSON file. Raises `UnreadableFileError`."""
        from schemagen.project.definitions import specs_in_file

        return specs_in_file(path, self.policy, self._store.files.unsaved_content(str(path)))

    def _file(self, path: Path) -> SourceFile:
        inputs = self._shared_inputs, self._selection.variables.get(path)
        question = Question("summary", str(path), inputs, SourceFile)
        return self._cache.answer(question, lambda: self._summarise(path)).value

    def _summarise(self, path: Path) -> tuple[SourceFile, Dependencies]:
        index = self.codebase.new_index()
        try:
            summary = self.codebase.summarise(path, index)
            file = SourceFile(summary, ignore_comments(index.open(path).text))
        except UnreadableFileError as error:
            file = SourceFile(unreadable=error.file, may_hold_tools=self.codebase.may_hold_tools(path))
        return file, index.dependencies

    def _tools_of_file(self, path: Path, linked: Sequence[LinkedTool]) -> list[ProjectTool]:
        readings: list[Reading] = []

        def read() -> tuple[tuple[ToolSpec, ...], Dependencies]:
            index = self.codebase.new_index(self.changed_names)
            readings.extend(self.codebase.read(linked, index, self.policy, overrides_set=self.overrides_set))
            return tuple(reading.spec for reading in readings), index.dependencies

        def list_keys() -> tuple[tuple[ToolKey, ...], Dependencies]:
            return tuple(spec.key for spec in specs.value), set()

        config = self._config
        settings = (
            config.require,
            config.omit,
            config.injected_types,
            config.sections.headings,
            sorted(config.sections.required_parts),
        )
        variables = [self._selection.variables.get(site.file) for tool in linked for site in tool.option_sites]
        inputs = self._shared_inputs, settings, variables, linked
        specs = self._cache.answer(Question("specs", str(path), inputs, tuple[ToolSpec, ...]), read, self.changed_names)
        keys = self._cache.answer(Question("keys", str(path), specs, tuple[ToolKey, ...]), list_keys).value
        live = dict(enumerate(readings))
        return [ProjectTool(key, specs, position, live=live.get(position)) for position, key in enumerate(keys)]
