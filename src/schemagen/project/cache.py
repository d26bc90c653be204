"""Answers from earlier runs, each with all that it depended on.

An answer is used only while its inputs and every file that it read are the same. A cache that is damaged, stale or
cannot be written therefore costs time, and never changes an answer.
"""

import json
import os
import sys
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from schemagen.model.data import from_data, to_data
from schemagen.project.cache_folder import CacheFolder
from schemagen.readers.source.files import ChangedNames, Dependencies, Observation, Snapshot, digest_of, observe

_Value = TypeVar("_Value")
Work = Callable[[Sequence[int]], Sequence[tuple[_Value, Dependencies]]]
"""Answers the questions at these positions, each with what it depended on."""
_MAX_INLINE_CHARACTERS = 4_000
_LIBRARIES = ("pydantic", "pydantic_core", "typing_extensions", "annotated_types", "jsonschema", "griffe")


class Question(NamedTuple):
    """A piece of work whose answer may be remembered."""

    job: str
    file: str
    """The file that the work is on. A new answer replaces the old one of the same job on it."""
    inputs: object
    """All that the work is given, as JSON data in which any other object stands for its `str`."""
    kind: Any
    """The type of the answer."""

    @property
    def slot(self) -> tuple[str, str]:
        return self.job, self.file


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

    def answers(
        self, questions: Sequence[Question], work: Work[_Value], changed_names: ChangedNames | None = None
    ) -> list[Answer[_Value]]:
        """The answer to each question: the remembered one if it still holds, else the one that `work` gives."""
        if not self._is_enabled:
            worked = work(range(len(questions)))
            return [Answer.of(value, question.kind) for question, (value, _) in zip(questions, worked, strict=True)]
        missing = []
        for position, question in enumerate(questions):
            if not self._has_answer(question, changed_names or {}):
                missing.append(position)
            elif question.slot not in self._answers:
                entry = self._entries[question.slot]
                recall = partial(self._recall, question, entry, partial(work, [position]))
                self._answers[question.slot] = Answer(recall, question.kind, entry.digest)
        if missing:
            for position, (value, dependencies) in zip(missing, work(missing), strict=True):
                self._remember(questions[position], value, dependencies)
        return [self._answers[question.slot] for question in questions]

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

    def _has_answer(self, question: Question, changed_names: ChangedNames) -> bool:
        entry = self._entries.get(question.slot)
        if entry is None or entry.inputs != self._digest_of_inputs(question):
            return False
        return self._are_current(entry.dependencies, changed_names)

    def _digest_of_inputs(self, question: Question) -> str:
        """An editor asks the same questions after each edit, and comparing inputs is quicker than spelling them out."""
        last = self._last_inputs.get(question.slot)
        if last is None or last[0] != question.inputs:
            digest = digest_of(json.dumps(question.inputs, default=str).encode())
            last = self._last_inputs[question.slot] = question.inputs, digest
        return last[1]

    def _are_current(self, dependencies: Collection[Observation], changed_names: ChangedNames) -> bool:
        if self._confirmed.issuperset(dependencies):
            return True
        for observation in set(dependencies) - self._confirmed:
            if observe(observation.aspect, observation.path, self._files, changed_names) != observation:
                return False
            self._confirmed.add(observation)
        return True

    def _remember(self, question: Question, value: Any, dependencies: Dependencies) -> None:
        answer = self._answers[question.slot] = Answer.of(value, question.kind)
        inline_text = None
        if len(answer.text) <= _MAX_INLINE_CHARACTERS:
            inline_text = answer.text
        self._entries[question.slot] = _Entry(
            self._digest_of_inputs(question), dependencies, answer.digest, inline_text
        )
        self._unsaved.add(question.slot)

    def _recall(self, question: Question, entry: _Entry, work_again: Callable[[], Sequence[Any]]) -> Any:
        """A stored answer's value. If its file is lost, the work is done again."""
        text = entry.text or self._folder.read_answer(entry.digest)
        if text is not None:
            return from_data(json.loads(text), question.kind)
        self._unsaved.add(question.slot)
        ((value, _),) = work_again()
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
