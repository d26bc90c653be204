"""Answers from earlier runs, each with all that it depended on.

An answer is used only while its inputs and every file that it read are the same. A cache that is damaged, stale or
cannot be written therefore costs time, and never changes an answer.
"""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import schemagen
from schemagen.model.data import from_data, to_data
from schemagen.project.errors import UsageError
from schemagen.project.storage import replace_files
from schemagen.readers.source.files import ChangedNames, Dependencies, Snapshot, digest_of

_Value = TypeVar("_Value")
_FILE_NAME = "answers.json"
_CHECKSUM = slice(2, 34)
_BODY = slice(36, -1)
_LIBRARIES = ("pydantic", "pydantic_core", "typing_extensions", "annotated_types", "jsonschema", "griffe")


class Question(NamedTuple):
    """A piece of work whose answer may be remembered."""

    job: str
    file: str
    """The file that the work is on. A new answer replaces the old one of the same job on it."""
    inputs: object
    """All that the work is given, as a value whose `repr` says all of it."""
    kind: Any
    """The type of the answer."""
    variant: str = ""
    """What tells apart several pieces of one job on one file."""


class Answer(Generic[_Value]):
    """A value that is turned into JSON, or back, only when that form is needed."""

    def __init__(self, kind: Any, *, value: _Value | None = None, text: str = "") -> None:
        self._kind = kind
        self._value = value
        self._text = text
        self._digest = ""

    @property
    def value(self) -> _Value:
        if self._value is None:
            self._value = from_data(json.loads(self._text), self._kind)
        return self._value

    @property
    def text(self) -> str:
        if not self._text:
            self._text = json.dumps(to_data(self._value, self._kind), separators=(",", ":"))
        return self._text

    def __repr__(self) -> str:
        """A digest of the value, so that one answer can be among the inputs of another."""
        if not self._digest:
            self._digest = digest_of(self.text.encode())
        return self._digest


class _Entry(NamedTuple):
    inputs: str
    dependencies: Dependencies
    answer: Answer[Any] | str


class Cache:
    """Remembers answers in memory and, given a folder, from one run to the next."""

    def __init__(self, files: Snapshot, folder: Path | None, *, is_enabled: bool = True) -> None:
        self._files = files
        self._folder = folder
        self._is_enabled = is_enabled
        self._entries: dict[str, _Entry] = {}
        self._has_news = False
        self._environment = ""

    def open(self) -> None:
        """Begin a run: read the stored answers, or drop those in memory if the installed packages have changed."""
        if not self._is_enabled:
            return
        environment = _environment()
        if environment != self._environment:
            self._environment = environment
            self._entries = dict(self._stored_entries())

    def answer(
        self,
        question: Question,
        work: Callable[[], tuple[_Value, Dependencies]],
        changed_names: ChangedNames | None = None,
    ) -> Answer[_Value]:
        """The remembered answer if it still holds, else the one that `work` gives."""
        if not self._is_enabled:
            return Answer(question.kind, value=work()[0])
        slot = f"{question.job} {question.variant}\n{question.file}"
        inputs = digest_of(ascii(question.inputs).encode())
        entry = self._entries.get(slot)
        if not (entry and entry.inputs == inputs and entry.dependencies.are_current(self._files, changed_names or {})):
            value, dependencies = work()
            entry = _Entry(inputs, dependencies, Answer(question.kind, value=value))
            self._has_news = True
        answer = entry.answer
        if isinstance(answer, str):
            answer = Answer(question.kind, text=answer)
        self._entries[slot] = entry._replace(answer=answer)
        return answer

    def save(self) -> None:
        """Store what is new. Of two runs that save at once, the later one's file stands whole."""
        if not (self._folder and self._has_news):
            return
        self._has_news = False
        entries = {slot: _stored_form(entry) for slot, entry in self._entries.items() if self._is_of_use(slot, entry)}
        body = json.dumps({"environment": self._environment, "entries": entries}, separators=(",", ":")).encode()
        contents = {self._folder / _FILE_NAME: b'["%s",%s]' % (digest_of(body).encode(), body)}
        # A folder that is already there may be the user's own, whose files git must go on seeing.
        if not os.path.lexists(self._folder / ".gitignore"):
            contents[self._folder / ".gitignore"] = f"/.gitignore\n/{_FILE_NAME}\n".encode()
        with contextlib.suppress(UsageError):
            replace_files(contents)

    def _is_of_use(self, slot: str, entry: _Entry) -> bool:
        """Whether an entry was asked for in this run, or is about a file that is still there."""
        return isinstance(entry.answer, Answer) or os.path.lexists(slot.partition("\n")[2])

    def _stored_entries(self) -> Iterator[tuple[str, _Entry]]:
        if self._folder is None or not os.path.isfile(self._folder / _FILE_NAME):  # noqa: PTH113
            return
        try:
            content = (self._folder / _FILE_NAME).read_bytes()
        except OSError:
            return
        if content[_CHECKSUM] != digest_of(content[_BODY]).encode():
            return
        stored = json.loads(content[_BODY])
        if stored["environment"] == self._environment:
            for slot, (inputs, dependencies, text) in stored["entries"].items():
                yield slot, _Entry(inputs, Dependencies(**dependencies), text)


def _stored_form(entry: _Entry) -> list[Any]:
    answer = entry.answer
    if isinstance(answer, Answer):
        answer = answer.text
    return [entry.inputs, vars(entry.dependencies), answer]


def _environment() -> str:
    """A digest of what all answers depend on: Python, our own code, and the packages that are installed.

    Files' times stand in for versions, which are slow to look up and do not change in a checkout.
    """
    watched = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    watched += [spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]
    for folder, _, names in os.walk(schemagen.__path__[0]):
        watched += [f"{folder}/{name}" for name in names if name.endswith(".py")]
    times = {path: Path(path).stat().st_mtime_ns for path in sorted(watched) if os.path.exists(path)}  # noqa: PTH110
    return digest_of(ascii([sys.version, sys.path, times]).encode())
