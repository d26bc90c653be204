"""Resolve the names in postponed annotations, including those that only type checkers import."""

import ast
import builtins
import contextlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from types import CodeType
from typing import Annotated, Any

from schemagen.syntax import is_type_checking_block, parsed_file, statements_in


class Unknown(type):
    """Stands for a name that cannot be resolved, so that the rest of its annotation can still be read."""

    def __getattr__(cls, attribute: str) -> "Unknown":
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return unknown(f"{cls.__name__}.{attribute}")

    def __getitem__(cls, _arguments: object) -> "Unknown":
        return cls

    __iter__ = None  # Python would otherwise call `__getitem__` for ever.

    def __call__(cls, *_arguments: object, **_keywords: object) -> "Unknown":
        return cls

    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> dict[str, str]:
        return {"type": "any"}


def unknown(name: str) -> Unknown:
    """A stand-in for an unresolved name, which pydantic takes for `Any`."""
    return Unknown(name, (), {})


def class_names(thing: Any) -> Iterator[str]:
    """The dotted names of a class, or an instance's, and of its bases, less type arguments and built-in classes."""
    for base in (thing if isinstance(thing, type) else type(thing)).__mro__:
        if isinstance(base, Unknown):
            yield base.__name__.partition("[")[0]
        elif base.__module__ != "builtins":
            yield f"{base.__module__}.{base.__name__}".partition("[")[0]


class Namespace:
    """The names that annotations in one function or class can see."""

    def __init__(
        self, module: dict[str, Any], local: Mapping[str, Any] | None = None, fallback: Mapping[str, Any] | None = None
    ) -> None:
        """`fallback` is a class body, asked last because a method named `list` must not hide the builtin."""
        self.module = module
        self.module_name: str | None = module.get("__name__")
        self.local = local or {}
        self.fallback = fallback or {}
        self._missing: list[Unknown] = []

    def evaluate(self, annotation: str) -> Any:
        """The object that an annotation's text stands for.

        A missing name may vanish into a value, as in an f-string, so each is also attached as metadata.
        """
        missing = self._missing = []
        try:
            value = eval(_compiled(annotation), self.module, self)  # type: ignore[arg-type]
        except Exception:
            if missing:
                raise NameError(f"name {missing[0].__name__!r} is not defined") from None
            raise
        return Annotated[value, *missing] if missing and not isinstance(value, Unknown) else value

    def __getitem__(self, name: str) -> Any:
        for names in (self.local, self.module, vars(builtins), self.fallback):
            if name in names:
                return names[name]
        if name in self._type_checking_names:
            return self._type_checking_names[name]
        self._missing.append(unknown(name))
        return self._missing[-1]

    def of_module(self, name: str) -> "Namespace":
        """The names that another module can see; this one's, if that is not loaded."""
        module = sys.modules.get(name)
        return Namespace(self.module if module is None else vars(module), self.local)

    def of_class(self, cls: type) -> "Namespace":
        """The names that the annotations in a class body can see."""
        nested = {name: value for name, value in vars(cls).items() if isinstance(value, type)}
        local = {cls.__name__: cls, **nested, **type_parameters(cls)}
        if "<locals>" in cls.__qualname__:
            local = {**self.local, **local}
        return Namespace(self.of_module(cls.__module__).module, local)

    @cached_property
    def _type_checking_names(self) -> dict[str, Any]:
        """The module's names after its `if TYPE_CHECKING:` statements, run singly in a copy of its namespace."""
        filename = self.module.get("__file__") or ""
        names = dict(self.module)
        for block in filter(is_type_checking_block, statements_in(parsed_file(filename, self.module).tree.body)):
            for statement in block.body:  # type: ignore[attr-defined]
                # A failure only leaves that name unknown, which is reported where a parameter needs it.
                with contextlib.suppress(Exception):
                    exec(compile(ast.Module([statement], []), filename, "exec"), names)
        return names


NO_NAMES = Namespace({})


@lru_cache(maxsize=1024)
def _compiled(annotation: str) -> CodeType:
    return compile(f"({annotation}\n)", "<annotation>", "eval")


def type_parameters(owner: Any) -> dict[str, Any]:
    """The type parameters of a `def f[T]`, `class C[T]` or `type A[T]`, by name."""
    return {parameter.__name__: parameter for parameter in getattr(owner, "__type_params__", ())}


def own_annotations(cls: type) -> dict[str, Any]:
    """A class's annotations; on Python 3.14, as text where they name something that is missing."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format, get_annotations

        try:
            return get_annotations(cls)
        except NameError:
            return get_annotations(cls, format=Format.STRING)
    return inspect.get_annotations(cls)


def signature_of(function: Any) -> inspect.Signature:
    """A callable's signature; on Python 3.14, with annotations as text where they name something that is missing."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        try:
            return inspect.signature(function)
        except NameError:
            return inspect.signature(function, annotation_format=Format.STRING)
    return inspect.signature(function)


def enclosed_names(function: Any) -> dict[str, Any]:
    """The enclosing locals that a function's body keeps alive, or on Python 3.14 its deferred annotations."""
    names = {}
    for owner in filter(inspect.isfunction, (function, getattr(function, "__annotate__", None))):
        for name, cell in zip(owner.__code__.co_freevars, owner.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # The local was never assigned.
                names[name] = cell.cell_contents
    return names
