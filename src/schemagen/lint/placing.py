"""Work out the edits that put text where a tool's framework will send it. Nothing here touches the disk."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from schemagen._util.text import shown_path
from schemagen.docstrings import SectionConventions, parse_docstring
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.lines import clean_lines
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.lint.additions import Addition, NewText, Planner
from schemagen.lint.edits import SourceText, TextEdit
from schemagen.lint.literals import StringSite, new_docstring, new_item
from schemagen.model import Docstring, ToolSpec
from schemagen.model.places import DESCRIPTION, Holder, TextPlace

_NO_SAFE_PLACE = "its text has no safe place for more"
_KEYS = {Holder.CALL: "description=", Holder.DICT: '"description": '}


class NotPlacedError(Exception):
    """Why a tool's text cannot be written to."""


class Placed(NamedTuple):
    """The edits for one tool, by file."""

    tool: ToolSpec
    edits: dict[str, list[TextEdit]]


class Placer:
    """Places text for `--fix`, the editor and `apply`."""

    def __init__(
        self, tools: Iterable[ToolSpec], open_file: Callable[[str], SourceText | None], conventions: SectionConventions
    ) -> None:
        """`tools` are all that may share a text. `open_file` gives None for a file that is not to be edited."""
        self._open_file = open_file
        self._conventions = conventions
        distinct = {(tool.own_name, tool.places.file, tool.places.definition): tool for tool in tools}
        self._users = Counter(place for tool in distinct.values() for place in tool.origin.text_places.values())

    def obstacle(self, tool: ToolSpec, *, for_placeholders: bool = False) -> str | None:
        """Why nothing can be added to a tool's description. A placeholder suits every tool that shares a docstring."""
        place = tool.origin.text_places.get(DESCRIPTION)
        if place is None and not tool.origin.is_python and not tool.places.file.endswith(".py"):
            return "it is written as JSON, so add the text to its description"
        if place is None:
            return "it has no docstring or description= that could hold the text"
        is_docstring = place.holder in (Holder.DOCSTRING, Holder.BODY)
        where = f"{shown_path(place.file)}:{place.span.line}"
        if is_docstring and tool.origin.has_formatted_docstring:
            return "an f-string stands where its docstring belongs, so make that a plain string first"
        if place.holder is Holder.BODY and any(tool.docstring.lines):
            return "its docstring is inherited, so add to it where it is written"
        if tool.summary() and 0 in tool.origin.dropped_lines:
            return f"{tool.origin.framework} does not send its docstring from the start"
        if place.holder is Holder.COMPUTED:
            return f"its description is computed at {where}, so add the text there by hand"
        if place.holder is Holder.SHARED or (self._users[place] > 1 and not (is_docstring and for_placeholders)):
            return f"its description at {where} is shared, so give it one of its own first"
        return None

    def place(self, new: NewText) -> Placed:
        """The edits for one tool, after which only strings differ. Raises `NotPlacedError`."""
        tool = new.tool
        edits: dict[str, list[TextEdit]] = {}
        listed = {entry.name for entry in tool.docstring.entries}
        entries = {}
        for name, text in new.parameters.items():
            place = tool.origin.text_places.get(name)
            if place and name not in listed and (own := self._in_own_place(place, text)):
                edits.setdefault(place.file, []).extend(own)
            else:
                entries[name] = text
        if new.parts or entries:
            in_description = self._in_description(new._replace(parameters=entries))
            edits.setdefault(tool.origin.text_places[DESCRIPTION].file, []).extend(in_description)
        return Placed(tool, edits)

    def _in_own_place(self, place: TextPlace, text: str) -> list[TextEdit]:
        """Describe a parameter in its `Field` or its schema. No edits where that is not this tool's alone to change."""
        source = self._open_file(place.file)
        if source is None or self._users[place] > 1 or place.holder in (Holder.SHARED, Holder.COMPUTED):
            return []
        if place.holder in _KEYS:
            return new_item(source, place.span, _KEYS[place.holder], text)
        site = StringSite(source, place.span, is_docstring=False)
        return site.replaced_by(text) if is_placeholder(site.value) else []

    def _in_description(self, new: NewText) -> list[TextEdit]:
        tool = new.tool
        if reason := self.obstacle(tool, for_placeholders=new.is_placeholders):
            raise NotPlacedError(reason)
        place = tool.origin.text_places[DESCRIPTION]
        source = self._open_file(place.file)
        if source is None:
            raise NotPlacedError(f"its text is in {shown_path(place.file)}, which is not among the files asked for")
        step = source.indent_at(place.span)[1]
        if place.holder is Holder.BODY:
            changes = Planner(new, tool.docstring, step).changes()
            lines = [line for change in changes if isinstance(change, Addition) for line in change.lines]
            if source.line(place.span.line - 1).endswith("\\"):
                raise NotPlacedError(_NO_SAFE_PLACE)
            return [new_docstring(source, place.span, tool.places.definition, lines)]

        site = StringSite(source, place.span, is_docstring=place.holder is Holder.DOCSTRING)
        # The spec's text may be trimmed or masked, or have the values of an f-string in it.
        is_as_written = tuple(clean_lines(site.value)) == tool.docstring.lines
        before = tool.docstring if is_as_written else self._parsed(site.value, new)
        edits = site.edits(list(Planner(new, before, step).changes()))
        try:
            after = site.value_after(edits)
        except SyntaxError:
            raise NotPlacedError(_NO_SAFE_PLACE) from None
        if not new.is_placeholders:
            return edits  # Real text is judged by reading the tool again, which tells more.
        if not _holds_places(new, self._parsed(site.value_after([]), new), self._parsed(after, new)):
            raise NotPlacedError(_NO_SAFE_PLACE)
        return edits

    def _parsed(self, text: str, new: NewText) -> Docstring:
        names = dict.fromkeys(name for each in new.tool.parameters for name in (each.name, *each.keys))
        return parse_docstring(text, names, tool_names=[new.tool.name], conventions=self._conventions)


def _holds_places(new: NewText, before: Docstring, after: Docstring) -> bool:
    """Whether a text has a placeholder for all that it lacked, and still says all that it said."""
    entries = {(entry.name, entry.text) for entry in before.entries if entry.text} | set(new.parameters.items())
    return (
        before.parts.keys() <= after.parts.keys()
        and new.parts.keys() | _parts_with_placeholders(before) <= _parts_with_placeholders(after)
        and entries <= {(entry.name, entry.text) for entry in after.entries}
    )


def _parts_with_placeholders(docstring: Docstring) -> set[str]:
    return {part for part, section in docstring.placeholders.items() if body_of(section, docstring.lines).strip()}
