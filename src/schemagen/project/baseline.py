"""The findings that a project has accepted for now. They are known by what they are about, never by line or wording."""

import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from schemagen._util.text import shown_path
from schemagen.lint import all_rules
from schemagen.model import Finding, UsageError
from schemagen.project.inventory import Inventory
from schemagen.project.selection import Selection
from schemagen.project.storage import file_exists, read_bytes, read_json, replace_files

VERSION = 2
_REMEDY = "Restore it, or delete it and run `schemagen check --write-baseline`."
_NO_FILE = ""
_SERVER_PREFIX = "server: "
_ON_THE_WAY = "registration-through "
"""Version 1 may quote any expression on the way to a function, since its releases did not all follow equally far."""
_SUBJECTS_OF_MESSAGES = {
    r"cannot follow the registration of `(.*)`: it is .*": rf"{_ON_THE_WAY}\1",
    r"(\S+) looks like a tool, but the decorator .*": r"decorator \1",
    r"the class (\S+) looks like a tool, .*": r"base \1",
    r"the class (\S+) is a tool, .*": r"computed-instance \1",
    r"(\S+) is given to .*": r"callee \1",
    r"(?:the definition )?`(.*)` (?:is only known at run time|makes a tool whose .*)": r"computed-definition \1",
    r"(?:a toolkit offers )?`(.*)`(?:, which| is listed as a tool, and) is only known .*": r"computed-member \1",
    r"this ignore comment hides nothing": "ignore",
    r"this ignore comment hides no (.*) finding": r"ignore \1",
    r'this ignore comment names no rule: "(.*?)".*': r"ignore \1",
}
"""Version 1 knew a finding without a tool by its message."""


class CheckResult(NamedTuple):
    """The findings that are not in the baseline, and the number that are."""

    findings: list[Finding]
    accepted: int


class _Key(NamedTuple):
    file: str
    tool: str
    rule: str
    subject: str


class Baseline:
    """A baseline file. Each entry accepts one finding."""

    def __init__(self, path: Path, *, must_exist: bool) -> None:
        self.path = path
        folder = os.path.realpath(path.parent)
        self._relative = cache(lambda file: _name_in_entries(file, folder))
        self._accepted: Counter[_Key] = Counter()
        if file_exists(path):
            self._accepted.update(_read_keys(path))
        elif must_exist:
            remedy = "Make it with `schemagen check --write-baseline`."
            raise UsageError(f"{shown_path(path)}: there is no such baseline. {remedy}")

    def split(self, findings: list[Finding]) -> CheckResult:
        if not self._accepted:
            return CheckResult(findings, accepted=0)
        unused = self._accepted.copy()
        new = [finding for finding in findings if finding.placeholder or not _take([self._key(finding)], unused)]
        # One entry accepts a cause in every tool that it keeps from being read: older baselines list only the first.
        causes = Counter(filter(None, map(_cause_of, findings))) - Counter(filter(None, map(_cause_of, new)))
        new = [finding for finding in new if _cause_of(finding) not in causes]

        once_unread = {(key.file, key.tool) for key in +unused if key.rule == "unresolved"}
        new = [each for each in new if each.rule != "invalid-schema" or self._key(each)[:2] not in once_unread]
        new = [finding for finding in new if not _take(self._quoting(finding), unused)]
        new = [finding for finding in new if not _take(self._on_the_way_to(finding), unused)]
        return CheckResult(new, len(findings) - len(new))

    def write(
        self, findings: Iterable[Finding], selection: Selection, inventory: Inventory, rules: Collection[str]
    ) -> None:
        """Accept these findings. What was accepted for other files, tools and rules stays, unless its file is gone."""
        left_out = {file.path for file in inventory.unreadable} | (selection.variables.keys() - selection.whole_files)
        files = {self._relative(file) for file in inventory.files if file not in left_out}
        if selection.whole_files and not (selection.context or left_out):
            files.add(_NO_FILE)
        tools = {(self._relative(tool.key.file), tool.key.name) for tool in inventory.tools}
        kept: Counter[_Key] = Counter()
        for key, times in self._accepted.items():
            was_checked = key.rule in rules and (key.file in files or (key.file, key.tool) in tools)
            exists = key.file.startswith(_SERVER_PREFIX) or os.path.lexists(self.path.parent / key.file)
            if exists and not was_checked:
                kept[key] = times
        self._accepted = kept | Counter(self._key(finding) for finding in findings if not finding.placeholder)
        replace_files({self.path: self._text().encode(errors="backslashreplace")})

    def _quoting(self, finding: Finding) -> list[_Key]:
        """For a registration that could not be followed, the migrated entry that quotes the same expression."""
        if finding.cause is None or finding.cause.code != "registration":
            return []
        return [self._key(finding)._replace(subject=_ON_THE_WAY + finding.cause.subject)]

    def _on_the_way_to(self, finding: Finding) -> list[_Key]:
        """For such a registration, the migrated entries of its file whose expressions are still written there."""
        if not self._quoting(finding):
            return []
        file = self._relative(finding.file)
        words = _words_of((read_bytes(Path(finding.file)) or b"").decode(errors="replace"))
        entries = [key for key in self._accepted if key.file == file and key.subject.startswith(_ON_THE_WAY)]
        return [key for key in entries if _words_of(key.subject.removeprefix(_ON_THE_WAY)) in words]

    def _text(self) -> str:
        """The file's JSON, with a finding a line so that a review shows which were added."""
        entries = [json.dumps(key._asdict(), ensure_ascii=False) for key in sorted(self._accepted.elements())]
        lines = ",".join(f"\n    {entry}" for entry in entries)
        return f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'

    def _key(self, finding: Finding) -> _Key:
        if all_rules()[finding.rule].judges_set:  # These stand at whichever tool happens to tip the balance.
            return _Key(file=_NO_FILE, tool="", rule=finding.rule, subject=finding.subject)
        return _Key(file=self._relative(finding.file), tool=finding.tool, rule=finding.rule, subject=finding.subject)


