"""The findings that a project has accepted for now. They are known by what they are about, never by line or wording."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from schemagen._util.paths import shown_path
from schemagen.lint import all_rules
from schemagen.model import Finding
from schemagen.project.errors import UsageError
from schemagen.project.storage import file_exists, read_json, replace_files

VERSION = 1
_REMEDY = "Restore it, or delete it and run `schemagen check --write-baseline`."
_NO_FILE = ""
_SERVER_PREFIX = "server: "


class _Key(NamedTuple):
    file: str
    tool: str
    rule: str
    subject: str


class Baseline:
    """A baseline file. Each entry accepts one finding."""

    def __init__(self, path: Path, *, must_exist: bool) -> None:
        self.path = path
        self._folder = os.path.realpath(path.parent)
        self._relative_paths: dict[Path | str, str] = {}
        self._accepted: Counter[_Key] = Counter()
        if file_exists(path):
            self._accepted.update(_read_keys(path))
        elif must_exist:
            remedy = "Make it with `schemagen check --write-baseline`."
            raise UsageError(f"{shown_path(path)}: there is no such baseline. {remedy}")

    def split(self, findings: Iterable[Finding]) -> tuple[list[Finding], int]:
        """The new findings, and the number of accepted ones."""
        if not self._accepted:
            return list(findings), 0
        unused = self._accepted.copy()
        new = []
        # One entry accepts a cause in every tool that it keeps from being read: older baselines list only the first.
        accepted_causes = set()
        for finding in findings:
            cause = _cause_of(finding)
            if cause in accepted_causes:
                continue
            if finding.placeholder or not _take(self._key(finding), unused):
                new.append(finding)
            elif cause:
                accepted_causes.add(cause)
        new = [finding for finding in new if _cause_of(finding) not in accepted_causes]
        new = self._without_reworded(new, unused)
        return new, self._accepted.total() - unused.total()

    def write(self, findings: Iterable[Finding], files: Collection[Path], rules: Collection[str]) -> None:
        """Accept these findings. What was accepted for other files and rules stays, unless its file is gone."""
        accepted = Counter(self._key(finding) for finding in findings if not finding.placeholder)
        checked_files = {_NO_FILE, *map(self._relative, files)}
        for key, times in self._accepted.items():
            was_checked = key.file in checked_files and key.rule in rules
            if not was_checked and self._still_exists(key.file):
                accepted[key] += times
        self._accepted = accepted
        replace_files({self.path: self._text().encode(errors="backslashreplace")})

    def _without_reworded(self, findings: list[Finding], unused: Counter[_Key]) -> list[Finding]:
        """Let a file's unused entries for unfollowed registrations accept its other findings of that kind.

        Such an entry quotes the expression at which following stopped, and a later release may get further.
        """
        entries = {entry.file: entry for entry, times in unused.items() if times and _is_unfollowed(entry)}
        new = []
        for finding in findings:
            key = self._key(finding)
            if _is_unfollowed(key) and key.file in entries:
                _take(entries[key.file], unused)
            else:
                new.append(finding)
        return new

    def _still_exists(self, file: str) -> bool:
        return file.startswith(_SERVER_PREFIX) or os.path.lexists(self.path.parent / file)

    def _text(self) -> str:
        """The file's JSON, with a finding a line so that a review shows which were added."""
        entries = [json.dumps(key._asdict(), ensure_ascii=False) for key in sorted(self._accepted.elements())]
        lines = ",".join(f"\n    {entry}" for entry in entries)
        return f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'

    def _key(self, finding: Finding) -> _Key:
        if all_rules()[finding.rule].judges_set:  # These stand at whichever tool happens to tip the balance.
            return _Key(file=_NO_FILE, tool="", rule=finding.rule, subject=finding.subject)
        return _Key(file=self._relative(finding.file), tool=finding.tool, rule=finding.rule, subject=finding.subject)

    def _relative(self, file: Path | str) -> str:
        """A file as entries name it. Only a running server has a name that is no absolute path."""
        if not os.path.isabs(file):  # noqa: PTH117
            return _SERVER_PREFIX + Path(file).as_posix()
        if file not in self._relative_paths:
            self._relative_paths[file] = Path(os.path.relpath(file, self._folder)).as_posix()
        return self._relative_paths[file]


def _take(key: _Key, unused: Counter[_Key]) -> bool:
    """Use up an entry with this key. False if none is left."""
    if unused[key] == 0:
        return False
    unused[key] -= 1
    return True


def _is_unfollowed(entry: _Key) -> bool:
    """Whether it is about a registration that could not be followed."""
    return entry.rule == "unresolved" and not entry.tool


def _cause_of(finding: Finding) -> tuple[str, str] | None:
    if finding.cause is None:
        return None
    return finding.cause.file, finding.cause.reason


def _read_keys(path: Path) -> list[_Key]:
    match read_json(path, _REMEDY):
        case {"version": int(version)} if version > VERSION:
            problem = f"baseline version {version} is from a newer schemagen"
            raise UsageError(f"{shown_path(path)}: {problem}. Upgrade to read it.")
        case {"version": version, "findings": list(entries)} if version == VERSION and all(map(_is_entry, entries)):
            return [_Key(**entry) for entry in entries]
    raise UsageError(f"{shown_path(path)}: it is not a schemagen baseline. {_REMEDY}")


def _is_entry(entry: Any) -> bool:
    if not isinstance(entry, dict) or entry.keys() != set(_Key._fields):
        return False
    return all(isinstance(value, str) for value in entry.values())
