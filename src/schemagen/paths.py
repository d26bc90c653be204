"""File paths as messages show them."""

import os
from pathlib import Path


def shown_path(path: Path | str) -> str:
    """The path relative to the current folder if it lies inside it, with forward slashes."""
    here = os.path.join(os.getcwd(), "")  # noqa: PTH109, PTH118
    return str(path).removeprefix(here).replace(os.sep, "/")
