"""The files that the source reader sees, and a record of which of them some work depended on."""

import enum
import errno
import hashlib
import os
import stat
import time
from pathlib import Path
from typing import NamedTuple

from schemagen._util.limits import MAX_FILE_BYTES
from schemagen._util.text import shown_path

_SETTLING_SECONDS = 2
"""Two changes this close may leave the same times, on the coarsest file systems."""


class FileKind(enum.StrEnum):
    """What stands at a path."""

    FILE = "file"
    FOLDER = "folder"
    OTHER = "other"
    ABSENT = "absent"


_KINDS = frozenset(FileKind)

Dependencies = set[tuple[str, str]]
"""What some work read: paths, each with its `FileKind` or its fingerprint. An absent file may come, so it counts."""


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


def kind_on_disk(path: str) -> FileKind:
    try:
        mode = os.stat(path).st_mode  # noqa: PTH116
    except (OSError, ValueError):
        return FileKind.ABSENT
    if stat.S_ISREG(mode):
        return FileKind.FILE
    return FileKind.FOLDER if stat.S_ISDIR(mode) else FileKind.OTHER


def read_regular_file(path: str, *, limit: int) -> bytes:
    """A file's bytes, up to one past the limit. Raises `OSError`."""
    status = os.stat(path)  # noqa: PTH116
    if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
        raise OSError(errno.EINVAL, "it is not a regular file")
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read(min(status.st_size, limit) + 1)


def _stamp_of(path: str) -> str | None:
    """A text that any change to a file would alter. None where that is not sure, as just after a change.

    Programs can set a file's time of modification, but not that of its last change, which Windows does not give.
    """
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    if os.name != "posix" or time.time() - status.st_ctime < _SETTLING_SECONDS:
        return None
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class Snapshot:
    """Files as they were when first asked for, so that one run sees one state. Unsaved text can be laid over them."""

    def __init__(self) -> None:
        self.unsaved: dict[str, bytes] = {}
        self._confirmed: Dependencies = set()
        self._kinds: dict[str, FileKind] = {}
        self._contents: dict[str, tuple[str | None, bytes]] = {}

    def lay_over(self, path: str, content: bytes | None) -> None:
        """Let this content stand for a file. None goes back to what is saved."""
        self._confirmed -= {observation for observation in self._confirmed if observation[0] == path}
        for known in (self.unsaved, self._kinds, self._contents):
            known.pop(path, None)
        if content is not None:
            self.unsaved[path] = content

    def refresh(self) -> None:
        """Forget what was seen, so that changes to the files show."""
        for known in (self._confirmed, self._kinds, self._contents):
            known.clear()

    def kind(self, path: str) -> FileKind:
        if path in self.unsaved:
            return FileKind.FILE
        if path not in self._kinds:
            self._kinds[path] = kind_on_disk(path)
        return self._kinds[path]

    def read(self, path: str) -> bytes:
        """A file's bytes, up to one past the limit of size. Raises `OSError`."""
        if path in self.unsaved:
            return self.unsaved[path]
        if path not in self._contents:
            self._contents[path] = _stamp_of(path), read_regular_file(path, limit=MAX_FILE_BYTES)
        return self._contents[path][1]

    def fingerprint(self, path: str) -> str:
        """A text that differs whenever reading the file gives something else. A stamp can be checked unread."""
        return self._stamp(path) or self._digest(path)

    def are_current(self, dependencies: Dependencies) -> bool:
        """Whether all that some work read would be the same now."""
        for path, state in dependencies - self._confirmed:
            if state in _KINDS and state != self.kind(path):
                return False
            if state not in _KINDS and state != self._stamp(path) and state != self._digest(path):
                return False
            self._confirmed.add((path, state))
        return True

    def _stamp(self, path: str) -> str | None:
        if path in self.unsaved:
            return None
        return self._contents[path][0] if path in self._contents else _stamp_of(path)

    def _digest(self, path: str) -> str:
        try:
            return digest_of(self.read(path))
        except OSError as error:
            return f"error {error.errno}"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
