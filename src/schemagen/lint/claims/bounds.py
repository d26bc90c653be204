"""The range that a number's text states, and the one that its schema enforces."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from schemagen.json_schema.walk import is_number
from schemagen.lint.claims.defaults import is_stand_in
from schemagen.lint.claims.sentences import NUMBER, before_any_list, parse_number, words_after, words_before
from schemagen.lint.parameter import ToolParameter
from schemagen.model import Schema

# A number that goes on, as in a date, a size such as 10MB, or 1.2.3, is no bound.
_END = r"(?![\d%A-Za-z_]|[-.,:/^*]\d| ?(?:[KMG]i?B|[mb]illion)\b)"
_START = r"(?<![\w.:/^*-])"
_LOW, _HIGH = rf"(?P<low>{NUMBER})", rf"(?P<high>{NUMBER})"
_RANGE = (
    rf"(?i)(?:(?:from |range:? )?{_START}{_LOW}(?: ?(?:[-–~～]|\.\.\.?|到|至) ?| to | through )"
    rf"|between (?P<from>{NUMBER}) and )"
    rf"{_HIGH}{_END}"
)
_INTERVAL = rf"(?i)(?:\bin|\brange:?|\bwithin) \[{_LOW}, ?{_HIGH}\]"
_UPPER = (
    rf"(?i)(?:\b(?:max(?:imum)?\.?(?: value| allowed)?(?: is| of|:| ?=)?|at most|up to|no more than|must not exceed)"
    rf"|<=|≤|最大值?[为是:：]?|最多|上限[为是:：]?) ?{_HIGH}{_END}"
)
_LOWER = (
    rf"(?i)(?:(?:\bminimum|(?<=[(,;] )min|(?<=\()min)(?: value)?(?: is| of|:| ?=)?"
    rf"|\bmust be (?:at least|>=)|最小值?[为是:：]?) ?"
    rf"{_LOW}{_END}"
)
# Advice is no bound, and neither is a limit that the text says the function applies by itself.
_NOT_A_LIMIT = (
    r"(?i)\b(?:typical(?:ly)?|usual(?:ly)?|recommend(?:ed)?|suggested|normally|good|best|ideal(?:ly)?|common(?:ly)?"
    r"|often|roughly|approx\w*|try|works?|examples?|e\.g|such as|like|clamp\w*|cap(?:s|ped)?|sweet|reasonable"
    r"|sensible)\b|\b(?:high|low|larg|small|bigg|long|short)(?:e|er)? (?:values?|numbers?)\b|建议|推荐|例如|通常"
)
_LEADS_TO_A_LIMIT = (
    r"(?is)(?:default|optional|required).*[(,;] ?"
    r"|(?:\W|\b(?:the|it|this|must|has|to|should|can|be|is|are|a|an|in|valid|allowed|accepted|accepts"
    r"|supported|values?|ranges?|integer|number|float)\b)*+"
)
# A range that holds only in some cases, that is one band of a scale, or that is a rate, is no bound either.
_HAS_CONDITION = (
    r"(?i) ?(?:for|when|if|unless|per|is|are|means?|[=:→]|->|\w+ (?:per|an?) (?:second|minute|hour|day|week|month))"
    r"(?![a-z])"
)
_SPECIAL_VALUE = rf"{_START}({NUMBER})(?: ?[=:]| (?:for|to|means?|disables?|is)\b)|\b(?:or|use) ({NUMBER})"


class StatedRange(NamedTuple):
    words: str
    low: float | None
    high: float | None

    def holds(self, number: float) -> bool:
        return (self.low is None or number >= self.low) and (self.high is None or number <= self.high)


@lru_cache(maxsize=4096)  # The source reader asks, and then the rule.
def stated_range(text: str) -> StatedRange | None:
    """The one range that a text gives for its number. None if it gives several, or values outside it."""
    text = before_any_list(text)
    if not re.search(r"\d", text):
        return None
    candidates = (match for pattern in (_RANGE, _INTERVAL, _UPPER, _LOWER) for match in re.finditer(pattern, text))
    matches = list(filter(_is_a_limit_of_the_parameter, candidates))
    if not matches or any(re.match(_HAS_CONDITION, words_after(match)) for match in matches):
        return None
    ends = [(end, parse_number(number)) for match in matches for end, number in match.groupdict().items() if number]
    lows = {number for end, number in ends if end in ("low", "from")}
    highs = {number for end, number in ends if end == "high"}
    if len(lows) > 1 or len(highs) > 1:
        return None
    found = StatedRange(_words_of(matches), low=min(lows, default=None), high=min(highs, default=None))
    if lows and highs and min(lows) >= min(highs):
        return None
    special_values = [parse_number(first or second) for first, second in re.findall(_SPECIAL_VALUE, text)]
    return found if all(map(found.holds, special_values)) else None


def _is_a_limit_of_the_parameter(match: re.Match[str]) -> bool:
    """Whether a range is not advice, and not about something else that a later sentence speaks of."""
    before = words_before(match)
    if re.search(_NOT_A_LIMIT, f"{before} {words_after(match)}"):
        return False
    is_in_first_sentence = len(before) == match.start()
    return is_in_first_sentence or re.fullmatch(_LEADS_TO_A_LIMIT, before) is not None


def _words_of(matches: list[re.Match[str]]) -> str:
    """The words of a whole range or, without one, those of its ends in the order of the text."""
    if matches[0].re.pattern in (_RANGE, _INTERVAL):
        return matches[0][0]
    return ", ".join(dict.fromkeys(match[0] for match in sorted(matches, key=re.Match.start)))


def unenforced_range(parameter: ToolParameter) -> StatedRange | None:
    """The range that a number's text states, if its schema has another or none."""
    if len(parameter.branches) != 1 or not parameter.types <= {"integer", "number"}:
        return None
    schema = parameter.branches[0]
    stated = stated_range(parameter.text)
    if stated is None or "enum" in schema:
        return None
    default = parameter.schema.get("default")
    if is_stand_in(default) and isinstance(default, int | float) and not stated.holds(default):
        return None  # A bound would refuse the value that stands for "not given".
    enforced = enforced_range(schema)
    return None if stated.low in (None, enforced.low) and stated.high in (None, enforced.high) else stated


def enforced_range(schema: Schema) -> StatedRange:
    """The range that a number's schema allows."""
    step = 1 if schema["type"] == "integer" else 0
    low = _bound(schema, "minimum", "exclusiveMinimum", step)
    high = _bound(schema, "maximum", "exclusiveMaximum", -step)
    if low is None:
        words = f"any {schema['type']}" if high is None else f"{format_number(high)} or less"
    else:
        words = f"{format_number(low)} or more" if high is None else f"{format_number(low)} to {format_number(high)}"
    return StatedRange(words, low, high)


def format_number(number: float) -> str:
    """A number as a person would write it: 100, not 100.0."""
    return str(number).removesuffix(".0")


def _bound(schema: Schema, inclusive: str, exclusive: str, step: int) -> float | None:
    """The last value that is allowed."""
    is_open = is_number(schema.get(exclusive)) and math.isfinite(schema[exclusive])
    end: float | None = schema[exclusive] + step if is_open else schema.get(inclusive)
    return end
