"""Read a project's files a batch at a time, so that most are parsed once and few syntax trees are in memory.

A tool can be read for sure only when every file has been summarised, since any file may register it or change its
constants. But that seldom happens from afar. So a batch's tools are read ahead, while its trees are at hand, as if the
batch were the whole project. Such a reading is used only if the whole project would have given it the same inputs.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

from schemagen.lint.ignores import ignore_comments
from schemagen.model import ToolSpec
from schemagen.project.parallel import map_in_parallel
from schemagen.project.source_file import SourceFile
from schemagen.readers.reading import Reading
from schemagen.readers.unreadable import UnreadableFileError
from schemagen.source.codebase import Codebase
from schemagen.source.files import ChangedNames, Dependencies, Snapshot, are_current
from schemagen.source.linking import LinkedTool, by_defining_file, changed_names_in, link

_Result = TypeVar("_Result")

MAX_BATCH_BYTES = 1_500_000
"""A larger folder is split. A tree takes forty times the memory of its text."""
MAX_JOINED_BYTES = 300_000
"""Small folders are joined up to this size."""


class _FileReading(NamedTuple):
    """The specs of the tools that one file defines."""

    tools: list[LinkedTool]
    specs: tuple[ToolSpec, ...]
    dependencies: Dependencies


class _SummarisedBatch(NamedTuple):
    files: dict[Path, tuple[SourceFile, Dependencies]]
    read_ahead: dict[Path, _FileReading]


class BatchReader:
    """Does the work for which the cache has no answer.

    Attributes:
        readings: With `keeps_readings`, the Python types of each file's tools.
    """

    def __init__(
        self,
        codebase: Codebase,
        files: Snapshot,
        wanted: Collection[Path],
        *,
        may_fork: bool,
        keeps_readings: bool,
        with_outputs: bool,
    ) -> None:
        """`wanted` are the files whose tools will surely be asked for."""
        self.readings: dict[Path, list[Reading]] = {}
        self._codebase = codebase
        self._files = files
        self._wanted = wanted
        self._may_fork = may_fork
        self._keeps_readings = keeps_readings
        self._with_outputs = with_outputs
        self._size_of_file = cache(_size_on_disk)
        self._read_ahead: dict[Path, _FileReading] = {}

    def summarise(self, paths: Sequence[Path]) -> list[tuple[SourceFile, Dependencies]]:
        """Summarise these files."""
        batches = self._batches_of(sorted(paths, key=lambda path: path.parts))
        reads_ahead = len(batches) > 1 and not self._keeps_readings
        summarised: dict[Path, tuple[SourceFile, Dependencies]] = {}
        for batch in self._map(partial(self._summarise_batch, reads_ahead=reads_ahead), batches):
            summarised |= batch.files
            self._read_ahead |= batch.read_ahead
        return [summarised[path] for path in paths]

    def read(
        self, tools: Mapping[Path, list[LinkedTool]], changed_names: ChangedNames
    ) -> list[tuple[tuple[ToolSpec, ...], Dependencies]]:
        """Read the tools that each of these files defines."""
        readings = {}
        for path, early in self._read_ahead.items():
            if early.tools == tools.get(path) and are_current(early.dependencies, self._files, changed_names):
                readings[path] = early
        batches = self._batches_of([path for path in tools if path not in readings])
        for batch in self._map(partial(self._read_batch, tools=tools, changed_names=changed_names), batches):
            readings |= batch
        return [(readings[path].specs, readings[path].dependencies) for path in tools]

    def _map(self, work: Callable[[list[Path]], _Result], batches: list[list[Path]]) -> list[_Result]:
        if len(batches) <= 1 or self._keeps_readings:  # The next step will want the same trees.
            return list(map(work, batches))

        def work_and_release(batch: list[Path]) -> _Result:
            result = work(batch)
            self._codebase.release()
            return result

        if self._may_fork:
            return map_in_parallel(work_and_release, batches)
        return list(map(work_and_release, batches))

    def _summarise_batch(self, paths: list[Path], *, reads_ahead: bool) -> _SummarisedBatch:
        files = {path: self._summarise_file(path) for path in paths}
        if not reads_ahead:
            return _SummarisedBatch(files, read_ahead={})
        summaries = [file.summary for file, _ in files.values()]
        wanted = [tool for tool in link(summaries) if any(file in self._wanted for file in tool.files)]
        tools = by_defining_file(wanted)
        return _SummarisedBatch(files, self._read_batch(list(tools), tools, changed_names_in(summaries)))

    def _summarise_file(self, path: Path) -> tuple[SourceFile, Dependencies]:
        index = self._codebase.new_index()
        try:
            summary = self._codebase.summarise(path, index)
            file = SourceFile(summary, ignore_comments(index.open(path).text))
        except UnreadableFileError as error:
            file = SourceFile(unreadable=error.file, may_hold_tools=self._codebase.may_hold_tools(path))
        return file, index.dependencies

    def _read_batch(
        self, paths: list[Path], tools: Mapping[Path, list[LinkedTool]], changed_names: ChangedNames
    ) -> dict[Path, _FileReading]:
        return {path: self._read_file(path, tools[path], changed_names) for path in paths}

    def _read_file(self, path: Path, tools: list[LinkedTool], changed_names: ChangedNames) -> _FileReading:
        index = self._codebase.new_index(changed_names)
        readings = self._codebase.read(tools, index)
        if self._keeps_readings:
            self.readings[path] = readings
        return _FileReading(tools, tuple(map(self._spec_of, readings)), index.dependencies)

    def _spec_of(self, reading: Reading) -> ToolSpec:
        """A tool's spec, with its output schema only if something will look at that. It takes long to make."""
        if self._with_outputs or reading.brief_spec.origin.returned_kinds:
            return reading.spec
        return reading.brief_spec

    def _batches_of(self, paths: list[Path]) -> list[list[Path]]:
        """Group files, which come in the order of their folders. The largest batch comes first."""
        batches: list[list[Path]] = []
        room = 0
        for folder in self._folders_in(paths, depth=0):
            size = self._size_of(folder)
            if not batches or size > room:
                batches.append([])
                room = MAX_JOINED_BYTES
            batches[-1] += folder
            room -= size
        return sorted(batches, key=self._size_of, reverse=True)

    def _folders_in(self, paths: list[Path], depth: int) -> list[list[Path]]:
        """Split files by ever deeper folders, until each part is small enough."""
        if not paths:
            return []
        if len(paths) == 1 or self._size_of(paths) <= MAX_BATCH_BYTES:
            return [paths]
        parts = groupby(paths, key=lambda path: path.parts[depth : depth + 1])
        return [folder for _, part in parts for folder in self._folders_in(list(part), depth + 1)]

    def _size_of(self, paths: list[Path]) -> int:
        return sum(map(self._size_of_file, paths))


def _size_on_disk(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0
