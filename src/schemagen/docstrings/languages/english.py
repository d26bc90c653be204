"""English. In a sentence, the tool's own name has become "it" before these patterns see it."""

from schemagen.docstrings.languages import Language, any_of
from schemagen.docstrings.roles import ATTRIBUTES, REFERENCE, REMARK
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR

_DO_NOT = r"(?:do not|don['’]?t|never)"
_IT = r"(?:it|this(?: tool| function| method)?)"
_CONDITION = r"(?:if|when|whenever|for|to|once|after|before) "
_PLEASE = r"(?:please |only |always )*"
_MANNER = r"(?: (?:\w+ly|again|just|right))*"
_OCCASION = (
    r"(?:when|whenever|if|before|after|first|once|during|early|between|upon|prior to|as soon as"
    r"|at (?:the )?(?:start|beginning|end))"
)
_OTHER_TOOL = r"(?:the )?(?P<tool>`+[\w.-]+(?:\(\))?`+|['\"]?[a-z]\w*_\w+['\"]?|\w+(?= tool\b)|(?-i:[a-z]+[A-Z]\w+))"

EXAMPLE_LABEL = r"examples?(?: usage| call)?(?: ?#?\d+)?(?: ?\([^()]{1,60}\))?"
THIS_TOOL = rf"(?:{_IT}|the \S+ tool|`\w+`|\w+_\w+)"

ENGLISH = Language(
    headings={
        DO_NOT_USE: any_of(
            r"when (?:not to|to not|to avoid|(?:you )?should(?: you)? not)(?: use| call| using)?(?: .*)?",
            rf"{_DO_NOT} (?:use|call)(?: {THIS_TOOL})?(?: for| when| if| to)?",
            r"do-not-use|not (?:suitable |intended |meant )?for",
            rf"avoid(?: using)?(?: {THIS_TOOL})?(?: for| when| if)?",
            rf"skip(?: {THIS_TOOL})? (?:when|if|for)",
        ),
        USE_FOR: any_of(
            r"when (?:to|(?:you )?should(?: you)?) (?:use|call)(?: .*)?",
            rf"(?:use|call)(?: {THIS_TOOL})? (?:to|for|when|if)",
            r"(?:sample|example) (?:prompts|requests) that trigger(?: .*)?",
            r"use-for|used for|(?:common |typical |example )?use[ -]?cases?|(?:useful|best|ideal|good) (?:for|when)",
            r"(?:common|typical) (?:uses?|(?:usage )?scenarios)|usage scenarios|best used (?:for|when)",
        ),
        EXAMPLES: any_of(
            r"(?:usage |code )?examples?(?: usages?| calls?| of use)?(?: ?#?\d+\b.*| ?\(.*\)| [-–—] .*)?",
            r"sample (?:usage|calls?)",
            r"(?!.*\b(?:for|an?|the|bad|wrong|incorrect|invalid|output|response|result|return)\b)"
            r"(?:[\w-]+ ){1,3}examples?",
        ),
        ARGS: r"(?:keyword |other |optional |required |input )?(?:args?|arguments?|params?|parameters?)|kwargs",
        ATTRIBUTES: r"attributes|fields|members|values",
        SUMMARY: r"summary|description|purpose|overview",
        REFERENCE: r"returns?|yields?|raises?|throws|warns|exceptions|see also|references",
        REMARK: r"notes?|warnings?|important|usage(?: tips| notes)?|tips?",
    },
    openings={
        DO_NOT_USE: any_of(
            rf"(?:please )?{_DO_NOT} (?:use|call)\b(?: {THIS_TOOL})?(?: for| when| if| to)?",
            r"(?:this (?:tool )?is )?not (?:suitable |intended |meant )?for\b",
            rf"avoid (?:using|calling) {_IT}\b|skip {_IT} (?:when|if|for)\b|when not to use\b",
            r"this (?:tool |function )?(?:(?:should|must)(?: not| never|n['’]t)|cannot) be (?:used|called)\b",
            r"you (?:should|must)(?: not| never|n['’]t) (?:use|call) this\b",
            rf"{_CONDITION}(?=.{{1,200}}?, {_DO_NOT} (?:use|call) this(?: tool| function|\W*$))",
        ),
        USE_FOR: any_of(
            rf"{_PLEASE}use(?: {_IT})?{_MANNER} (?:to|for|{_OCCASION})\b",
            rf"{_PLEASE}(?:call|run|invoke|prefer) {_IT}{_MANNER} (?:to|for|as|on|at|over|{_OCCASION})\b",
            rf"{_PLEASE}(?:call|invoke){_MANNER} {_OCCASION}\b",
            rf"{_PLEASE}use {_IT} (?:instead of|as)\b",
            rf"(?:{_IT}(?: is|['’]s) )?(?:\w+ly )?(?:useful|ideal|best|best used) (?:for|when)\b|when to use\b",
            r"(?:(?:common|typical) uses?|(?:(?:common|typical) )?use[ -]cases?) ?:",
            r"useful to\b|use(?: it| this(?: tool)?)? only (?:on|with)\b",
            r"this (?:tool |function )?(?:can|should|must|may) (?:\w+ )?(?<!not )(?<!never )be (?:used|called)\b",
            rf"you (?:can|should|must|may) (?:use|call) this(?: tool| function)? {_CONDITION}",
            rf"{_CONDITION}(?=.{{1,200}}?(?:, (?:then |you (?:can|should|must) )?(?:use|call) this"
            r"(?: tool| function|\W*$)| this (?:tool |function )(?:can|should|must|may) be (?:used|called)\b))",
        ),
        EXAMPLES: rf"{EXAMPLE_LABEL} ?[:：]",
    },
    redirections=(
        # A first step, such as "use find_orders first", does not say when not to use the tool.
        r"(?:(?:for|if|when) .{1,200}?(?<!not)(?<!never)(?<!n't)(?<! to)(?<! you)|to .{1,200}?,)"
        rf" (?:please )?(?:use|call|prefer) (?>{_OTHER_TOOL})(?!.*\b(?:first|before|then|and)\b)",
        rf"prefer (?:using |calling )?{_OTHER_TOOL}",
        rf"(?:.{{0,200}}?[ ,(])?(?:use|call) {_OTHER_TOOL}(?:\(\))?(?: tool)? instead\b",
    ),
)
