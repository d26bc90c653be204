"""Find the uses of a name in all of a project's files. Namesakes may be among them, which can only cause a refusal."""

import ast
import contextlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from schemagen.source.effects.callees import Callee, Names
from schemagen.source.files import UnreadableFileError
from schemagen.source.modules import ModuleIndex, SourceModule
from schemagen.source.scoping import scopes
from schemagen.source.scoping.bindings import STAR

MAX_FILES_WITH_NAMESAKE = 40
"""Where more files have an attribute or a method of one name, an object that reaches it counts as changed."""
NAMESPACE_GETTERS = ("globals", "vars", "locals")
_MODULE_GETTERS = ("modules", "import_module", "__import__")
_WORD = re.compile(r"\w+")
_GAP = r"(?:[\s\\]++|#.*+){0,50}+"
# Each finds the words that have one role. They only look ahead, since a match in a string must hide no code.
_ATTRIBUTES = re.compile(rf"\.(?={_GAP}(\w++)(?![\w.]*+ ++import\b))")
_FUNCTIONS = re.compile(rf"def\b(?={_GAP}(\w+))")
_IMPORTED = re.compile(r"import\b(?=([\s\\]*+\((?:[^)#]++|#.*+)*+|(?:.*\\\n)*+.*))")
_STARS = re.compile(r"(import)[\s\\]*+\*")
_GETTERS = re.compile(rf"(modules|import_module|__import__){_GAP}[\[.(]")


class ProjectText:
    """The project's files, of which only those that use a word in the role that is asked about are parsed."""

    def __init__(self, names: Names, index: ModuleIndex, files: Iterable[Path]) -> None:
        self._names = names
        self._index = index
        self._files = files
        self._sources_by_word = cache(self._index_words)
        self.methods_named = cache(self._find_methods)
        self.imports_of = cache(self._find_imports)
        self.module_attributes = cache(self._find_module_attributes)

    def attributes_named(self, name: str) -> list[scopes.Mention] | None:
        """The attributes of that name, of any object. None if too many files have one."""
        sources = self._sources_by_word(_ATTRIBUTES).get(name, [])
        if len(sources) > MAX_FILES_WITH_NAMESAKE:
            return None
        return [use for module in self._parsed(sources) for use in module.attributes_named(name)]

    def _find_imports(self, name: str) -> list[tuple[str, scopes.Scope]]:
        """The variables that may be imported under this name, each with its scope."""
        starring = [source for source in self._sources_by_word(_STARS).get("import", []) if name in source.text]
        found = [(name, module) for module in self._parsed(starring) if STAR in module.bindings]
        for module in self._parsed(self._sources_by_word(_IMPORTED).get(name, [])):
            found += module.module.derived(_imports_by_name).get(name, [])
        return found

    def _find_module_attributes(self, name: str) -> list[scopes.Mention]:
        """Where this name is an attribute of some module or, if it reads like a constant or a class, of a parameter."""
        found = []
        for module in self._parsed(self._sources_by_word(_ATTRIBUTES).get(name, [])):
            for use in module.attributes_named(name):
                assert isinstance(use.cursor.node, ast.Attribute)
                owner = self._names.identify(use.cursor.node.value, use.scope)
                may_be_module = name[0].isupper() and isinstance(owner, scopes.Argument)
                if may_be_module or isinstance(owner, scopes.Module | scopes.External):
                    found.append(use)
        return found

    def uses_of_module(self, module: scopes.Scope) -> Iterator[scopes.Mention]:
        """The expressions that hold a module: its imported names, and those like `sys.modules["name"]`."""
        path = module.module.path
        name = path.parent.name if path.stem == "__init__" else path.stem
        imported = [use for alias, scope in self.imports_of(name) for use in scope.uses_of(alias)]
        for use in (*imported, *self.module_attributes(name)):
            assert isinstance(use.cursor.node, ast.expr)
            if path in getattr(self._names.identify(use.cursor.node, use.scope), "places", ()):
                yield use
        getting = [
            source for each in self._sources_by_word(_GETTERS).values() for source in each if name in source.text
        ]
        for word, others in ((name, self._parsed(getting)), ("__name__", [module])):
            uses = (use for other in others for use in _modules_by_name(other))
            yield from (use for use in uses if word in _WORD.findall(ast.unparse(use.cursor.node)))

    def _find_methods(self, name: str) -> list[Callee] | None:
        """The methods of that name, of any class. None if too many files have one."""
        sources = self._sources_by_word(_FUNCTIONS).get(name, [])
        if len(sources) > MAX_FILES_WITH_NAMESAKE:
            return None
        bodies = [body for module in self._parsed(sources) for body in module.scopes_with(name) if body.is_class]
        targets = [binding.target for body in bodies for binding in body.bindings.get(name, ())]
        return [
            Callee(each.node, each.scope, not scopes.is_static(each.node))
            for each in targets
            if isinstance(each, scopes.Function)
        ]

    def _parsed(self, sources: Iterable[SourceModule]) -> list[scopes.Scope]:
        return [scopes.module_scope(source) for source in sources if self._index.load(source.path)]

    def _index_words(self, role: re.Pattern[str]) -> dict[str, list[SourceModule]]:
        sources: dict[str, list[SourceModule]] = {}
        for path in self._files:
            with contextlib.suppress(UnreadableFileError):
                source = self._index.open(path)
                for word in set(_WORD.findall(" ".join(set(role.findall(source.text))))):
                    sources.setdefault(word, []).append(source)
        return sources


def builtin_calls(module: scopes.Scope, *names: str, arguments: int = 0) -> list[scopes.Mention]:
    """The calls of `globals` or the like that reach a module's variables."""
    calls = []
    for name in names:
        for (_, above), scope in module.uses_of(name):
            reaches_module = name == "globals" or scope is module
            if reaches_module and above and isinstance(above.node, ast.Call) and len(above.node.args) == arguments:
                calls.append(scopes.Mention(above, scope))
    return calls


def _imports_by_name(source: SourceModule) -> dict[str, list[tuple[str, scopes.Scope]]]:
    found: dict[str, list[tuple[str, scopes.Scope]]] = {}
    for scope in scopes.module_scope(source).scopes_with("import"):
        for alias, bindings in scope.bindings.items():
            imports = [target for target, _ in bindings if isinstance(target, scopes.Import) and target.parts]
            for name in {target.parts[-1] for target in imports}:
                found.setdefault(name, []).append((alias, scope))
    return found


def _modules_by_name(module: scopes.Scope) -> Iterator[scopes.Mention]:
    for getter in _MODULE_GETTERS:
        for (_, above), scope in module.mentions(getter):
            if above and isinstance(above.node, ast.Attribute):  # As in `sys.modules.get(name)`.
                above = above.parent
            if above and isinstance(above.node, ast.Subscript | ast.Call):
                yield scopes.Mention(above, scope)
