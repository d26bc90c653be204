"""Text that is there but does not do its job."""

import re
from collections.abc import Collection, Iterator
from itertools import islice, takewhile

from schemagen._util.text import identifiers, name_words, words
from schemagen.docstrings.guidance import body_of
from schemagen.docstrings.roles import GUIDANCE, REFERENCE, TITLES
from schemagen.docstrings.vocabulary import match_opening, only_names_a_section
from schemagen.lint.lexicon import FILLER, RECORD_NOUNS, content_words, is_stock_phrase, last_word, meaning_of
from schemagen.lint.parameter import ToolParameter
from schemagen.lint.rule import Need, RuleContext, Thresholds, excerpt, parameter_rule, set_rule, tool_rule
from schemagen.model import DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR, ToolProblem, ToolSpec

MIN_LOST_CHARACTERS = 300

_FORMATTED = frozenset("date time datetime timestamp deadline timezone color colour filter cron locale".split())
_MEASURED = frozenset("timeout duration interval delay ttl distance radius weight price amount speed angle".split())
_CHOSEN = frozenset("mode type kind format status state level style category action operation method sort".split())
# An agent framework sends a description straight to a provider, with no client between them to cut it.
_MAY_ALSO_SERVE_MCP = ("", "the Claude Agent SDK", "your decorator")
_WHAT_TO_WRITE = {
    USE_FOR: "Name the requests that this tool answers and its neighbours do not.",
    DO_NOT_USE: "Name a request that looks like one for this tool, and the tool that answers it.",
    EXAMPLES: "Show a user's request and the call of this tool that answers it.",
}


@set_rule("warning", needs=[Need.NAME, Need.TEXT])
def filler_text(context: RuleContext) -> Iterator[ToolProblem]:
    '''A section says nothing about this tool, or one "Use for" text stands on three tools or more.

    "Use when needed", "N/A" and examples that only call another tool cost tokens and decide nothing. The section
    still counts as present.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Do not use: When another tool is better.
            """

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order.

            Do not use: For refunds.
            """
    '''
    names = {name for tool in context.tools for name in (tool.name, tool.own_name)}
    by_use: dict[str, list[ToolSpec]] = {}
    for tool in context.tools:
        for role in GUIDANCE:
            text = _text_of(role, tool)
            if not text:
                continue
            if is_stock_phrase(text, own_names=(tool.name, tool.own_name, tool.function_name)):
                yield _problem(tool, role, f'says nothing about this tool: "{excerpt(text)}"')
            elif role == EXAMPLES and (other := _only_other_callee(text, tool, names)):
                yield _problem(tool, role, f'calls "{other}" and never this tool')
            elif role == USE_FOR and any(section.role == role for section in tool.docstring.sections):
                by_use.setdefault(" ".join(words(text)), []).append(tool)
    for tools in by_use.values():
        for tool in tools:
            rivals = list(islice((other for other in tools if _are_rivals(tool, other, context)), 2))
            if len(rivals) == 2:
                yield _problem(tool, USE_FOR, f'is the same as that of "{rivals[0].name}" and "{rivals[1].name}"')


def _problem(tool: ToolSpec, role: str, fault: str) -> ToolProblem:
    message = f'has "{TITLES[role]}" text that {fault}'
    return ToolProblem(tool, message, _WHAT_TO_WRITE[role], docstring_line=tool.docstring.parts[role][0], subject=role)


def _text_of(role: str, tool: ToolSpec) -> str:
    """All that a tool says in one role, under headings or in sentences. Empty if it has none, or has a real example."""
    docstring = tool.docstring
    if role not in docstring.parts or (role == EXAMPLES and (tool.wrong_examples or any(tool.examples()))):
        return ""
    texts = []
    for section in docstring.sections:
        if section.role == role:
            title = "" if only_names_a_section(section.title) else section.title
            texts.append(f"{title} {body_of(section, docstring.lines)}")
    if texts:
        return "\n".join(texts)
    for line in docstring.parts[role]:
        sentences = re.split(r"(?<=[.!?]) ", " ".join(takewhile(bool, docstring.lines[line:])))
        opening = next((sentence for sentence in sentences if match_opening(role, sentence.strip())), None)
        if opening is None or opening.endswith(":"):
            return ""  # It names another tool, or a list follows.
        texts.append(opening)
    return " ".join(texts)


def _only_other_callee(examples: str, tool: ToolSpec, names: Collection[str]) -> str | None:
    """The tool that some examples call in place of their own."""
    if "{" in examples.partition("(")[0] or identifiers(examples) & {tool.name, tool.own_name, tool.function_name}:
        return None
    calls = re.findall(r"(->|→)? ?(?<![\w.-])([\w-]++)\(", examples)
    return next((name for arrow, name in calls if name in names or (arrow and "_" in name)), None)


def _are_rivals(tool: ToolSpec, other: ToolSpec, context: RuleContext) -> bool:
    """Whether a model must choose between two tools, which are not one function under two names."""
    is_another = tool.name != other.name and tool.places.shown != other.places.shown
    return is_another and context.may_be_sent_together(tool, other)


