"""Optional dependencies."""

from importlib.util import find_spec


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
