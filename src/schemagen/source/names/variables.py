"""What a variable of a module, class or function stands for, through imports of every kind."""

import ast
import builtins
from pathlib import Path

from schemagen.source.effects.writes import WriteFinder
from schemagen.source.installed import InstalledPackages
from schemagen.source.layout import folders_up_from
from schemagen.source.library import star_exports
from schemagen.source.modules import ModuleIndex
from schemagen.source.names.choosing import (
    choose_binding,
    doubt_of,
    doubted,
    is_rebound_after,
    is_same,
    is_unconditional,
    runs_before,
)
from schemagen.source.names.environment import Environment
from schemagen.source.scoping import scopes
from schemagen.source.scoping.bindings import STAR
from schemagen.syntax import FunctionNode

MAX_IMPORTS_IN_CHAIN = 60
_ALL = "__all__"
_BUILTINS = {name: scopes.External(f"builtins.{name}") for name in vars(builtins)}


class Variables:
    """Looks up plain names and the members of modules. `Resolver` builds attributes and classes on it."""

    def __init__(
        self, index: ModuleIndex, environment: Environment, installed: InstalledPackages, writes: WriteFinder
    ) -> None:
        self._index = index
        self._environment = environment
        self._installed = installed
        self._writes = writes
        self._imports: dict[scopes.Import, scopes.Symbol] = {}
        self._globals: dict[tuple[scopes.Scope, str], scopes.Symbol | None] = {}
        self._starred: dict[tuple[scopes.Scope, str], scopes.Symbol | None] = {}
        self._following: set[scopes.Import | tuple[scopes.Scope, str]] = set()

    def named(self, node: ast.Name, start: scopes.Scope) -> scopes.Symbol | None:
        """What a name that is written in a scope stands for. None if nothing defines it."""
        name, scope = node.id, start
        while scope.parent:
            if name in scope.bindings and (bindings := _visible_bindings(node, scope, is_start=scope is start)):
                return self.chosen(name, bindings, scope, _use_in(scope, node, start))
            scope = scope.parent
        if live := self._environment.global_value(scope.module.path, name):
            is_stale = _use_in(scope, node, start) and is_rebound_after(node, scope, name)
            return scopes.Opaque(f"{name} has another value by the end of the import") if is_stale else live
        found = self._globals.get((scope, name)) or self._global(name, scope, _use_in(scope, node, start))
        return found or _BUILTINS.get(name)

    def chosen(
        self, name: str, bindings: list[scopes.Binding], scope: scopes.Scope, use: ast.expr | None
    ) -> scopes.Symbol:
        """What one of a scope's own names stands for at a use; with None, after the scope has run."""
        symbol = choose_binding(name, bindings, scope, use, self._target_of)
        return doubted(symbol, name) if self._may_be_rebound(name, symbol, scope) else symbol

    def member(self, owner: scopes.Symbol, name: str) -> scopes.Symbol:
        """A member of a module, in the project or outside it."""
        if isinstance(owner, scopes.Module):
            found = self._module_member(owner, name)
        elif isinstance(owner, scopes.External):
            found = scopes.External(f"{owner.dotted}.{name}")
        else:
            return scopes.Opaque(f"{name} is imported from something that is not a module")
        return doubted(found, name) if doubt_of(owner) else found

    def module_below(self, package: scopes.Symbol, name: str) -> scopes.Symbol:
        """A step on the path of an import, where a submodule counts though its package has a variable of that name."""
        if isinstance(package, scopes.Module) and (submodule := self.submodule(package, name)):
            return submodule
        return self.member(package, name)

    def _module_member(self, module: scopes.Module, name: str) -> scopes.Symbol:
        bound: scopes.Symbol | None = None
        if scope := self._scope_of(module):
            bound = self._global(name, scope, use=None)
        elif file := _file_of(module):
            bound = scopes.Opaque(f"{name} comes from {file.name}, which this Python cannot parse")
        if bound is None or isinstance(bound, scopes.Opaque):
            bound = self.submodule(module, name) or bound
        # A local folder that lacks the name only happens to be called like an installed package.
        return bound or scopes.External(_qualified(module, name))

    def imported(self, statement: scopes.Import) -> scopes.Symbol:
        """What an import statement gives a name."""
        if statement in self._imports:
            return self._imports[statement]
        if not self._start_following(statement):
            return scopes.Opaque(f"{'.'.join(statement.parts)} is only imported, in a cycle")
        try:
            symbol, names = self._import_start(statement)
            for position, name in enumerate(names, 1):
                if statement.is_module or position < len(names):
                    symbol = self.module_below(symbol, name)
                else:
                    symbol = self.member(symbol, name)
        finally:
            self._following.discard(statement)
        self._imports[statement] = symbol
        return symbol

    def _import_start(self, statement: scopes.Import) -> tuple[scopes.Symbol, tuple[str, ...]]:
        """The package where an import begins, and the names that lead on from it."""
        importer = statement.scope.module.path
        if statement.level:
            folder = folders_up_from(importer)[: statement.level + 1][-1]
            return scopes.Module((self._index.module_at(folder) or folder,), "." * statement.level), statement.parts
        top, names = statement.parts[0], statement.parts[1:]
        package = self._installed.package_of(importer)
        if package == top:
            return self._installed.find(top) or scopes.External(top), names
        if package is None and (places := self._index.top_level(top, importer)):
            self._installed.exclude(places)
            return scopes.Module(tuple(places), top), names
        return scopes.External(top), names

    def _scope_of(self, module: scopes.Module) -> scopes.Scope | None:
        """None for a namespace package, and for a file that cannot be parsed."""
        file = _file_of(module)
        source = self._index.load(file) if file else None
        return scopes.module_scope(source) if source else None

    def submodule(self, module: scopes.Module, name: str) -> scopes.Module | None:
        places = []
        for place in module.places:
            folder = place.parent if place.name == "__init__.py" else place
            if folder.suffix != ".py" and (found := self._index.module_at(folder, name)):
                places.append(found)
        return scopes.Module(tuple(places), _qualified(module, name)) if places else None

    def _global(self, name: str, module: scopes.Scope, use: ast.expr | None) -> scopes.Symbol | None:
        """A module's variable, whether it binds the name itself or takes it with `import *`."""
        key = (module, name)
        if key in self._globals:
            return self._globals[key]
        found = self._find_global(name, module, use)
        # In the middle of a cycle of imports, an answer is only for now.
        if not self._following and _is_same_everywhere(name, module):
            self._globals[key] = found
        return found

    def _find_global(self, name: str, module: scopes.Scope, use: ast.expr | None) -> scopes.Symbol | None:
        bindings = module.bindings.get(name)
        starred = self._from_stars(name, module)
        if not bindings:
            if starred and self._may_be_rebound(name, starred, module):
                return doubted(starred, name)
            if not starred and self._may_be_rebound(name, None, module):
                return scopes.Opaque(f"{name} is only set at run time")
            return starred
        own = self.chosen(name, bindings, module, use)
        has_rival = name in _BUILTINS or (starred and not is_same(starred, own))
        if has_rival and not _surely_comes_last(bindings[0], module, use, after_stars=starred is not None):
            return doubted(own, name)
        return own

    def _target_of(self, binding: scopes.Binding) -> scopes.Symbol:
        return self.imported(binding.target) if isinstance(binding.target, scopes.Import) else binding.target

    def _may_be_rebound(self, name: str, symbol: scopes.Symbol | None, scope: scopes.Scope) -> bool:
        if name in scope.names_rebound_inside:
            return True
        if scope.parent:
            return name in scope.outer_names
        return self._writes.rebinds(name, scope, is_assignment=isinstance(symbol, scopes.Assignment))

    def _offered_by(self, source: scopes.Symbol, name: str) -> scopes.Symbol | None:
        """What `import *` from a module gives for a name."""
        if isinstance(source, scopes.External) and star_exports(source.dotted, name):
            return self.member(source, name)
        if not isinstance(source, scopes.Module) or not (scope := self._scope_of(source)):
            return None
        if self._comes_back(name, scope):
            return None
        listed = _listed_in_all(scope)
        is_computed = listed is None and _ALL in scope.bindings
        if not is_computed and (name.startswith("_") if listed is None else name not in listed):
            return None
        found = self._global(name, scope, use=None)
        if found is None or isinstance(found, scopes.Opaque):
            found = self.submodule(source, name) or found
        # Were the name not exported, its use would fail, unless a builtin or another module gave it too.
        return doubted(found, name) if found and is_computed and name in _BUILTINS else found

    def _comes_back(self, name: str, module: scopes.Scope) -> bool:
        """Whether a module only imports a name from one whose `import *` are being searched for that very name."""
        match module.bindings.get(name):
            case [scopes.Binding(scopes.Import(parts=(*package, last), is_module=False) as statement)] if last == name:
                source = self.imported(statement._replace(parts=tuple(package), is_module=True))
                return isinstance(source, scopes.Module) and (self._scope_of(source), name) in self._following
        return False

    def _from_stars(self, name: str, module: scopes.Scope) -> scopes.Symbol | None:
        """What the module's `import *` statements give for a name."""
        stars = module.bindings.get(STAR)
        key = (module, name)
        if not stars or key in self._starred:
            return self._starred.get(key)
        if not self._start_following(key):
            return scopes.Opaque(f"{name} may come from too long a chain of `import *`")
        self._starred[key] = None  # Modules may star-import one another.
        try:
            offers = [offer for star in stars if (offer := self._offered_by(self._target_of(star), name))]
        finally:
            self._following.discard(key)
        if not offers:
            return None
        found = offers[-1]
        is_conditional = not all(is_unconditional(star, module) for star in stars)
        if not all(is_same(offer, found) for offer in offers[:-1]) or (is_conditional and name in _BUILTINS):
            found = doubted(found, name)
        self._starred[key] = found
        return found

    def _start_following(self, key: scopes.Import | tuple[scopes.Scope, str]) -> bool:
        """False if this would go round in a circle, or deeper than Python's stack allows."""
        if key in self._following or len(self._following) >= MAX_IMPORTS_IN_CHAIN:
            return False
        self._following.add(key)
        return True


