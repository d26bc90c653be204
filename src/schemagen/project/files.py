"""Which files a target stands for."""

import contextlib
import importlib.util
import os
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from schemagen._util.text import shown_path
from schemagen.model import UsageError
from schemagen.source.layout import module_at

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SKIPPED_FOLDERS = frozenset({"__pycache__", "node_modules", "site-packages", "venv", "test", "tests"})
_ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py")
_TEST_CODE = re.compile(rb"\b(?:pytest|unittest)\b|^[ \t]*assert\b", re.MULTILINE)
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.\w+)*")


class Target(NamedTuple):
    """A file or folder, and the name after `:` if only one of its variables is meant."""

    path: Path
    attribute: str = ""


class Patterns:
    """Patterns as in `.gitignore`, relative to a folder."""

    def __init__(self, base: Path | str, lines: Iterable[str]) -> None:
        self._base = str(base).rstrip(os.sep) + os.sep
        patterns = tuple(line.removeprefix("./") for line in lines)
        self._spec = _compiled(patterns) if patterns else None

    def verdict(self, path: Path | str, *, is_folder: bool = False) -> bool | None:
        """True for a match, False where a `!` pattern takes it back, None where nothing is said."""
        if self._spec is None:
            return None
        relative = str(path).removeprefix(self._base).lstrip(os.sep)
        return self._spec.check_file(f"{relative}/" if is_folder else relative).include


@lru_cache(maxsize=256)
def _compiled(lines: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # Slow to import, and many runs have no pattern.

    def is_pattern(line: str) -> bool:
        try:
            return bool(GitIgnoreSpec.from_lines([line]))
        except (ValueError, re.error):  # Git passes over a malformed line too.
            return False

    return GitIgnoreSpec.from_lines(filter(is_pattern, lines))


def resolve_target(text: str, base: Path) -> Target:
    """Find a file, a folder or a module, each of which may have `:attribute`. Nothing is imported to find it."""
    name, _, attribute = text.rpartition(":")
    if not name or not _DOTTED.fullmatch(attribute) or os.path.lexists(base / text):
        name, attribute = text, ""
    if os.path.lexists(base / name):
        return Target(Path(os.path.realpath(base / name)), attribute)
    module = _find_module(name, base)
    if module is None:
        raise UsageError(f'"{name}" is no file, folder or module that can be found from {shown_path(base) or "here"}.')
    is_package = module.name == "__init__.py" and not attribute  # It stands for all its modules.
    return Target((module.parent if is_package else module).resolve(), attribute)


def _find_module(name: str, base: Path) -> Path | None:
    if not _DOTTED.fullmatch(name) or name.endswith(".py"):
        return None
    top, *rest = name.split(".")
    for start in (base / top, base / "src" / top, *_installed_places(top)):
        if module := module_at(str(start.joinpath(*rest))):
            return module
    return None


def _installed_places(top_level_name: str) -> list[Path]:
    """Where an installed package or module is, without a suffix."""
    with contextlib.suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(top_level_name):  # For a top-level name, this imports nothing.
            return list(map(Path, spec.submodule_search_locations or [(spec.origin or "").removesuffix(".py")]))
    return []


def repository_of(folder: Path) -> Path | None:
    """The top folder of the git repository that holds this folder."""
    return next((candidate for candidate in (folder, *folder.parents) if os.path.lexists(candidate / ".git")), None)


def files_of(path: Path, exclude: Patterns) -> list[Path]:
    """The files to read for a path. Below a folder, tests, environments and ignored files are passed over."""
    if not os.path.isdir(path):  # noqa: PTH112
        return [path]
    # What is named is always read, so patterns that cover the folder itself do not count.
    overrides = [] if exclude.verdict(path, is_folder=True) else [exclude]
    top = repository_of(path) or Path.cwd()
    above = [_read_gitignore(str(parent)) for parent in path.parents if parent.is_relative_to(top)]
    gitignores = [patterns for patterns in above if not patterns.verdict(path, is_folder=True)]
    return sorted(set(_walk(str(path), overrides, gitignores)), key=lambda file: file.parts)


def _read_gitignore(folder: str) -> Patterns:
    file = Path(folder, ".gitignore")
    with contextlib.suppress(OSError):
        if file.is_file():
            return Patterns(folder, file.read_text("utf-8-sig", errors="replace").splitlines())
    return Patterns(folder, [])


def _walk(top: str, overrides: Sequence[Patterns], outer_gitignores: Sequence[Patterns]) -> Iterator[Path]:
    """The Python files below a folder. Links to folders are not followed, so a loop of them does no harm."""
    pending = [(top, outer_gitignores)]
    while pending:
        folder, gitignores = pending.pop()
        entries = _entries_of(folder)
        if folder != top and not _ENVIRONMENT_MARKERS.isdisjoint(entries):
            continue
        if ".gitignore" in entries:
            gitignores = [_read_gitignore(folder), *gitignores]
        layers = [*overrides, *gitignores]
        for name, entry in entries.items():
            if name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                if name not in _SKIPPED_FOLDERS and not _is_ignored(entry.path, layers, is_folder=True):
                    pending.append((entry.path, gitignores))
            elif _is_source(entry, entries) and not _is_ignored(entry.path, layers, is_folder=False):
                yield Path(os.path.realpath(entry.path) if entry.is_symlink() else entry.path)


def _entries_of(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError as error:
        problem = f"{shown_path(folder)}: cannot list the folder: {error.strerror}"
        raise UsageError(f"{problem}. Leave it out with --exclude.") from None


def _is_source(entry: os.DirEntry[str], siblings: Container[str]) -> bool:
    """Whether a file is Python and no test. In a package, `test_migration.py` may hold a tool of that name."""
    if not _TEST_FILE.fullmatch(entry.name):
        return entry.name.endswith(".py")
    with contextlib.suppress(OSError):
        return "__init__.py" in siblings and entry.is_file() and not _TEST_CODE.search(Path(entry).read_bytes())
    return False


def _is_ignored(path: str, layers: Sequence[Patterns], *, is_folder: bool) -> bool:
    """The first set of patterns that says anything of a path decides."""
    verdicts = (patterns.verdict(path, is_folder=is_folder) for patterns in layers)
    return next((verdict for verdict in verdicts if verdict is not None), False)
