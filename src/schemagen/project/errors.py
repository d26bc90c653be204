"""The failure that ends a command with status 2."""

import os
from pathlib import Path


class UsageError(Exception):
    """The job cannot be done as asked. Each argument is one line, with its place and remedy."""

    def __str__(self) -> str:
        return "\n".join(self.args)


def shown_path(path: Path | str) -> str:
    """Relative to the current folder where it lies inside it."""
    return str(path).removeprefix(os.path.join(Path.cwd(), "")).replace(os.sep, "/")  # noqa: PTH118
