"""Optional dependencies."""

import re
from importlib.util import find_spec

_OLDEST_VERSIONS = {"mcp": (1, 26)}
"""For the packages that projects pin on their own, so that the extra's bound may not have applied."""


class MissingExtraError(ImportError):
    """A feature needs a package that only an extra installs."""


def require_extra(name: str, *, package: str | None = None) -> None:
    """Raise with the install command unless an extra's package is there. By default the two have one name."""
    package = package or name
    if find_spec(package) is None:
        raise MissingExtraError(
            f'this needs the {package} package: install the extra with `pip install ".[{name}]"` in a clone of '
            f'schemagen, or depend on "schemagen-tools[{name}]"'
        )
    if (oldest := _OLDEST_VERSIONS.get(package)) and (found := installed_version(package)) < oldest:
        needed, installed = (".".join(map(str, numbers)) for numbers in (oldest, found))
        raise MissingExtraError(
            f'this needs {package} {needed} or later, not {installed}: pip install "{package}>={needed}"'
        )


def installed_version(package: str) -> tuple[int, ...]:
    """The major and minor numbers of a package's version."""
    from importlib.metadata import version

    return tuple(map(int, re.findall(r"\d+", version(package))[:2]))
