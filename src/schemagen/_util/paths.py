"""File paths as messages show them."""

import os


def shown_path(path: os.PathLike[str] | str) -> str:
    """The path relative to the current folder if it lies inside it, with forward slashes."""
    here = os.path.join(os.getcwd(), "")  # noqa: PTH109, PTH118
    return str(path).removeprefix(here).replace(os.sep, "/")
