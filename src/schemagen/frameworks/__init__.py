"""All that is known of each agent framework, for every reader. No framework is ever imported.

A framework is a file in this folder that defines `FRAMEWORK`. The files are loaded when one is first needed, which a
toolset of plain functions never does.
"""

from functools import cache
from importlib import import_module

from schemagen.frameworks._base import Framework, Option, ParameterTypes, Registrar, Toolkit, ToolObject, has_ending
from schemagen.frameworks._delivery import Delivery

__all__ = ["Delivery", "Framework", "Option", "ParameterTypes", "Registrar", "ToolObject", "Toolkit", "has_ending"]


@cache
def all_frameworks() -> tuple[Framework, ...]:
    """Every framework, in the order of the files' names."""
    import pkgutil

    names = sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))
    return tuple(import_module(f"{__name__}.{name}").FRAMEWORK for name in names)


def framework_at(dotted: str) -> Framework | None:
    """The framework with tools that a module, or a dotted name in one, belongs to."""
    owner = owner_of(dotted)
    return owner if owner and owner.has_tools else None


def owner_of(dotted: str) -> Framework | None:
    """The framework, with or without tools, that a module or a dotted name in one belongs to."""
    parts = dotted.split(".", 2)
    frameworks = _frameworks_by_package()
    return frameworks.get(parts[0]) or frameworks.get(".".join(parts[:2]))


def reserved_packages() -> set[str]:
    """The top-level packages that always mean the real framework, even where a project has a folder of that name."""
    owners = _frameworks_by_package().items()
    return {package for package, owner in owners if not owner.ships_tools and package not in owner.common_names}


@cache
def _frameworks_by_package() -> dict[str, Framework]:
    return {package: framework for framework in all_frameworks() for package in framework.packages}
