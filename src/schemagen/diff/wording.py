"""Changes of text, word by word."""

import re
from difflib import SequenceMatcher

from schemagen._util.text import CJK, clip

# A word keeps the space after it.
_WORD = rf"[{CJK}]\s*|[^\s{CJK}]+\s*"
_CONTEXT_WORDS = 4
# Matching is quadratic, so longer texts are shown as one replacement.
_MAX_WORDS = 3_000
_MAX_REPLACEMENT_CHARACTERS = 200


def word_diff(old: str, new: str) -> str:
    """Show a change as git does: `kept [-removed-]{+added+} kept`, with long unchanged runs left out."""
    before, after = (re.findall(_WORD, " ".join(text.split())) for text in (old, new))
    if before == after:
        return "only the spacing changed"
    if max(len(before), len(after)) > _MAX_WORDS:
        removed, added = (clip("".join(words), _MAX_REPLACEMENT_CHARACTERS) for words in (before, after))
        return _replacement(removed=removed, added=added)
    matcher = SequenceMatcher(a=[word.strip() for word in before], b=[word.strip() for word in after], autojunk=False)
    shown = ""
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_words, new_words = before[old_start:old_end], after[new_start:new_end]
        if operation != "equal":
            shown += _replacement(removed="".join(old_words), added="".join(new_words))
            continue
        # The two runs can differ only in the space after the last word.
        kept = max(old_words, new_words, key=lambda words: len(words[-1]))
        is_last = old_end == len(before) and new_end == len(after)
        shown += _context(kept, follows_change=bool(shown), precedes_change=not is_last)
    return shown.strip()


def _replacement(*, removed: str, added: str) -> str:
    shown = f"[-{removed.strip()}-]" if removed else ""
    shown += f"{{+{added.strip()}+}}" if added else ""
    return f"{shown} " if (added or removed).endswith(" ") else shown


def _context(words: list[str], *, follows_change: bool, precedes_change: bool) -> str:
    """The words of an unchanged run that are near a change."""
    head = words[:_CONTEXT_WORDS] if follows_change else []
    tail = words[-_CONTEXT_WORDS:] if precedes_change else []
    return "".join(words if len(words) <= len(head) + len(tail) + 1 else [*head, "... ", *tail])
