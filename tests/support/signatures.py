"""Generated annotations, each with a strategy for its valid arguments."""

import itertools
from dataclasses import field, make_dataclass
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple, Union

from hypothesis import strategies as st
from pydantic import Field, create_model


class Kind(NamedTuple):
    annotation: Any
    values: st.SearchStrategy
    """JSON data that the annotation's schema allows."""


_numbers = itertools.count()
_words = st.sampled_from(["", "a", "null", "1", "{}", "key", 'é "', "item_1"])
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 3) | _words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_words, inner, max_size=2),
    max_leaves=3,
)
_LEAVES = [
    Kind(str, _words),
    Kind(int, st.integers(-3, 3)),
    Kind(bool, st.booleans()),
    Kind(Any, json_values),
    Kind(date, st.just("2024-02-29")),
    Kind(Literal["x", "y"], st.sampled_from(["x", "y"])),
    Kind(Literal[5, 6], st.sampled_from([5, 6])),
    Kind(Annotated[float, Field(gt=0, le=2)], st.sampled_from([0.5, 2])),
    Kind(Annotated[str, Field(min_length=2, pattern=r"^\bz+$")], st.just("zz")),
]


def _union(first, second):
    return Kind(Union[first.annotation, second.annotation], first.values | second.values)  # noqa: UP007


@st.composite
def _records(draw, inner):
    """Each field has a default or not. A default is None or a word, which the field's type then admits."""
    names = draw(st.lists(st.sampled_from(["key", "value", "title", "item_1", "type"]), max_size=3, unique=True))
    fields, required, optional = {}, {}, {}
    for name in names:
        kind, default = draw(inner), draw(st.sampled_from([..., ..., None, "a"]))
        if default is not ...:
            kind = _union(kind, Kind(type(default), st.just(default)))
        fields[name] = (kind.annotation, default)
        (required if default is ... else optional)[name] = kind.values
    name = f"Record{next(_numbers)}"
    if draw(st.booleans()):
        cls = create_model(name, **fields)
    else:
        members = [(key, hint, field() if default is ... else default) for key, (hint, default) in fields.items()]
        cls = make_dataclass(name, members, kw_only=True)
    return Kind(cls, st.fixed_dictionaries(required, optional=optional))


def _compound(inner):
    return st.one_of(
        inner.map(lambda item: Kind(list[item.annotation], st.lists(item.values, max_size=2))),
        inner.map(lambda item: Kind(dict[str, item.annotation], st.dictionaries(_words, item.values, max_size=2))),
        inner.map(lambda item: _union(item, Kind(None, st.none()))),
        st.builds(_union, inner, inner),
        st.builds(
            lambda one, two: Kind(tuple[one.annotation, two.annotation], st.tuples(one.values, two.values).map(list)),
            inner,
            inner,
        ),
        _records(inner),
    )


kinds = st.recursive(st.sampled_from(_LEAVES), _compound, max_leaves=5)


def function_of(first, second):
    """A tool that returns its arguments, with one required parameter and one that may be left out."""

    def echo_values(first, second=None):
        return [first, second]

    echo_values.__annotations__ = {"first": first.annotation, "second": Union[second.annotation, None]}  # noqa: UP007
    return echo_values


def arguments_of(first, second):
    return st.fixed_dictionaries({"first": first.values}, optional={"second": second.values | st.none()})
