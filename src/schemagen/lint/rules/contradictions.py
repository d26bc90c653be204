"""A parameter's text against its code."""

import re
from collections.abc import Iterator

from schemagen._util.text import to_json
from schemagen.lint.claims.bounds import enforced_range, format_number, unenforced_range
from schemagen.lint.claims.defaults import contradicted_default, is_stand_in, opens_as_optional, says_it_may_be_left_out
from schemagen.lint.claims.value_lists import listed_values
from schemagen.lint.lexicon import last_word
from schemagen.lint.parameter import ToolParameter
from schemagen.lint.rule import Need, excerpt, parameter_rule
from schemagen.model import ToolProblem
from schemagen.model.spec import Handling

_SCALARS = {"string", "integer", "number", "boolean"}
_OPTIONAL_IN_TYPE = r"[^:]*?(\([^():]*\boptional\))|\s*\w+ : ([^:]*, optional)$"
_OFFERS_NULL = r"\b(?:[Ii]f|[Pp]ass|[Uu]se|[Ss]et to|or) [`']?(None|null)\b|\b(None|null)`? (?:for|means|to|=) "
_OFFERS_A_WORD = r"""(?:^|[.;] )(?:[Uu]se|[Pp]ass|[Ss]et (?:it )?to) ["']([\w-]+)["'] (?:to|for|if|when)\b"""
_SAYS_IT_IS_UNUSED = (
    r"(?i)\b(?:ignored|unused|deprecated|reserved|no effect|compatib|future|not (?:\w+ )?(?:used|implemented|support))"
)
# Writing such an argument makes a model think, or tells the user who approves the call.
_FOR_THE_MODELS_SAKE = frozenset("explanation intent justification rationale reason reasoning thought thoughts".split())


def _contradiction(parameter: ToolParameter, words: str, fact: str, hint: str) -> ToolProblem:
    quoted = excerpt(words)
    return parameter.problem(f'says "{quoted}" of its parameter "{parameter.name}", {fact}', hint, quoting=quoted)


