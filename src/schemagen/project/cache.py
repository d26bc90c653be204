"""Answers from earlier runs, each with all that it depended on.

An answer is used only while its inputs and every file that it read are the same. A cache that is damaged, stale or
cannot be written therefore costs time, and never changes an answer.
"""

import json
import os
import sys
from collections.abc import Callable, Collection
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from schemagen.model.data import from_data, to_data
from schemagen.project.cache_folder import CacheFolder
from schemagen.readers.source.files import ChangedNames, Dependencies, Observation, Snapshot, digest_of, observe

_Value = TypeVar("_Value")
_MAX_INLINE_CHARACTERS = 4_000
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


class Answer(Generic[_Value]):
    """A value that is turned into JSON, or read back from it, only when that form is needed."""

    def __init__(self, get_value: Callable[[], _Value], kind: Any, digest: str | None = None) -> None:
        self._get_value = get_value
        self._kind = kind
        self._digest = digest

    @classmethod
    def of(cls, value: _Value, kind: Any) -> "Answer[_Value]":
        return cls(lambda: value, kind)

    @cached_property
    def value(self) -> _Value:
        return self._get_value()

    @cached_property
    def text(self) -> str:
        return json.dumps(to_data(self.value, self._kind), separators=(",", ":"))

    @property
    def digest(self) -> str:
        if self._digest is None:
            self._digest = digest_of(self.text.encode())
        return self._digest

    def __repr__(self) -> str:
        """Its digest, so that one answer can be among the inputs of another."""
        return self.digest


class _Entry(NamedTuple):
    """What is stored of an answer."""

    inputs: str
    dependencies: Collection[Observation]
    digest: str
    text: str | None
    """None for a long answer, which has a file of its own."""


class Cache:
    """Remembers answers in memory, and from one run to the next."""

    def __init__(self, files: Snapshot, folder: Path, *, is_enabled: bool) -> None:
        self._files = files
        self._folder = CacheFolder(folder)
        self._is_enabled = is_enabled
        self._environment = ""
        self._entries: dict[tuple[str, str], _Entry] = {}
        self._answers: dict[tuple[str, str], Answer[Any]] = {}
        self._unsaved: set[tuple[str, str]] = set()
        self._confirmed: Dependencies = set()
        self._last_inputs: dict[tuple[str, str], tuple[object, str]] = {}

    def open(self) -> None:
        """Read the stored answers. Later, drop those in memory if the installed packages have changed."""
        if not self._is_enabled:
            return
        environment = _environment()
        if environment == self._environment:
            return
        self._environment = environment
        self._entries, self._answers, self._unsaved = {}, {}, set()
        index = self._folder.read_index()
        if index and index["environment"] == environment:
            observations = list(map(Observation._make, index["observations"]))
            for job, file, inputs, numbers, digest, text in index["entries"]:
                self._entries[job, file] = _Entry(inputs, [observations[number] for number in numbers], digest, text)

    def begin_run(self) -> None:
        """Trust no answer until what it depends on has been looked at again."""
        self._confirmed.clear()

    def answer(
        self,
        question: Question,
        work: Callable[[], tuple[_Value, Dependencies]],
        changed_names: ChangedNames | None = None,
    ) -> Answer[_Value]:
        """The remembered answer if it still holds, else the one that `work` gives."""
        if not self._is_enabled:
            return Answer.of(work()[0], question.kind)
        slot = question.job, question.file
        inputs = self._digest_of_inputs(slot, question.inputs)
        entry = self._entries.get(slot)
        if not (entry and entry.inputs == inputs and self._are_current(entry.dependencies, changed_names or {})):
            self._remember(slot, inputs, question.kind, *work())
        elif slot not in self._answers:
            self._answers[slot] = Answer(lambda: self._recall(slot, entry, question, work), question.kind, entry.digest)
        return self._answers[slot]

    def save(self) -> None:
        """Store what is new. Of two runs that save at once, the later one's index stands."""
        if not self._unsaved:
            return
        entries = {slot: entry for slot, entry in self._entries.items() if self._is_of_use(slot)}
        numbers: dict[Observation, int] = {}
        rows = []
        for slot, entry in entries.items():
            used = [numbers.setdefault(observation, len(numbers)) for observation in entry.dependencies]
            rows.append([*slot, entry.inputs, used, entry.digest, entry.text])
        long_answers = [self._answers[slot] for slot in self._unsaved if entries[slot].text is None]
        self._folder.write(
            {"environment": self._environment, "observations": list(numbers), "entries": rows},
            new_answers={answer.digest: answer.text for answer in long_answers},
            kept_digests={entry.digest for entry in entries.values()},
        )
        self._unsaved.clear()

    def _digest_of_inputs(self, slot: tuple[str, str], inputs: object) -> str:
        """An editor asks the same questions after each edit, and comparing inputs is quicker than spelling them out."""
        if slot not in self._last_inputs or self._last_inputs[slot][0] != inputs:
            self._last_inputs[slot] = inputs, digest_of(ascii(inputs).encode())
        return self._last_inputs[slot][1]

    def _are_current(self, dependencies: Collection[Observation], changed_names: ChangedNames) -> bool:
        if self._confirmed.issuperset(dependencies):
            return True
        for observation in set(dependencies) - self._confirmed:
            if observe(observation.aspect, observation.path, self._files, changed_names) != observation:
                return False
            self._confirmed.add(observation)
        return True

    def _remember(self, slot: tuple[str, str], inputs: str, kind: Any, value: Any, dependencies: Dependencies) -> None:
        answer = self._answers[slot] = Answer.of(value, kind)
        inline_text = None
        if len(answer.text) <= _MAX_INLINE_CHARACTERS:
            inline_text = answer.text
        self._entries[slot] = _Entry(inputs, dependencies, answer.digest, inline_text)
        self._unsaved.add(slot)

    def _recall(
        self, slot: tuple[str, str], entry: _Entry, question: Question, work: Callable[[], tuple[_Value, Dependencies]]
    ) -> _Value:
        """A stored answer's value. If its file is lost, the work is done again."""
        text = entry.text or self._folder.read_answer(entry.digest)
        if text is None:
            self._unsaved.add(slot)
            return work()[0]
        value: _Value = from_data(json.loads(text), question.kind)
        return value

    def _is_of_use(self, slot: tuple[str, str]) -> bool:
        """Whether an answer was asked for in this run, or is about a file that is still there."""
        return slot in self._answers or os.path.lexists(slot[1])


def _environment() -> str:
    """A digest of what all answers depend on: Python, our own code, and the packages that are installed.

    Files' times stand in for versions, which are slow to look up and do not change in a checkout.
    """
    watched = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    watched += [spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]
    for folder, _, names in os.walk(Path(__file__).parent.parent):
        watched += [f"{folder}/{name}" for name in names if name.endswith(".py")]
    times = {path: os.stat(path).st_mtime_ns for path in sorted(watched) if os.path.exists(path)}  # noqa: PTH110, PTH116
    return digest_of(ascii([sys.version, sys.path, times]).encode())
