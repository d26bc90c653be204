"""Import a project's files, when the user has asked for that."""

import importlib
import importlib.machinery
import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType

from schemagen.model import DefinitionError
from schemagen.readers.source.modules import UnreadableFileError, import_root, project_root
from schemagen.text import clip
from schemagen.toolset import defer_missing_parts

_imported_by_us: set[str] = set()


def import_file(path: Path) -> ModuleType:
    """Raises `UnreadableFileError`, or the `DefinitionError` of a `Toolset` that the module builds."""
    before = set(sys.modules)
    token = defer_missing_parts.set(True)
    try:
        return _import(path)
    except (DefinitionError, KeyboardInterrupt):
        raise
    except BaseException as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == path]
        if isinstance(error, SystemExit):
            reason = f"importing it called sys.exit({error.code!r})"
            hint = 'Put that code under `if __name__ == "__main__":`, or use --no-import.'
        else:
            reason = f"importing it raised {type(error).__name__}: {clip(str(error), 500)}"
            hint = "Make it importable in this environment, or use --no-import to read its source."
        raise UnreadableFileError(path, reason, hint, (frames[-1].lineno or 1) if frames else 1) from None
    finally:
        defer_missing_parts.reset(token)
        _imported_by_us.update(sys.modules.keys() - before)


def _import(path: Path) -> ModuleType:
    root = _root_of(path)
    parts = path.relative_to(root).with_suffix("").parts
    parts = parts[:-1] if parts[-1] == "__init__" else parts
    project = project_root(path) or Path.cwd()
    # As when the file is run from its project, with its own root first.
    for folder in (Path.cwd(), project / "src", project, root):
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    _forget_namesakes(root)

    is_taken = parts[0] in sys.stdlib_module_names or not _is_under(sys.modules.get(parts[0]), root)
    if path.suffix == ".py" and not is_taken and not any("." in part for part in parts):
        return importlib.import_module(".".join(parts))
    name = f"_schemagen_target_{len(_imported_by_us)}"
    spec = importlib.util.spec_from_file_location(
        name, path, loader=importlib.machinery.SourceFileLoader(name, str(path))
    )
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _root_of(path: Path) -> Path:
    """Above the package; further up for a namespace package that the file imports by its full name."""
    root = import_root(path)
    text = path.read_text(encoding="utf-8", errors="replace")
    for outer in root.parents[:3]:
        dotted = ".".join(root.relative_to(outer).parts)
        if f"from {dotted}." in text or f"import {dotted}." in text or f"from {dotted} " in text:
            return outer
    return root.parent if root == path.parent and "from ." in text else root


def _is_under(module: ModuleType | None, root: Path) -> bool:
    places = [getattr(module, "__file__", None) or "", *getattr(module, "__path__", ())]
    return module is None or any(
        Path(place).resolve().parent in (root, root / module.__name__) for place in places if place
    )


def _forget_namesakes(root: Path) -> None:
    """Two services of one repository may each have a `tools` module, and Python holds only one by that name."""
    names = {entry.name.removesuffix(".py") for entry in root.iterdir()} & _imported_by_us
    stale = {name for name in names - sys.stdlib_module_names if not _is_under(sys.modules.get(name), root)}
    stale = {name for name in stale if "site-packages" not in str(getattr(sys.modules[name], "__file__", ""))}
    for name in [name for name in sys.modules if name.partition(".")[0] in stale] if stale else ():
        del sys.modules[name]
