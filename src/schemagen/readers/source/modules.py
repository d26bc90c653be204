"""Source files, and the files that their imports name."""

import ast
import sys
from collections.abc import Collection, Iterable
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from schemagen.frameworks import FRAMEWORK_PACKAGES
from schemagen.limits import MAX_FILE_BYTES
from schemagen.syntax import FunctionNode, parse_module

_PROJECT_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")
# Projects do have their own packages called `agents` and `mcp`; the others mean the real thing even in its repository.
_NEVER_LOCAL = {*sys.stdlib_module_names, "pydantic", "typing_extensions", "annotated_types", *FRAMEWORK_PACKAGES}
_NEVER_LOCAL -= {"agents", "mcp", "docket"}


class UnreadableFileError(Exception):
    def __init__(self, path: Path, reason: str, hint: str, line: int = 1, column: int = 1) -> None:
        super().__init__(reason)
        self.path = path
        self.reason = reason
        self.hint = hint
        self.line = line
        self.column = column


class SourceModule:
    def __init__(self, path: Path) -> None:
        """Raises `UnreadableFileError`."""
        self.path = path
        self._held: set[ast.stmt] = set()
        self._shed: set[ast.stmt] = set()
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                reason = f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes"
                raise UnreadableFileError(path, reason, "Split it, or leave it out with --exclude.")
            self.text = decode_source(path.read_bytes())
        except OSError as error:
            hint = "Make it readable, or leave it out with --exclude."
            raise UnreadableFileError(path, f"cannot read the file: {error.strerror}", hint) from None
        except (SyntaxError, UnicodeError, LookupError) as error:
            hint = "Save it as UTF-8, or declare its encoding on the first line as Python requires."
            raise UnreadableFileError(path, f"cannot decode the file as Python source: {error}", hint) from None
        try:
            self.tree: ast.Module = parse_module(self.text, str(path))
        except SyntaxError as error:
            version = f"{sys.version_info.major}.{sys.version_info.minor}"
            hint = f"Correct it. If the syntax is newer than Python {version}, run schemagen on a newer Python."
            raise UnreadableFileError(
                path, f"syntax error: {error.msg}", hint, error.lineno or 1, error.offset or 1
            ) from None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def shed(self) -> Collection[ast.stmt]:
        """Cut the top-level definitions that nothing holds down to their names and decorators.

        A tree takes fifty times the memory of its text, and most of a codebase has nothing to do with its tools.
        """
        for node in self.tree.body:
            if isinstance(node, FunctionNode | ast.ClassDef) and node not in self._held:
                self._shed.add(node)
                vars(node).update(dict.fromkeys(("args", "returns", "bases", "body"), ()))
        return self._shed

    def restore(self, node: ast.stmt) -> None:
        if node in self._shed:
            self._shed.remove(node)
            source = "\n".join(self.lines[node.lineno - 1 : node.end_lineno])
            whole = vars(parse_module("\n" * (node.lineno - 1) + source).body[0])
            vars(node).update({name: value for name, value in whole.items() if name != "decorator_list"})

    def hold(self, node: ast.stmt) -> None:
        self.restore(node)
        self._held.add(node)


def import_root(path: Path) -> Path:
    """The folder from which a file's package, or the file itself, is imported."""
    return next(folder for folder in path.parents if not (folder / "__init__.py").is_file() or folder == folder.parent)


def project_root(path: Path) -> Path | None:
    return next((folder for folder in path.parents if any((folder / name).exists() for name in _PROJECT_MARKERS)), None)


def module_at(base: Path) -> Path | None:
    """The file of the module that `base` names without a suffix, or its folder for a namespace package."""
    try:
        candidates = (base / "__init__.py", base.with_name(base.name + ".py"))
        return next((file for file in candidates if file.is_file()), base if base.is_dir() else None)
    except (OSError, ValueError):
        return None


class ModuleIndex:
    """Parses each file once, and keeps only those that may register a tool or that something refers to."""

    def __init__(self, files: Iterable[Path] = ()) -> None:
        self._modules: dict[Path, SourceModule | None] = {}
        self._found: dict[tuple[Path, str], list[Path]] = {}
        self._packages: dict[str, list[Path]] = {}
        for marker in (file for file in files if file.name == "__init__.py"):
            if import_root(marker) == marker.parent.parent:
                self._packages.setdefault(marker.parent.name, []).append(marker)

    def parse(self, path: Path) -> SourceModule:
        """Raises `UnreadableFileError`."""
        return self._modules.get(path) or SourceModule(path)

    def keep(self, module: SourceModule) -> None:
        self._modules[module.path] = module

    def load(self, path: Path) -> SourceModule | None:
        if path not in self._modules:
            try:
                module = self._modules[path] = SourceModule(path)
                module.shed()
            except UnreadableFileError:
                self._modules[path] = None
        return self._modules[path]

    def top_level(self, name: str, importer: Path) -> list[Path]:
        """What `import name` may mean in the project, nearest first. Installed packages are not looked at."""
        if name in _NEVER_LOCAL:
            return []
        key = importer.parent, name
        if key not in self._found:
            root, top = import_root(importer), project_root(importer)
            folders = [folder for folder in (root, *root.parents[:4]) if top is None or folder.is_relative_to(top)]
            bases = (base for folder in (*folders, Path.cwd()) for base in (folder / name, folder / "src" / name))
            siblings = self._packages.get(name, [])
            found = [*filter(None, map(module_at, bases)), *(siblings if len(siblings) == 1 else ())]
            self._found[key] = sorted(dict.fromkeys(found), key=lambda place: place.suffix != ".py")
        return self._found[key]
