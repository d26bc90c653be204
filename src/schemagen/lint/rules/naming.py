"""The names of tools, and the names that their text mentions."""

import re
from collections import Counter
from collections.abc import Iterator

from schemagen.json_schema.walk import nodes
from schemagen.lint.lexicon import EMPTY_NOUNS, EMPTY_VERBS, is_verb, stem
from schemagen.lint.rule import RuleContext, warning
from schemagen.model import DO_NOT_USE, EXAMPLES, ToolSpec
from schemagen.model.problems import ToolProblem
from schemagen.text import did_you_mean, name_words, words

_REFERENCE = re.compile(
    r"(?P<lead>\b(?i:use|using|call|try|prefer|see|dùng|використовуй)\s+(?:the\s+)?"
    r"|(?:使用|调用|改用|用) *|(?<!\S)(?=`))"
    r"(?P<quote>[`'\"*]*)(?P<name>[A-Za-z][A-Za-z0-9_-]*)"
    r"(?P<after>(?:\(\))?[`'\"*]*(?:\s+(?:tool|instead)\b|[.=:/]\S|\s+(?:param|arg|mode|field|flag|option))?)"
)
_ANSWERING_CALL = re.compile(r'["”] *(?:->|→) *(?:await )?([a-z][\w-]*)\(')
_MAX_SUGGESTED_FROM = 500


def _case_of(name: str) -> str:
    marks = {"snake_case": "_" in name, "kebab-case": "-" in name, "camelCase": re.search("[a-z][A-Z]|^[A-Z]", name)}
    return " and ".join(case for case, is_present in marks.items() if is_present)


def _vagueness(tool: ToolSpec, name: str, usual_case: str) -> str | None:
    parts, case = name_words(name), _case_of(name)
    if " and " in case:
        return f"mixes {case}"
    real_verbs = [part for part in parts if is_verb(part) and part not in EMPTY_VERBS]
    has_empty_verb = not EMPTY_VERBS.isdisjoint(parts[:1]) and not real_verbs
    if has_empty_verb or (len(parts) <= 2 and not EMPTY_NOUNS.isdisjoint(parts[-1:])):
        return "has a name that does not say what it does"
    if len(name_words(tool.name)) == 1:
        return "is one word, not a verb and a noun"
    # A summary that opens with one of the name's words vouches for it as a verb.
    opening = [stem(word) for word in words(tool.summary())[:1]]
    if not any(is_verb(part) or [stem(part)] == opening for part in parts):
        return "has no verb in its name"
    return f"is {case} where the other tools are {usual_case}" if case not in ("", usual_case) else None


@warning
def vague_name(context: RuleContext) -> Iterator[ToolProblem]:
    """The name is not `verb_noun` in one consistent case, or it says nothing.

    The name is the first thing that a model matches against a request. `file`, `fileOps`, `handle_file` and
    `do_something` match everything or nothing.

    Bad:
        @tool
        def handle_file(path: str): ...

    Good:
        @tool
        def read_file(path: str): ...
    """
    names = [tool.own_name for tool in context.tools]
    cases = Counter(filter(None, map(_case_of, names)))
    usual_case = cases.most_common(1)[0][0] if cases else ""
    for tool, name in zip(context.tools, names, strict=True):
        if name.isascii() and (fault := _vagueness(tool, name, usual_case)):
            yield ToolProblem(tool, fault, 'Name the action and its object, as in "read_file".')


@warning
def unknown_tool_reference(context: RuleContext) -> Iterator[ToolProblem]:
    '''The guidance, or an example, sends the model to a tool that is not in the set.

    It was usually renamed or removed. The model will try to call it anyway.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order. To search by customer, use `search_orders`."""

        @tool
        def find_orders(customer: str): ...

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order. To search by customer, use `find_orders`."""

        @tool
        def find_orders(customer: str): ...
    '''
    if not context.is_complete:
        return
    names = [tool.name for tool in context.tools]
    known = {*names, *(tool.own_name for tool in context.tools)}
    for tool in context.tools:
        for name in dict.fromkeys(_mentioned_tools(tool)):
            if name not in known and not _is_in_schema(name, tool):
                line = next((index for index, text in enumerate(tool.docstring.lines) if name in text), None)
                suggestion = did_you_mean(name, names) if len(names) <= _MAX_SUGGESTED_FROM else ""
                message = f'sends the model to "{name}", which is not in its set'
                yield ToolProblem(tool, message, f"Correct the name, or add that tool.{suggestion}", None, line, name)


def _mentioned_tools(tool: ToolSpec) -> Iterator[str]:
    for passage in tool.description:
        prose = "".join(part for part in passage.parts if isinstance(part, str))
        yield from (name for name in _ANSWERING_CALL.findall(prose) if name != tool.function_name)
        for match in _REFERENCE.finditer(passage.text) if passage.role != EXAMPLES else ():
            if _names_a_tool(match, is_boundary=passage.role == DO_NOT_USE):
                yield match["name"]


def _names_a_tool(match: re.Match[str], *, is_boundary: bool) -> bool:
    name, parts, is_code = match["name"], name_words(match["name"]), "`" in match["quote"]
    following = match["after"].lstrip("()`'\"*").strip()
    if following not in ("", "tool", "instead") or not name[0].islower() or not (is_code or "_" in name):
        return False
    is_action = len(parts) > 1 and any(map(is_verb, parts[:2])) and parts[-1] not in ("id", "date", "time")
    if not match["lead"]:
        return is_boundary and is_action and is_verb(parts[0])
    ends_clause = bool(following) or match.string[match.end() : match.end() + 1] in ("", ".", "。", "\n")
    return following == "tool" or is_action or (is_boundary and ends_clause and ("_" in name or is_verb(name)))


def _is_in_schema(name: str, tool: ToolSpec) -> bool:
    schemas = filter(None, (tool.input_schema, tool.output.schema))
    inner = (node for schema in schemas for node in nodes(schema))
    return any(name in node.get("properties", ()) or name in node.get("enum", ()) for node in inner)
