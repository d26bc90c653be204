"""Which parameters of a plain function get a framework's context, or a part of it."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from schemagen.annotations.names import Unknown

Supplier = Callable[[Any, Any], Any]
"""Gives a parameter's value, from its type or marker and the framework's context, or raises `KeyError`."""


def whole_context(_marker: Any, context: Any) -> Any:
    return context


def context_parameters(
    injected: Mapping[str, tuple[Any, ...]], packages: Collection[str], suppliers: Mapping[str, Supplier]
) -> dict[str, Callable[[Any], Any]]:
    """For each injected parameter that has a marker of these packages, the way from the context to its value."""
    return {
        name: partial(suppliers[type_name], marker)
        for name, markers in injected.items()
        for marker in markers
        for type_name in _type_names(marker, packages)
        if type_name in suppliers
    }


def _type_names(marker: Any, packages: Collection[str]) -> list[str]:
    """The names of a marker's classes in these packages, with the nearest last."""
    if isinstance(marker, Unknown):
        return [marker.__name__.partition("[")[0].rpartition(".")[2]]
    kind = marker if isinstance(marker, type) else type(marker)
    return [base.__name__ for base in reversed(kind.__mro__) if base.__module__.partition(".")[0] in packages]
