"""Names and summaries that do not tell a tool from others. The work stays near linear in the number of tools."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from schemagen._util.text import name_words, words
from schemagen.lint import lexicon
from schemagen.lint.look_alikes import SUMMARY_ALONE, look_alikes, meanings_in
from schemagen.lint.rule import Need, RuleContext, set_rule
from schemagen.model import ToolProblem, ToolSpec

MIN_TOOLS_FOR_A_CONVENTION = 5
MAX_EXCEPTIONS = 2
MAX_CANDIDATES = 20
"""Each tool is compared with a bounded number of others, however many read alike."""
MAX_WORDS_OF_A_SHORT_SUMMARY = 6

_MID_SENTENCE_CAPITAL = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_SAME_FOR_DATA = frozenset({"get", "search", "list", "update"})
_DIRECTIONS = frozenset({"to", "from", "into", "2", "for", "by", "of", "in"})
# These tell a name from an earlier one, and tell a model nothing of when to choose it.
_EDITIONS = frozenset("advanced alt alternative better enhanced improved optimized robust smart".split())
_HINT = 'Merge them, or say in each one\'s "Do not use:" when to use the other.'


@set_rule("warning", needs=[Need.NAME])
def vague_name(context: RuleContext) -> Iterator[ToolProblem]:
    """The name says nothing of what the tool does, or breaks the case convention of its set.

    `order`, `fileOps` and `do_something` match every request or none. A product's own command, such as `hset`, is a
    good name, and so is `order` for a tool whose `action` parameter gives the verb.

    Bad:
        @tool
        def handle_file(path: str): ...

    Good:
        @tool
        def read_file(path: str): ...
    """
    usual_case = _usual_case(context)
    for tool in context.tools:
        case = _case_of(tool.own_name)
        if _says_nothing(tool):
            hint = 'Name the action and its object, as in "read_file".'
            yield ToolProblem(tool, "has a name that does not say what it does", hint)
        elif usual_case and case and case != usual_case:
            hint = f"Write it in {usual_case}, or a model may call it so."
            yield ToolProblem(tool, f"is {case} where the other tools are {usual_case}", hint)


def _says_nothing(tool: ToolSpec) -> bool:
    words = name_words(tool.name)
    if len(words) == 1 and words[0] in (*lexicon.RECORD_NOUNS, "run", "execute"):
        return not any(parameter.name in ("action", "operation", "code", "command") for parameter in tool.parameters)
    is_empty = all(word in lexicon.EMPTY_VERBS or word in lexicon.EMPTY_NOUNS for word in words)
    return bool(words) and (is_empty or (len(words) == 2 and words[0] in ("do", "handle")))


def _case_of(name: str) -> str | None:
    """A name's case convention; None for a single word, which fits any."""
    if "_" in name:
        return "snake_case"
    if "-" in name:
        return "kebab-case"
    return "camelCase" if re.search("[a-z][A-Z]", name) else None


def _usual_case(context: RuleContext) -> str | None:
    """The convention that all but a very few of the names follow. The tools of a library need not share one."""
    if context.is_library:
        return None
    cases = Counter(case for tool in context.tools if (case := _case_of(tool.own_name)))
    for case, followers in cases.most_common(1):
        if followers >= MIN_TOOLS_FOR_A_CONVENTION and cases.total() - followers <= MAX_EXCEPTIONS:
            return case
    return None


class _Summary(NamedTuple):
    """All of a tool that its likeness depends on."""

    name: str
    text: str
    meanings: frozenset[str]


def _may_be_confused(first: ToolSpec, second: ToolSpec, context: RuleContext) -> bool:
    """Whether a model sees both tools, and neither names the other."""
    if first.name == second.name or not context.may_be_sent_together(first, second):
        return False
    return not mentions(first, second) and not mentions(second, first)


def mentions(tool: ToolSpec, other: ToolSpec) -> bool:
    return re.search(rf"(?<![A-Za-z0-9]){re.escape(other.own_name)}(?![A-Za-z0-9_])", tool.text()) is not None


