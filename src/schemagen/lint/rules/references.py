"""The other tools that a tool's text names."""

import re
from collections.abc import Iterator
from functools import cached_property

from schemagen._util.text import did_you_mean, identifiers, name_words
from schemagen.docstrings.roles import REFERENCE
from schemagen.lint.claims.tool_mentions import Mention, Vocabulary, answering_calls, defined_names, mentioned_tools
from schemagen.lint.hints import excerpt
from schemagen.lint.parameter import ToolParameter, names_in
from schemagen.lint.rule import Need, RuleContext, set_rule
from schemagen.model import DO_NOT_USE, EXAMPLES, ToolSpec
from schemagen.model.problems import ToolProblem

MAX_SUGGESTED_FROM = 500

# The text of such a parameter names operations, and not tools.
_SELECTORS = frozenset({"action", "operation", "op", "command", "method", "mode", "function", "tool", "tools"})
# The text of a tool that runs a program names the functions of its language.
_PROGRAMS = frozenset({"code", "script", "sql", "expression"})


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
        for mention, parameter in _mentions_in(tool, names):
            if mention.name not in reported and names.is_surely_missing(mention.name, tool):
                reported.add(mention.name)
                yield _problem(tool, mention, parameter, names)


class _SetNames:
    """The names that the text of a set may use."""

    def __init__(self, context: RuleContext) -> None:
        self.context = context
        self.tools = {name for tool in context.tools for name in (tool.name, tool.own_name)}
        self.renamed = {tool.function_name: tool.name for tool in context.tools if tool.function_name not in self.tools}
        self.vocabulary = Vocabulary(
            first_words={word for name in self.tools for word in name_words(name)[:1]},
            has_kebab_case=any("-" in name for name in self.tools),
            has_camel_case=not all(map(str.islower, self.tools)),
            python_names=self.renamed,
        )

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
                    listed |= defined_names(passage.text)
        for parameter in self.context.parameters:
            listed |= defined_names(parameter.text)
            if not _SELECTORS.isdisjoint(name_words(parameter.name)):
                terms |= identifiers(parameter.text)
        return terms | listed.difference(self.renamed)


def _mentions_in(tool: ToolSpec, names: _SetNames) -> Iterator[tuple[Mention, ToolParameter | None]]:
    """Each name that is presented as a tool and is none of the set's, with the parameter whose text has it."""
    for passage in tool.description:
        prose = "".join(part for part in passage.parts if isinstance(part, str))
        found = [mention for mention in answering_calls(prose) if mention.name not in names.tools]
        if passage.role != EXAMPLES:
            found += mentioned_tools(prose, names.tools, names.vocabulary, is_boundary=passage.role == DO_NOT_USE)
        for mention in found:
            yield mention, None
    for spec in tool.parameters:
        parameter = ToolParameter(tool, spec)
        for mention in mentioned_tools(parameter.text, names.tools, names.vocabulary, is_boundary=False):
            yield mention, parameter


def _problem(tool: ToolSpec, mention: Mention, parameter: ToolParameter | None, names: _SetNames) -> ToolProblem:
    name = mention.name
    if name in names.renamed:
        fact = f'that tool is registered as "{names.renamed[name]}"'
        hint = f'Write "{names.renamed[name]}": the model never sees the name of a function.'
    else:
        fact = f'its set has no tool "{name}"'
        others = [other.name for other in names.context.tools[:MAX_SUGGESTED_FROM] if other.name != tool.name]
        # The name may lack a prefix that this tool's own has.
        prefixed = (each for each in others if each.endswith(name) and tool.name.startswith(each.removesuffix(name)))
        hint = "Correct the name, or add that tool." + did_you_mean(next(prefixed, name), others)

    said = f'says "{excerpt(mention.sentence)}"'
    if parameter is not None:
        problem = parameter.problem(f'{said} of its parameter "{parameter.name}", but {fact}', hint, quoting=name)
        return problem._replace(subject=name)
    line = next((index for index, text in enumerate(tool.docstring.lines) if name in identifiers(text)), None)
    return ToolProblem(tool, f"{said}, but {fact}", hint, docstring_line=line, subject=name)
