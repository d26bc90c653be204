"""Say what to install when an adapter's framework is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from schemagen._util.extras import MissingExtraError


@contextmanager
def importing(package: str, *, extra: str) -> Iterator[None]:
    """Wrap an adapter's imports of its framework, which also fail where it is too old."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"this adapter needs a recent {package} ({error}): run `pip install --upgrade {package}`, "
            f'or depend on "schemagen-tools[{extra}]"'
        ) from error
