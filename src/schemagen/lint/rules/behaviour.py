"""What a tool returns and what it changes."""

import re
from collections.abc import Iterator

from schemagen._util.text import count, name_words, words
from schemagen.lint.lexicon import CHANGING_VERBS, EMPTY_VERBS, RECORD_NOUNS, first_verb, last_word, meaning_of, stem
from schemagen.lint.parameter import alternatives_of
from schemagen.lint.rule import Need, RuleContext, set_rule, tool_rule
from schemagen.model import DO_NOT_USE, EXAMPLES, ToolProblem, ToolSpec

_OTHER_CHANGES = (
    "add change set replace start stop attach link unlink submit deliver register void refund generate make query "
    "discard import evaluate launch trigger notify enable disable"
).split()
_STEMS = "|".join(sorted(re.sub("[ey]$", "", verb) for verb in (*CHANGING_VERBS, *_OTHER_CHANGES) if verb != "pay"))
_SAYS_WHAT_CHANGES = (
    rf"(?i)\b(?:(?:{_STEMS})(?:e|es|y|ies|ied|s|[a-z]?(?:ed|ing)|ion|al)?|pays?|paid|sent|written"
    r"|stor(?:es|ed|ing)|emails)\b"
    r"|^(?:store|email)\b|permanent|irrevers|undo|cannot be|for good|side.effect|read.only"
)
_DESTROYING_VERBS = frozenset(
    "delete destroy drop erase kill overwrite purge remove revoke terminate truncate wipe".split()
)
_WRITING_VERBS = _DESTROYING_VERBS | frozenset(
    "cancel deploy edit insert install modify publish rename send transfer update upload write".split()
)
# With these a tool may change only its session, so its author may well call it read-only.
_STORING_VERBS = _WRITING_VERBS | {"append", "clear", "create", "move", "put", "reset", "save", "set"}
_ONLY_LOOKS = (
    r"(?i)\b(?:dry.run|preview|simulat|would|no changes|read.only|help\b|guid(?:e|ance)|instructions"
    r"|(?:without|not|never|n't) (?:actually )?(?:chang|modif|writ|sav|appl|delet|execut)|a copy)"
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

    A model is more careful with a call that it knows cannot be undone. Only English text is judged.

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
    if verb not in CHANGING_VERBS or tool.options.read_only is not None or tool.options.destructive is not None:
        return
    text = tool.text(without=(DO_NOT_USE, EXAMPLES)).replace(tool.name, "")
    opening = stem(next(iter(words(text)), ""))
    hides_the_change = opening in EMPTY_VERBS or (verb in _WRITING_VERBS and _reads(opening))
    if hides_the_change and not re.search(_SAYS_WHAT_CHANGES, text):
        hint = "Say what it changes and whether that can be undone, or set the read_only or destructive hint."
        yield ToolProblem(tool, f'is named with "{verb}" but does not say what it changes', hint)


def _change_made_by(tool: ToolSpec, verbs: frozenset[str]) -> str | None:
    """The verb by which a tool's name or summary says that it writes or deletes, unless the other says otherwise."""
    named = first_verb(tool.own_name) or ""
    opening = stem(next((word for word in words(tool.summary()) if not word.endswith("ently")), ""))
    makes_a_record = named in ("add", "create", "save") and stem(last_word(tool.name)) in RECORD_NOUNS
    if re.search(_ONLY_LOOKS, f"{' '.join(name_words(tool.name))} {tool.summary()}") or _reads(opening):
        return None
    if named in verbs or makes_a_record:
        return named
    return opening if opening in verbs and not _reads(named) else None


def _reads(verb: str) -> bool:
    return meaning_of(verb) in ("get", "search", "list", "check", "describe", "calculate", "compute")


@tool_rule("warning", needs=[Need.NAME], misleads=True)
def wrong_hint(tool: ToolSpec, context: RuleContext) -> Iterator[ToolProblem]:
    """A tool is marked read-only, or not destructive, and its name or summary says otherwise.

    A host that trusts the hint runs it without asking.

    Bad:
        @tool(read_only=True)
        def delete_note(number: int): ...

    Good:
        @tool(destructive=True)
        def delete_note(number: int): ...
    """
    if not tool.options.read_only and tool.options.destructive is not False:
        return
    verb = _change_made_by(tool, _WRITING_VERBS)
    if verb and (tool.options.read_only or verb in _DESTROYING_VERBS):
        mark = "read-only" if tool.options.read_only else "not destructive"
        yield ToolProblem(tool, f'is marked {mark}, but says "{verb}"', "Correct the hint, or the words.")


@set_rule("warning", needs=[Need.NAME], judges_set=True)
def missing_hints(context: RuleContext) -> Iterator[ToolProblem]:
    """An MCP server has tools that delete or write and carry no hints. It is reported once for each server.

    Some hosts then refuse to run them unattended.

    Bad:
        mcp = FastMCP("notes")

        @mcp.tool
        def delete_note(number: int): ...

    Good:
        mcp = FastMCP("notes")

        @mcp.tool(annotations={"destructiveHint": True})
        def delete_note(number: int): ...
    """
    served = [tool for tool in context.tools if tool.origin.is_served_over_mcp and not tool.origin.unread_hints]
    bare = [tool for tool in served if tool.options.read_only is tool.options.destructive is None]
    if changing := [tool for tool in bare if not tool.unresolved and _change_made_by(tool, _STORING_VERBS)]:
        others = f", like {count(len(changing) - 1, 'other tool')} of its server," if len(changing) > 1 else ""
        hint = 'Give each such tool annotations with "destructiveHint", and those that only read "readOnlyHint".'
        yield ToolProblem(changing[0], f"deletes or writes and{others} carries no hints", hint)
