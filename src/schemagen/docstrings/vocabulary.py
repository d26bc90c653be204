"""The words with which people introduce each part of a docstring. A new spelling or language is a new row."""

import re
import unicodedata
from functools import cache, lru_cache

from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR

ATTRIBUTES = "attributes"
REFERENCE = "reference"
"""A standard section that guides nobody, such as Returns. It ends the section before it."""
REMARK = "remark"
"""A standard section whose sentences may hold guidance, such as Notes."""

_DO_NOT = r"(?:do not|don['’]?t|never)"
_IT = r"(?:it|this(?: tool| function| method)?)"
_THIS = rf"(?:{_IT}|the \S+ tool|`\w+`|\w+_\w+)"

# Each pattern matches a whole heading, in lower case and without its markup.
HEADINGS = {
    DO_NOT_USE: (
        r"when (?:not to|to not|to avoid|(?:you )?should(?: you)? not)(?: use| call| using)?(?: .*)?",
        rf"{_DO_NOT} (?:use|call)(?: {_THIS})?(?: for| when| if| to)?",
        r"do-not-use|not (?:suitable |intended |meant )?for",
        rf"avoid(?: using)?(?: {_THIS})?(?: for| when| if)?",
        rf"skip(?: {_THIS})? (?:when|if|for)",
        r"不要用于|不适用(?:于|场景|情况)?|何时不(?:要)?(?:使)?用|(?:不要|请勿|禁止)使用",
        r"không (?:nên )?(?:sử )?d[ùụ]ng(?: khi| cho| để)?|khi nào không (?:nên )?(?:sử )?d[ùụ]ng",
        r"не використову(?:й|йте|вати)(?: для|,? коли)?|коли не використовувати",
    ),
    USE_FOR: (
        r"when (?:to|(?:you )?should(?: you)?) (?:use|call)(?: .*)?",
        rf"(?:use|call)(?: {_THIS})? (?:to|for|when|if)",
        r"use-for|used for|(?:common |typical |example )?use[ -]cases?|(?:useful|best|ideal|good) (?:for|when)",
        r"适用(?:场景|于|情况)|使用场景|何时使用|用于",
        r"(?:sử )?d[ùụ]ng (?:khi|cho|để)|khi nào (?:nên )?(?:sử )?d[ùụ]ng",
        r"використову(?:й|йте|вати)(?: для|,? коли)|коли використовувати",
    ),
    EXAMPLES: (
        r"(?:usage |code )?examples?(?: usages?| calls?| of use)?(?: #?\d+\b.*| ?\(.*\)| [-–—] .*)?",
        r"sample (?:usage|calls?)",
        r"(?!.*\b(?:for|an?|the|bad|wrong|incorrect|invalid|output|response|result|return)\b)(?:[\w-]+ ){1,3}examples?",
        r"(?:使用|调用)?(?:示例|例子) ?\d*",
        r"ví dụ(?: \d+)?",
        r"приклади?(?: використання| \d+)?",
    ),
    ARGS: (
        r"(?:keyword |other |optional |required |input )?(?:args?|arguments?|params?|parameters?)|kwargs",
        r"参数(?:说明)?",
        r"tham số",
        r"параметри|аргументи",
    ),
    ATTRIBUTES: (r"attributes|fields|members|values|属性|thuộc tính|атрибути",),
    SUMMARY: (r"summary|description|purpose|overview|功能|描述|mô tả|опис",),
    REFERENCE: (
        r"returns?|yields?|raises?|throws|warns|exceptions|see also|references",
        r"返回值?|异常|trả về|повертає",
    ),
    REMARK: (r"notes?|warnings?|important|usage(?: tips| notes)?|tips?|注意|lưu ý|примітка",),
}

_OTHER_TOOL = r"(?:the )?(?P<tool>`+[\w.-]+(?:\(\))?`+|['\"]?[a-z]\w*_\w+['\"]?|\w+(?= tool\b)|(?-i:[a-z]+[A-Z]\w+))"

