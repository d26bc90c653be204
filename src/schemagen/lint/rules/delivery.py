"""Whether what the author wrote reaches the model."""

import re
from collections.abc import Iterator
from itertools import takewhile

from schemagen._util.text import identifiers, to_json
from schemagen.docstrings.entries import lines_of, marked_up_entries
from schemagen.docstrings.roles import GUIDANCE, TITLES
from schemagen.lint.lexicon import content_words
from schemagen.lint.parameter import ToolParameter
from schemagen.lint.rule import Need, RuleContext, excerpt, or_adapt, tool_rule
from schemagen.model import ARGS, EXAMPLES, ToolProblem, ToolSpec

_WARNS = r"(?i)^\W*(?:warning|caution|danger|important)\W*(?:[:!]|$)|⚠|(?:not|n't) be (?:undone|reversed)|irreversibl"
MIN_TELLING_WORDS = 7


@tool_rule("warning", needs=[Need.PYTHON, Need.TEXT])
def guidance_not_sent(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''The framework that registers the tool drops a section, a warning or the text in `Annotated`.

    Most frameworks send only the text above the first section that they recognise. Markdown headings above `Args:`
    get through all of them. A `description=` replaces the docstring, whose examples are then taken to be for
    programmers.

    Bad:
        mcp = FastMCP("shop")

        @mcp.tool
        def get_order(number: int):
            """Fetch one order.

            Args:
                number: As printed on the receipt.

            Use for:
                - Questions about an order whose number is known.
            """

    Good:
        mcp = FastMCP("shop")

        @mcp.tool
        def get_order(number: int):
            """Fetch one order.

            ## Use for
            - Questions about an order whose number is known.

            Args:
                number: As printed on the receipt.
            """
    '''
    replaced = tool.replaced_docstring
    for role in GUIDANCE:
        title = TITLES[role]
        if replaced is None and (dropped := tool.origin.dropped_lines.intersection(tool.docstring.parts.get(role, ()))):
            message = f'has "{title}" guidance that {tool.origin.framework} does not send to the model'
            hint = f'Write it under a "## {title}" heading, above "Args:" and any other indented section.'
            yield ToolProblem(tool, message, or_adapt(hint, tool), docstring_line=min(dropped), subject=role)
        elif replaced and role != EXAMPLES and role in replaced.parts and role not in tool.docstring.parts:
            message = f'has "{title}" guidance in its docstring, which its description= replaces'
            yield ToolProblem(tool, message, "Move it into the description= text, or drop that.", subject=role)
    yield from _dropped_warning(tool)
    if names := _names_in_dropped_entries(tool):
        listed = excerpt(", ".join(map(to_json, names)))
        message = f"describes {listed} only in its docstring, which its description= replaces"
        hint = or_adapt("Describe each in Field(description=...), or in the description= text.", tool)
        yield ToolProblem(tool, message, hint, subject=ARGS)
    if tool.origin.cuts_docstrings and (entries := marked_up_entries(tool.docstring)):
        message = f'has entries under "Args:" in a form that {tool.origin.framework} does not send to the model'
        hint = or_adapt(f'Open each with its bare name, as in "{entries[0].name}: ...".', tool)
        yield ToolProblem(tool, message, hint, docstring_line=entries[0].start, subject="entries")
    if names := _names_in_dropped_annotations(tool):
        listed = excerpt(", ".join(map(to_json, names)))
        message = f"describes {listed} only by text in Annotated, which {tool.origin.framework} does not send"
        hint = or_adapt('Write Annotated[..., Field(description="...")].', tool)
        yield ToolProblem(tool, message, hint, subject="annotated")


def _dropped_warning(tool: ToolSpec) -> Iterator[ToolProblem]:
    """The first warning that the model does not get, if it gets none."""
    docstring = tool.replaced_docstring or tool.docstring
    dropped = range(len(docstring.lines)) if tool.replaced_docstring else sorted(tool.origin.dropped_lines)
    entries = lines_of(docstring.entries)
    warnings = (index for index in dropped if index not in entries and re.search(_WARNS, docstring.lines[index]))
    index = next(warnings, None)
    sent = (line for index, line in enumerate(tool.docstring.lines) if index not in tool.origin.dropped_lines)
    if index is None or any(re.search(_WARNS, line) for line in sent):
        return
    warning = excerpt(" ".join(takewhile(bool, docstring.lines[index:])))
    hint = "Move it into the description= text." if tool.replaced_docstring else 'Move it above "Args:", as a sentence.'
    message = f'has a warning that is not sent to the model: "{warning}"'
    yield ToolProblem(tool, message, hint, docstring_line=index, subject="warning")


def _names_in_dropped_entries(tool: ToolSpec) -> list[str]:
    """The parameters whose only text is in a replaced docstring that their framework does not read."""
    if tool.replaced_docstring is None or tool.origin.reads_entries:
        return []
    entries = {entry.name: entry.text for entry in tool.replaced_docstring.entries}
    named = identifiers(tool.text())
    unsaid = [ToolParameter(tool, spec) for spec in tool.parameters if spec.name not in named and not spec.has_own_text]
    dropped = [each for each in unsaid if each.text and each.text == entries.get(each.name)]
    return [each.name for each in dropped if each.spec.required or len(content_words(each.text)) >= MIN_TELLING_WORDS]


def _names_in_dropped_annotations(tool: ToolSpec) -> list[str]:
    """The parameters whose only text is a string or a `Doc` in `Annotated`, which their framework does not read."""
    parameters = [ToolParameter(tool, spec) for spec in tool.parameters if spec.name in tool.origin.unsent_texts]
    return [each.name for each in parameters if each.text in tool.origin.unsent_texts[each.name]]


@tool_rule("warning", needs=[Need.PYTHON])
def options_not_sent(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """A framework registers the function, so `@tool`'s name or hints, enum meanings or field docstrings are not served.

    The framework makes the definition by itself, and knows nothing of these. `adapt` hands it the whole definition.

    Bad:
        mcp = FastMCP("shop")

        @mcp.tool
        @tool(destructive=True)
        def cancel_order(number: int): ...

    Good:
        from schemagen.adapters.fastmcp import adapt

        @tool(destructive=True)
        def cancel_order(number: int): ...

        mcp = FastMCP("shop", tools=adapt([cancel_order]))
    """
    framework = tool.origin.framework
    if tool.origin.unsent_options:
        options = ", ".join(f"{option}=" for option in tool.origin.unsent_options)
        message = f"sets {options} in @tool, which {framework} does not see"
        yield ToolProblem(tool, message, or_adapt(f"Say the same in the registration with {framework}.", tool))
    for name in tool.origin.unsent_class_docs:
        message = f'explains the values or fields of "{name}" in docstrings that {framework} does not send'
        hint = or_adapt("Put that text in the parameter's description, or in Field(description=...).", tool)
        yield ToolProblem(tool, message, hint, parameter=name)


@tool_rule("warning", needs=[Need.PYTHON], misleads=True)
def stray_escape(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    r'''A backslash in a docstring became a control character.

    The model reads a broken path or pattern, and a form feed also cuts off the rest.

    Bad:
        @tool
        def list_files():
            """List what is in D:\files."""

    Good:
        @tool
        def list_files():
            r"""List what is in D:\files."""
    '''
    for word, line in tool.origin.stray_escapes.items() if tool.options.description is None else ():
        index = next((index for index, (number, *_) in enumerate(tool.places.docstring) if number == line), None)
        message = f'has "{excerpt(word)}" in its docstring, where Python makes a control character of a backslash'
        yield ToolProblem(tool, message, 'Open the docstring with r""", or double the backslash.', docstring_line=index)
