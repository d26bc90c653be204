"""On well-formed Google, NumPy and Sphinx docstrings, our splitter and griffe's find the same things."""

from textwrap import indent
from typing import NamedTuple

import griffe
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemagen.docstrings import parse_docstring
from schemagen.docstrings.guidance import body_of

# Some of the names are also headings or types, and some of the lines look like entries.
NAMES = "city limit order_id examples notes returns type args path x2".split()
TYPES = [None, "int", "str", "list[str]", "dict[str, int]", "int | None"]
SENTENCES = ["The first one.", "How many, at most", "See https://example.org/a for more.", "It may be (or not) empty."]
LATER_LINES = [*SENTENCES, "fast: skips the cache.", "- a bullet", "Returns nothing when unset.", "city: a name"]


class Parameter(NamedTuple):
    name: str
    type: str | None
    lines: list[str]


texts = st.builds(
    lambda first, later: [first, *later], st.sampled_from(SENTENCES), st.lists(st.sampled_from(LATER_LINES), max_size=2)
)
paragraphs = st.lists(
    st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=2).map("\n".join), min_size=1, max_size=3
)
parameter_lists = st.lists(
    st.builds(Parameter, st.sampled_from(NAMES), st.sampled_from(TYPES), texts),
    min_size=1,
    max_size=5,
    unique_by=lambda parameter: parameter.name,
)


def hanging(first, lines):
    return "\n    ".join([first + lines[0], *lines[1:]])


def google(parameters, returned):
    entries = [hanging(f"{name} ({kind}): " if kind else f"{name}: ", lines) for name, kind, lines in parameters]
    bodies = {"Args": "\n".join(entries), "Returns": returned, "Raises": "KeyError: It is gone."}
    return [f"{title}:\n{indent(body, '    ')}" for title, body in bodies.items()]


def numpy(parameters, returned):
    entries = [hanging("", [f"{name} : {kind}" if kind else name, *lines]) for name, kind, lines in parameters]
    bodies = {
        "Parameters": "\n".join(entries),
        "Returns": f"str\n    {returned}",
        "Raises": "KeyError\n    It is gone.",
    }
    return [f"{title}\n{'-' * len(title)}\n{body}" for title, body in bodies.items()]


def sphinx(parameters, returned):
    fields = []
    for name, kind, lines in parameters:
        fields.append(hanging(f":param {name}: ", lines))
        if kind:
            fields.append(f":type {name}: {kind}")
    return ["\n".join(fields), f":returns: {returned}", ":raises KeyError: It is gone."]


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("style", [google, numpy, sphinx])
@given(paragraphs, parameter_lists, st.sampled_from(SENTENCES), st.permutations(range(3)), st.sampled_from([0, 4, 8]))
def test_the_splitter_agrees_with_griffe(style, prose, parameters, returned, order, margin):
    blocks = style(parameters, returned)
    text = indent("\n\n".join([*prose, *(blocks[index] for index in order)]), " " * margin).lstrip() + "\n"
    theirs = {
        section.kind.value: section.value for section in griffe.Docstring(text).parse(style.__name__, warnings=False)
    }
    ours = parse_docstring(text, {parameter.name: parameter.type for parameter in parameters})
    bodies = {section.title.lower(): words(body_of(section, ours.lines)) for section in ours.sections}

    assert [(entry.name, words(entry.text)) for entry in ours.entries if entry.text] == [
        (parameter.name, words(parameter.description)) for parameter in theirs["parameters"]
    ]
    assert bodies[""] == words(theirs["text"])
    assert bodies["returns"].removeprefix("str ") == words(theirs["returns"][0].description)
    assert bodies["raises"].removeprefix("KeyError").lstrip(": ") == words(theirs["raises"][0].description)