def _name_in_entries(file: Path | str, folder: str) -> str:
    if not Path(file).is_absolute():  # Only a running server has such a name.
        return _SERVER_PREFIX + Path(file).as_posix()
    return Path(os.path.relpath(file, folder)).as_posix()


def _take(keys: Iterable[_Key], unused: Counter[_Key]) -> bool:
    """Use up an entry with one of these keys. False if none is left."""
    for key in keys:
        if unused[key]:
            unused[key] -= 1
            return True
    return False


def _cause_of(finding: Finding) -> tuple[str, str] | None:
    return (finding.cause.file, finding.cause.reason) if finding.cause and finding.tool else None


def _words_of(code: str) -> str:
    """Code without its layout and quotes, and without the last word of an expression that was cut short."""
    whole = re.sub(r"\w*\.\.\.\Z", "", code)
    return " " + " ".join(re.findall(r"\w+", whole)) + " "


def _read_keys(path: Path) -> list[_Key]:
    match read_json(path, _REMEDY):
        case {"version": int(version)} if version > VERSION:
            problem = f"baseline version {version} is from a newer schemagen"
            raise UsageError(f"{shown_path(path)}: {problem}. Upgrade to read it.")
        case {"version": 1 | 2 as version, "findings": list(entries)} if all(map(_is_entry, entries)):
            return [_migrated(_Key(**entry)) if version == 1 else _Key(**entry) for entry in entries]
    raise UsageError(f"{shown_path(path)}: it is not a schemagen baseline. {_REMEDY}")


def _migrated(key: _Key) -> _Key:
    for message, subject in _SUBJECTS_OF_MESSAGES.items():
        if not key.tool and (match := re.fullmatch(message, key.subject, re.DOTALL)):
            return key._replace(subject=match.expand(subject))
    return key


def _is_entry(entry: Any) -> bool:
    has_fields = isinstance(entry, dict) and entry.keys() == set(_Key._fields)
    return has_fields and all(isinstance(value, str) for value in entry.values())
