"""Which lines of a docstring a framework sends to the model."""

import re
from collections.abc import Sequence
from typing import NamedTuple

INDENTED_BLOCK = r":\n +\S"
UNDERLINE = r"\n *-{3,}"
SPHINX_FIELD = r":(?:param|type|arg|key|returns?|rtype|raises?)\b"
STANDARD_TITLE = (
    r"(?i:(?:keyword |other )?(?:args|arguments|params|parameters)|returns|yields|raises|attributes|examples)"
)


class Delivery(NamedTuple):
    """A framework sends a docstring until a line matches `stop`, and again from a line that matches `resume`.

    `stop` also sees the next line, since that is what makes a heading of a line.
    """

    stop: str
    resume: str | None = None

    def dropped_lines(self, lines: Sequence[str]) -> set[int]:
        """The indexes of the lines that are not sent."""
        stop = re.compile(self.stop)
        dropped = set()
        is_dropping = False
        for index, line in enumerate(lines):
            if stop.match("\n".join(lines[index : index + 2])):
                is_dropping = True
            elif self.resume and re.match(self.resume, line):
                is_dropping = False
            if is_dropping:
                dropped.add(index)
        return dropped


SENDS_NOTHING = Delivery(stop="")
DOCSTRING_PARSER = Delivery(
    rf"(?:{STANDARD_TITLE}|Example|Notes?){INDENTED_BLOCK}|{STANDARD_TITLE}{UNDERLINE}|{SPHINX_FIELD}"
)
"""For the frameworks that send what the package docstring_parser calls the description."""
