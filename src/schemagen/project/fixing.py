"""Text for a project's files, from `--fix` or `apply`: which files can be changed without harm, and writing them."""

import io
import tokenize
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from schemagen.lint.additions import NewText
from schemagen.lint.edits import SourceText, TextEdit, apply_edits
from schemagen.lint.placing import NotPlacedError, Placed, Placer
from schemagen.model import ToolSpec
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project
from schemagen.project.storage import replace_files, why_not_replaceable


class FileFix(NamedTuple):
    """One file before and after its new text."""

    path: Path
    before: str
    after: str
    encoding: str


class Fixes:
    """Changes to a project's files, in the very bytes from which the tools were read. Only `write` touches the disk.

    Attributes:
        placed: The tools that get their text.
        skipped_tools: The others, each with the reason.
        skipped_files: The files that are left as they are, each with the reason. None of their tools gets its text.
    """

    def __init__(self, project: Project, inventory: Inventory) -> None:
        self._project = project
        # A function may be registered in these files and defined in another, which was not asked about.
        self._editable = set(map(str, inventory.files))
        self._sources: dict[str, SourceText] = {}
        self._contents: dict[str, bytes] = {}
        specs = [tool.spec for group in inventory.sets for tool in group.tools]
        self.placer = Placer(specs, self._open, project.config.sections)
        self.placed: list[Placed] = []
        self.skipped_tools: list[tuple[ToolSpec, str]] = []
        self.skipped_files: dict[str, str] = {}

    def add(self, texts: Iterable[NewText]) -> None:
        for new in texts:
            try:
                self.placed.append(self.placer.place(new))
            except NotPlacedError as error:
                self.skipped_tools.append((new.tool, str(error)))
        for file, source in self._sources.items():
            # Some encodings, such as cp932, have two spellings of one character.
            if source.text.encode(source.encoding, errors="replace") != self._contents[file]:
                reason = f"writing it as {source.encoding} would change other bytes, so save it as UTF-8 first"
                self.skip_file(Path(file), reason)

    def files(self) -> list[FileFix]:
        edits: dict[str, list[TextEdit]] = {}
        for placed in self.placed:
            for file, own in placed.edits.items():
                edits.setdefault(file, []).extend(own)
        sources = {file: self._sources[file] for file in sorted(edits)}
        return [
            FileFix(Path(file), source.text, apply_edits(source.text, edits[file]), source.encoding)
            for file, source in sources.items()
        ]

    def skip_file(self, path: Path, reason: str) -> None:
        self.placed = [placed for placed in self.placed if str(path) not in placed.edits]
        self.skipped_files[str(path)] = reason

    def write(self, command: str) -> None:
        """Write the files. Those that must be left alone move to `skipped_files`."""
        for file in sorted({file for placed in self.placed for file in placed.edits}):
            if reason := why_not_replaceable(Path(file)):
                self.skip_file(Path(file), reason)
        contents = {fix.path: fix.after.encode(fix.encoding) for fix in self.files()}
        for path in replace_files(contents, expected={path: self._contents[str(path)] for path in contents}):
            self.skip_file(path, f"it was saved while {command} ran, so run it again")

    def _open(self, file: str) -> SourceText | None:
        if file in self._editable and file not in self._sources:
            content = self._contents[file] = self._project.content_of(Path(file))
            encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
            self._sources[file] = SourceText(content.decode(encoding), encoding)
        return self._sources.get(file)
