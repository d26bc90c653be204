"""A team's own sections and headings."""

import pytest
from support.docstrings import documented

from schemagen import DefinitionError, Toolset

SECTIONS = {
    "Permissions": {"required": True, "headings": ["Who may call it"]},
    "Cost": {},
    "use-for": {"headings": ["Reach for this when"]},
}


def problems(text, *, sections=SECTIONS, require=(), omit=()):
    try:
        Toolset([documented(text)], require=require, sections=sections, omit=omit)
    except DefinitionError as error:
        return [finding.message for finding in error.findings]
    return []


@pytest.mark.parametrize(
    "section",
    [
        "Permissions:\n    Staff.",
        "PERMISSIONS\nStaff.",
        "Permission: staff.",
        "## 🔒 Permissions\nStaff.",
        "**Who may call it:** staff.",
        "<permissions>Staff.</permissions>",
        ":permissions: Staff.",
    ],
)
def test_a_required_section_in_any_markup(section):
    assert problems(f"Fetch.\n\nArgs:\nnumber: On the receipt.\n{section}") == []


def test_a_required_section_that_is_absent_or_only_a_placeholder():
    assert problems("Fetch. Permissions are checked.") == ['"get_order" has no "Permissions" section']
    assert problems("Fetch.\n\nPermissions:\n    TODO") == [
        '"get_order" has no "Permissions" section: it has only a placeholder'
    ]


def test_a_section_is_sent_unless_it_is_a_placeholder_or_omitted():
    function = documented("Fetch.\n\nPermissions:\n    Staff.\n\nCost:\n    TODO")
    for omit, description in [((), "Fetch.\n\nPermissions:\n    Staff."), (["Permissions"], "Fetch.")]:
        tools = Toolset([function], require=(), sections=SECTIONS, omit=omit)
        assert tools.definitions("anthropic")[0]["description"] == description


def test_a_standard_heading_can_be_required():
    sections = {"Returns": {"required": True}}
    assert problems("Fetch.", sections=sections) == ['"get_order" has no "Returns" section']
    assert problems("Fetch.\n\n:return: The order.", sections=sections) == []


@pytest.mark.parametrize("text", ["Reach for this when:\n    Asked.", "Reach for this when the number is known."])
def test_another_spelling_of_a_standard_section(text):
    text = f"Fetch.\n\n{text}\n\nPermissions: staff."
    assert problems(text, require=["use-for"]) == []
    assert problems(text, require=["use-for"], sections={}) == ['"get_order" does not say when to use it']


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        (["Cost"], "sections must be a table, such as Permissions = {required = true}"),
        ({"Cost": True}, 'sections.Cost must be a table, such as {required = true} or {headings = ["..."]}'),
        ({"": {}}, "sections has the name '', which cannot be a heading; use words on one line"),
        ({"Cost": {"required": "yes"}}, "sections.Cost.required must be true or false"),
        (
            {"Cost": {"requird": True}},
            'sections.Cost has no key "requird"; it takes "required" and "headings". Did you mean "required"?',
        ),
        (
            {"Cost": {"headings": "Price"}},
            'sections.Cost.headings must be a list of headings, such as ["Reach for this when"]',
        ),
        (
            {"use-for": {"required": False}},
            'sections.use-for cannot set "required": list the standard sections under "require"',
        ),
        (
            {"Cost": {}, "use-for": {"headings": ["cost"]}},
            'sections gives the heading "cost" to both Cost and use-for; keep one',
        ),
    ],
)
def test_a_malformed_table(sections, message):
    with pytest.raises(ValueError) as raised:
        Toolset([], sections=sections)
    assert str(raised.value) == message
