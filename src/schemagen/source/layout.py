"""How a project's folders map to modules."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from schemagen.source.files import FileKind, kind_on_disk

_path = lru_cache(maxsize=8192)(Path)
"""Makes a path. One that is used again keeps its text and its hash, which are slow to work out."""

KindOf = Callable[[str], FileKind]
_PROJECT_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")


@lru_cache(maxsize=4096)
def folders_up_from(folder: Path) -> tuple[Path, ...]:
    return folder, *folder.parents


def import_root(path: Path, kind_of: KindOf = kind_on_disk) -> Path:
    """The folder from which a file's package, or the file itself, is imported."""
    *inner, top = folders_up_from(path.parent)
    return next((folder for folder in inner if kind_of(f"{folder}/__init__.py") is not FileKind.FILE), top)


def project_root(folder: Path, kind_of: KindOf = kind_on_disk) -> Path | None:
    """The nearest folder, from this one up, that is the top of a project."""
    for candidate in folders_up_from(folder):
        if any(kind_of(f"{candidate}/{name}") is not FileKind.ABSENT for name in _PROJECT_MARKERS):
            return candidate
    return None


def module_at(base: str, kind_of: KindOf = kind_on_disk) -> Path | None:
    """The file of the module that `base` names without a suffix, or its folder for a namespace package."""
    is_folder = kind_of(base) is FileKind.FOLDER
    if is_folder and kind_of(f"{base}/__init__.py") is FileKind.FILE:
        return _path(f"{base}/__init__.py")
    if kind_of(f"{base}.py") is FileKind.FILE:
        return _path(f"{base}.py")
    return _path(base) if is_folder else None


def top_level_packages(files: Iterable[Path]) -> dict[str, Path]:
    """The `__init__.py` of each top-level package among these files, if no other package has its name."""
    by_name: dict[str, list[Path]] = {}
    for file in files:
        if file.name != "__init__.py":
            continue
        package = file.parent
        if kind_on_disk(f"{package.parent}/__init__.py") is not FileKind.FILE:
            by_name.setdefault(package.name, []).append(file)
    return {name: found[0] for name, found in sorted(by_name.items()) if len(found) == 1}
