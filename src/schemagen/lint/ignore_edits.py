"""The edit that hides one finding with an ignore comment."""

import io
import tokenize

from schemagen.lint.edits import SourceText, TextEdit
from schemagen.lint.ignores import ignore_comments
from schemagen.model import Finding


class IgnorePlanner:
    """Finds where comments can go in one file, which must parse."""

    def __init__(self, source: SourceText) -> None:
        self._source = source
        text = "".join(source.line(number) + "\n" for number in range(1, len(source.lines) + 1))
        self._comments = {comment.span.line: comment for comment in ignore_comments(text)}
        # A line that ends inside a string, or with a backslash, has no such token and can take no comment.
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        self._open_lines = {token.start[0] for token in tokens if token.type in (tokenize.NEWLINE, tokenize.NL)}

    def edit_for(self, finding: Finding) -> TextEdit | None:
        """Add the finding's rule to a comment on its own line, else on the `def`. None if no line can take it."""
        if finding.rule == "unused-ignore":
            return None
        usable = [line for line in finding.comment_lines if line in self._open_lines]
        preferred = [finding.line]
        if finding.tool_key:
            preferred.append(finding.tool_key.line)
        for line in (*preferred, *usable):
            if line in usable:
                return self._edit_on(line, finding.rule)
        return None

    def _edit_on(self, line: int, rule: str) -> TextEdit:
        text = self._source.line(line)
        comment = self._comments.get(line)
        if comment is None:
            return TextEdit(self._source.offset(line, len(text.rstrip())), f"  # schemagen: ignore[{rule}]")
        end = len(text[: comment.span.end_column - 1].removesuffix("]").rstrip(", "))
        if comment.rules:
            return TextEdit(self._source.offset(line, end), f", {rule}")
        return TextEdit(self._source.offset(line, end), rule)
