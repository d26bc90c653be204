"""Say what to install when an adapter's framework is missing or too old."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata

from schemagen._util.extras import MissingExtraError


@contextmanager
def importing(package: str, *, oldest: str, extra: str) -> Iterator[None]:
    """Wrap an adapter's imports of its framework."""
    needs = f"this adapter needs {package} {oldest} or later"
    remedy = f'run `pip install --upgrade {package}`, or depend on "schemagen-tools[{extra}]"'
    with suppress(metadata.PackageNotFoundError):
        if _numbers(installed := metadata.version(package)) < _numbers(oldest):
            raise MissingExtraError(f"{needs}, not {installed}: {remedy}")
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(f"{needs} ({error}): {remedy}") from error


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
