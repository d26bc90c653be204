"""The closed list of values that a text gives for a string."""

import re
from collections.abc import Iterator
from functools import lru_cache

from schemagen._util.text import name_words, words
from schemagen.lint.claims.sentences import MAX_JUDGED_CHARACTERS, words_before
from schemagen.lint.lexicon import last_word
from schemagen.lint.parameter import ToolParameter

_ASIDE = r"(?: \([^()]{1,60}\))?"
_QUOTED = rf"""["'`][\w .+-]{{1,60}}["'`]{_ASIDE}"""
_BARE = rf"""["'`]?[\w.+-]{{1,60}}+["'`]?{_ASIDE}"""
_WORD = r"[\w-]++(?:\.\w++)*+"
_SEPARATOR = r"(?:\s*[,|/、，]\s*(?:or\s|and\s)?|\sor\s| ?或 ?)"
_LIST_END = r"(?=\s*(?:[\])}.。;\n]|, default|$))"

# Each of these says by itself that the list is whole.
_ANNOUNCED = (
    r"(?i)(?:\b(?:one of|options?(?: are)?|choices|(?:valid|allowed|possible|supported) (?:values|options)(?: are)?"
    r"|allowed(?=:))\b|可选值?[为有是]?|取值[为有是]?|只能是)"
    rf"\s*[:：]?\s*[\[({{]?(?P<values>{_BARE}(?:{_SEPARATOR}{_BARE})+){_LIST_END}"
)
_BULLETED = r"(?i)(?:one of|options|values)[^\n]{0,20}:(?P<values>(?:\n *[-*] .+(?:\n {2,}[^-*\s].*)*){2,})"
_BULLET_VALUE = r"""\n *[-*] \**(?:(?P<quote>["'`])(?P<quoted>[^"'`\n]+)(?P=quote)|["'`*]*(?P<bare>[\w.+-]+))"""
_QUOTED_CHOICE = (
    r"(?i)(?:^|[:(—–-] ?|(?<![\"'`)]), |either |must be |can be |[.] )"
    rf"(?P<values>{_QUOTED}(?:,\s{_QUOTED})*,?\sor\s{_QUOTED}|(?<![.,] ){_QUOTED}(?:(?:, | ?\| ?){_QUOTED}){{2,}}"
    rf"|(?<=\(){_QUOTED}, {_QUOTED}(?=\)))"
    r"(?=\s*(?:[).;\n]|$))"
)
_PIPED = rf"(?:^|(?<=[ (]))(?P<values>{_WORD}{_ASIDE}(?: ?\| ?{_WORD}{_ASIDE}){{2,}})(?=[.)]|$)"
_DEMANDED = rf"(?i)(?:either|must be) (?P<values>{_WORD}(?:, {_WORD})*,? or {_WORD})(?=\.|$)"
# Bare words after a colon or in brackets are as often a description, or samples.
_LOOSE = (
    r"(?:^|\(|: |[Cc]an be )"
    rf"(?P<values>{_WORD}(?:(?:, {_WORD})*,? or {_WORD}|(?:, {_WORD}){{2,}}|(?:/{_WORD})+))(?=[.)]|$)"
)
_OR_NONE = r",? or (?:None|null|empty)\b(?: (?:for|to)\b[\w ]{1,30})?"
# The values are samples, or several may be given at once.
_OPEN_LIST = (
    r"(?i)\bcommon\b|e\.g\b|\bfor example|\bexamples?\b|such as|\blike\b|\betc\b|\.\.|…|\bYYYY|<\w+>|separated"
    r"|\bJSON (?:string|array|list)"
    r"|\bor\s+(?:an?|any|other|custom|your)\b"
    r"|\bany (?:other|format|type|kind)\b|\blist of\b|\bone or more\b|\bcombin|例如|等(?![待级于])"
    r"|\bnatural language|\bfree[ -](?:text|form)|\b(?:ex|ej|eg|z\. ?B|напр|vd)[.:]|\b(?:e[xj]empl[eo]|beispiel)"
    r"|например|наприклад|ví dụ|比如|如[:：]|例[:：えば]|など|예[:：시]"
)
_CATEGORIES = frozenset(
    "action algorithm align alignment axis category direction format frequency granularity kind level method mode "
    "operation operator order orientation period position priority role scope severity side sort state status "
    "strategy style theme type unit visibility way".split()
)
# These have more values than a text would list, so only a list that says that it is whole counts.
_OPEN_NOUNS = frozenset(
    "content country currency dir directory file filename folder id lang language locale path query text url".split()
)
_CLOSED_NAMES = frozenset(
    {"priority", "severity", "sort_order", "sort_direction", "order_direction", "log_level", "http_method"}
)


