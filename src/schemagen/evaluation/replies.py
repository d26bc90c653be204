"""The replies file, which keeps what a model answered so that no request is paid for twice."""

import hashlib
import json
import threading
from pathlib import Path
from typing import Any, NamedTuple

from schemagen._util.text import shown_path
from schemagen.model import UsageError
from schemagen.project.storage import file_exists, json_or_none, read_text, replace_files
from schemagen.providers import RawCall, Turn

VERSION = 1
_FORMAT = "schemagen-replies"
ReplyKey = tuple[str, int]
"""The digest of a request, and the number of its repeat."""


class Usage(NamedTuple):
    """The tokens of one request, as the service counts them."""

    input: int = 0
    """All that was sent, whether or not a cache served it."""
    output: int = 0
    cached: int = 0


class Reply(NamedTuple):
    turn: Turn
    usage: Usage


def key_of(request: Any, repeat: int) -> ReplyKey:
    # Keys stay in their order, since a model reads parameters in that order.
    return hashlib.sha256(json.dumps(request).encode()).hexdigest()[:32], repeat


class Replies:
    """A reply is added to the file as soon as it arrives, and `sort` puts the file in order."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self.kept = self._read()

    def keep(self, key: ReplyKey, reply: Reply) -> Reply:
        """Store a reply, and give the one that a later run will read: the first, if a request was sent twice."""
        with self._lock:
            if key not in self.kept:
                self.kept[key] = reply
                try:
                    with self.path.open("ab") as file:
                        file.write(_line_of(key, reply))
                except OSError as error:
                    raise UsageError(f"{shown_path(self.path)}: cannot add a reply to it: {error.strerror}.") from None
            return self.kept[key]

    def sort(self) -> None:
        """Write the file whole and in order, with what another run has added meanwhile."""
        with self._lock:
            self.kept = self._read() | self.kept
            lines = [_line_of(key, self.kept[key]) for key in sorted(self.kept)]
            content = b"".join([_encoded({"format": _FORMAT, "version": VERSION}), *lines])
            if not file_exists(self.path) or self.path.read_bytes() != content:
                replace_files({self.path: content})

    def _read(self) -> dict[ReplyKey, Reply]:
        text = read_text(self.path) if file_exists(self.path) else ""
        if not text:
            return {}
        first, *lines = text.split("\n")
        file, header = shown_path(self.path), json_or_none(first)
        if not isinstance(header, dict) or header.get("format") != _FORMAT:
            raise UsageError(f"{file}:1: this is no replies file, as it lacks the version line. Name a new file.")
        if header.get("version") != VERSION:
            raise UsageError(f"{file}:1: this release reads replies of version {VERSION} only. Upgrade schemagen.")
        kept: dict[ReplyKey, Reply] = {}
        for number, line in enumerate(lines, start=2):
            is_last = number > len(lines)  # Without its line break, so a crash may have cut it off.
            if entry := _entry_of(line):
                kept.setdefault(*entry)
            elif line.strip() and not is_last:
                raise UsageError(f"{file}:{number}: this is no reply. Delete the line.")
        return kept


def _line_of(key: ReplyKey, reply: Reply) -> bytes:
    calls = [{"name": call.name, "arguments": call.arguments} for call in reply.turn.calls]
    return _encoded({"digest": key[0], "repeat": key[1], "calls": calls, "tokens": reply.usage._asdict()})


def _encoded(record: dict[str, Any]) -> bytes:
    return f"{json.dumps(record, ensure_ascii=False)}\n".encode(errors="backslashreplace")


def _entry_of(line: str) -> tuple[ReplyKey, Reply] | None:
    match json_or_none(line):
        case {
            "digest": str(digest),
            "repeat": int(repeat),
            "calls": list(calls),
            "tokens": {"input": int(sent), "output": int(received), "cached": int(cached)},
        } if all(isinstance(call, dict) for call in calls):
            turn = Turn([RawCall(None, call.get("name"), call.get("arguments")) for call in calls])
            return (digest, repeat), Reply(turn, Usage(sent, received, cached))
    return None
