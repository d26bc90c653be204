"""Optional dependencies."""

from importlib.util import find_spec


class MissingExtraError(ImportError):
    """A feature needs a package that only an extra installs."""


def require_extra(name: str) -> None:
    """Raise with the install command unless the package, whose extra has the same name, is there."""
    if find_spec(name) is None:
        raise MissingExtraError(
            f'this needs the {name} package: install the extra with `pip install ".[{name}]"` in a clone of '
            f'schemagen, or depend on "schemagen-tools[{name}]"'
        )
