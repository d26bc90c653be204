"""Answers from earlier runs, each with all that it depended on.

An answer is used only while its inputs and every file that it read are the same. A cache that is damaged, stale or
cannot be written therefore costs time, and never changes an answer.
"""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from schemagen.model.data import from_data, to_data
from schemagen.project.cache_folder import CacheFolder
from schemagen.source.files import ChangedNames, Dependencies, Observation, Snapshot, are_current, digest_of

_Value = TypeVar("_Value")
_Key = TypeVar("_Key")

Work = Callable[[Sequence[_Key]], Sequence[tuple[_Value, Dependencies]]]
"""Answers the questions that have these keys, each with what it depended on."""

_MAX_INLINE_CHARACTERS = 1_500
_INPUTS_ENCODER = json.JSONEncoder(default=str, check_circular=False)
_LIBRARIES = ("pydantic", "pydantic_core", "typing_extensions", "annotated_types", "jsonschema", "griffe")


class Question(NamedTuple):
    """A piece of work whose answer may be remembered."""

    job: str
    file: str
    """The file that the work is on. A new answer replaces the old one of the same job on it."""
    inputs: object
    """All that the work is given, as JSON data in which any other object stands for its `str`; or a digest of it."""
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


class _Stored(NamedTuple):
    """An answer as the index holds it."""

    digest: str
    text: str | None
    """None for a long answer, which has a file of its own."""


@dataclass(slots=True)
class _Entry:
    """One remembered answer, and what it holds for."""

    inputs_digest: str
    dependencies: Dependencies
    stored: _Stored | None
    """None until it is saved."""
    answer: Answer[Any] | None = None
    """None until it is asked for."""
    inputs: object = None
    """The inputs that were last found to have that digest. An editor asks the same questions after each edit."""


class Cache:
    """Remembers answers in memory, and from one run to the next."""

    def __init__(self, files: Snapshot, folder: Path, *, is_enabled: bool) -> None:
        self._files = files
        self._folder = CacheFolder(folder)
        self._is_enabled = is_enabled
        self._environment = ""
        self._entries: dict[tuple[str, str], _Entry] = {}

    def open(self) -> None:
        """Read the stored answers. Later, drop those in memory if the installed packages have changed."""
        if not self._is_enabled:
            return
        environment = _environment()
        if environment == self._environment:
            return
        self._environment = environment
        self._entries = {}
        index = self._folder.read_index()
        if index and index["environment"] == environment:
            self._files.stamps = index["stamps"]
            observations = list(map(Observation._make, index["observations"]))
            for job, file, inputs_digest, numbers, digest, text in index["entries"]:
                dependencies = {observations[number] for number in numbers}
                self._entries[job, file] = _Entry(inputs_digest, dependencies, _Stored(digest, text))

    def answers(
        self, questions: Mapping[_Key, Question], work: Work[_Key, _Value], changed_names: ChangedNames | None = None
    ) -> dict[_Key, Answer[_Value]]:
        """The answer to each question: the remembered one if it still holds, else the one that `work` gives."""
        answers: dict[_Key, Answer[_Value]] = {}
        missing = []
        for key, question in questions.items():
            entry = self._entries.get(question.slot)
            if (
                entry
                and _has_inputs(entry, question)
                and are_current(entry.dependencies, self._files, changed_names or {})
            ):
                answers[key] = entry.answer or self._recalled(entry, question.kind, partial(work, [key]))
            else:
                missing.append(key)
        if missing:
            for key, (value, dependencies) in zip(missing, work(missing), strict=True):
                answers[key] = self._remembered(questions[key], value, dependencies)
        return answers

    def save(self) -> None:
        """Store what is new. Of two runs that save at once, the later one's index stands."""
        if all(entry.stored for entry in self._entries.values()):
            return
        numbers: dict[Observation, int] = {}
        rows = []
        long_answers: dict[str, str] = {}
        kept_digests = set()
        for (job, file), entry in self._entries.items():
            if not (entry.answer or os.path.lexists(file)):
                continue
            entry.stored = entry.stored or _stored_form(entry, long_answers)
            kept_digests.add(entry.stored.digest)
            used = [numbers.setdefault(observation, len(numbers)) for observation in entry.dependencies]
            rows.append([job, file, entry.inputs_digest, used, *entry.stored])
        stamps = {path: self._files.stamps[path] for _, path, _ in numbers if path in self._files.stamps}
        index = {"environment": self._environment, "observations": list(numbers), "stamps": stamps, "entries": rows}
        self._folder.write(index, new_answers=long_answers, kept_digests=kept_digests)

    def _remembered(self, question: Question, value: _Value, dependencies: Dependencies) -> Answer[_Value]:
        answer = Answer.of(value, question.kind)
        if self._is_enabled:
            digest = _digest_of_inputs(question)
            self._entries[question.slot] = _Entry(digest, dependencies, None, answer, question.inputs)
        return answer

    def _recalled(self, entry: _Entry, kind: Any, work_again: Callable[[], Sequence[Any]]) -> Answer[Any]:
        """A stored answer. If its file turns out to be lost, the work is done again."""
        assert entry.stored
        digest, inline_text = entry.stored
        if inline_text is not None:
            entry.answer = _inline_answer(inline_text, digest, kind)
            return entry.answer

        def get_value() -> Any:
            text = self._folder.read_answer(digest)
            if text is not None:
                return from_data(json.loads(text), kind)
            entry.stored = None
            ((value, _),) = work_again()
            return value

        entry.answer = Answer(get_value, kind, digest)
        return entry.answer


@lru_cache(maxsize=64)  # Most files have nothing to say, and so the same answer.
def _inline_answer(text: str, digest: str, kind: Any) -> Answer[Any]:
    return Answer(lambda: from_data(json.loads(text), kind), kind, digest)


def _has_inputs(entry: _Entry, question: Question) -> bool:
    if entry.inputs != question.inputs:
        if entry.inputs_digest != _digest_of_inputs(question):
            return False
        entry.inputs = question.inputs
    return True


def _digest_of_inputs(question: Question) -> str:
    if isinstance(question.inputs, str):
        return question.inputs
    return digest_of(_INPUTS_ENCODER.encode(question.inputs).encode())


def _stored_form(entry: _Entry, long_answers: dict[str, str]) -> _Stored:
    """What the index holds of an answer. A long one's text is put into `long_answers`, under its digest."""
    assert entry.answer
    digest, text = entry.answer.digest, entry.answer.text
    if len(text) <= _MAX_INLINE_CHARACTERS:
        return _Stored(digest, text)
    long_answers[digest] = text
    return _Stored(digest, None)


def _environment() -> str:
    """A digest of what all answers depend on: Python, our own code, and the packages that are installed.

    Files' times stand in for versions, which are slow to look up and do not change in a checkout.
    """
    watched = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    watched += [spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]
    watched = list(filter(os.path.exists, watched))
    for folder, subfolders, names in os.walk(Path(__file__).parent.parent):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        watched += [f"{folder}/{name}" for name in names if name.endswith(".py")]
    times = {path: os.stat(path).st_mtime_ns for path in sorted(watched)}  # noqa: PTH116
    return digest_of(ascii([sys.version, sys.path, times]).encode())
