"""`# schemagen: ignore[rule, ...]` comments."""

import io
import re
import tokenize
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from schemagen._util.text import nearest
from schemagen.lint.rules import all_rules
from schemagen.model import Finding, Span, Unresolved

_COMMENT = re.compile(r"#\s*schemagen:\s*ignore\b(?:\s*\[([^\]]*)\]?)?", re.IGNORECASE)


class IgnoreComment(NamedTuple):
    """One comment, and the rules that it names. None stands for every rule."""

    span: Span
    rules: tuple[str, ...] | None


def ignore_comments(text: str) -> tuple[IgnoreComment, ...]:
    """The ignore comments in Python source that parses."""
    if not _COMMENT.search(text):
        return ()
    comments = []
    # Tokens, so that the same words inside a string count for nothing.
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT and (match := _COMMENT.search(token.string)):
            line, column = token.start
            span = Span.at(line, column + match.start() + 1, length=len(match[0]))
            rules = None if match[1] is None else tuple(re.findall(r"[^\s,]+", match[1].lower().replace("_", "-")))
            comments.append(IgnoreComment(span, rules))
    return tuple(comments)


class IgnoreFilter:
    """Drops the findings that comments hide, and remembers which comments did."""

    def __init__(self, comments_by_file: Mapping[str, Iterable[IgnoreComment]]) -> None:
        self._comments = {
            (file, comment.span.line): comment for file, comments in comments_by_file.items() for comment in comments
        }
        self._hidden_rules: dict[tuple[str, int], set[str]] = {place: set() for place in self._comments}

    def hides(self, finding: Finding) -> bool:
        """Whether a comment hides this finding. Every comment that does counts as used."""
        is_hidden = False
        for line in finding.comment_lines:
            comment = self._comments.get((finding.file, line))
            if comment and (comment.rules is None or finding.rule in comment.rules):
                self._hidden_rules[finding.file, line].add(finding.rule)
                is_hidden = True
        return is_hidden

    def idle(self, active_rules: Collection[str], *, is_selective: bool) -> Iterator[Unresolved]:
        """The comments, or rules in them, that hid nothing although they had the chance.

        Args:
            active_rules: The rules that could have fired.
            is_selective: Whether the user chose some rules, so that a comment for every rule may be meant for others.
        """
        for (file, line), comment in self._comments.items():
            hidden = self._hidden_rules[file, line]
            if comment.rules is None and not hidden and not is_selective:
                yield Unresolved("this ignore comment hides nothing", file, comment.span, code="ignore")
            for rule in comment.rules or ():
                if rule not in all_rules():
                    advice = f'; perhaps "{meant}"' if (meant := nearest(rule, all_rules())) else ""
                    reason = f'this ignore comment names no rule: "{rule}"{advice}'
                    yield Unresolved(reason, file, comment.span, code="ignore", subject=rule)
                elif rule in active_rules and rule not in hidden:
                    reason = f"this ignore comment hides no {rule} finding"
                    yield Unresolved(reason, file, comment.span, code="ignore", subject=rule)
