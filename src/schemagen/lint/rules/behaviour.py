"""What a tool returns and what it changes."""

import re
from collections.abc import Iterator

from schemagen._util.text import words
from schemagen.lint.lexicon import CHANGING_VERBS, EMPTY_VERBS, first_verb, meaning_of, stem
from schemagen.lint.parameter import alternatives_of
from schemagen.lint.rule import Need, RuleContext, tool_rule
from schemagen.model import DO_NOT_USE, EXAMPLES, ToolSpec
from schemagen.model.problems import ToolProblem

_SAYS_WHAT_CHANGES = (
    rf"(?i)\b(?:{'|'.join(sorted(CHANGING_VERBS))})(?:s|e?d|ing)?\b|permanent|irrevers|undo|cannot be|read.only"
)
_LASTING_VERBS = frozenset(
    "cancel charge clear delete destroy drop erase kill overwrite pay purge remove reset revoke send terminate "
    "transfer truncate update wipe write".split()
)


@tool_rule("warning", needs=[Need.PYTHON], misleads=True)
def unstable_return(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """A literal `return` gives text where the return type is a structure, or the reverse; or no type says which.

    The text is nearly always an error message. A client that checks results against the output schema refuses it, so
    the model never reads it.

    Bad:
        @tool
        def get_order(number: int) -> dict:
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
    returned = tool.origin.returned_kinds
    if not returned or tool.output.unresolved:
        return
    hint = "Return one shape, and raise for failures (ToolError, or your framework's own)."
    schema = tool.output.schema
    if schema is None:
        if len(returned) > 1:
            yield ToolProblem(tool, "returns text in some cases and structure in others", hint)
        return
    if schema.get("type") == "array" and not schema.get("items"):
        return  # A bare list stands for content blocks, and no framework checks results against it.
    declared = {branch.get("type") for branch in alternatives_of(schema, schema)} - {"null"}
    if "text" in returned and declared and declared <= {"object", "array"}:
        yield ToolProblem(tool, "returns text in some cases, but its return type is a structure", hint)
    elif "structure" in returned and declared == {"string"}:
        yield ToolProblem(tool, "returns a structure in some cases, but its return type is text", hint)


@tool_rule("warning", needs=[Need.NAME, Need.TEXT])
def unstated_side_effect(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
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
    verb = first_verb(tool.name)
    if verb is None or verb not in CHANGING_VERBS:
        return
    if tool.options.read_only is not None or tool.options.destructive is not None:
        return
    text = tool.text(without=(DO_NOT_USE, EXAMPLES)).replace(tool.name, "")
    if _hides_the_change(verb, text) and not re.search(_SAYS_WHAT_CHANGES, text):
        hint = "Say what it changes and whether that can be undone, or set the read_only or destructive hint."
        yield ToolProblem(tool, f'is named with "{verb}" but does not say what it changes', hint)


def _hides_the_change(verb: str, text: str) -> bool:
    """Whether a text opens with a verb that says nothing, or that says the tool only reads. Any other says enough."""
    opening = next(iter(words(text)), "")
    if stem(opening) in EMPTY_VERBS:
        return True
    return verb in _LASTING_VERBS and (meaning_of(opening) in ("get", "search") or stem(opening) == "list")
