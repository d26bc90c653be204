"""Read a registered tool through its real function, once the user has asked for its module to be imported."""

import ast
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from schemagen.model import Options
from schemagen.readers.declaration import Policy
from schemagen.readers.live import read_callable
from schemagen.readers.live_source import origin_of
from schemagen.readers.reading import Reading
from schemagen.readers.source.environment import ImportedEnvironment
from schemagen.readers.source.modules import ModuleIndex
from schemagen.readers.source.options import Settings
from schemagen.readers.source.reader import SourceReader, is_method
from schemagen.readers.source.registrations import Registration
from schemagen.readers.source.resolver import Resolver
from schemagen.readers.wrappers import unwrap
from schemagen.syntax import first_line


class ImportedReader(SourceReader):
    """Takes names from imported modules, and reads source only for what those do not hold, as a nested function."""

    def __init__(self, index: ModuleIndex, modules: Mapping[Path, ModuleType]) -> None:
        namespaces = {path: vars(module) for path, module in modules.items()}
        super().__init__(Resolver(index, ImportedEnvironment(namespaces)))
        self._modules = modules

    def is_never_defined(self, registration: Registration) -> bool:
        """Whether the module took another branch, in which the function's name went to another or to none."""
        if not registration.is_conditional:
            return False
        path = registration.scope.module.path
        function = vars(self._modules[path]).get(registration.node.name)
        if function is None:
            return True
        file, line = defined_at(function)
        return file == path and line != first_line(registration.node)

    def _read(self, registration: Registration, settings: Settings) -> Reading:
        function = self._function_of(registration)
        if function is None or registration.bound_count or registration.bound_names or settings.arguments_model:
            return super()._read(registration, settings)
        given = {name: value for name, value in settings.options._asdict().items() if value is not None}
        policy: Policy = settings.policy
        reading = read_callable(
            function,
            policy,
            options=Options(**unwrap(function).marker_options | given),
            hidden=settings.hidden,
            unbound=is_method(registration),
        )
        if is_method(registration) or registration.is_wrapped:
            reading = replace(reading, invocation=None)
        return reading.changed(unresolved=settings.unresolved, text_unread="description" in settings.unread)

    def _function_of(self, registration: Registration) -> Any:
        """The function that a registration names, or None if its module does not hold it."""
        scope = registration.scope
        while scope.parent:
            if not isinstance(scope.node, ast.ClassDef):
                return None
            scope = scope.parent
        holder: Any = self._modules[scope.module.path]
        for name in (*registration.scope.names, registration.node.name):
            holder = getattr(holder, "__dict__", {}).get(name)
        if isinstance(holder, staticmethod | classmethod):
            holder = holder.__func__
        if holder is None or defined_at(holder) != (scope.module.path, first_line(registration.node)):
            return None
        return holder


def defined_at(function: Any) -> tuple[Path, int]:
    """The file and first line of the function under whatever wraps it."""
    file, line = origin_of(unwrap(function))
    return _real_path(file), line


@lru_cache(maxsize=1024)
def _real_path(file: str) -> Path:
    return Path(os.path.realpath(file))
