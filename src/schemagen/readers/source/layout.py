"""How a project's folders map to modules."""

from collections.abc import Callable, Iterable
from pathlib import Path

from schemagen.readers.source.files import FileKind, kind_on_disk

KindOf = Callable[[str], FileKind]
_PROJECT_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")


def import_root(path: Path, kind_of: KindOf = kind_on_disk) -> Path:
    """The folder from which a file's package, or the file itself, is imported."""
    folder = path.parent
    while folder != folder.parent and kind_of(f"{folder}/__init__.py") is FileKind.FILE:
        folder = folder.parent
    return folder


def project_root(folder: Path, kind_of: KindOf = kind_on_disk) -> Path | None:
    """The nearest folder, from this one up, that is the top of a project."""
    for candidate in (folder, *folder.parents):
        if any(kind_of(f"{candidate}/{name}") is not FileKind.ABSENT for name in _PROJECT_MARKERS):
            return candidate
    return None


def module_at(base: Path, kind_of: KindOf = kind_on_disk) -> Path | None:
    """The file of the module that `base` names without a suffix, or its folder for a namespace package."""
    is_folder = kind_of(str(base)) is FileKind.FOLDER
    if is_folder and kind_of(f"{base}/__init__.py") is FileKind.FILE:
        return base / "__init__.py"
    if kind_of(f"{base}.py") is FileKind.FILE:
        return Path(f"{base}.py")
    if is_folder:
        return base
    return None


def top_level_packages(files: Iterable[Path]) -> dict[str, Path]:
    """The `__init__.py` of each top-level package among these files, if no other package has its name."""
    by_name: dict[str, list[Path]] = {}
    for file in files:
        if file.name == "__init__.py" and import_root(file) == file.parent.parent:
            by_name.setdefault(file.parent.name, []).append(file)
    return {name: found[0] for name, found in sorted(by_name.items()) if len(found) == 1}
