"""What a tool returns and what it changes."""

import re
from collections.abc import Iterator

from schemagen.json_schema.walk import alternatives
from schemagen.lint.lexicon import CHANGING_VERBS, is_verb
from schemagen.lint.rule import RuleContext, warning
from schemagen.model import DO_NOT_USE, EXAMPLES
from schemagen.model.problems import ToolProblem
from schemagen.text import name_words

_OTHER_CHANGES = (
    "add change set replace start stop attach link unlink submit deliver register void refund generate make query "
    "discard import evaluate launch trigger notify"
).split()
_STEMS = "|".join(sorted(re.sub("[ey]$", "", verb) for verb in (*CHANGING_VERBS, *_OTHER_CHANGES) if verb != "pay"))
_SAYS_WHAT_CHANGES = re.compile(
    rf"\b(?:(?:{_STEMS})(?:e|es|y|ies|ied|s|[a-z]?(?:ed|ing)|ion|al)?|pays?|paid|sent|written|stor(?:es|ed|ing)|emails)\b"
    r"|^(?:store|email)\b|permanent|irrevers|undo|cannot be|for good|side.effect|read.only",
    re.IGNORECASE,
)


@warning
def unstable_return(context: RuleContext) -> Iterator[ToolProblem]:
    """The return type, or the literal `return` statements, mix text and structure.

    The text is nearly always an error message, which the model cannot tell from a result by its shape.

    Bad:
        @tool
        def get_order(number: int) -> dict | str:
            if number < 0:
                return "No such order."
            return {"number": number}

    Good:
        @tool
        def get_order(number: int) -> dict:
            if number < 0:
                raise ToolError("NOT_FOUND", hint="Ask the user for the number on the receipt.")
            return {"number": number}
    """
    for tool in context.tools:
        schema = tool.output.schema or {}
        declared = {branch.get("type") for branch in alternatives(schema, schema.get("$defs", {}))}
        if ("string" in declared and declared & {"object", "array"}) or len(tool.origin.returned_kinds) > 1:
            hint = "Return one shape, and raise for failures (ToolError, or your framework's own)."
            yield ToolProblem(tool, "returns text in some cases and structure in others", hint)


@warning
def unstated_side_effect(context: RuleContext) -> Iterator[ToolProblem]:
    '''The name says that the tool deletes, writes, sends or runs, and neither its text nor its hints say what changes.

    A model is more careful with a call that it knows cannot be undone, and a client can ask the user first. Only
    English text is judged.

    Bad:
        @tool
        def delete_order(number: int):
            """Deal with an order that is no longer wanted."""

    Good:
        @tool(destructive=True)
        def delete_order(number: int):
            """Permanently remove an order and its payment record."""
    '''
    for tool in context.tools:
        verb = next(filter(is_verb, name_words(tool.name)), None)
        if (
            verb not in CHANGING_VERBS
            or tool.text_unread
            or (tool.options.read_only, tool.options.destructive) != (None, None)
        ):
            continue
        text = tool.text(without=(DO_NOT_USE, EXAMPLES)).replace(tool.name, "")
        is_english = all(character.isascii() for character in text if character.isalpha())
        if is_english and not _SAYS_WHAT_CHANGES.search(text):
            hint = "Say what it changes and whether that can be undone, or set the read_only or destructive hint."
            yield ToolProblem(tool, f'is named with "{verb}" but does not say what it changes', hint)
