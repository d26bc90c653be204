"""The other tools that a tool's text names."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from schemagen._util.text import did_you_mean, identifiers, name_words
from schemagen.docstrings.roles import REFERENCE
from schemagen.lint.claims.sentences import sentence_of, words_after, words_before
from schemagen.lint.lexicon import is_verb
from schemagen.lint.parameter import ToolParameter, names_in
from schemagen.lint.rule import Need, RuleContext, excerpt, set_rule
from schemagen.model import DO_NOT_USE, EXAMPLES, ToolProblem, ToolSpec

MAX_SUGGESTED_FROM = 500

# The text of such a parameter names operations, and not tools.
_SELECTORS = frozenset({"action", "operation", "op", "command", "method", "mode", "function", "tool", "tools"})
# The text of a tool that runs a program names the functions of its language.
_PROGRAMS = frozenset({"code", "script", "sql", "expression"})
MAX_CANDIDATES = 500
MAX_QUOTED_LEAD_WORDS = 6

_NAME = r"[a-z][A-Za-z0-9]*+(?:[_-][A-Za-z0-9]++)*+"
# Only a name that is in backticks, or has several words, can be told from an ordinary word.
_CANDIDATE = (
    r"(?a)(?<![\w./=$@{<\\`'\"*-])(?=\**`|['\"*]{0,3}[a-z][a-z0-9]*+[_A-Z])"
    rf"(?P<quote>[`'\"*]{{0,3}})(?P<name>{_NAME})(?P<call>\([^()\n]{{0,80}}\))?(?P=quote)(?!\w)"
)
_MAY_BE_A_NAME = r"[`_]|[a-z][A-Z]"
_CALL_LEAD = (
    r"(?i)(?:\b(?:use|using|call|calling|invoke|run|try|prefer|see|dùng|використовуй|используй(?:те)?|usa|utilise[rz]?)"
    r"(?: the| tool)?|使用|调用|改用|用) ?$"
)
_SOURCE_LEAD = (
    r"(?i)\b(?:from|via|after|before|during|(?:output|results?) of"
    r"|(?:returned|listed|provided|given|created|found|obtained) (?:by|with))(?: the| a previous)? $"
)
_NEXT_IN_LIST = rf"[`'\"*]*{_NAME}(?:\(\))?[`'\"*]*(?:,? (?:or|and)|,| ?/) ?$"
_CALLED_A_TOOL = r"\stool\b"
_CALLED_SOMETHING_ELSE = (
    r"(?i)[.=:/\[]\S|-| ?[=:]| (?:param|arg|mode|field|flag|option|key|propert|attribute|value|column|table"
    r"|operation|action|command|method|function|helper|api\b|endpoint|prompt|resource|skill"
    r"|script|setting|event|type|filter|format|syntax|names?\b|permission|scope|service"
    r"|object|list\b|array|section|block|template|strategy|module|librar)"
)
# The sentence warns against the name, tells its history, or says that it lives elsewhere.
_NOT_AN_INSTRUCTION = (
    r"(?i)\b(?:not|never|avoid|instead of|rather than|no longer|formerly|previously|replaces?|deprecated|legacy"
    r"|(?:renamed|ported) from|internally|under the hood|e\.g|such as|like)\b|n['’]t\b|不要|请勿"
)
_LIVES_ELSEWHERE = (
    r"(?i)\b(?:server|MCP|if (?:it is )?(?:available|installed|enabled)|SDK|API|CLI|boto3|package|plugin"
    r"|in (?:your |the |an? )?(?:SQL|query|code|script|formula)|(?-i:SELECT))\b"
)
_ANSWERING_CALL = r'["”] *(?:->|→) *(?:await )?(?P<name>[a-z][\w-]*)\('
_FENCED_CODE = r"(?s)```.*?```"
_DEFINED_NAME = (
    rf"(?m)^[ ]*(?:[-*+•] |\d+[.)] |#+ |\| ?)?[`'\"*]*({_NAME})[`'\"*]*(?: ?\([^()\n]*\))?[`'\"*]* ?(?::|[-–—=|] |→|$)"
    rf"|[\"']({_NAME})[\"'] ?:|= ?[\"']({_NAME})[\"']"
)
_NOUN_ENDINGS = frozenset(
    "id ids date time at by url uri token name type key count size mode only case index path dir flag code "
    "ms seconds minutes hours days bytes found used left".split()
)
_CONDITIONS = frozenset("if on unless until when".split())
# A client offers these beside a server's tools.
_PROTOCOL_REQUESTS = frozenset({"list_tools", "list_resources", "read_resource", "list_prompts", "get_prompt"})


class _Mention(NamedTuple):
    name: str
    sentence: str
    parameter: ToolParameter | None = None
    """The parameter in whose text it stands."""


@set_rule("warning", needs=[Need.NAME], misleads=True)
def unknown_tool_reference(context: RuleContext) -> Iterator[ToolProblem]:
    '''The text of a tool or of a parameter sends the model to a tool that is not in its set.

    It was usually renamed or removed, and the model will try to call it anyway. Each set is judged by itself. In one
    that could not be read whole, only the Python name of a tool that is registered under another is reported.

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
    names = _SetNames(context)
    for tool in context.tools:
        reported = set()
        for mention in _mentions_in(tool, names):
            if mention.name not in reported and names.is_surely_missing(mention.name, tool):
                reported.add(mention.name)
                yield _problem(tool, mention, names)


class _SetNames:
    """The names that the text of a set may use."""

    def __init__(self, context: RuleContext) -> None:
        self.context = context
        self.tools = {name for tool in context.tools for name in (tool.name, tool.own_name)}
        self.renamed = {tool.function_name: tool.name for tool in context.tools if tool.function_name not in self.tools}
        # How the tools are named tells what else may be one of them.
        self.first_words = {word for name in self.tools for word in name_words(name)[:1]}
        self.has_kebab_case = any("-" in name for name in self.tools)
        self.has_camel_case = not all(map(str.islower, self.tools))

    def is_surely_missing(self, name: str, tool: ToolSpec) -> bool:
        """Whether a name that a tool's text presents as another tool is neither that nor anything else of the set."""
        if name == tool.function_name or name in self._other_terms:
            return False
        runs_a_program = any(parameter.name in _PROGRAMS for parameter in tool.parameters)
        return name in self.renamed or (self.context.is_complete and not runs_a_program)

    @cached_property
    def _other_terms(self) -> set[str]:
        """The parameters, fields, values and operations of all the tools."""
        terms: set[str] = set()
        listed: set[str] = set()
        for tool in self.context.tools:
            terms |= names_in(tool.input_schema) | names_in(tool.output.schema or {}) | tool.origin.result_names
            for passage in tool.description:
                if passage.role == REFERENCE:
                    listed |= identifiers(re.sub(r"(?i)\b(?:use|call) `?\w+", "", passage.text))
                if passage.role != DO_NOT_USE:
                    listed |= _defined_names(passage.text)
        for parameter in self.context.parameters:
            listed |= _defined_names(parameter.text)
            if not _SELECTORS.isdisjoint(name_words(parameter.name)):
                terms |= identifiers(parameter.text)
        return terms | listed.difference(self.renamed)


