"""Changes of text, word by word."""

import re
from difflib import SequenceMatcher

from schemagen.text import CJK, clip

_TOKEN = re.compile(rf"[{CJK}]\s*|[^\s{CJK}]+\s*")
_CONTEXT = 4
# Matching is quadratic, so longer texts are shown as one replacement.
_MAX_TOKENS = 3_000


def word_diff(old: str, new: str) -> str:
    """As git writes it: `kept [-removed-]{+added+} kept`, with long unchanged runs left out."""
    before, after = (_TOKEN.findall(" ".join(text.split())) for text in (old, new))
    if before == after:
        return "only the spacing changed"
    if max(len(before), len(after)) > _MAX_TOKENS:
        return f"[-{clip(''.join(before), 200)}-]{{+{clip(''.join(after), 200)}+}}"
    pieces = []
    matcher = SequenceMatcher(
        None, [token.strip() for token in before], [token.strip() for token in after], autojunk=False
    )
    for operation, start, end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(before[start:end]), "".join(after[new_start:new_end])
        if operation != "equal":
            pieces += [f"[-{removed.strip()}-]" if removed else "", f"{{+{added.strip()}+}}" if added else ""]
            pieces.append(" " if (added or removed).endswith(" ") else "")
            continue
        kept = max(before[start:end], after[new_start:new_end], key=lambda tokens: len(tokens[-1]))
        head, tail = (
            kept[:_CONTEXT] if pieces else [],
            kept[-_CONTEXT:] if (end, new_end) != (len(before), len(after)) else [],
        )
        pieces += kept if len(kept) <= len(head) + len(tail) + 1 else [*head, "... ", *tail]
    return "".join(pieces).strip()
