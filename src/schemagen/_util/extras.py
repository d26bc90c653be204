"""Optional dependencies."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

_OLDEST_VERSIONS = {"mcp": "1.26"}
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
    if package in _OLDEST_VERSIONS:
        _require_version(package, _OLDEST_VERSIONS[package])


def older_version(package: str, *, than: str) -> str | None:
    """A package's installed version, if it is older than this one."""
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        installed = metadata.version(package)
        return installed if _numbers(installed) < _numbers(than) else None
    return None


@contextmanager
def importing(package: str, *, oldest: str, extra: str) -> Iterator[None]:
    """Wrap an adapter's imports of its framework."""
    _require_version(package, oldest)
    try:
        yield
    except ImportError as error:
        remedy = f'run `pip install --upgrade {package}`, or depend on "schemagen-tools[{extra}]"'
        raise MissingExtraError(f"this adapter cannot import {package} ({error}): {remedy}") from error


def _require_version(package: str, oldest: str) -> None:
    if installed := older_version(package, than=oldest):
        remedy = f'pip install "{package}>={oldest}"'
        raise MissingExtraError(f"this needs {package} {oldest} or later, not {installed}: {remedy}")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
