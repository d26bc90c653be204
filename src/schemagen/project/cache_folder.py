"""The cache on disk: an index, and a file for each long answer, so that a run reads and writes only what it needs.

Each file carries a checksum, and is written whole or not at all. Whatever is amiss with one, it counts as absent.
"""

import contextlib
import json
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from schemagen._util.limits import MAX_EXPORT_BYTES
from schemagen.source.files import digest_of, read_regular_file

# The index is the array ["checksum", body], so the checksum can be tested before anything is parsed.
_CHECKSUM = slice(2, 34)
_BODY = slice(36, -1)
_ANSWER_FILE = re.compile(r"([0-9a-f]{32})\.json")


class CacheFolder:
    """Reads and writes one cache folder."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._answers = path / "answers"

    def read_index(self) -> Any:
        """The stored index, or None."""
        content = _read(f"{self._path}/index.json")
        body = content[_BODY]
        if content[_CHECKSUM] != digest_of(body).encode():
            return None
        return json.loads(body)

    def read_answer(self, digest: str) -> str | None:
        """The text of the long answer that has this digest, or None."""
        content = _read(f"{self._answers}/{digest}.json")
        if digest_of(content) != digest:
            return None
        return content.decode()

    def write(self, index: Any, new_answers: Mapping[str, str], kept_digests: Collection[str]) -> None:
        """Store an index and its new long answers, and remove those that it no longer names."""
        body = json.dumps(index, separators=(",", ":"), check_circular=False).encode()
        with contextlib.suppress(OSError):
            self._make_folders()
            for digest, text in new_answers.items():
                self._replace(self._answers / f"{digest}.json", text.encode())
            self._replace(self._path / "index.json", b'["%s",%s]' % (digest_of(body).encode(), body))
            for name in os.listdir(self._answers):  # noqa: PTH208
                match = _ANSWER_FILE.fullmatch(name)
                if match and match[1] not in kept_digests:
                    (self._answers / name).unlink()

    def _make_folders(self) -> None:
        ignored = "*\n"
        if self._path.exists():  # The user may keep other files in it, which git must go on seeing.
            ignored = "/.gitignore\n/index.json\n/answers/\n"
        self._answers.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(self._path / ".gitignore"):
            (self._path / ".gitignore").write_text(ignored)

    def _replace(self, path: Path, content: bytes) -> None:
        """Put a new file in a path's place. A link that stood there is replaced, and never written through."""
        temporary = self._answers / f"{os.urandom(8).hex()}.tmp"
        try:
            temporary.write_bytes(content)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def _read(path: str) -> bytes:
    try:
        return read_regular_file(path, limit=MAX_EXPORT_BYTES)
    except OSError:
        return b""
