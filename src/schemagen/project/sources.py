"""The project's Python files, through the cache: a summary of each, and the specs of the tools that it defines."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from schemagen.docstrings.vocabulary import normal_title
from schemagen.model import REQUIRABLE, ToolKey, ToolSpec
from schemagen.project.cache import Answer, Cache, Question
from schemagen.project.config import Config, any_sends_outputs
from schemagen.project.inventory import ProjectTool
from schemagen.project.selection import Selection
from schemagen.project.source_file import SourceFile
from schemagen.source.files import ChangedNames, Dependencies, digest_of
from schemagen.source.linking import LinkedTool, by_defining_file, changed_names_in
from schemagen.source.modules import ModuleStore

if TYPE_CHECKING:
    from schemagen.project.batches import BatchReader
    from schemagen.readers.declaration import Policy
    from schemagen.source.codebase import Codebase


class Sources:
    """Reads the files of one selection. The reader itself is loaded only if the cache lacks an answer."""

    def __init__(
        self,
        selection: Selection,
        config: Config,
        store: ModuleStore,
        cache: Cache,
        *,
        may_fork: bool,
        needs_types: bool,
    ) -> None:
        self.snapshot = store.files
        self._selection = selection
        self._config = config
        self._store = store
        self._cache = cache
        self._may_fork = may_fork
        self._needs_types = needs_types
        self._with_outputs = any_sends_outputs(config.providers)
        # Imports are also sought from the current folder.
        self._summary_inputs = _digest(Path.cwd(), config.decorators, selection.packages)
        sections = config.sections.headings, sorted(config.sections.required_parts)
        self._specs_inputs = _digest(
            self._summary_inputs, config.require, config.omit, config.injected_types, sections, self._with_outputs
        )

    @cached_property
    def codebase(self) -> "Codebase":
        from schemagen.source.codebase import Codebase

        return Codebase(
            self._store,
            self._selection.packages,
            decorators=self._config.decorators,
            variables=self._selection.variables,
            policy=self.policy,
            overrides_set=self.overrides_set,
        )

    @cached_property
    def _reader(self) -> "BatchReader":
        from schemagen.project.batches import BatchReader

        wanted = self._selection.whole_files
        if self._config.importing:  # They will be read from their modules.
            wanted = frozenset()
        return BatchReader(
            self.codebase,
            self.snapshot,
            wanted,
            may_fork=self._may_fork,
            keeps_readings=self._needs_types,
            with_outputs=self._with_outputs,
        )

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
        by_name = {str(path): path for path in paths}  # A text is far quicker to look up than a path.
        questions = {name: Question("summary", name, self._summary_inputs, SourceFile) for name in by_name}
        for path, names in self._selection.variables.items():
            questions[str(path)] = questions[str(path)]._replace(inputs=(self._summary_inputs, names))
        answers = self._cache.answers(
            questions, lambda names: self._reader.summarise([by_name[name] for name in names])
        )
        return {path: answers[name].value for name, path in by_name.items()}

    @cached_property
    def changed_names(self) -> ChangedNames:
        return changed_names_in(file.summary for file in self.files.values())

    def tools(self, linked: Sequence[LinkedTool]) -> list[ProjectTool]:
        """Read these tools from source."""
        by_file = by_defining_file(linked)
        specs = self._specs(by_file)
        keys = self._keys(specs)
        read = {path: self._project_tools(path, specs[path], keys[path]) for path in by_file}
        return [next(read[tool.file]) for tool in linked]

    def close(self) -> None:
        """Let go of the syntax trees that this load did not need."""
        if "codebase" in vars(self):
            self.codebase.release()

    def json_specs(self, path: Path) -> list[ToolSpec]:
        """Read the tools of a JSON file. Raises `UnreadableFileError`."""
        from schemagen.project.definitions import specs_in_file

        return specs_in_file(path, self.policy, self.snapshot.unsaved_content(str(path)))

    def _specs(self, tools: Mapping[Path, list[LinkedTool]]) -> dict[Path, Answer[tuple[ToolSpec, ...]]]:
        questions = {path: self._specs_question(path, tools[path]) for path in tools}

        def read(paths: Sequence[Path]) -> list[tuple[tuple[ToolSpec, ...], Dependencies]]:
            return self._reader.read({path: tools[path] for path in paths}, self.changed_names)

        return self._cache.answers(questions, read, self.changed_names)

    def _specs_question(self, path: Path, tools: list[LinkedTool]) -> Question:
        variables = []
        if self._selection.variables:
            variables = [self._selection.variables.get(site.file) for tool in tools for site in tool.option_sites]
        return Question("specs", str(path), (self._specs_inputs, variables, tools), tuple[ToolSpec, ...])

    def _keys(self, specs: Mapping[Path, Answer[tuple[ToolSpec, ...]]]) -> dict[Path, Answer[tuple[ToolKey, ...]]]:
        """Sets are made from the keys alone, so the specs of a set that has not changed need not be read back."""
        questions = {path: Question("keys", str(path), specs[path], tuple[ToolKey, ...]) for path in specs}

        def list_keys(paths: Sequence[Path]) -> list[tuple[tuple[ToolKey, ...], Dependencies]]:
            return [(tuple(spec.key for spec in specs[path].value), set()) for path in paths]

        return self._cache.answers(questions, list_keys)

    def _project_tools(
        self, path: Path, specs: Answer[tuple[ToolSpec, ...]], keys: Answer[tuple[ToolKey, ...]]
    ) -> Iterator[ProjectTool]:
        live = {}
        if self._needs_types:
            live = dict(enumerate(self._reader.readings.get(path, ())))
        return (ProjectTool(key, specs, position, live=live.get(position)) for position, key in enumerate(keys.value))


def _digest(*inputs: object) -> str:
    return digest_of(ascii(inputs).encode())