def _mentions_in(tool: ToolSpec, names: _SetNames) -> Iterator[_Mention]:
    """Each name that is presented as a tool and is none of the set's."""
    for passage in tool.description:
        prose = "".join(part for part in passage.parts if isinstance(part, str))
        for call in re.finditer(_ANSWERING_CALL, prose):  # As in `"Who is Kim?" -> get_user(...)`.
            if call["name"] not in names.tools:
                yield _Mention(call["name"], call[0].lstrip('"” ') + "...)")
        if passage.role != EXAMPLES:
            yield from _mentioned_tools(prose, names, is_boundary=passage.role == DO_NOT_USE)
    for spec in tool.parameters:
        parameter = ToolParameter(tool, spec)
        for mention in _mentioned_tools(parameter.text, names, is_boundary=False):
            yield mention._replace(parameter=parameter)


def _mentioned_tools(text: str, names: _SetNames, *, is_boundary: bool) -> Iterator[_Mention]:
    """The names, other than the set's, to which a text sends the model. `is_boundary` marks a "Do not use" text."""
    unknown = [match for match in _candidates_in(text) if match["name"] not in names.tools]
    for match in unknown[:MAX_CANDIDATES]:
        if match["name"] not in _PROTOCOL_REQUESTS and _is_presented_as_tool(match, names, is_boundary=is_boundary):
            yield _Mention(match["name"], _clause_of(match))


