"""The project's Python files, through the cache: a summary of each, and the specs of the tools that it defines."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from schemagen.docstrings.vocabulary import normal_title
from schemagen.lint.ignores import IgnoreComment, ignore_comments
from schemagen.model import REQUIRABLE, ToolKey, ToolSpec
from schemagen.project.cache import Answer, Cache, Question
from schemagen.project.config import Config
from schemagen.project.inventory import ProjectTool
from schemagen.project.parallel import Workers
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

_FILES_WORTH_A_FORK = 100


class SourceFile(NamedTuple):
    """What is known of a file without the others."""

    summary: FileSummary = FileSummary()
    comments: tuple[IgnoreComment, ...] = ()
    unreadable: UnreadableFile | None = None
    may_hold_tools: bool = True


class _ToolsOfFile(NamedTuple):
    """The job of reading the tools that one file defines."""

    path: Path
    tools: list[LinkedTool]
    changed_names: ChangedNames


class Sources:
    """Reads the files of one selection. The reader itself is loaded only if the cache lacks an answer."""

    def __init__(
        self, selection: Selection, config: Config, store: ModuleStore, cache: Cache, *, may_fork: bool
    ) -> None:
        self._selection = selection
        self._config = config
        self._store = store
        self._cache = cache
        self._may_fork = may_fork
        self._workers = Workers(self._do_one, may_fork=may_fork)
        self._readings: dict[Path, list[Reading]] = {}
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
        paths = [*self._selection.files, *self._selection.context]
        variables = self._selection.variables
        questions = [
            Question("summary", str(path), (self._shared_inputs, variables.get(path)), SourceFile) for path in paths
        ]
        answers = self._cache.answers(questions, lambda positions: self._do([paths[index] for index in positions]))
        return {path: answer.value for path, answer in zip(paths, answers, strict=True)}

    @cached_property
    def changed_names(self) -> ChangedNames:
        names: dict[str, set[str]] = {}
        for file in self.files.values():
            for change in file.summary.changes:
                names.setdefault(str(change.file), set()).add(change.name)
        return {path: frozenset(changed) for path, changed in names.items()}

    def tools(self, linked: Sequence[LinkedTool]) -> list[ProjectTool]:
        """Read these tools from source."""
        by_file: dict[Path, list[LinkedTool]] = {}
        for tool in linked:
            by_file.setdefault(tool.file, []).append(tool)
        jobs = [_ToolsOfFile(path, by_file[path], self.changed_names) for path in sorted(by_file, key=str)]
        specs = self._cache.answers(
            list(map(self._specs_question, jobs)),
            lambda positions: self._do([jobs[index] for index in positions]),
            self.changed_names,
        )
        # Sets are made from the keys alone, so the specs of a set that has not changed need not be read back.
        keys = self._cache.answers(
            [
                Question("keys", str(job.path), answer, tuple[ToolKey, ...])
                for job, answer in zip(jobs, specs, strict=True)
            ],
            lambda positions: [(tuple(spec.key for spec in specs[index].value), set()) for index in positions],
        )
        read = {job.path: self._project_tools(job, *answers) for job, *answers in zip(jobs, specs, keys, strict=True)}
        return [next(read[tool.file]) for tool in linked]

    def close(self) -> None:
        self._workers.close()

    def json_specs(self, path: Path) -> list[ToolSpec]:
        """Read the tools of a JSON file. Raises `UnreadableFileError`."""
        from schemagen.project.definitions import specs_in_file

        return specs_in_file(path, self.policy, self._store.files.unsaved_content(str(path)))

    def _do(self, jobs: Sequence[Path | _ToolsOfFile]) -> list[tuple[Any, Dependencies]]:
        if jobs:
            self.codebase  # noqa: B018 - Loaded before any fork, so that it is loaded only once.
        return self._workers.map(jobs, is_long=len(jobs) >= _FILES_WORTH_A_FORK)

    def _do_one(self, job: Path | _ToolsOfFile) -> tuple[Any, Dependencies]:
        if isinstance(job, Path):
            return self._summarise(job)
        index = self.codebase.new_index(job.changed_names)
        readings = self.codebase.read(job.tools, index, self.policy, overrides_set=self.overrides_set)
        if not self._may_fork:  # A reading holds its file's whole tree, and such a run has no use for one.
            self._readings[job.path] = readings
        return tuple(reading.spec for reading in readings), index.dependencies

    def _summarise(self, path: Path) -> tuple[SourceFile, Dependencies]:
        index = self.codebase.new_index()
        try:
            summary = self.codebase.summarise(path, index)
            file = SourceFile(summary, ignore_comments(index.open(path).text))
        except UnreadableFileError as error:
            file = SourceFile(unreadable=error.file, may_hold_tools=self.codebase.may_hold_tools(path))
        return file, index.dependencies

    def _specs_question(self, job: _ToolsOfFile) -> Question:
        config = self._config
        sections = config.sections.headings, sorted(config.sections.required_parts)
        settings = config.require, config.omit, config.injected_types, sections
        variables = []
        if self._selection.variables:
            variables = [self._selection.variables.get(site.file) for tool in job.tools for site in tool.option_sites]
        return Question(
            "specs", str(job.path), (self._shared_inputs, settings, variables, job.tools), tuple[ToolSpec, ...]
        )

    def _project_tools(self, job: _ToolsOfFile, specs: Answer[Any], keys: Answer[Any]) -> Iterator[ProjectTool]:
        live = dict(enumerate(self._readings.pop(job.path, ())))
        return (ProjectTool(key, specs, position, live=live.get(position)) for position, key in enumerate(keys.value))
