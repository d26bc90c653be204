"""Find the uses of a name in all of a project's files. Namesakes may be among them, which can only cause a refusal."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from schemagen.readers.unreadable import UnreadableFileError
from schemagen.source.effects.callees import Callee, Names
from schemagen.source.modules import ModuleIndex, SourceModule
from schemagen.source.scoping.bindings import STAR
from schemagen.source.scoping.scopes import (
    Argument,
    External,
    Function,
    Import,
    Mention,
    Module,
    Scope,
    is_static,
    module_scope,
)

_WORD = re.compile(r"\w+")
NAMESPACE_GETTERS = ("globals", "vars", "locals")
_MODULE_GETTERS = ("modules", "import_module", "__import__")


class ProjectText:
    """The project's files, of which only those that have a word are parsed."""

    def __init__(self, names: Names, index: ModuleIndex, files: Iterable[Path]) -> None:
        self._names = names
        self._index = index
        self._files = files
        self.methods_named = cache(self._find_methods)
        self.imports_of = cache(self._find_imports)
        self.module_attributes = cache(self._find_module_attributes)

    def modules_with(self, word: str, text: str = "") -> list[Scope]:
        """The files that have a word, and also this text."""
        paths = [path for path in self._files_by_word.get(word, ()) if text in self._index.open(path).text]
        return [module_scope(source) for source in map(self._index.load, paths) if source]

    def _find_imports(self, name: str) -> list[tuple[str, Scope]]:
        """The variables that may be imported under this name, each with its scope."""
        found = []
        for module in self.modules_with(name):
            found += module.module.derived(_imports_by_name).get(name, [])
            if STAR in module.bindings:
                found.append((name, module))
        return found

    def _find_module_attributes(self, name: str) -> list[Mention]:
        """Where this name is an attribute of some module or, if it reads like a constant or a class, of a parameter."""
        found = []
        for module in self.modules_with(name):
            for use in module.attributes_named(name):
                assert isinstance(use.cursor.node, ast.Attribute)
                owner = self._names.identify(use.cursor.node.value, use.scope)
                if isinstance(owner, Module | External) or (name[0].isupper() and isinstance(owner, Argument)):
                    found.append(use)
        return found

    def uses_of_module(self, module: Scope) -> Iterator[Mention]:
        """The expressions that hold a module: its imported names, and those like `sys.modules["name"]`."""
        path = module.module.path
        name = path.parent.name if path.stem == "__init__" else path.stem
        imported = [use for alias, scope in self.imports_of(name) for use in scope.uses_of(alias)]
        for use in (*imported, *self.module_attributes(name)):
            assert isinstance(use.cursor.node, ast.expr)
            if path in getattr(self._names.identify(use.cursor.node, use.scope), "places", ()):
                yield use
        for word, others in ((name, self.modules_with(name)), ("__name__", [module])):
            uses = (use for other in others for use in _modules_by_name(other))
            yield from (use for use in uses if word in _WORD.findall(ast.unparse(use.cursor.node)))

    def _find_methods(self, name: str) -> list[Callee]:
        bodies = [
            body for module in self.modules_with(name, f"def {name}") for body in module.scopes_with(f"def {name}")
        ]
        targets = [binding.target for body in bodies if body.is_class for binding in body.bindings.get(name, ())]
        return [
            Callee(each.node, each.scope, not is_static(each.node)) for each in targets if isinstance(each, Function)
        ]

    @cached_property
    def _files_by_word(self) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = {}
        for path in self._files:
            try:
                text = self._index.open(path).text
            except UnreadableFileError:
                continue
            for word in set(_WORD.findall(text)):
                files.setdefault(word, []).append(path)
        return files


def builtin_calls(module: Scope, *names: str, arguments: int = 0) -> list[Mention]:
    """The calls of `globals` or the like that reach a module's variables."""
    calls = []
    for name in names:
        for (_, above), scope in module.uses_of(name):
            reaches_module = name == "globals" or scope is module
            if reaches_module and above and isinstance(above.node, ast.Call) and len(above.node.args) == arguments:
                calls.append(Mention(above, scope))
    return calls


def _imports_by_name(source: SourceModule) -> dict[str, list[tuple[str, Scope]]]:
    found: dict[str, list[tuple[str, Scope]]] = {}
    for scope in module_scope(source).scopes_with("import"):
        for alias, bindings in scope.bindings.items():
            for name in {target.parts[-1] for target, _ in bindings if isinstance(target, Import) and target.parts}:
                found.setdefault(name, []).append((alias, scope))
    return found


def _modules_by_name(module: Scope) -> Iterator[Mention]:
    for getter in _MODULE_GETTERS:
        for (_, above), scope in module.mentions(getter):
            if above and isinstance(above.node, ast.Attribute):  # As in `sys.modules.get(name)`.
                above = above.parent
            if above and isinstance(above.node, ast.Subscript | ast.Call):
                yield Mention(above, scope)