def _listed_in_all(module: scopes.Scope) -> list[object] | None:
    """The entries of `__all__`, if one assignment writes them all out and nothing else touches it."""
    match module.bindings.get(_ALL):
        case [scopes.Binding(scopes.Assignment(value=ast.List(elts=items) | ast.Tuple(elts=items)))]:
            names: list[object] = [item.value for item in items if isinstance(item, ast.Constant)]
            if len(names) == len(items) and len(module.mentions(_ALL)) == 1:
                return names
    return None


def _is_same_everywhere(name: str, module: scopes.Scope) -> bool:
    """Whether a module's name means one thing wherever it is used."""
    bindings = module.bindings.get(name, ())
    return STAR not in module.bindings and (not bindings or (len(bindings) == 1 and name not in _BUILTINS))


def _file_of(module: scopes.Module) -> Path | None:
    return next((place for place in module.places if place.suffix == ".py"), None)


def _qualified(module: scopes.Module, name: str) -> str:
    return module.dotted + name if module.dotted.endswith(".") else f"{module.dotted}.{name}"


def _use_in(scope: scopes.Scope, node: ast.Name, start: scopes.Scope) -> ast.expr | None:
    """The use, if it runs in step with the scope's own statements. A function's body runs at some other time."""
    while start is not scope and start.parent:
        if isinstance(start.node, FunctionNode):
            return None
        start = start.parent
    return node


def _visible_bindings(use: ast.Name, scope: scopes.Scope, *, is_start: bool) -> list[scopes.Binding]:
    """A class's names show only in its own body: its inner classes, and what it has assigned by then."""
    bindings = scope.bindings[use.id]
    if not scope.is_class:
        return bindings
    if not is_start:
        return []
    return [
        binding
        for binding in bindings
        if isinstance(binding.target, scopes.Class)
        or (not isinstance(binding.target, scopes.Definition) and runs_before(binding, use))
    ]


def _surely_comes_last(
    binding: scopes.Binding, module: scopes.Scope, use: ast.expr | None, *, after_stars: bool
) -> bool:
    """Whether a module's own binding has replaced a builtin, or what `import *` gave, by the time of the use."""
    if not after_stars and isinstance(binding.target, scopes.Import):
        return runs_before(binding, use)
    if not (binding.statement and is_unconditional(binding, module) and runs_before(binding, use)):
        return False
    star_lines = [star.statement.lineno for star in module.bindings.get(STAR, ()) if star.statement]
    return not after_stars or max(star_lines) < binding.statement.lineno
