"""Which files a target stands for."""

import importlib.util
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from schemagen.paths import shown_path
from schemagen.project.errors import UsageError
from schemagen.readers.source.layout import module_at

_SKIPPED_FOLDERS = frozenset({"__pycache__", "node_modules", "site-packages", "venv", "test", "tests"})
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py")
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.\w+)*")


class Target(NamedTuple):
    path: Path
    attribute: str = ""


class Patterns:
    """Patterns as in `.gitignore`, relative to a folder."""

    def __init__(self, base: Path, lines: Iterable[str]) -> None:
        self._base = os.path.join(base, "")  # noqa: PTH118
        self._spec = _compiled(tuple(line.removeprefix("./") for line in lines))

    def verdict(self, path: Path, *, is_folder: bool = False) -> bool | None:
        """True for a match, False where a `!` pattern takes it back, None where nothing is said."""
        relative = str(path).removeprefix(self._base).lstrip(os.sep)
        return self._spec.check_file(relative + "/" * is_folder).include if self._spec else None


@lru_cache(maxsize=256)
def _compiled(lines: tuple[str, ...]) -> GitIgnoreSpec:
    def is_pattern(line: str) -> bool:
        try:
            return bool(GitIgnoreSpec.from_lines([line]))
        except (ValueError, re.error):  # Git passes over a malformed line too.
            return False

    return GitIgnoreSpec.from_lines(filter(is_pattern, lines))


def resolve_target(text: str, base: Path) -> Target:
    """A file, a folder, a module name, or one of these with `:attribute`. Nothing is imported to find it."""
    name, _, attribute = text.rpartition(":")
    if not name or not _DOTTED.fullmatch(attribute) or os.path.lexists(base / text):
        name, attribute = text, ""
    if os.path.lexists(base / name):
        return Target(Path(os.path.realpath(base / name)), attribute)
    found = _find_module(name, base) if _DOTTED.fullmatch(name) and not name.endswith(".py") else None
    if found is None:
        raise UsageError(f'"{name}" is no file, folder or module that can be found from {shown_path(base) or "here"}.')
    is_package = found.name == "__init__.py" and not attribute
    return Target((found.parent if is_package else found).resolve(), attribute)


def _find_module(name: str, base: Path) -> Path | None:
    top, *rest = name.split(".")
    starts = [base / top, base / "src" / top]
    try:
        spec = importlib.util.find_spec(top)  # For a top-level name, this imports nothing.
    except (ImportError, ValueError):
        spec = None
    if spec:
        starts += map(Path, spec.submodule_search_locations or [(spec.origin or "").removesuffix(".py")])
    return next(filter(None, (module_at(start.joinpath(*rest)) for start in starts)), None)


def files_of(path: Path, exclude: Patterns) -> list[Path]:
    """What is named is always read. Below a folder, tests, environments and ignored files are passed over."""
    if not path.is_dir():
        return [path]
    repository = next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)
    top = repository or (Path.cwd() if path.is_relative_to(Path.cwd()) else path)
    above = [_gitignore(folder) for folder in reversed(path.parents) if folder.is_relative_to(top)]
    ignores = [patterns for patterns in above if patterns and not patterns.verdict(path, is_folder=True)]
    return sorted(set(_walk(path, ignores, None if exclude.verdict(path, is_folder=True) else exclude)))


def _gitignore(folder: Path) -> Patterns | None:
    try:
        return Patterns(folder, (folder / ".gitignore").read_text("utf-8-sig", errors="replace").splitlines())
    except OSError:
        return None


def _walk(top: Path, outer: Sequence[Patterns], exclude: Patterns | None) -> Iterator[Path]:
    ignores_of = {top: outer}
    # Links to folders are not followed, so a loop of them ends nothing.
    for name, folders, files in os.walk(top, onerror=_refuse_folder):
        folder = Path(name)
        ignores = [*ignores_of.pop(folder), *filter(None, [_gitignore(folder) if ".gitignore" in files else None])]
        layers = [*filter(None, [exclude]), *reversed(ignores)]
        folders[:] = [
            item for item in folders if not _is_foreign(folder / item) and _is_kept(folder / item, layers, True)
        ]
        ignores_of |= {folder / item: ignores for item in folders}
        for file in (folder / item for item in files if item.endswith(".py") and not item.startswith(".")):
            if not _TEST_FILE.fullmatch(file.name) and _is_kept(file, layers, False):
                yield Path(os.path.realpath(file)) if file.is_symlink() else file


def _refuse_folder(error: OSError) -> None:
    raise UsageError(
        f"{shown_path(error.filename)}: cannot list the folder: {error.strerror}. Leave it out with --exclude."
    )


def _is_foreign(folder: Path) -> bool:
    is_environment = os.path.lexists(folder / "pyvenv.cfg") or os.path.lexists(folder / "conda-meta")
    return folder.name.startswith(".") or folder.name in _SKIPPED_FOLDERS or is_environment


def _is_kept(path: Path, layers: Sequence[Patterns], is_folder: bool) -> bool:
    verdicts = (patterns.verdict(path, is_folder=is_folder) for patterns in layers)
    return not next((verdict for verdict in verdicts if verdict is not None), False)
