"""The files that the source reader sees, and a record of which of them an answer depended on."""

import enum
import errno
import hashlib
import os
import stat
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from schemagen._util.limits import MAX_FILE_BYTES

_SETTLING_SECONDS = 2
"""Two changes this close may leave the same times, on the coarsest file systems."""


class FileKind(enum.StrEnum):
    """What stands at a path."""

    FILE = "file"
    FOLDER = "folder"
    OTHER = "other"
    ABSENT = "absent"


ChangedNames = Mapping[str, frozenset[str]]
"""For each file, the names in it that other files of the project may rebind or change."""


class Aspect(enum.StrEnum):
    """What was asked about a path."""

    CONTENT = "content"
    KIND = "kind"
    """An absent file counts too: its arrival may change what an import means."""
    CHANGED_NAMES = "changed names"


class Observation(NamedTuple):
    """One thing that an answer read. The answer holds for as long as all of them would be the same."""

    aspect: str
    path: str
    value: str


Dependencies = set[Observation]


def kind_on_disk(path: str) -> FileKind:
    try:
        mode = os.stat(path).st_mode  # noqa: PTH116
    except (OSError, ValueError):
        return FileKind.ABSENT
    if stat.S_ISREG(mode):
        return FileKind.FILE
    if stat.S_ISDIR(mode):
        return FileKind.FOLDER
    return FileKind.OTHER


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
    """Files as they were when first asked for, so that one run sees one state. Unsaved text can be laid over them.

    Attributes:
        confirmed: The observations of content and kind that are known to hold.
        stamps: For each file, a stamp and the digest that it had with it, so that an unchanged one need not be read.
    """

    def __init__(self) -> None:
        self.confirmed: Dependencies = set()
        self.stamps: dict[str, Sequence[str]] = {}
        self._unsaved: dict[str, bytes] = {}
        self._kinds: dict[str, FileKind] = {}
        self._contents: dict[str, bytes] = {}
        self._stamps_when_read: dict[str, str | None] = {}
        self._digests: dict[str, str] = {}

    @property
    def unsaved_paths(self) -> list[Path]:
        return [Path(path) for path in self._unsaved]

    def unsaved_content(self, path: str) -> bytes | None:
        return self._unsaved.get(path)

    def lay_over(self, path: str, content: bytes | None) -> None:
        """Let this content stand for a file. None goes back to what is saved."""
        self.confirmed -= {observation for observation in self.confirmed if observation.path == path}
        self._unsaved.pop(path, None)
        if content is not None:
            self._unsaved[path] = content
        for known in (self._kinds, self._contents, self._digests):
            known.pop(path, None)

    def refresh(self) -> None:
        """Forget what was seen, so that changes to the files show."""
        for known in (self.confirmed, self._kinds, self._contents, self._digests):
            known.clear()

    def kind(self, path: str) -> FileKind:
        if path in self._unsaved:
            return FileKind.FILE
        if path not in self._kinds:
            self._kinds[path] = kind_on_disk(path)
        return self._kinds[path]

    def read(self, path: str) -> bytes:
        """A file's bytes, up to one past the limit of size. Raises `OSError`."""
        if path in self._unsaved:
            return self._unsaved[path]
        if path not in self._contents:
            self._digests.pop(path, None)  # It may have changed since its stamp was looked at.
            stamp = _stamp_of(path)
            self._contents[path] = read_regular_file(path, limit=MAX_FILE_BYTES)
            self._stamps_when_read[path] = stamp
        return self._contents[path]

    def digest(self, path: str) -> str:
        """A text that differs whenever reading the file gives something else."""
        if path not in self._digests:
            self._digests[path] = self._digest_by_stamp(path) or self._digest_by_reading(path)
        return self._digests[path]

    def _digest_by_stamp(self, path: str) -> str | None:
        if path not in self.stamps or path in self._unsaved or path in self._contents:
            return None
        stamp, digest = self.stamps[path]
        if stamp != _stamp_of(path):
            return None
        return digest

    def _digest_by_reading(self, path: str) -> str:
        try:
            digest = digest_of(self.read(path))
        except OSError as error:
            return f"error {error.errno}"
        if path not in self._unsaved and (stamp := self._stamps_when_read[path]):
            self.stamps[path] = stamp, digest
        return digest


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def observe(aspect: str, path: str, files: Snapshot, changed_names: ChangedNames) -> Observation:
    """Look at one aspect of a path."""
    if aspect == Aspect.CONTENT:
        return Observation(aspect, path, files.digest(path))
    if aspect == Aspect.KIND:
        return Observation(aspect, path, files.kind(path))
    return Observation(aspect, path, repr(sorted(changed_names.get(path, ()))))


def are_current(dependencies: Dependencies, files: Snapshot, changed_names: ChangedNames) -> bool:
    """Whether all that an answer read would be the same now."""
    for observation in dependencies - files.confirmed:
        if observe(observation.aspect, observation.path, files, changed_names) != observation:
            return False
        if observation.aspect != Aspect.CHANGED_NAMES:
            files.confirmed.add(observation)
    return True
