"""A parameter's text against its code."""

import re
from collections.abc import Iterator

from schemagen._util.text import to_json
from schemagen.lint.claims.bounds import StatedRange
from schemagen.lint.claims.defaults import contradicted_default, is_stand_in, opens_as_optional, says_it_may_be_left_out
from schemagen.lint.claims.limits import enforced_range, unenforced_range
from schemagen.lint.claims.sentences import before_any_list, format_number
from schemagen.lint.hints import by_form, excerpt
from schemagen.lint.parameter import ToolParameter
from schemagen.lint.rule import Need, parameter_rule
from schemagen.model.problems import ToolProblem
from schemagen.model.spec import Handling

_SCALARS = {"string", "integer", "number", "boolean"}
_OPTIONAL_IN_TYPE = r"[^:]*?(\([^():]*\boptional\))|\s*\w+ : ([^:]*, optional)$"


def _says(parameter: ToolParameter, words: str) -> str:
    return f'says "{excerpt(words)}" of its parameter "{parameter.name}"'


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
    if _shares_its_entry(parameter):
        return  # "width / height: Size (default 16 x 10)" gives one default for each.
    enum_values = [value for branch in parameter.branches for value in branch.get("enum", ())]
    choices = [value for value in enum_values if isinstance(value, str)]
    if stated := contradicted_default(parameter.text, default, choices=choices):
        message = f"{_says(parameter, stated.words)}, whose default is {excerpt(to_json(default))}"
        hint = "Correct the text, or drop it: the schema already gives the default."
        yield parameter.problem(message, hint, quoting=excerpt(stated.words))


def _shares_its_entry(parameter: ToolParameter) -> bool:
    own = parameter.entry
    return own is not None and sum(entry.start == own.start for entry in parameter.tool.docstring.entries) > 1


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
    if parameter.types <= _SCALARS:
        words = says_it_may_be_left_out(before_any_list(parameter.text))
    else:
        words = opens_as_optional(parameter.text)  # The rest may be about its keys or items.
    words = words or _optional_in_entry_type(parameter)
    if words:
        remedy = by_form(parameter.tool, python="Give it a default", json='Take it out of "required"')
        message = f"{_says(parameter, words)}, which is required"
        yield parameter.problem(message, f"{remedy}, or correct the text.", quoting=excerpt(words))


def _optional_in_entry_type(parameter: ToolParameter) -> str | None:
    """The `(str, optional)` of a docstring entry, which is not part of the parameter's text."""
    if parameter.entry is None:
        return None
    match = re.match(_OPTIONAL_IN_TYPE, parameter.tool.docstring.lines[parameter.entry.start])
    return (match[1] or match[2]) if match else None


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
    message = f"{_says(parameter, stated.words)}, but the schema allows {enforced.words}"
    hint = f"{_how_to_enforce(stated, parameter)}, or correct the text."
    yield parameter.problem(message, hint, quoting=excerpt(stated.words))


def _how_to_enforce(stated: StatedRange, parameter: ToolParameter) -> str:
    if parameter.tool.origin.is_python:
        ends = {"ge={}": stated.low, "le={}": stated.high}
        template = "Annotate it with Field({}), check it in the function"
    else:
        ends = {'"minimum": {}': stated.low, '"maximum": {}': stated.high}
        template = "Add {}"
    settings = [setting.format(format_number(end)) for setting, end in ends.items() if end is not None]
    return template.format(", ".join(settings))
