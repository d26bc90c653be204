"""Assemble the description that the model receives from what a docstring has left once its entries are gone."""

from collections.abc import Collection

from schemagen.docstrings import remaining_text
from schemagen.docstrings.examples import WrittenExample, find_examples
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.vocabulary import is_placeholder, only_names_a_section
from schemagen.json_schema.plain_fit import plainly_fits
from schemagen.model import (
    ARGS,
    DO_NOT_USE,
    EXAMPLES,
    SUMMARY,
    USE_FOR,
    Docstring,
    Entry,
    Example,
    Passage,
    Schema,
    Section,
    WrongExample,
)
from schemagen.model.description import says_something
from schemagen.readers.examples import ExampleReader, NotLiteralError, WrongCallError


class DescriptionBuilder:
    def __init__(self, names: tuple[str, ...], schema: Schema, reader: ExampleReader) -> None:
        """`names` are the tool's name, then its function's."""
        self._names = names
        self._schema = schema
        self._reader = reader
        self.wrong_examples: list[WrongExample] = []

    def build(self, docstring: Docstring, moved: Collection[Entry]) -> tuple[Passage, ...]:
        passages = []
        for section, text in remaining_text(docstring, moved):
            if _holds_a_place(section, docstring):
                continue
            line = section.start + len(text) - len(text.lstrip("\n"))
            text = text.strip("\n")
            may_hold_examples = section.role not in (DO_NOT_USE, ARGS) and (">>>" in text or "xample" in text)
            if section.role == EXAMPLES or may_hold_examples:
                passages.append(self._with_examples(section, text, line))
            else:
                passages.append(Passage(section.role, "", (text,)))
        return tuple(passages)

    def _with_examples(self, section: Section, text: str, line: int) -> Passage:
        heading = ""
        in_section = section.role == EXAMPLES
        if in_section and not section.inline:
            *heading_lines, text = text.split("\n", section.body - section.start)
            heading = "\n".join(heading_lines) + "\n"
            line += len(heading_lines)

        parts: list[str | Example] = []
        position = counted = 0
        keys = self._schema["properties"].keys()
        is_titled = not (in_section and only_names_a_section(section.title))
        for written in find_examples(text, self._names, keys, in_section=in_section):
            line += text.count("\n", counted, written.call_start)
            counted = written.call_start
            # Under a title of its own, an object without any of the parameters shows something else.
            is_aside = is_titled and isinstance(written.value, dict) and keys.isdisjoint(written.value)
            if not is_aside and (example := self._example(written, text, line)):
                parts += [text[position : written.start], example]
                position = written.end
        parts = [part for part in (*parts, text[position:]) if part]

        # Taking a call out from between sentences, or out of a fence that stays, would leave them dangling.
        prose = "".join(part for part in parts if isinstance(part, str))
        all_bare = all(part.has_only_arguments for part in parts if isinstance(part, Example))
        if is_titled or says_something(prose) or (prose.strip() and not all_bare):
            parts = [part._replace(has_only_arguments=False) if isinstance(part, Example) else part for part in parts]
        return Passage(section.role, heading, tuple(parts))

    def _example(self, written: WrittenExample, text: str, line: int) -> Example | None:
        try:
            arguments, verbatim = self._reader.read(written)
        except NotLiteralError:
            return None
        except WrongCallError as error:
            self.wrong_examples.append(WrongExample(line, str(error)))
            return None
        if not plainly_fits(arguments, self._schema):
            from schemagen.json_schema.validation import misfits

            if faults := misfits(arguments, self._schema):
                self.wrong_examples.append(WrongExample(line, " ".join(map(str, faults))))
                return None
        before, after = text[written.start : written.call_start], text[written.call_end : written.end]
        call = text[written.call_start : written.call_end]
        faithful = verbatim and call.startswith((f"{self._names[0]}(", "{"))
        bare = not says_something(before + after) and "#" not in call
        return Example(arguments, written.request, line, before, call, after, faithful, bare)


def _holds_a_place(section: Section, docstring: Docstring) -> bool:
    if section.role in (USE_FOR, DO_NOT_USE, EXAMPLES, SUMMARY) and section.role not in docstring.placeholders:
        return False
    if section.role in (USE_FOR, DO_NOT_USE, EXAMPLES, SUMMARY, ARGS) and section.markup != "field":
        return is_placeholder(body_of(section, docstring.lines)) and only_names_a_section(section.title)
    return docstring.placeholders.get(SUMMARY) is section and section.markup == "prose"
