"""The findings that a project has accepted for now. They are known by what they are about, never by line."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from schemagen.lint import all_rules
from schemagen.model import Finding
from schemagen.paths import shown_path
from schemagen.project.errors import UsageError
from schemagen.project.storage import read_json, replace_files

VERSION = 1
_REMEDY = "Restore it, or delete it and run `schemagen check --write-baseline`."


class _Key(NamedTuple):
    file: str
    tool: str
    rule: str
    subject: str


class Baseline:
    def __init__(self, path: Path, *, must_exist: bool) -> None:
        self.path = path
        self._accepted = Counter(_load(path) if must_exist or path.exists() else ())

    def split(self, findings: Iterable[Finding]) -> tuple[list[Finding], int]:
        """The new findings, and the number of accepted ones."""
        left = self._accepted.copy()
        new = []
        for finding in findings:
            if left and not finding.placeholder and left[key := self._key(finding)] > 0:
                left[key] -= 1
            else:
                new.append(finding)
        return new, self._accepted.total() - left.total()

    def write(self, findings: Iterable[Finding], files: Collection[Path], rules: Collection[str]) -> None:
        """Accept these findings. What was accepted for other files and rules stays, unless its file is gone."""
        fresh = Counter(self._key(finding) for finding in findings if not finding.placeholder)
        checked = {"", *map(self._relative, files)}
        unseen = (key for key in self._accepted.elements() if key.file not in checked or key.rule not in rules)
        self._accepted = fresh + Counter(key for key in unseen if (self.path.parent / key.file).exists())
        # A finding a line, so that a review shows which were added.
        lines = ",".join(
            f"\n    {json.dumps(key._asdict(), ensure_ascii=False)}" for key in sorted(self._accepted.elements())
        )
        text = f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'
        replace_files({self.path: text.encode(errors="backslashreplace")})

    def _key(self, finding: Finding) -> _Key:
        if all_rules()[finding.rule].judges_set:  # These stand at whichever tool happens to tip the balance.
            return _Key("", "", finding.rule, finding.subject)
        return _Key(self._relative(finding.file), finding.tool, finding.rule, finding.subject)

    def _relative(self, file: Path | str) -> str:
        return Path(os.path.relpath(file, self.path.parent.resolve())).as_posix()


def _load(path: Path) -> list[_Key]:
    if not path.exists():
        raise UsageError(
            f"{shown_path(path)}: there is no such baseline. Make it with `schemagen check --write-baseline`."
        )
    data = read_json(path, _REMEDY)
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is int and version > VERSION:
        raise UsageError(
            f"{shown_path(path)}: baseline version {version} is from a newer schemagen. Upgrade to read it."
        )
    try:
        keys = [_Key(**entry) for entry in data["findings"]]
    except (TypeError, KeyError):
        keys = None
    if keys is None or version != VERSION or not all(isinstance(part, str) for key in keys for part in key):
        raise UsageError(f"{shown_path(path)}: it is not a schemagen baseline. {_REMEDY}")
    return keys
