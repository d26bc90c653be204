"""Where installed packages lie. Their files are then parsed like the project's, and never imported."""

import sys
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from schemagen.frameworks import owner_of
from schemagen.source.modules import ModuleIndex
from schemagen.source.scoping.scopes import Module

LIBRARY_PACKAGES = frozenset(
    {*sys.stdlib_module_names, "annotated_types", "pydantic", "pydantic_core", "schemagen", "typing_extensions"}
)


def is_known_package(dotted: str) -> bool:
    """Whether a name is from a package that we know by tables, and so never read."""
    package = dotted.partition(".")[0]
    return package in LIBRARY_PACKAGES or owner_of(dotted) is not None


class InstalledPackages:
    """The packages that names have led into so far."""

    def __init__(self, index: ModuleIndex) -> None:
        self._index = index
        self._packages: dict[str, Module | None] = {}
        self._project_places: set[Path] = set()

    def find(self, name: str) -> Module | None:
        """The package that `import name` gives outside the project, if it is installed as source."""
        if not name.isidentifier() or is_known_package(name):
            return None
        if name not in self._packages:
            self._packages[name] = self._search(name)
        return self._packages[name]

    def exclude(self, places: Iterable[Path]) -> None:
        """Note modules of the project, which may well be installed too."""
        self._project_places.update(places)

    def package_of(self, path: Path) -> str | None:
        """The name of the installed package that a file belongs to. None for a file of the project."""
        for name, package in self._packages.items():
            places = package.places if package else ()
            if any(path.is_relative_to(place.parent if place.name == "__init__.py" else place) for place in places):
                return name
        return None

    def _search(self, name: str) -> Module | None:
        # The index does the looking, so that the cache learns of a package that is installed later.
        namespace_folders = []
        for folder in self._search_path:
            place = self._index.module_at(folder, name)
            if place in self._project_places:
                continue
            if place and place.suffix == ".py":
                return Module((place,), name)
            if place:
                namespace_folders.append(place)
        return Module(tuple(namespace_folders), name) if namespace_folders else None

    @cached_property
    def _search_path(self) -> list[Path]:
        """`sys.path`, and the folders of editable installs, which griffe finds without running their hooks."""
        from griffe import ModuleFinder  # Slow to import, and most projects never need it.

        return ModuleFinder().search_paths
