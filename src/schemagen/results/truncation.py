"""Cut a result down to a size, as valid JSON of the same shape, and say how much of it is left."""

from bisect import bisect_right
from typing import Any

from schemagen._util.text import clip, to_json
from schemagen.results.media import DataWithMedia
from schemagen.results.result import Result
from schemagen.results.serialise import Serialised, encoded_size

# With less room for each member, an object is taken for a map, and keeps only its first entries.
_MIN_SHARE = 16


class _NoRoomError(Exception):
    """Not even the start of a value fits."""


def truncated(whole: Serialised, limit: int, *, is_whole: bool) -> Result | None:
    """The start of a result, which with its note and its envelope fits the limit. None if nothing does.

    Without `is_whole`, the result is itself only the start of what a generator had to give.
    """
    data = whole.data
    sizes: dict[int, int] = {}
    media = list(whole.media)
    while sum(map(encoded_size, media)) > limit - min(whole.size - whole.media_size, limit // 2):
        media.pop()
    room = available = limit - sum(map(encoded_size, media))
    while room > 0:
        cutter = _Cutter(sizes, "" if is_whole else "at least ")
        try:
            start = cutter.cut(data, room, "")
        except _NoRoomError:
            return None
        if len(media) < len(whole.media):
            cutter.note(len(media), len(whole.media), "files", "")
        hint = f"Truncated to {'; '.join(cutter.notes)}."
        excess = len(to_json({"ok": True, "data": start, "hint": hint})) - available
        if excess <= 0 and cutter.notes:
            return Result(True, DataWithMedia([start, *media]) if media else start, hint=hint)
        room -= min(max(excess, 1), room // 2 + 1)
    return None


class _Cutter:
    def __init__(self, sizes: dict[int, int], bound: str) -> None:
        self.notes: list[str] = []
        self._sizes = sizes
        self._bound = bound

    def note(self, kept: int, total: int, unit: str, place: str) -> None:
        where = f" in {clip(place.removeprefix('.'), 60)}" if place else ""
        self.notes.append(f"the first {kept} of {self._bound}{total} {unit}{where}")

    def cut(self, value: Any, room: int, place: str) -> Any:
        if self._size(value) <= room:
            return value
        if room < len("[]") or not isinstance(value, str | list | dict):
            raise _NoRoomError
        if isinstance(value, str):
            length = bisect_right(range(room), room, key=lambda end: len(to_json(value[:end]))) - 1
            self.note(length, len(value), "characters", place)
            return value[:length]
        if isinstance(value, list):
            return self._first_rows(value, room, place)
        return self._with_shares(value, room, place)

    def _size(self, value: Any) -> int:
        if id(value) not in self._sizes:
            self._sizes[id(value)] = len(to_json(value))
        return self._sizes[id(value)]

    def _first_rows(self, rows: list[Any], room: int, place: str) -> list[Any]:
        kept = []
        left = room
        for row in rows:
            left -= self._size(row) + len(", ")
            if left < 0:
                break
            kept.append(row)
        cuts_first_row = not kept and room >= 2 * _MIN_SHARE and isinstance(rows[0], str | list | dict)
        if len(rows) > len(kept) + cuts_first_row:
            self.note(len(kept) + cuts_first_row, len(rows), "rows", place)
        return [self.cut(rows[0], room - len("[]"), f"{place}[0]")] if cuts_first_row else kept

    def _with_shares(self, members: dict[str, Any], room: int, place: str) -> dict[str, Any]:
        """Keep each small member whole, and share the rest of the room among the large ones."""
        left = room - sum(len(key) + len('"": , ') for key in members)
        large = sorted(members.values(), key=self._size, reverse=True) if left > 0 else []
        while large and self._size(large[-1]) * len(large) <= left:
            left -= self._size(large.pop())
        share = left // len(large) if large else 0
        if share < _MIN_SHARE * len(large) or not large:
            return self._first_entries(members, room, place)
        return {key: self.cut(member, share, f"{place}.{key}") for key, member in members.items()}

    def _first_entries(self, members: dict[str, Any], room: int, place: str) -> dict[str, Any]:
        kept: dict[str, Any] = {}
        for key, member in members.items():
            room -= len(to_json(key)) + len(": , ")
            if self._size(member) > room:
                if not kept and room >= _MIN_SHARE and isinstance(member, str | list | dict):
                    kept[key] = self.cut(member, room, f"{place}.{key}")
                break
            kept[key] = member
            room -= self._size(member)
        if len(kept) < len(members):
            self.note(len(kept), len(members), "keys", place)
        return kept
