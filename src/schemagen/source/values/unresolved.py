"""Keep track of what could not be read, so that a shared alias or class brings its gaps to every tool that uses it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from schemagen.model import Unresolved


class UnresolvedGroup:
    """The gaps of one piece of source, and the pieces that it uses, which may lead back to it."""

    def __init__(self) -> None:
        self.members: list[Unresolved | UnresolvedGroup] = []

    def flattened(self) -> tuple[Unresolved, ...]:
        """Each gap once, in the order of reading."""
        gaps: dict[Unresolved, None] = {}
        seen = {self}
        pending = self.members[::-1]
        while pending:
            member = pending.pop()
            if isinstance(member, Unresolved):
                gaps[member] = None
            elif member not in seen:
                seen.add(member)
                pending += reversed(member.members)
        return tuple(gaps)


class UnresolvedLog:
    """Where an evaluator reports. Each gap goes to the innermost group that is being collected."""

    def __init__(self) -> None:
        self._open = [UnresolvedGroup()]
        self._remembered: dict[Hashable, UnresolvedGroup] = {}

    def add(self, gap: Unresolved) -> None:
        self._open[-1].members.append(gap)

    def include(self, group: UnresolvedGroup) -> None:
        self._open[-1].members.append(group)

    def repeat(self, key: Hashable) -> None:
        """Report again what was collected under this key."""
        self.include(self._remembered[key])

    @contextmanager
    def collecting(self, key: Hashable = None) -> Iterator[UnresolvedGroup]:
        """Send gaps to a group of their own, which `repeat(key)` adds to the current one."""
        group = self._remembered[key] = UnresolvedGroup()
        self._open.append(group)
        try:
            yield group
        finally:
            self._open.pop()
