"""Read a registered tool through its real function, once the user has asked for its module to be imported."""

import ast
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from schemagen.frameworks import Option
from schemagen.model import Options
from schemagen.readers.declaration import DeclaredParameter
from schemagen.readers.live import read_callable
from schemagen.readers.live_source import origin_of
from schemagen.readers.reading import Reading
from schemagen.readers.wrappers import unwrap
from schemagen.source.names.resolver import Resolver
from schemagen.source.tools.options import Settings
from schemagen.source.tools.reader import SourceReader
from schemagen.source.tools.registrations import Registration
from schemagen.syntax import FunctionNode, first_line


class ImportedReader(SourceReader):
    """Takes names from imported modules, and reads source only for what those do not hold, as a nested function."""

    def __init__(self, resolver: Resolver, modules: Mapping[Path, ModuleType]) -> None:
        super().__init__(resolver)
        self._modules = modules

    def is_never_defined(self, registration: Registration) -> bool:
        """Whether the module took another branch, in which the tool's name went to another or to none."""
        node, path = registration.node, registration.scope.module.path
        if not registration.is_in_branch or not isinstance(node, FunctionNode | ast.ClassDef):
            return False
        value = vars(self._modules[path]).get(node.name)
        if value is None:
            return True
        file, line = defined_at(value)
        return file == path and line != first_line(node) and getattr(value, "__name__", node.name) == node.name

    def _read(self, registration: Registration, settings: Settings, parameters: list[DeclaredParameter]) -> Reading:
        function = self._function_of(registration)
        is_altered = registration.bound_count or registration.bound_names or registration.applied
        if function is None or is_altered or settings.schema:
            return super()._read(registration, settings, parameters)
        given = {name: value for name, value in settings.options._asdict().items() if value is not None}
        reading = read_callable(
            function,
            settings.policy,
            options=Options(**unwrap(function).marker_options | given),
            hidden=settings.hidden,
            unbound=registration.is_method,
        )
        if registration.is_method or registration.is_wrapped:
            reading = replace(reading, invocation=None)
        return reading.changed(unresolved=settings.unresolved, text_unread=Option.DESCRIPTION in settings.unread)

    def _function_of(self, registration: Registration) -> Any:
        """The function that a registration names, or None if its module does not hold it."""
        node, scope = registration.node, registration.scope
        if not isinstance(node, FunctionNode) or scope.module.path not in self._modules:
            return None
        holder: Any = self._modules[scope.module.path]
        for name in (*scope.names, node.name):
            holder = getattr(holder, "__dict__", {}).get(name)
        if isinstance(holder, staticmethod | classmethod):
            holder = holder.__func__
        return holder if holder is not None and defined_at(holder) == (scope.module.path, first_line(node)) else None


def defined_at(tool: Any) -> tuple[Path, int]:
    """The file and first line of the function under whatever wraps it, or of a tool's class."""
    file, line = origin_of(unwrap(tool))
    return _real_path(file), line


@lru_cache(maxsize=1024)
def _real_path(file: str) -> Path:
    return Path(os.path.realpath(file))
