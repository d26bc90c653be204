"""The names of tools."""

import re
from collections import Counter
from collections.abc import Iterator

from schemagen._util.text import name_words
from schemagen.lint.lexicon import EMPTY_NOUNS, EMPTY_VERBS, RECORD_NOUNS
from schemagen.lint.rule import Need, RuleContext, set_rule
from schemagen.model import ToolSpec
from schemagen.model.problems import ToolProblem

MIN_TOOLS_FOR_A_CONVENTION = 5
MAX_EXCEPTIONS = 2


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
    if len(words) == 1 and words[0] in (*RECORD_NOUNS, "run", "execute"):
        return not any(parameter.name in ("action", "operation", "code", "command") for parameter in tool.parameters)
    is_empty = all(word in EMPTY_VERBS or word in EMPTY_NOUNS for word in words)
    return bool(words) and (is_empty or (len(words) == 2 and words[0] in ("do", "handle")))


def _case_of(name: str) -> str | None:
    """A name's case convention; None for a single word, which fits any."""
    if "_" in name:
        return "snake_case"
    if "-" in name:
        return "kebab-case"
    if re.search("[a-z][A-Z]", name):
        return "camelCase"
    return None


def _usual_case(context: RuleContext) -> str | None:
    """The convention that all but a very few of the names follow. The tools of a library need not share one."""
    if context.is_library:
        return None
    cases = Counter(case for tool in context.tools if (case := _case_of(tool.own_name)))
    for case, followers in cases.most_common(1):
        if followers >= MIN_TOOLS_FOR_A_CONVENTION and cases.total() - followers <= MAX_EXCEPTIONS:
            return case
    return None
