"""What reading may run. A resolver is given one of these when it is made, and only the second can run user code."""

import ast
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from schemagen.annotations.class_docs import SOURCE_ATTRIBUTE
from schemagen.source import constants
from schemagen.source.constants import Arguments, NotConstantError
from schemagen.source.library import NOT_UNDERSTOOD
from schemagen.source.scoping.scopes import LiveValue, Opaque


@dataclass(frozen=True)
class StaticEnvironment:
    """Source alone. Whatever would need the project's code to run is refused."""

    def global_value(self, path: Path, name: str) -> LiveValue | None:
        return None

    def member(self, owner: Any, name: str) -> LiveValue | Opaque:
        return Opaque(f"the attribute {name} is only known at run time")

    def external_value(self, dotted: str) -> Any:
        return NOT_UNDERSTOOD

    def call(self, function: Any, arguments: Arguments) -> Any:
        raise NotConstantError("calls something that is only known by running it")

    def call_method(self, owner: Any, name: str, arguments: Arguments) -> Any:
        return constants.call_method(owner, name, arguments)

    def run(self, node: ast.expr, value_of: Callable[[ast.Name], Any], refusal: NotConstantError) -> Any:
        raise refusal


@dataclass(frozen=True)
class ImportedEnvironment:
    """A project that the user has asked to import, and so to run."""

    namespaces: Mapping[Path, Mapping[str, Any]]
    """The globals of each imported file. Names are taken from there in place of its source."""

    def global_value(self, path: Path, name: str) -> LiveValue | None:
        namespace = self.namespaces.get(path, {})
        return LiveValue(namespace[name]) if name in namespace else None

    def member(self, owner: Any, name: str) -> LiveValue | Opaque:
        return LiveValue(getattr(owner, name)) if hasattr(owner, name) else Opaque(f"there is no {name}")

    def external_value(self, dotted: str) -> Any:
        return pkgutil.resolve_name(dotted)

    def call(self, function: Any, arguments: Arguments) -> Any:
        return arguments.pass_to(function)

    def call_method(self, owner: Any, name: str, arguments: Arguments) -> Any:
        return arguments.pass_to(getattr(owner, name))

    def run(self, node: ast.expr, value_of: Callable[[ast.Name], Any], refusal: NotConstantError) -> Any:
        """Let Python work out an expression that source reading refuses."""
        names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
        own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        own |= {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        values = {name.id: value_of(name) for name in names if name.id not in own}
        if any(hasattr(value, SOURCE_ATTRIBUTE) for value in values.values()):
            raise refusal  # A local class was made anew, and is not all that its original is.
        return eval(compile(ast.Expression(node), "<definition>", "eval"), values)


Environment = StaticEnvironment | ImportedEnvironment
STATIC = StaticEnvironment()
