"""Import a project's files, when the user has asked for that.

This changes `sys.path` and `sys.modules` for good, which suits a command. The language server never imports.
"""

import importlib
import importlib.machinery
import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType

from schemagen._util.text import clip
from schemagen.members import defer_errors
from schemagen.model import DefinitionError
from schemagen.source.files import UnreadableFile, UnreadableFileError
from schemagen.source.layout import import_root, project_root

_MAX_NAMESPACE_DEPTH = 3
_loaded_at_start = frozenset(sys.modules)


class Importer:
    """Imports files by their paths, each as if it were run from its own project."""

    def __init__(self) -> None:
        self._root: Path | None = None

    def import_file(self, path: Path) -> ModuleType:
        """Raises `UnreadableFileError`, or the `DefinitionError` of a `Toolset` that the module builds."""
        token = defer_errors.set(True)
        try:
            return self._import(path)
        except (DefinitionError, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise UnreadableFileError(_failure(path, error)) from None
        finally:
            defer_errors.reset(token)

    def _import(self, path: Path) -> ModuleType:
        root = _root_of(path)
        if root != self._root:  # Entering lists the folder, so doing it for each file would take quadratic time.
            self._root = root
            _enter(root, project_root(path.parent) or Path.cwd())
        parts = path.relative_to(root).with_suffix("").parts
        if parts[-1] == "__init__":
            parts = parts[:-1]
        is_taken = parts[0] in sys.stdlib_module_names or _is_from_elsewhere(parts[0], root)
        if is_taken or path.suffix != ".py" or any("." in part for part in parts):
            return _import_under_new_name(path)
        return importlib.import_module(".".join(parts))


def _failure(path: Path, error: BaseException) -> UnreadableFile:
    frames = traceback.extract_tb(error.__traceback__)
    line = next((frame.lineno for frame in reversed(frames) if Path(frame.filename) == path), None) or 1
    if isinstance(error, SystemExit):
        reason = f"importing it called sys.exit({error.code!r})"
        hint = 'Put that code under `if __name__ == "__main__":`, or use --no-import.'
        return UnreadableFile(path, reason, hint, line)
    reason = f"importing it raised {type(error).__name__}: {clip(str(error), 500)}"
    hint = "Make it importable in this environment, or use --no-import to read its source."
    return UnreadableFile(path, reason, hint, line)


def _root_of(path: Path) -> Path:
    """The folder above a file's package; further up for a namespace package that it imports by its full name."""
    root = import_root(path)
    text = path.read_text(encoding="utf-8", errors="replace")
    for outer in root.parents[:_MAX_NAMESPACE_DEPTH]:
        dotted = ".".join(root.relative_to(outer).parts)
        is_imported = f"from {dotted}." in text or f"import {dotted}." in text or f"from {dotted} " in text
        if is_imported and not _is_hidden(outer / dotted.partition(".")[0]):
            return outer
    return root.parent if root == path.parent and "from ." in text else root


def _is_hidden(folder: Path) -> bool:
    """Whether a module has a folder's name. Python prefers any to a folder without `__init__.py`."""
    spec = importlib.machinery.PathFinder.find_spec(folder.name)
    is_module = folder.name in sys.stdlib_module_names or (spec is not None and spec.has_location)
    return is_module and not (folder / "__init__.py").exists()


def _enter(root: Path, project: Path) -> None:
    """Set up the path as when a file is run from its project, with its own root first."""
    for folder in map(str, (Path.cwd(), project / "src", project, root)):
        if folder in sys.path:
            sys.path.remove(folder)
        sys.path.insert(0, folder)
    importlib.invalidate_caches()
    _forget_namesakes(root)


def _forget_namesakes(root: Path) -> None:
    """Two services of one repository may each have a `tools` module, and Python holds only one by that name."""
    names = {entry.name.removesuffix(".py") for entry in root.iterdir()} - _loaded_at_start - sys.stdlib_module_names
    foreign = [name for name in names if _is_from_elsewhere(name, root)]
    stale = {name for name in foreign if "site-packages" not in str(getattr(sys.modules[name], "__file__", ""))}
    for name in list(sys.modules):
        if name.partition(".")[0] in stale:
            del sys.modules[name]


def _is_from_elsewhere(name: str, root: Path) -> bool:
    """Whether a top-level module of this name is loaded, and not from this folder."""
    module = sys.modules.get(name)
    if module is None:
        return False
    places = filter(None, [getattr(module, "__file__", None), *getattr(module, "__path__", ())])
    return not any(Path(place).resolve().parent in (root, root / name) for place in places)


def _import_under_new_name(path: Path) -> ModuleType:
    name = f"_schemagen_target_{len(sys.modules)}"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module
