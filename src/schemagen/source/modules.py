"""Source files as syntax trees, and the files that their imports name."""

import ast
import operator
import os
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from importlib.util import decode_source
from itertools import accumulate, count
from pathlib import Path
from typing import Any, TypeVar

from schemagen._util.limits import MAX_FILE_BYTES
from schemagen.frameworks import reserved_packages
from schemagen.source import layout
from schemagen.source.files import Dependencies, FileKind, Snapshot, UnreadableFile, UnreadableFileError
from schemagen.syntax import parse_module

_Derived = TypeVar("_Derived")
_MAX_FOLDERS_ABOVE = 4
_NAME = re.compile(r"\b(?<!\bdef )\w+")


class SourceModule:
    """One Python file. It is parsed when its tree is first asked for."""

    def __init__(self, path: Path, content: bytes) -> None:
        """Raises `UnreadableFileError`."""
        self.path = path
        self.content = content
        self._derived: dict[Callable[..., Any], Any] = {}
        if len(content) > MAX_FILE_BYTES:
            reason = f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes"
            raise UnreadableFileError(UnreadableFile(path, reason, "Split it, or leave it out with --exclude."))
        try:
            self.text = decode_source(content)
            if "\0" in self.text:
                raise UnicodeError("source code cannot contain null bytes")
        except (SyntaxError, UnicodeError, LookupError) as error:
            reason = f"cannot decode the file as Python source: {error}"
            hint = "Save it as UTF-8, or declare its encoding on the first line as Python requires."
            raise UnreadableFileError(UnreadableFile(path, reason, hint)) from None

    @cached_property
    def tree(self) -> ast.Module:
        """Raises `UnreadableFileError`."""
        try:
            return parse_module(self.text, str(self.path))
        except SyntaxError as error:
            version = f"{sys.version_info.major}.{sys.version_info.minor}"
            unreadable = UnreadableFile(
                self.path,
                reason=f"syntax error: {error.msg}",
                hint=f"Correct it. If the syntax is newer than Python {version}, run schemagen on a newer Python.",
                line=error.lineno or 1,
                column=error.offset or 1,
            )
            raise UnreadableFileError(unreadable) from None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        """The offset of each line, and of the one that would follow the last."""
        return list(map(operator.add, accumulate(map(len, self.lines), initial=0), count()))

    def lines_with(self, part: str, node: ast.AST | None = None, *, is_name: bool = False) -> list[int]:
        """The lines that contain this text, in one node or in the whole file. A name is whole, and follows no `def`."""
        numbers = []
        text, start, end = self.text, 0, len(self.text)
        if isinstance(node, ast.stmt):
            start, end = self._line_starts[node.lineno - 1], self._line_starts[node.end_lineno or 0]
        while (found := text.find(part, start, end)) >= 0:
            start = found + len(part)
            if not is_name or ((word := _NAME.match(text, found)) and word.end() == start):
                numbers.append(bisect_right(self._line_starts, found))
                start = self._line_starts[numbers[-1]]
        return numbers

    def derived(self, make: Callable[["SourceModule"], _Derived]) -> _Derived:
        """What `make` works out from this file alone, which it is asked to do only once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        value: _Derived = self._derived[make]
        return value


class ModuleStore:
    """Shares parsed files between all the work on a project."""

    def __init__(self, files: Snapshot) -> None:
        self.files = files
        self._modules: dict[Path, SourceModule] = {}

    def open(self, path: Path) -> SourceModule:
        """The module as it is now. Raises `UnreadableFileError`."""
        try:
            content = self.files.read(str(path))
        except OSError as error:
            hint = "Make it readable, or leave it out with --exclude."
            raise UnreadableFileError(UnreadableFile(path, f"cannot read the file: {error.strerror}", hint)) from None
        if path not in self._modules or self._modules[path].content != content:
            self._modules[path] = SourceModule(path, content)
        return self._modules[path]


class ModuleIndex:
    """One piece of work's view of the project. Whatever it reads or looks for is noted in `dependencies`."""

    def __init__(self, store: ModuleStore, packages: Mapping[str, Path]) -> None:
        """`packages` are the project's top-level packages, which may import one another wherever they lie."""
        self.dependencies: Dependencies = set()
        self._store = store
        self._packages = packages
        self._kinds: dict[str, FileKind] = {}
        self._modules: dict[Path, SourceModule] = {}
        self._import_folders: dict[Path, list[str]] = {}
        self._top_levels: dict[tuple[Path, str], list[Path]] = {}

    def kind(self, path: str) -> FileKind:
        """What stands at a path."""
        if path not in self._kinds:
            self._kinds[path] = self._store.files.kind(path)
            self.dependencies.add((path, self._kinds[path].value))
        return self._kinds[path]

    def module_at(self, folder: Path | str, *names: str) -> Path | None:
        """The file of the module that a path names without a suffix, or its folder for a namespace package."""
        return layout.module_at(os.path.join(folder, *names), self.kind)  # noqa: PTH118

    def open(self, path: Path) -> SourceModule:
        """A file, not yet parsed. Raises `UnreadableFileError`."""
        if path not in self._modules:
            try:
                self._modules[path] = self._store.open(path)
            finally:
                # Only now is it sure to be the content that was read.
                self.dependencies.add((str(path), self._store.files.fingerprint(str(path))))
        return self._modules[path]

    def load(self, path: Path) -> SourceModule | None:
        """A file that something refers to, parsed; None if it cannot be."""
        try:
            module = self.open(path)
            module.tree  # noqa: B018
        except UnreadableFileError:
            return None
        return module

    def top_level(self, name: str, importer: Path) -> list[Path]:
        """What `import name` may mean in the project, nearest first. Installed packages are not looked at."""
        if name in _never_local():
            return []
        home = layout.folders_up_from(importer)[1]  # The files of a folder all see the same modules.
        if home not in self._import_folders:
            self._import_folders[home] = self._find_import_folders(importer)
        key = home, name
        if key not in self._top_levels:
            places = [self.module_at(folder, name) for folder in self._import_folders[home]]
            found = dict.fromkeys(filter(None, [*places, self._packages.get(name)]))
            self._top_levels[key] = sorted(found, key=lambda place: place.suffix != ".py")
        return self._top_levels[key]

    def _find_import_folders(self, importer: Path) -> list[str]:
        """The folders that may be on the path when this file runs."""
        root = layout.import_root(importer, self.kind)
        top = layout.project_root(importer.parent, self.kind)
        folders = layout.folders_up_from(root)[: _MAX_FOLDERS_ABOVE + 1]
        inside = [folder for folder in folders if top is None or len(folder.parts) >= len(top.parts)]
        candidates = [f"{folder}{below}" for folder in (*inside, Path.cwd()) for below in ("", f"{os.sep}src")]
        return [candidate for candidate in candidates if self.kind(candidate) is FileKind.FOLDER]


@cache
def _never_local() -> set[str]:
    """The names that never mean a module of the project."""
    return {*sys.stdlib_module_names, "pydantic", "typing_extensions", "annotated_types", *reserved_packages()}
