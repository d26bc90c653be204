"""Parameter entries that are the rows of a Markdown table."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from schemagen.docstrings.entry_parts import declared_name, describe, named_entries, split_names
from schemagen.docstrings.vocabulary import role_of_title
from schemagen.model import SUMMARY, Entry

_CELL = r"((?:`[^`]*`|\\.|[^|])*+)\|"
_OTHER_TEXT_HEADINGS = frozenset({"", "meaning", "details", "notes", "desc", "说明", "内容", "意味"})


class Table(NamedTuple):
    start: int
    """The line of the header. The rule below it and the rows follow."""
    first_row: int
    end: int
    header: list[str]
    rows: list[list[str]]


def read_table(lines: Sequence[str], start: int, end: int) -> Table | None:
    """The table whose header is at `start`, as far as the line `end`."""
    if "|" not in lines[start] or start + 1 >= end or not _is_rule(lines[start + 1]):
        return None
    header = _cells(lines[start])
    rows = []
    for index in range(start + 2, end):
        is_next_header = index + 1 < end and _is_rule(lines[index + 1])
        if "|" not in lines[index] or is_next_header:
            break
        cells = _cells(lines[index])
        rows.append(cells + [""] * (len(header) - len(cells)))
    return Table(start, start + 2, start + 2 + len(rows), header, rows)


def _is_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-:+ ")


def _cells(line: str) -> list[str]:
    row = line.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in re.findall(_CELL, row + " |")]


def lists_only_parameters(table: Table, parameters: Collection[str]) -> bool:
    """Whether each row opens with the name of a parameter."""
    return bool(table.rows) and all(_names_parameters(row[0], parameters) for row in table.rows)


def table_entries(table: Table, parameters: Mapping[str, object]) -> Iterator[Entry]:
    """An entry for each row. A table that names no parameter is about something else, and has none."""
    if not any(_names_parameters(row[0], parameters) for row in table.rows):
        return
    labels = [heading.strip("*_` ") for heading in table.header]
    text_column = next((at for at, heading in enumerate(table.header) if at > 0 and _is_text(heading)), None)
    for line, row in enumerate(table.rows, table.first_row):
        text = "" if text_column is None else row[text_column]
        cells = enumerate(zip_longest(labels, row, fillvalue=""))
        remarks = [labelled for column, labelled in cells if column not in (0, text_column)]
        names, bracketed = _read_name_cell(row[0])
        remarks.append(("type", bracketed))
        for name in names:
            own_text = describe(declared_name(name, parameters) or name, text, remarks, parameters)
            yield from named_entries([name], own_text, range(line, line + 1), parameters)


def _read_name_cell(cell: str) -> tuple[list[str], str]:
    """The names in a cell, and what stands in brackets after them. A cell that holds anything else has no names."""
    written, _, bracketed = cell.partition("(")
    names = split_names(written)
    if not all(re.fullmatch(r"[^\W\d][\w.\[\]]*", name) for name in names):
        return [], ""
    return names, bracketed.removesuffix(")")


def _names_parameters(cell: str, parameters: Collection[str]) -> bool:
    names, _ = _read_name_cell(cell)
    return bool(names) and all(declared_name(name, parameters) for name in names)


def _is_text(heading: str) -> bool:
    """Whether a column has the descriptions. The cells of any other keep their heading as a label."""
    return role_of_title(heading) == SUMMARY or heading.strip("*_ ").casefold() in _OTHER_TEXT_HEADINGS
