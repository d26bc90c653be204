"""Assemble the description that the model receives from what a docstring has left once its entries are gone."""

from collections.abc import Collection, Sequence

from schemagen.credentials.text import MASK
from schemagen.docstrings import Markup, remaining_text, team_section_name
from schemagen.docstrings.examples import WrittenExample, find_examples
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.roles import GUIDANCE
from schemagen.docstrings.vocabulary import is_placeholder, only_names_a_section
from schemagen.json_schema.validation import misfits
from schemagen.json_schema.walk import may_hold_objects
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, Docstring, Entry, Example, Passage, Schema, Section
from schemagen.model.description import WrongExample, says_something
from schemagen.readers.examples import ExampleReader, NotLiteralError, WrongCallError, is_whole_call


class DescriptionBuilder:
    """Turns one tool's docstring into passages, and keeps the examples that do not fit in `wrong_examples`."""

    def __init__(self, names: tuple[str, ...], schema: Schema, reader: ExampleReader) -> None:
        """`names` are the tool's name, then its function's."""
        self._names = names
        self._schema = schema
        self._reader = reader
        self.wrong_examples: list[WrongExample] = []

    def build(self, docstring: Docstring, moved: Collection[Entry]) -> tuple[Passage, ...]:
        """The passages of a docstring, less its placeholders and the entries that were `moved` to parameters."""
        passages = []
        for section, padded_text in remaining_text(docstring, moved):
            if _only_holds_a_place(section, docstring):
                continue
            text = padded_text.strip("\n")
            mentions_examples = section.role not in (DO_NOT_USE, ARGS) and (">>>" in text or "xample" in text)
            if section.role == EXAMPLES or mentions_examples:
                blank_lines = len(padded_text) - len(padded_text.lstrip("\n"))
                passages.append(self._passage_with_examples(section, text, section.start + blank_lines))
            else:
                passages.append(Passage(section.role, "", (text,)))
        return tuple(passages)

    def _passage_with_examples(self, section: Section, text: str, first_line: int) -> Passage:
        heading = ""
        if section.role == EXAMPLES and not section.inline:
            *heading_lines, text = text.split("\n", section.body - section.start)
            heading = "\n".join(heading_lines) + "\n"
            first_line += len(heading_lines)
        has_own_title = section.role != EXAMPLES or not only_names_a_section(section.title)
        parts = self._split_at_examples(text, first_line, section, has_own_title=has_own_title)
        if has_own_title or _would_leave_text_dangling(parts):
            parts = [part if isinstance(part, str) else part._replace(has_only_arguments=False) for part in parts]
        return Passage(section.role, heading, tuple(parts))

    def _split_at_examples(self, text: str, line: int, section: Section, *, has_own_title: bool) -> list[str | Example]:
        """The text as prose and valid examples. `line` is the docstring line on which it begins."""
        parts: list[str | Example] = []
        prose_start = counted_until = 0
        keys = self._schema["properties"].keys()
        for written in find_examples(text, self._names, keys, in_section=section.role == EXAMPLES):
            line += text.count("\n", counted_until, written.call_start)
            counted_until = written.call_start
            if self._shows_something_else(written, has_own_title=has_own_title):
                continue
            if example := self._read_example(written, text, line):
                parts += [text[prose_start : written.start], example]
                prose_start = written.end
        parts.append(text[prose_start:])
        return [part for part in parts if part]

    def _shows_something_else(self, written: WrittenExample, *, has_own_title: bool) -> bool:
        """Whether an object without any of the parameters is what its title says, or one parameter's value."""
        properties = self._schema["properties"]
        if not isinstance(written.value, dict) or not properties.keys().isdisjoint(written.value):
            return False
        if has_own_title:
            return True
        takes_an_object = any(isinstance(node, dict) and may_hold_objects(node) for node in properties.values())
        return bool(written.value) and takes_an_object and not is_whole_call(written.value)

    def _read_example(self, written: WrittenExample, text: str, line: int) -> Example | None:
        """A written example as a valid one; None if it stays prose, because it is no literal or does not fit."""
        before = text[written.start : written.call_start]
        call = text[written.call_start : written.call_end]
        after = text[written.call_end : written.end]
        try:
            arguments, is_verbatim = self._reader.read(written.value)
        except NotLiteralError:
            return None
        except WrongCallError as error:
            self.wrong_examples.append(WrongExample(line, str(error)))
            return None
        if faults := misfits(arguments, self._schema):
            if MASK not in call:  # The author's own value may have fitted.
                self.wrong_examples.append(WrongExample(line, " ".join(map(str, faults))))
            return None
        return Example(
            arguments=arguments,
            request=written.request,
            line=line,
            before=before,
            call=call,
            after=after,
            is_verbatim=is_verbatim and call.startswith((f"{self._names[0]}(", "{")),
            has_only_arguments=not says_something(before + after) and "#" not in call,
        )


def _would_leave_text_dangling(parts: Sequence[str | Example]) -> bool:
    """Whether taking the calls out would leave sentences around them, or a fence that others still need."""
    prose = "".join(part for part in parts if isinstance(part, str))
    if not prose.strip():
        return False
    return says_something(prose) or any(isinstance(part, Example) and not part.has_only_arguments for part in parts)


def _only_holds_a_place(section: Section, docstring: Docstring) -> bool:
    """Whether a section is empty or only says TODO, and so is not sent."""
    placeholders = docstring.placeholders
    if section.role != ARGS and not placeholders:
        return False
    if any(team_section_name(part) and held == section for part, held in placeholders.items()):
        return True
    if section.markup == Markup.PROSE:
        return placeholders.get(SUMMARY) == section
    is_a_part = section.role == ARGS or (section.role in (SUMMARY, *GUIDANCE) and section.role in placeholders)
    if not is_a_part or section.markup == Markup.FIELD:
        return False
    return is_placeholder(body_of(section, docstring.lines)) and only_names_a_section(section.title)
