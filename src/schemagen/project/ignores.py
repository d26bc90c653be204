"""`# schemagen: ignore[rule, ...]` comments."""

import io
import re
import tokenize
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from schemagen.model import Gap, Places, Position
from schemagen.rules import all_rules
from schemagen.rules.base import Problem
from schemagen.text import did_you_mean

_COMMENT = re.compile(r"#\s*schemagen:\s*ignore\b(?:\s*\[([^\]]*)\]?)?", re.IGNORECASE)


@dataclass
class _Comment:
    position: Position
    rules: tuple[str, ...] | None
    """None covers every rule."""
    closes_signature: bool
    used: set[str] = field(default_factory=set)


class IgnoreComments:
    def __init__(self, texts: Mapping[Path, str]) -> None:
        self._comments = {str(path): dict(_comments_in(text)) for path, text in texts.items()}

    def hides(self, rule: str, problem: Problem) -> bool:
        if not self._comments:
            return False
        covering = [item for item in self._covering(problem) if item.rules is None or rule in item.rules]
        for comment in covering:
            comment.used.add(rule)
        return bool(covering)

    def _covering(self, problem: Problem) -> Iterator[_Comment]:
        if problem.tool is None:
            assert problem.place
            yield from filter(None, [self._comments.get(problem.place[0], {}).get(problem.place[1].line)])
            return
        places = problem.tool.places()
        comments = self._comments.get(places.file, {})
        for line in range(places.header.start, places.signature_end + 1) if comments else ():
            if comment := comments.get(line):
                is_for_tool = line in places.header or (comment.closes_signature and line == places.signature_end)
                if is_for_tool or _is_on(problem.parameter, line, places):
                    yield comment

    def idle(self, active: Collection[str]) -> Iterator[Gap]:
        """The comments, or rules in them, that hid nothing although they had the chance."""
        for file, comments in self._comments.items():
            for comment in comments.values():
                if comment.rules is None and not comment.used and len(active) > len(all_rules()) // 2:
                    yield Gap("this ignore comment hides nothing", file, comment.position)
                for rule in comment.rules or ():
                    if rule not in all_rules():
                        suggestion = did_you_mean(rule, all_rules()).rstrip("?").replace(" Did you mean", "; perhaps")
                        yield Gap(f'this ignore comment names no rule: "{rule}"{suggestion}', file, comment.position)
                    elif rule in active and rule not in comment.used:
                        yield Gap(f"this ignore comment hides no {rule} finding", file, comment.position)


def _is_on(parameter: str | None, line: int, places: Places) -> bool:
    """A parameter's lines run up to the next parameter's."""
    own = places.parameters.get(parameter or "")
    starts = [position.line for position in places.parameters.values() if position.line <= line]
    return own is not None and own.line == max(starts, default=0)


def _comments_in(text: str) -> Iterator[tuple[int, _Comment]]:
    # Tokens, so that the same words inside a string count for nothing.
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT and (match := _COMMENT.search(token.string)):
            names = None if match[1] is None else re.findall(r"[^\s,]+", match[1].lower().replace("_", "-"))
            position = Position(token.start[0], token.start[1] + match.start() + 1)
            yield (
                position.line,
                _Comment(position, None if names is None else tuple(names), token.line.lstrip().startswith(")")),
            )
