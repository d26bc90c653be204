"""Keep each case's answer out of the definitions that are sent with it, in as few versions of them as will do.

A provider's cache serves only a prefix that it has seen. So cases go in rounds that share their definitions: a round
holds out one example of each tool at once, and the tool's other examples stay.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from schemagen._util.text import words
from schemagen.evaluation.cases import Case
from schemagen.evaluation.grading import texts_in
from schemagen.json_schema.walk import without
from schemagen.model import EXAMPLES, Passage, Schema, ToolSpec

Round = tuple[dict[str, frozenset[str]], list[int]]
"""By tool, the text of each example that would give a case away; and the positions of those cases."""
_HEADING, _SECTION_END = r"\n\n(?:#+ .*|\S.*:)\n", r"(?=\Z|\n\n(?:#|\S.*:$))"
_MIN_TELLING_WORDS = 3
_PHRASE_ENDS = (r"[^\w\s'’]|\n", r'["“”\n]')  # A line or a quotation is a phrase too, with its punctuation.


def plan_rounds(specs: Sequence[ToolSpec], sent: Sequence[ToolSpec], cases: Sequence[Case]) -> list[Round]:
    """A case is in the first round that can take it. An example that is not `sent` gives nothing away."""
    rounds: list[Round] = []
    tools = [(spec, served.text()) for spec, served in zip(specs, sent, strict=True)]
    for number, case in enumerate(cases):
        answers = {spec.name: texts for spec, text in tools if (texts := _answers_in(spec, text, case))}
        for held_out, numbers in rounds:
            agrees = all(held_out.get(tool, texts) == texts for tool, texts in answers.items())
            if agrees and bool(answers) == bool(held_out):  # A case that nothing gives away sees the tools whole.
                held_out.update(answers)
                numbers.append(number)
                break
        else:
            rounds.append((answers, [number]))
    return rounds


class Wording:
    """The words of some definitions, in which to look for a request that no round could hold out."""

    def __init__(self, definitions: list[Any]) -> None:
        text = "\n".join(texts_in(definitions))
        self._all = _spaced_words(text)
        self._phrases = {_spaced_words(phrase) for end in _PHRASE_ENDS for phrase in re.split(end, text)}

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


def _answers_in(spec: ToolSpec, sent_text: str, case: Case) -> frozenset[str]:
    """The examples with the case's request or its call, and the lines with its request among unparsed examples."""
    texts = set()
    for example in spec.examples():
        expected = case.right.get(spec.name)
        is_same_call = expected is not None and _without_nulls(example.arguments) == _without_nulls(expected.arguments)
        if is_same_call or example.request == case.request:
            texts.add(example.text)
    parts = (part for passage in spec.description if passage.role == EXAMPLES for part in passage.parts)
    lines = (line for part in parts if isinstance(part, str) for line in part.splitlines(keepends=True))
    texts.update(line for line in lines if f'"{case.request}"' in line)
    return frozenset(text for text in texts if text.strip() in sent_text)


def _without_nulls(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the nulls, which a strict export writes for the arguments that an example leaves out."""
    return {key: value for key, value in arguments.items() if value is not None}


def without_answers(spec: ToolSpec, texts: frozenset[str] | None) -> ToolSpec:
    if not texts:
        return spec
    schema = spec.input_schema
    if not spec.origin.is_python:  # An export repeats an example's objects beside their parameters.
        for example in spec.examples():
            if example.text in texts:
                schema = _without_schema_examples(schema, example.arguments)
    description = tuple(_passage_without(passage, texts) for passage in spec.description)
    origin = spec.origin._replace(written_definition=None)
    return replace(spec, description=description, input_schema=schema, origin=origin)


def _passage_without(passage: Passage, texts: frozenset[str]) -> Passage:
    # The text that a framework serves is not parsed, so there an example is some lines among the others.
    example = rf"^[ \t]*(?:{'|'.join(re.escape(text.strip()) for text in sorted(texts))})[ \t]*$"
    held_out = rf"(?m){_HEADING}{example}{_SECTION_END}|{example}\n?"
    kept = (part for part in passage.parts if isinstance(part, str) or part.text not in texts)
    rest = passage._replace(parts=tuple(re.sub(held_out, "", part) if isinstance(part, str) else part for part in kept))
    is_emptied = passage.role == EXAMPLES and not rest._replace(heading="").text.strip()
    return passage._replace(heading="", parts=()) if is_emptied else rest


def _without_schema_examples(schema: Schema, arguments: Mapping[str, Any]) -> Schema:
    properties = dict(schema["properties"])
    for key, value in arguments.items():
        node = properties.get(key, {})
        if value in node.get("examples", ()):
            others = [other for other in node["examples"] if other != value]
            properties[key] = node | {"examples": others} if others else without(node, "examples")
    return schema | {"properties": properties}