# Each pattern matches the start of a sentence, in which the tool's own name has become "it".
SENTENCE_OPENINGS = {
    DO_NOT_USE: (
        rf"(?:please )?{_DO_NOT} (?:use|call)\b(?: {_THIS})?(?: for| when| if| to)?",
        r"(?:this (?:tool )?is )?not (?:suitable |intended |meant )?for\b",
        rf"avoid (?:using|calling) {_IT}\b|skip {_IT} (?:when|if|for)\b|when not to use\b",
        r"不要用于|不适用|何时不用|(?:不要|请勿|禁止)(?:使用|调用)",
        r"không (?:nên )?(?:sử )?d[ùụ]ng\b",
        r"не використову(?:й|йте|вати)\b",
    ),
    USE_FOR: (
        rf"(?:only |always )?use(?: {_IT})?(?: only)? (?:to|when|whenever|if|for|before|after)\b",
        rf"(?:always )?use {_IT} instead of\b",
        r"(?:only |always )?call (?:it|this(?: tool| function)?) (?:to|when|whenever|if|for|before|after|first)\b",
        rf"(?:{_IT}(?: is|['’]s) )?(?:\w+ly )?(?:useful|ideal|best) (?:for|when)\b|when to use\b",
        r"适用(?:场景|于)|何时使用|用于|当(?=.{1,200}?时[,，]?\s*(?:请|应|可以?)?(?:调|使用))",
        r"(?:sử )?d[ùụ]ng (?:khi|cho|để)\b",
        r"використову(?:й|йте|вати)(?: для|,? коли)\b",
    ),
    EXAMPLES: (r"(?:examples?|example usage|示例|例子|ví dụ|приклади?) ?[:：]",),
}

# Sentences that send the model to another tool, and so say when not to use this one. A first step does not.
REDIRECTIONS = (
    rf"(?:for|to|if|when) .{{1,200}}?, (?:please )?(?:use|call) (?>{_OTHER_TOOL})(?!.*\b(?:first|before|then|and)\b)",
    rf"(?:.{{0,200}}?[ ,(])?(?:use|call) {_OTHER_TOOL}(?:\(\))?(?: tool)? instead\b",
)

_PLACEHOLDER = re.compile(
    r" *(?:`{3,}|~{3,})\w*|"  # The edge of a fence, with its language.
    r"[\W\d_]*+(?:(?i:todo|tbd|fixme|xxx)\W*"
    r"|(?:TODO|TBD|FIXME)(?:\s*[:：(\-–—]|\s+(?i:add|describe|document|explain|fill|say|write)\b).*)"
)
_EXAMPLE_SUBTITLE = re.compile(r"[\d(\-–—].*[^\W\d]|\w(?<!usage)(?<!code) example", re.IGNORECASE)
_HEADING_SUBJECT = re.compile(rf"when .*(?:use|call|using) (?!{_THIS}\W*$)", re.IGNORECASE)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_DECORATION = re.compile(r"^[\W_]+")


def is_placeholder(text: str) -> bool:
    """Whether a text says nothing yet: it has no word, or each of its lines is a TODO."""
    return all(map(_PLACEHOLDER.fullmatch, filter(_LETTER_OR_DIGIT.search, text.split("\n"))))


@lru_cache(maxsize=4096)
def only_names_a_section(title: str) -> bool:
    """False for a heading that says something itself, such as "Example 2 - by date" or "Do not use it twice"."""
    role = role_of_title(title)
    if role == EXAMPLES:
        return _EXAMPLE_SUBTITLE.search(title) is None
    return not title or (role is not None and _HEADING_SUBJECT.match(title) is None)


def normal_title(title: str) -> str:
    return " ".join(unicodedata.normalize("NFC", title).casefold().strip(" :：?*_#").split())


@lru_cache(maxsize=4096)
def role_of_title(title: str) -> str | None:
    normal = _DECORATION.sub("", normal_title(title))
    return next((role for role in HEADINGS if _heading_pattern(role).fullmatch(normal)), None)


@cache
def _heading_pattern(role: str) -> re.Pattern[str]:
    return re.compile("|".join(HEADINGS[role]))


@cache
def opening_pattern(role: str) -> re.Pattern[str]:
    return re.compile("|".join(SENTENCE_OPENINGS[role]), re.IGNORECASE)


@cache
def redirection_patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in REDIRECTIONS]
