"""What `from module import *` brings, as far as the module's own file says."""

import ast
import enum

from schemagen.source.scoping.scopes import Assignment, Scope

ALL = "__all__"


class Exported(enum.Enum):
    YES = enum.auto()
    NO = enum.auto()
    PERHAPS = enum.auto()


def is_exported(name: str, module: Scope) -> Exported:
    """Whether `import *` takes a name that the module has."""
    if ALL not in module.bindings:
        if name.startswith("_"):
            return Exported.NO
        return Exported.YES
    listed = _listed_names(module)
    if listed is None:
        return Exported.PERHAPS
    if name in listed:
        return Exported.YES
    return Exported.NO


def _listed_names(module: Scope) -> list[object] | None:
    """The entries of `__all__`, if one assignment writes them all out and nothing else touches it."""
    if len(module.mentions(ALL)) > 1:
        return None
    match module.bindings[ALL][0].target:
        case Assignment(value=ast.List(elts=items) | ast.Tuple(elts=items)):
            names: list[object] = [item.value for item in items if isinstance(item, ast.Constant)]
            if len(names) == len(items):
                return names
    return None
