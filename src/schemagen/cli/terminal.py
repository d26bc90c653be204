"""Users' text on its way to a terminal or a CI log."""

from schemagen._util.text import printable


def inert_line(text: str) -> str:
    """One line that can neither move a terminal's cursor nor be taken for a command by a CI service.

    GitHub obeys a line that opens with `::`, and `##[...]` anywhere in it; Azure Pipelines obeys `##vso[...]`.
    """
    line = printable(text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    return line.replace("::", "\\::", 1) if line.lstrip().startswith("::") else line
