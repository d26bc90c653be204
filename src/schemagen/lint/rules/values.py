"""Parameters that take one of a few values."""

import re
from collections.abc import Iterator

from schemagen._util.text import name_words, to_json, words
from schemagen.lint.claims.value_lists import unenforced_values
from schemagen.lint.hints import by_form, excerpt
from schemagen.lint.parameter import ToolParameter, items_of
from schemagen.lint.rule import Need, parameter_rule
from schemagen.model.problems import ToolProblem
from schemagen.model.spec import Handling

MAX_VALUES_OF_A_SERVICE = 3
"""A service checks its own values, and adds to a longer list, so an enum of it would soon refuse good calls."""

_CODED_NAMES = frozenset("category class grade kind level method mode plan priority state status tier type".split())
# Such as t1 and B. Versions, headings and quarters explain themselves.
_CODE = r"(?![vVhHqQ]\d)[A-Za-z]{1,2}[-_]?\d{1,2}|[A-Za-z]|-?\d+"
# Such as "pgwire": an abbreviation runs into a word, so that it opens with consonants that no word opens with.
_RUN_TOGETHER = r"(?![cpt]hr|s[cp][hlr]|s[ht]r|sq)[^aeiouy\W\d_]{3}(?=[a-z]*[aeiou])[a-z]{3,}(?:[_-]\w+)?"


@parameter_rule("warning", needs=[Need.TYPE])
def string_should_be_enum(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''A `str` parameter has a closed set of values: its text lists them, or its name nearly always has one.

    Words can be ignored, and an enum cannot. A value that the function checks is not reported, and neither is one of
    more than three that it passes to a service.

    Bad:
        @tool
        def find_orders(status: str):
            """List orders.

            Args:
                status: One of "open", "shipped" or "lost".
            """

    Good:
        @tool
        def find_orders(status: Literal["open", "shipped", "lost"]): ...
    '''
    values = unenforced_values(parameter)
    handling = parameter.tool.origin.handling.get(parameter.name)
    if values is None or handling is Handling.CHECKED:
        return
    if handling is Handling.HANDED_ON and len(values) > MAX_VALUES_OF_A_SERVICE:
        return
    listing = f"its description lists its values: {excerpt(', '.join(values))}"
    reason = listing if values else "such a value nearly always comes from a short list"
    if values and parameter.schema.get("default") == "":
        values = (*values, "")
    listed = to_json(values or ["a", "b"])
    hint = by_form(
        parameter.tool, python=f"Declare it as Literal{listed} or as an Enum.", json=f'Add "enum": {listed}.'
    )
    yield parameter.problem(f'takes any text for "{parameter.name}", but {reason}', hint)


@parameter_rule("warning", needs=[Need.TEXT, Need.TYPE])
def undescribed_enum_value(parameter: ToolParameter) -> Iterator[ToolProblem]:
    '''The values of an enum are codes, and nothing in the text or the examples explains any of them.

    The schema gives the values' spelling, not when to choose each. Words such as "bold" explain themselves.

    Bad:
        @tool
        def ship_order(tier: Literal["t1", "t2"]):
            """Send an order.

            Args:
                tier: The service level.
            """

    Good:
        @tool
        def ship_order(tier: Annotated[Literal["t1", "t2"], "t1: next day. t2: within a week."]): ...
    '''
    if _CODED_NAMES.isdisjoint(name_words(parameter.spec.key)):
        return
    branches = [*parameter.branches, *items_of(parameter.branches, parameter.tool.input_schema)]
    values = [str(value) for branch in branches for value in branch.get("enum", ()) if value is not None]
    are_codes = all(re.fullmatch(f"{_CODE}|{_RUN_TOGETHER}", value) for value in values)
    if len(values) < 2 or not are_codes or parameter.is_in_an_example:
        return
    texts = [parameter.tool.text(), parameter.text, *(branch.get("description", "") for branch in branches)]
    said = set(words(" ".join(texts)))
    if not any(said.issuperset(words(value)) for value in values):
        message = f'explains none of the values of "{parameter.name}": {excerpt(", ".join(values))}'
        yield parameter.problem(message, 'Add a line "value: meaning" for each to its description.')
