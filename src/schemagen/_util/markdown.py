"""Users' text in Markdown, where it must never become a link, an image, HTML, a mention or a table's edge."""

import re

from schemagen._util.text import printable

_SPECIAL = re.compile(r"[\\`*_{}\[\]<>|~&!#$]")
# GitHub makes links and mentions of these even when their punctuation is escaped.
_LINK_LIKE = re.compile(r"@|://|www\.|#\d", re.IGNORECASE)


def code_span(text: str) -> str:
    """Text as code on one line, fit for a table's cell too."""
    if not text:
        return ""
    # A table takes one backslash off before a bar, and a backslash before that would undo it.
    escaped = printable(text).replace("\\|", "\\ |").replace("|", "\\|")
    fence = _fence_for(text, shortest=1)
    return f"{fence} {escaped} {fence}" if len(fence) > 1 else f"{fence}{escaped}{fence}"


def code_block(text: str, language: str = "text") -> str:
    """Text with its own line breaks, in a fence that it cannot close."""
    fence = _fence_for(text, shortest=3)
    lines = [printable(line.expandtabs()) for line in text.splitlines()]
    return "\n".join([fence + language, *lines, fence])


def plain_text(text: str) -> str:
    """Text as ordinary words on one line, fit for a table's cell too."""
    return " ".join(map(_plain_word, text.split()))


def _plain_word(word: str) -> str:
    return code_span(word) if _LINK_LIKE.search(word) else _SPECIAL.sub(r"\\\g<0>", printable(word))


def _fence_for(text: str, *, shortest: int) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(shortest, longest_run + 1)