@set_rule("warning", needs=[Need.NAME, Need.TEXT])
def similar_names(context: RuleContext) -> Iterator[ToolProblem]:
    '''Two names mean the same, and neither tool says when to use the other.

    A model chooses between `get_user` and `fetch_user` by chance. So it does between a name and its editions, such
    as `get_user_enhanced` and `get_user_v2`.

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
        alike = by_meaning.setdefault(_meaning_of_name(tool.name), [])
        for other in alike[:MAX_CANDIDATES]:
            if _may_be_confused(other, tool, context):
                message = f'reads like "{other.name}", and neither says when to use the other'
                yield ToolProblem(tool, message, _HINT, subject=other.name)
                break
        alike.append(tool)


def _meaning_of_name(name: str) -> tuple[str, ...]:
    """A name's words, one for each meaning. Order matters only where it gives a direction, as in `json_to_csv`."""
    meanings = [lexicon.SYNONYMS.get(word, word) for word in name_words(re.sub(r"(?<=[a-z])(?:[_-]v|V)\d$", "", name))]
    if len(meanings) > 1 and meanings[-1] in _EDITIONS:
        del meanings[-1]
    # To get or change a thing's data is to get or change the thing. With any other verb, they are two things.
    if len(meanings) > 2 and meanings[-1] == "info" and not _SAME_FOR_DATA.isdisjoint(meanings):
        del meanings[-1]
    if len(meanings) == 2:
        meanings.sort()
    return tuple(meanings)


@set_rule("warning", needs=[Need.NAME, Need.TEXT])
def similar_descriptions(context: RuleContext) -> Iterator[ToolProblem]:
    '''Two summaries say nearly the same, and neither tool says when to use the other.

    Summaries are compared by their words, and Chinese by its characters. `similarity` is the share that they
    must have in common. Summaries that differ in the word that matters ("of a user", "of a role") are not reported,
    and neither are tools whose next paragraphs differ.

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
    similarity = context.thresholds.similarity
    tools = context.tools
    summaries = [_summary_of(tool.name, tool.summary()) for tool in tools]
    for position, nearest in enumerate(look_alikes(tools, limit=3, by=SUMMARY_ALONE, encounters=2 * MAX_CANDIDATES)):
        tool = tools[position]
        for earlier in sorted(each.position for each in nearest if each.position < position):
            other = tools[earlier]
            if not _read_alike(summaries[position], summaries[earlier], similarity):
                continue
            if _may_be_confused(other, tool, context) and not _go_on_differently(tool, other, similarity):
                message = f'is described like "{other.name}", and neither says when to use the other'
                yield ToolProblem(tool, message, _HINT, subject=other.name)
                break


def _go_on_differently(first: ToolSpec, second: ToolSpec, similarity: float) -> bool:
    """Whether both tools have a second paragraph, and those tell them apart. The first may be a shared notice."""
    one, other = _second_paragraph(first), _second_paragraph(second)
    if not one or not other:
        return False
    return not _read_alike(_summary_of(first.name, one), _summary_of(second.name, other), similarity)


def _second_paragraph(tool: ToolSpec) -> str:
    prose = [passage.text for passage in takewhile(lambda passage: not passage.heading, tool.description)]
    _, _, after_the_first = "\n\n".join(prose).partition("\n\n")
    return after_the_first.partition("\n\n")[0]


@lru_cache(maxsize=4096)  # An editor has a whole set judged again after every key.
def _summary_of(name: str, text: str) -> _Summary:
    return _Summary(name, text, frozenset(meanings_in(text)))


def _read_alike(first: _Summary, second: _Summary, similarity: float) -> bool:
    shared = first.meanings & second.meanings
    if not shared or 2 * len(shared) < similarity * (len(first.meanings) + len(second.meanings)):
        return False
    return not _differ_to_the_point(first, second)


@lru_cache(maxsize=4096)
def _differ_to_the_point(first: _Summary, second: _Summary) -> bool:
    """Whether the little that differs between two summaries is what sets the tools apart."""
    has_same_stems = list(map(lexicon.stem, name_words(first.name))) == list(map(lexicon.stem, name_words(second.name)))
    if has_same_stems and words(first.text) != words(second.text):
        return True  # One is for one thing and the other for many, as both their names and their summaries say.
    first_name, second_name = (
        lexicon.content_words(" ".join(name_words(each.name)), lexicon.GRAMMAR) for each in (first, second)
    )
    differing = first.meanings ^ second.meanings
    is_reversed = _meaning_of_name(first.name) != _meaning_of_name(second.name) and first_name == second_name
    if is_reversed and all(_DIRECTIONS.intersection(name_words(each.name)) for each in (first, second)):
        return True  # `pdf_to_image` and `image_to_pdf`.
    if first_name == second_name and meanings_in(first.text) != meanings_in(second.text) and not differing:
        return len(first_name) > 2  # "Plans for a rule" and "rules for a plan".

    swap_a_word = bool(first.meanings - second.meanings and second.meanings - first.meanings)
    names_swap_a_word = bool(first_name & second_name and first_name - second_name and second_name - first_name)
    if swap_a_word and names_swap_a_word:
        return True  # This holds in any language.
    if differing and (first_name - second_name) & first.meanings and (second_name - first_name) & second.meanings:
        return True  # Each summary has its own name's word, as those of `reply_to_post` and `reply_to_comment` do.

    if differing and (first_name < second_name or second_name < first_name):
        return True  # One name narrows the other, as "order items" does "orders", whatever the summaries' language.

    proper_nouns = _MID_SENTENCE_CAPITAL.findall(f"{first.text}.{second.text}")
    telling_words = (first_name ^ second_name) | lexicon.content_words(" ".join(proper_nouns)) | lexicon.CONTRASTS
    telling_words |= _qualifiers(first, first_name) | _qualifiers(second, second_name)
    return not differing.isdisjoint(telling_words)


def _qualifiers(summary: _Summary, name_meanings: set[str]) -> set[str]:
    """The words that narrow a summary's subject: any in a short one, else those such as "model" in "asset model"."""
    if not summary.text.isascii():
        return set()
    meanings = meanings_in(summary.text)
    if len(meanings) <= MAX_WORDS_OF_A_SHORT_SUMMARY:
        return set(meanings)
    neighbours = pairwise(map(lexicon.meaning_of, words(summary.text)))
    return {second for first, second in neighbours if first in name_meanings}