def _only_repeats(text: str, name: str) -> bool:
    """Whether a text has no word that the name does not."""
    if not text:
        return False
    said = content_words(text.replace(name, " "))
    if said:
        return said <= content_words(" ".join(name_words(name)))
    return name in text or all(word in FILLER for word in words(text))


def _reads_a_record(name: str) -> bool:
    """Whether a tool reads a whole thing. `get_boot_time` names the very value that it returns."""
    meanings = content_words(" ".join(name_words(name)))
    noun = meaning_of(last_word(name))
    return "get" in meanings and (len(meanings) <= 2 or noun == "info" or noun in RECORD_NOUNS)


@tool_rule("warning", needs=[Need.NAME, Need.TEXT])
def weak_summary(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''A tool that reads something is described only by its name, and nothing says what comes back.

    A model picks such a tool for what it returns, which the name does not tell. "Delete a collection" is all there
    is to say of `delete_collection`, and `get_boot_time` names its result, so neither is reported.

    Bad:
        @tool
        def get_order(number: int):
            """Gets the order."""

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order, with its items and delivery status."""
    '''
    if not tool.summary() or len(tool.description) > 1 or not _only_repeats(tool.text(), tool.own_name):
        return
    declares_result = "properties" in (tool.output.schema or {}) or bool(tool.origin.result_names)
    if _reads_a_record(tool.own_name) and not declares_result:
        message = "has a summary that only repeats its name, and nothing says what it returns"
        hint = "Say what the name cannot: what it returns, or what it covers."
        yield ToolProblem(tool, message, hint, docstring_line=tool.docstring.parts[SUMMARY][0])


@parameter_rule("warning", needs=[Need.TYPE])
def weak_param_description(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''A parameter's description only repeats its name, and leaves the model to guess a format, a unit or a value.

    Few words are enough for a name or an id. They are not for a date in a `str`, a timeout or a mode.

    Bad:
        @tool
        def find_orders(start_date: str):
            """List orders.

            Args:
                start_date: The start date.
            """

    Good:
        @tool
        def find_orders(start_date: Annotated[str, "The first day, as YYYY-MM-DD."]): ...
    '''
    unknown = _left_to_guess(parameter)
    if unknown is None or not _only_repeats(parameter.text, parameter.spec.key) or parameter.is_in_an_example:
        return
    message = f'describes its parameter "{parameter.name}" only by repeating the name, so a model must guess {unknown}'
    yield parameter.problem(message, f"Give {unknown}.")


def _left_to_guess(parameter: ToolParameter) -> str | None:
    """What a value of this name and type needs said, if the schema does not say it."""
    noun = last_word(parameter.spec.key)
    if any(branch.keys() & {"enum", "format", "pattern", "examples"} for branch in parameter.branches):
        return None
    if noun in _MEASURED and parameter.types & {"integer", "number"}:
        return "its unit"
    if noun in _CHOSEN and "string" in parameter.types:
        return "its values"
    if noun in _FORMATTED and "string" in parameter.types and not parameter.schema.get("default"):
        return "its format"
    return None


@tool_rule("warning", needs=[Need.TEXT])
def long_description(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    '''The description is longer than `max-description-length`, by default 2,048 characters.

    Some MCP clients silently cut a description there. Unless you set the limit, only an MCP tool that would lose 300
    characters, not counting "Returns", is reported. The samples are for a limit of 60.

    Bad:
        @tool
        def get_order(number: int):
            """Fetch one order. Orders have been kept in the new store ever since the second migration."""

    Good:
        @tool
        def get_order(number: int):
            """Fetch one order, with its items."""
    '''
    limit = context.thresholds.max_description_length
    may_be_cut = tool.origin.is_served_over_mcp or tool.origin.framework in _MAY_ALSO_SERVE_MCP
    is_usual_limit = limit == Thresholds().max_description_length
    if is_usual_limit and not may_be_cut:
        return
    text = sent_description(tool)
    lost = text[limit:]
    if not lost or (is_usual_limit and _guiding_characters(lost, tool) < MIN_LOST_CHARACTERS):
        return
    message = f"has a description of {len(text):,} characters; some clients cut it at {limit:,}"
    cut_word = re.split(r"(?a)\W", text[:limit])[-1]
    hint = f'Shorten it, or move details to the parameters. The model would not see "{excerpt(cut_word + lost)}"'
    yield ToolProblem(tool, message, hint)


def _guiding_characters(lost: str, tool: ToolSpec) -> int:
    """How much of a text bears on choosing or calling the tool, which the shape of its result does not."""
    passages = [passage.text for passage in tool.description if passage.role == REFERENCE]
    reference = {line.strip() for text in passages for line in text.split("\n")}
    return sum(len(line) for line in map(str.strip, lost.split("\n")) if line not in reference)


def sent_description(tool: ToolSpec) -> str:
    """The description that a model gets. A framework may drop some sections, or keep the parameters' entries in it."""
    origin = tool.origin
    is_unknown_framework = origin.may_cut_docstrings and not origin.cuts_docstrings
    if not origin.framework or is_unknown_framework:
        return tool.text()
    sent = [line for index, line in enumerate(tool.docstring.lines) if index not in origin.dropped_lines]
    return "\n".join(sent).strip()
