"""Tools that a model could take for one another. The work stays near linear in the number of tools."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Set

from schemagen.lint.lexicon import CHINESE_SYNONYMS, CONTRASTS, GRAMMAR, SYNONYMS, content_words
from schemagen.lint.rule import RuleContext, warning
from schemagen.model import ToolSpec
from schemagen.model.problems import ToolProblem
from schemagen.text import name_words

# Each tool is compared with a bounded number of others, however many read alike.
_MAX_CANDIDATES = 20
_MID_SENTENCE_CAPITAL = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_HINT = 'Merge them, or say in each one\'s "Do not use:" when to use the other.'


def _are_told_apart(context: RuleContext, first: ToolSpec, second: ToolSpec) -> bool:
    def mentions(tool: ToolSpec, other: ToolSpec) -> bool:
        name = other.own_name
        return re.search(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9_])", tool.text()) is not None

    is_unread = first.text_unread or second.text_unread
    return first.name == second.name or is_unread or mentions(first, second) or mentions(second, first)


@warning
def similar_names(context: RuleContext) -> Iterator[ToolProblem]:
    '''Two names mean the same, and neither tool says when to use the other.

    A model chooses between `get_user` and `fetch_user` by chance.

    Bad:
        @tool
        def get_user(user_id: int):
            """Look up an account."""

        @tool
        def fetch_user(email: str):
            """Download a public profile."""

    Good:
        @tool
        def get_user(user_id: int):
            """Look up an account. For a public profile, use `fetch_user`."""

        @tool
        def fetch_user(email: str):
            """Download a public profile."""
    '''
    by_meaning: dict[tuple[str, ...], list[ToolSpec]] = {}
    for tool in context.tools:
        alike = by_meaning.setdefault(_meaning_of(tool.name), [])
        if other := next(
            (other for other in alike[:_MAX_CANDIDATES] if not _are_told_apart(context, other, tool)), None
        ):
            message = f'reads like "{other.name}", and neither says when to use the other'
            yield ToolProblem(tool, message, _HINT, subject=other.name)
        alike.append(tool)


def _meaning_of(name: str) -> tuple[str, ...]:
    """Order matters only where it gives a direction, as in `json_to_csv`."""
    meanings = [SYNONYMS.get(word, word) for word in name_words(name)]
    if len(meanings) > 2 and meanings[-1] == "info":
        del meanings[-1]
    return tuple(sorted(meanings) if len(meanings) == 2 else meanings)


@warning
def similar_descriptions(context: RuleContext) -> Iterator[ToolProblem]:
    '''Two summaries say nearly the same, and neither tool says when to use the other.

    Summaries are compared by their words, and Chinese by its characters. `similarity` is the share that they
    must have in common. Summaries that differ in the word that matters ("of a user", "of a role") are not reported.

    Bad:
        @tool
        def search_docs(query: str):
            """Search the company's knowledge base for matching articles."""

        @tool
        def ask_wiki(query: str):
            """Search the company's knowledge base for matching articles."""

    Good:
        @tool
        def search_docs(query: str):
            """Search the published product manuals."""

        @tool
        def ask_wiki(query: str):
            """Search the staff's internal notes."""
    '''
    features = [_features(tool.summary()) for tool in context.tools]
    frequency = Counter(feature for own in features for feature in own)
    least_shared = context.thresholds.similarity / (2 - context.thresholds.similarity)
    by_feature: dict[str, list[int]] = {}
    for index, (tool, own) in enumerate(zip(context.tools, features, strict=True)):
        # Two sets that overlap enough must share one of their rarest features.
        rarest = sorted(own, key=lambda feature: (frequency[feature], feature))
        rarest = rarest[: len(own) - math.ceil(least_shared * len(own) - 1e-9) + 1]
        candidates = dict.fromkeys(other for feature in rarest for other in by_feature.get(feature, ()))
        for position in list(candidates)[:_MAX_CANDIDATES]:
            other, theirs = context.tools[position], features[position]
            is_alike = 2 * len(own & theirs) >= context.thresholds.similarity * (len(own) + len(theirs))
            if (
                is_alike
                and not _differ_to_the_point(tool, other, own - theirs, theirs - own)
                and not _are_told_apart(context, other, tool)
            ):
                message = f'is described like "{other.name}", and neither says when to use the other'
                yield ToolProblem(tool, message, _HINT, subject=other.name)
                break
        for feature in rarest:
            if len(earlier := by_feature.setdefault(feature, [])) < _MAX_CANDIDATES:
                earlier.append(index)


def _features(text: str) -> frozenset[str]:
    for word, meaning in CHINESE_SYNONYMS.items() if not text.isascii() else ():
        text = text.replace(word, meaning)
    return frozenset(content_words(text, GRAMMAR))


def _differ_to_the_point(first: ToolSpec, second: ToolSpec, only_first: Set[str], only_second: Set[str]) -> bool:
    """Whether a word that only one summary has is what sets the tools apart: a contrast, a product or their names."""
    ours, theirs = (content_words(" ".join(name_words(tool.name)), GRAMMAR) for tool in (first, second))
    if only_first and only_second and ours & theirs and ours - theirs and theirs - ours:
        return True  # The summaries swap a word just as the names do, in whatever language.
    proper_nouns = content_words(" ".join(_MID_SENTENCE_CAPITAL.findall(f"{first.summary()}.{second.summary()}")))
    return not (only_first | only_second).isdisjoint({*(ours ^ theirs), *proper_nouns, *CONTRASTS})
