"""Keep each case's answer out of the definitions that are sent with it, in as few versions of them as will do.

A provider's cache serves only a prefix that it has seen. So cases go in rounds that share their definitions: a round
holds out one example of each tool at once, and the tool's other examples stay.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from schemagen._util.text import words
from schemagen.evaluation.cases import Case
from schemagen.evaluation.grading import texts_in
from schemagen.model import EXAMPLES, Example, Passage, Schema, ToolSpec

Answers = Mapping[str, frozenset[str]]
"""By tool, the text of each example that would give a case away."""
_MIN_TELLING_WORDS = 3


@dataclass
class Round:
    """Cases that are asked with the same definitions."""

    case_numbers: list[int] = field(default_factory=list)
    held_out: dict[str, frozenset[str]] = field(default_factory=dict)

    def can_hold_out(self, answers: Answers) -> bool:
        """Whether a case can join. One that nothing gives away must see the definitions whole."""
        if not answers or not self.held_out:
            return answers == self.held_out
        return all(self.held_out.get(tool, texts) == texts for tool, texts in answers.items())

    def specs(self, whole_specs: Sequence[ToolSpec]) -> list[ToolSpec]:
        """The tools as this round sends them."""
        return [_without(spec, self.held_out.get(spec.name, frozenset())) for spec in whole_specs]


def plan_rounds(specs: Sequence[ToolSpec], cases: Sequence[Case]) -> list[Round]:
    """Put each case, by its position, in the first round that can hold out its answers."""
    rounds: list[Round] = []
    for number, case in enumerate(cases):
        answers = {spec.name: texts for spec in specs if (texts := _answers_in(spec, case))}
        chosen = next((candidate for candidate in rounds if candidate.can_hold_out(answers)), None)
        if chosen is None:
            chosen = Round()
            rounds.append(chosen)
        chosen.case_numbers.append(number)
        chosen.held_out |= answers
    return rounds


class Wording:
    """The words of some definitions, in which to look for a request that no round could hold out."""

    def __init__(self, definitions: list[Any]) -> None:
        text = "\n".join(texts_in(definitions))
        self._all = _spaced_words(text)
        self._phrases = {_spaced_words(phrase) for phrase in re.split(r"[^\w\s'’]|\n", text)}

    def quotes(self, case: Case) -> bool:
        """Whether what the user says stands here word for word.

        A word or two stand in many a sentence by chance. They count only as a phrase of their own, and only if they
        are all that the user says: a "yes" in a longer conversation gives nothing away.
        """
        if any(len(words(text)) >= _MIN_TELLING_WORDS and _spaced_words(text) in self._all for text in case.user_texts):
            return True
        return len(case.user_texts) == 1 and bool(words(case.request)) and _spaced_words(case.request) in self._phrases


def _spaced_words(text: str) -> str:
    return f" {' '.join(words(text))} "


def _answers_in(spec: ToolSpec, case: Case) -> frozenset[str]:
    """The examples with the case's request or its call, and the lines with its request among unparsed examples."""
    texts = set()
    for example in spec.examples():
        expected = case.right.get(spec.name)
        is_same_call = expected is not None and _without_nulls(example.arguments) == _without_nulls(expected.arguments)
        if is_same_call or example.request == case.request:
            texts.add(example.text)
    for passage in spec.description:
        if passage.role == EXAMPLES:
            texts.update(line for line in _prose_lines(passage) if f'"{case.request}"' in line)
    return frozenset(texts)


def _prose_lines(passage: Passage) -> list[str]:
    lines = []
    for part in passage.parts:
        if isinstance(part, str):
            lines += part.splitlines(keepends=True)
    return lines


def _without_nulls(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the nulls, which a strict export writes for the arguments that an example leaves out."""
    return {key: value for key, value in arguments.items() if value is not None}


def _without(spec: ToolSpec, texts: frozenset[str]) -> ToolSpec:
    if not texts:
        return spec
    schema = spec.input_schema
    if not spec.origin.is_python:  # An export repeats an example's objects beside their parameters.
        for example in spec.examples():
            if example.text in texts:
                schema = _without_schema_examples(schema, example.arguments)
    return replace(
        spec,
        description=tuple(_passage_without(passage, texts) for passage in spec.description),
        input_schema=schema,
        origin=spec.origin._replace(written_definition=None),
    )


def _passage_without(passage: Passage, texts: frozenset[str]) -> Passage:
    # The text that a framework serves is not parsed, so there an example is some lines among the others.
    held_out = rf"(?m)^[ \t]*(?:{'|'.join(re.escape(text.strip()) for text in sorted(texts))})[ \t]*$\n?"
    parts: list[str | Example] = []
    for part in passage.parts:
        if isinstance(part, str):
            parts.append(re.sub(held_out, "", part))
        elif part.text not in texts:
            parts.append(part)
    remaining = passage._replace(parts=tuple(parts))
    if passage.role == EXAMPLES and not remaining._replace(heading="").text.strip():
        return passage._replace(heading="", parts=())
    return remaining


def _without_schema_examples(schema: Schema, arguments: Mapping[str, Any]) -> Schema:
    properties = dict(schema["properties"])
    for key, value in arguments.items():
        node = properties.get(key, {})
        if value not in node.get("examples", ()):
            continue
        properties[key] = node | {"examples": [other for other in node["examples"] if other != value]}
        if not properties[key]["examples"]:
            del properties[key]["examples"]
    return schema | {"properties": properties}