def _problem(tool: ToolSpec, mention: _Mention, names: _SetNames) -> ToolProblem:
    name, sentence, parameter = mention
    if name in names.renamed:
        fact = f'that tool is registered as "{names.renamed[name]}"'
        hint = f'Write "{names.renamed[name]}": the model never sees the name of a function.'
    else:
        fact = f'its set has no tool "{name}"'
        others = [other.name for other in names.context.tools[:MAX_SUGGESTED_FROM] if other.name != tool.name]
        # The name may lack a prefix that this tool's own has.
        prefixed = (each for each in others if each.endswith(name) and tool.name.startswith(each.removesuffix(name)))
        hint = "Correct the name, or add that tool." + did_you_mean(next(prefixed, name), others)

    said = f'says "{excerpt(sentence)}"'
    if parameter is not None:
        problem = parameter.problem(f'{said} of its parameter "{parameter.name}", but {fact}', hint, quoting=name)
        return problem._replace(subject=name)
    line = next((index for index, text in enumerate(tool.docstring.lines) if name in identifiers(text)), None)
    return ToolProblem(tool, f"{said}, but {fact}", hint, docstring_line=line, subject=name)


def _defined_names(text: str) -> set[str]:
    """The names that a text introduces as its own terms: the items of its lists, its keys and its quoted values."""
    return {name for groups in re.findall(_DEFINED_NAME, text) for name in groups if name}


@lru_cache(maxsize=4096)  # An editor has a whole set judged again after every key.
def _candidates_in(text: str) -> tuple[re.Match[str], ...]:
    if not re.search(_MAY_BE_A_NAME, text):
        return ()
    return tuple(re.finditer(_CANDIDATE, re.sub(_FENCED_CODE, "", text)))


def _is_presented_as_tool(match: re.Match[str], names: _SetNames, *, is_boundary: bool) -> bool:
    name = match["name"]
    is_code = "`" in match["quote"]
    has_several_words = len(name_words(name)) > 1
    is_python_name = has_several_words and name in names.renamed
    if not is_python_name and not _has_the_form_of_a_tool(match, names, is_boundary=is_boundary):
        return False
    lead = re.sub(r"\s+", " ", words_before(match).replace("**", ""))
    after = re.sub(r"\s+", " ", words_after(match))
    own_clause = re.split(r"[;:—]|, (?=\w+ )| - ", lead)[-1]
    is_ruled_out = re.search(_NOT_AN_INSTRUCTION, own_clause) or re.search(_LIVES_ELSEWHERE, lead + after)
    if is_ruled_out or re.match(_CALLED_SOMETHING_ELSE, after):
        return False
    # In "use find_a or find_b", the second name has the lead of the first.
    while (earlier := re.search(_NEXT_IN_LIST, lead)) and re.search(r"[_`]", earlier[0]):
        lead = lead[: earlier.start()]
    if re.search(_CALL_LEAD, lead):
        return has_several_words or after.strip() in ("", ".", "。") or after.startswith((" instead", " tool"))
    if not has_several_words:
        return False
    if re.search(_SOURCE_LEAD, lead):
        return True
    if is_boundary and is_code:
        return not lead.endswith((" with ", " with the "))  # That is an argument.
    return is_python_name and (is_code or match["call"] is not None)


def _has_the_form_of_a_tool(match: re.Match[str], names: _SetNames, *, is_boundary: bool) -> bool:
    name = match["name"]
    is_code = "`" in match["quote"]
    if ("-" in name and not (is_code and names.has_kebab_case)) or ("_" not in name and not is_code):
        return False
    if re.compile(_CALLED_A_TOOL).match(match.string, match.end()):
        return True
    if match["quote"].startswith(("'", '"')):
        return False  # A word in quotes is a value.
    if not name.islower() and not names.has_camel_case and not is_boundary:
        return False
    return _reads_like_an_action(name, names) or (is_boundary and name.isalpha() and is_verb(name))


def _reads_like_an_action(name: str, names: _SetNames) -> bool:
    """Whether a name is a verb and its object, perhaps after the prefix that the set's tools have."""
    parts = name_words(name)
    if len(parts) < 2 or any(part.isdigit() and len(part) > 1 for part in parts):
        return False
    if parts[1] in _CONDITIONS and parts[0] not in names.first_words:
        return False  # As in `skip_on_error`, a verb with a condition names a switch.
    is_in_the_family = parts[0] in names.first_words
    if parts[-1] in _NOUN_ENDINGS and not (is_in_the_family and len(parts) > 2):
        return False
    return is_verb(parts[0]) or (is_in_the_family and any(map(is_verb, parts[1:3])))


def _clause_of(match: re.Match[str]) -> str:
    """The mention with the few words around it."""
    sentence = " ".join(sentence_of(match).split())
    before, mention, after = sentence.partition(" ".join(match[0].split()))
    clause_start = re.split(r"[;:,(—] ?|^[-*•] ", before)[-1]
    lead = " ".join(clause_start.split(" ")[-MAX_QUOTED_LEAD_WORDS:])
    tail = re.match(r"(?: (?:tool|first|instead)\b)+", after)
    return lead + mention + (tail[0] if tail else "")