def unenforced_values(parameter: ToolParameter) -> tuple[str, ...] | None:
    """The only values of a parameter that takes any text. Empty if only its name says that they are few."""
    if len(parameter.branches) != 1 or parameter.types != {"string"}:
        return None
    if parameter.branches[0].keys() & {"enum", "pattern", "format"}:
        return None
    # On a line such as "role: Its role. format: modern/commander.", the list is another parameter's.
    labels = (label for label in re.finditer(r"[.;,] (\w+):", parameter.text) if label[1] != parameter.name)
    ends = (label.start(1) for label in labels if any(each.name == label[1] for each in parameter.tool.parameters))
    own_text = parameter.text[: next(ends, None)]
    if values := listed_values(own_text, parameter.spec.key, str(parameter.schema.get("default") or "")):
        return values
    if "_".join(name_words(parameter.spec.key)) not in _CLOSED_NAMES or re.search(_OPEN_LIST, parameter.text):
        return None
    if not {"name", "id"}.isdisjoint(words(parameter.text)):
        return None  # "The priority's name" is looked up among those that a site has set up.
    return ()


@lru_cache(maxsize=4096)  # The source reader asks, and then the rule.
def listed_values(text: str, name: str, default: str) -> tuple[str, ...]:
    """The values that the text of the parameter `name` lists as its only ones; empty if it lists none."""
    if not re.search(r"[,|/、，或\n]", text) and "or" not in text.split():
        return ()
    text = re.sub(_OR_NONE, "", text[:MAX_JUDGED_CHARACTERS])
    for values in _lists_in(text, last_word(name), default):
        has_default = not default or default.casefold() in map(str.casefold, values)
        # A list that holds the name is one of parameters, as in "one of id or url".
        if len(values) > 1 and name not in values and has_default and not re.search(_OPEN_LIST, text):
            return tuple(values)
    return ()


def _lists_in(text: str, noun: str, default: str) -> Iterator[list[str]]:
    """The lists that may be the values of a parameter whose name ends in `noun`, the surest first."""
    # The patterns are slow, and most texts lack a character that they need.
    for pattern, needed in ((_ANNOUNCED, ""), (_QUOTED_CHOICE, "[\"'`]"), (_PIPED, r"\|")):
        if re.search(needed, text) and (match := re.search(pattern, text)):
            yield _split(match["values"])
    if "\n" in text and (match := re.search(_BULLETED, text)):
        items = re.finditer(_BULLET_VALUE, match["values"])
        yield [item["quoted"] or item["bare"] for item in items if item["bare"] != "None"]
    if noun in _OPEN_NOUNS:
        return
    if match := re.search(_DEMANDED, text):
        yield _split(match["values"])
    if match := re.search(_LOOSE, text):
        values = _split(match["values"])
        # The formats of an address are not its values.
        is_announced = last_word(words_before(match)) in _CATEGORIES - {"format"}
        if default in values or noun in _CATEGORIES or is_announced:
            yield values


def _split(written: str) -> list[str]:
    without_asides = re.sub(r" \([^()]*\)", "", written)
    values = [value.strip("\"'`").removesuffix(".") for value in re.split(_SEPARATOR, without_asides)]
    return [value.strip("\"'`") for value in values if value]
