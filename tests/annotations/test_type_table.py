"""The table of common types gives just what pydantic gives, and spares a plain tool the import of pydantic."""

import json
import pathlib
import uuid
from collections.abc import Mapping, Sequence
from datetime import date
from textwrap import dedent
from typing import Annotated, Any, Literal, Optional, Union

import pytest
from annotated_types import Ge, Gt, Interval, Le, Len, Lt, MaxLen, MinLen, MultipleOf
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field
from support import python

from schemagen import Toolset
from schemagen.annotations import build
from schemagen.annotations.names import Namespace
from schemagen.annotations.normalise import Normaliser

_numbers = st.sampled_from([0, 1, 7, 2.5, 10.0])
_sizes = st.integers(0, 3)
_texts = st.sampled_from(["a", "b", "", "Huế", "Two\nlines."])
_bounds = st.one_of(
    *(st.builds(bound, _numbers) for bound in (Ge, Gt, Le, Lt)),
    st.builds(MultipleOf, st.sampled_from([2, 0.5])),
    st.builds(Interval, ge=_numbers, lt=_numbers),
    st.builds(Field, ge=_numbers, description=_texts),
)
_lengths = st.one_of(st.builds(MinLen, _sizes), st.builds(MaxLen, _sizes), st.builds(Len, _sizes, _sizes))
_notes = st.one_of(
    _texts,
    st.builds(Field, description=_texts),
    st.builds(Field, examples=st.lists(_texts | _numbers, max_size=2)),
)
_literals = st.lists(st.sampled_from(["a", "b", "é", 0, 1, True, None]), min_size=1, max_size=3).map(
    lambda values: Literal[tuple(values)]
)
_classes = st.sampled_from([str, int, float, bool, None, Any, object, list, set, dict, date, uuid.UUID, pathlib.Path])


def _annotated(types, items):
    return st.builds(
        lambda inner, metadata: Annotated[inner, *metadata], types, st.lists(items, min_size=1, max_size=2)
    )


def _or_optional(types):
    return types | types.map(lambda inner: Optional[inner])  # noqa: UP045


def _compound(inner):
    containers = st.one_of(
        st.builds(lambda origin, item: origin[item], st.sampled_from([list, set, frozenset, Sequence]), inner),
        st.builds(lambda origin, value: origin[str, value], st.sampled_from([dict, Mapping]), inner),
        inner.map(lambda item: tuple[item, ...]),
        st.builds(lambda first, second: tuple[first, second], inner, inner),
    )
    return st.one_of(
        containers,
        _annotated(_or_optional(containers), _lengths),
        st.lists(inner, min_size=2, max_size=3).map(lambda members: Union[tuple(members)]),  # noqa: UP007
        _annotated(inner, _notes | _lengths | _bounds),
    )


_leaves = st.one_of(
    _classes,
    _literals,
    _annotated(_or_optional(st.sampled_from([int, float])), _bounds),
    _annotated(_or_optional(st.just(str)), _lengths | _notes),
)
annotations = st.recursive(_leaves, _compound, max_leaves=4)


def definition_text(annotation):
    def take_value(value): ...

    take_value.__annotations__ = {"value": annotation, "return": annotation}
    return json.dumps(Toolset([take_value], require=()).definitions("mcp"))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(annotations)
def test_the_table_agrees_with_pydantic(annotation):
    if not is_in_table(annotation):
        return
    from_the_table = definition_text(annotation)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "table_schema", lambda _annotation: None)
        assert from_the_table == definition_text(annotation)


def is_in_table(annotation):

    return build.table_schema(Normaliser().slot("value", annotation, None, Namespace({})).annotation) is not None


PLAIN_TOOL = '''
    import sys
    from datetime import date
    from typing import Annotated, Literal

    from annotated_types import Ge

    from schemagen import Injected, Toolset

    def find_orders(
        db: Injected[object],
        text: str,
        status: Literal["open", "shipped"] = "open",
        limit: Annotated[int, Ge(1)] = 20,
        weight: float = 0.5,
        tags: list[Annotated[str, "One label."]] | None = None,
        since: date | None = None,
        totals: dict[str, float] | None = None,
    ) -> list[str]:
        """Find orders by the words in them.

        Use for:
            - Questions about past orders.

        Do not use:
            - To change an order.

        Args:
            text: What an order must contain.
            status: The stage to look at.
            limit: How many to return at most.
            weight: How much newer orders count.
            tags: Labels that each must have.
            since: The first day.
            totals: The least amount, by currency.

        Examples:
            "Any tea on its way?" -> find_orders("tea", status="shipped", weight=1, since="2024-01-31", tags=["gift"])
        """

    Toolset([find_orders]).definitions("openai")
    heavy = {"pydantic", "pydantic_core", "griffe", "jsonschema", "rich"}
    print(sorted(heavy.intersection(sys.modules)))
'''


def test_a_plain_tool_loads_no_heavy_package():
    assert python("-c", dedent(PLAIN_TOOL)) == (0, "[]\n", "")
