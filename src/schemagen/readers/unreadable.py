"""A file that could not be read, parsed or imported."""

from pathlib import Path
from typing import NamedTuple

from schemagen._util.paths import shown_path


class UnreadableFile(NamedTuple):
    """Why a file could not be read, where, and what to do about it."""

    path: Path
    reason: str
    hint: str
    line: int = 1
    column: int = 1

    @property
    def place(self) -> str:
        return f"{shown_path(self.path)}:{self.line}:{self.column}"


class UnreadableFileError(Exception):
    """Raised to give up on one file. The other files are still read."""

    def __init__(self, file: UnreadableFile) -> None:
        super().__init__(file.reason)
        self.file = file