@parameter_rule("warning", needs=[Need.TYPE, Need.DEFAULT], misleads=True)
def wrong_default(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''The text states a default that is not the real one.

    A model that wants the stated value leaves the parameter out, and gets another. Text that says what a default of
    `None`, `""`, 0 or -1 comes to mean is no contradiction.

    Bad:
        @tool
        def find_orders(limit: int = 50):
            """List orders.

            Args:
                limit: How many (default: 25).
            """

    Good:
        @tool
        def find_orders(limit: Annotated[int, "How many (default: 50)."] = 50): ...
    '''
    default = parameter.schema.get("default")
    if not isinstance(default, str | int | float) or is_stand_in(default):
        return
    own = parameter.entry
    if own and sum(entry.start == own.start for entry in parameter.tool.docstring.entries) > 1:
        return  # "width / height: Size (default 16 x 10)" gives one default for each.
    choices = [value for branch in parameter.branches for value in branch.get("enum", ()) if isinstance(value, str)]
    if words := contradicted_default(parameter.text, default, choices=choices):
        hint = "Correct the text, or drop it: the schema already gives the default."
        yield _contradiction(parameter, words, f"whose default is {excerpt(to_json(default))}", hint)


@parameter_rule("warning", needs=[Need.TYPE, Need.DEFAULT], misleads=True)
def wrong_optional(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''The text calls a required parameter optional, or gives it a default.

    A model that believes the text leaves the parameter out, and the call fails. `str | None` without a default is
    still required.

    Bad:
        @tool
        def list_files(folder: str | None):
            """List a folder's files.

            Args:
                folder: Optional folder.
            """

    Good:
        @tool
        def list_files(folder: Annotated[str | None, "Optional folder."] = None): ...
    '''
    if not parameter.spec.required:
        return
    if not parameter.tool.origin.is_python and parameter.is_nullable:
        return  # This is how a strict dialect writes an optional parameter.
    # The rest of an object's or a list's text may be about its keys or items.
    read = says_it_may_be_left_out if parameter.types <= _SCALARS else opens_as_optional
    if words := read(parameter.text) or _optional_in_entry_type(parameter):
        remedy = "Give it a default" if parameter.tool.origin.is_python else 'Take it out of "required"'
        yield _contradiction(parameter, words, "which is required", f"{remedy}, or correct the text.")


def _optional_in_entry_type(parameter: ToolParameter) -> str | None:
    """The `(str, optional)` of a docstring entry, which is not part of the parameter's text."""
    if parameter.entry is None:
        return None
    match = re.match(_OPTIONAL_IN_TYPE, parameter.tool.docstring.lines[parameter.entry.start])
    return (match[1] or match[2]) if match else None


@parameter_rule("warning", needs=[Need.TYPE, Need.DEFAULT], misleads=True)
def wrong_choices(parameter: ToolParameter) -> Iterator[ToolProblem]:
    """The text offers a value that the schema refuses, or the default is one that the schema or the function refuses.

    The call that the model was told to make fails.

    Bad:
        @tool
        def find_orders(order: Literal["asc", "desc"] = "newest"): ...

    Good:
        @tool
        def find_orders(order: Literal["asc", "desc"] = "desc"): ...
    """
    if parameter.spec.unsupported or not parameter.branches:
        return
    default = parameter.schema.get("default")
    function_refuses = parameter.name in parameter.tool.origin.refused_defaults
    if function_refuses or not (is_stand_in(default) or parameter.takes(default)):
        refuser = "the function" if function_refuses else "its schema"
        hint = "Choose a default that it takes." if function_refuses else "Correct the default, or the type."
        message = f'gives its parameter "{parameter.name}" the default {excerpt(to_json(default))}'
        yield parameter.problem(f"{message}, which {refuser} refuses", hint)
    elif value := _refused_offer(parameter):
        message = f'offers "{value}" for its parameter "{parameter.name}", which its schema refuses'
        yield parameter.problem(message, "Correct the text, or let the type take that value.", quoting=value)


def _refused_offer(parameter: ToolParameter) -> str | None:
    """A value that the text offers and the schema does not take."""
    text = parameter.text
    is_none_by_default = not parameter.spec.required and parameter.schema.get("default") is None
    names_null = "None" in text or "null" in text
    if is_none_by_default and names_null and (offer := re.search(_OFFERS_NULL, text)) and not parameter.takes(None):
        return offer[1] or offer[2]
    branches = parameter.item_branches or parameter.branches
    if not all("enum" in branch for branch in branches):
        return None
    offered = listed_values(text, "mode", "")
    values = {str(value).casefold() for branch in branches for value in branch["enum"]}
    if values.isdisjoint(map(str.casefold, offered)):
        offered = tuple(re.findall(_OFFERS_A_WORD, text))  # Any list is of something else, such as their meanings.
    return next((value for value in offered if value.casefold() not in {*values, "none", "null", "default"}), None)


@parameter_rule("warning", needs=[Need.PYTHON], misleads=True)
def unused_param(parameter: ToolParameter) -> Iterator[ToolProblem]:
    """The function never reads a parameter that the model is told of.

    The model believes that it asked for a preview or a filter, and nothing happened. Stubs, bodies that use
    `locals()`, and parameters whose text says that they are ignored are exempt.

    Bad:
        @tool
        def delete_order(number: int, preview: bool = False):
            store.delete(number)

    Good:
        @tool
        def delete_order(number: int):
            store.delete(number)
    """
    if parameter.name not in parameter.tool.origin.unused_names or parameter.name.startswith("_"):
        return
    if len(parameter.tool.parameters) == 1 and parameter.schema.get("default") == "":
        return  # Some frameworks want an input of every tool.
    said = " ".join([parameter.text, *(line for line in parameter.tool.docstring.lines if parameter.name in line)])
    if last_word(parameter.name) not in _FOR_THE_MODELS_SAKE and not re.search(_SAYS_IT_IS_UNUSED, said):
        yield parameter.problem(f'never reads its parameter "{parameter.name}"', "Use it, or remove it.")


@parameter_rule("warning", needs=[Need.TYPE, Need.DEFAULT], misleads=True)
def unstated_bound(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''The text gives a range for a number, and the schema does not enforce it.

    A bound in words alone lets any number through. Advice ("typically 1-5") is not reported. Neither is a number that
    the function checks or passes to a service, unless the schema has a different bound.

    Bad:
        @tool
        def find_orders(limit: int):
            """List orders.

            Args:
                limit: How many (1-100).
            """

    Good:
        @tool
        def find_orders(limit: Annotated[int, Field(ge=1, le=100)]): ...
    '''
    stated = unenforced_range(parameter)
    handling = parameter.tool.origin.handling.get(parameter.name)
    if stated is None or handling is Handling.CHECKED:
        return
    enforced = enforced_range(parameter.branches[0])
    ends = ((stated.low, enforced.low), (stated.high, enforced.high))
    if handling is Handling.HANDED_ON and all(None in pair or pair[0] == pair[1] for pair in ends):
        return
    is_python = parameter.tool.origin.is_python
    forms = ("ge={}", "le={}") if is_python else ('"minimum": {}', '"maximum": {}')
    bounds = zip(forms, (stated.low, stated.high), strict=True)
    listed = ", ".join(form.format(format_number(end)) for form, end in bounds if end is not None)
    remedy = f"Annotate it with Field({listed}), check it in the function" if is_python else f"Add {listed}"
    fact = f"but the schema allows {enforced.words}"
    yield _contradiction(parameter, stated.words, fact, f"{remedy}, or correct the text.")
