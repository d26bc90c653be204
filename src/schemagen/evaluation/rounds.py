"""Keep each case's answer out of the definitions that are sent with it, in as few versions of them as will do.

A provider's cache serves only a prefix that it has seen. So cases go in rounds that share their definitions: a round
holds out one example of each tool at once, and the tool's other examples stay.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from schemagen.evaluation.cases import Case
from schemagen.model import EXAMPLES, Example, Passage, Schema, ToolSpec

Answers = Mapping[str, frozenset[str]]
"""By tool, the text of each example that would give a case away."""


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


def _answers_in(spec: ToolSpec, case: Case) -> frozenset[str]:
    """The examples with the case's request or its call, and the lines with its request among unparsed examples."""
    texts = set()
    for example in spec.examples():
        is_same_call = spec.name == case.tool and _without_nulls(example.arguments) == _without_nulls(case.arguments)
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
    parts: list[str | Example] = []
    for part in passage.parts:
        if isinstance(part, str):
            parts.append("".join(line for line in part.splitlines(keepends=True) if line not in texts))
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
