"""Guidance that is there only to pass the check."""

import pytest
from support.rules import reported


def described(name, text):
    return f'@tool\ndef {name}(number: int):\n    """Fetch one.\n\n    {text}\n    """\n'


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Use for", "Use when needed."),
        ("Use for", "Whenever the user asks for it"),
        ("Use for", "When you need to call get_order."),
        ("Use for", "需要时使用"),
        ("Do not use", "N/A"),
        ("Do not use", "1. No known restrictions."),
        ("Do not use", "If a different tool is more suitable."),
        ("Do not use", "Keine"),
        ("Examples", "None"),
        ("Examples", "See above."),
        ("Examples", "get_order(...)"),
    ],
)
def test_a_section_that_would_fit_any_tool(project, heading, text):
    source = described("get_order", f"{heading}:\n        {text}")
    assert reported(project, "filler-text", source) == [
        f'5:5 "get_order" has "{heading}" text that says nothing about this tool: "{text}"'
    ]
    assert not {"missing-use-for", "missing-do-not-use", "missing-examples"} <= dict(project.findings()).keys()


def test_a_sentence_that_would_fit_any_tool(project):
    assert reported(project, "filler-text", described("get_order", "It is fast. Use this tool when needed.")) == [
        '5:5 "get_order" has "Use for" text that says nothing about this tool: "Use this tool when needed."'
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Use for: Refunds.",
        "Use for: 查询订单",
        "Use this tool when:\n\n    - The order is late.",
        "Do not use: When `find_orders` is better.",
        'Examples:\n        {"number": 7}',
        "Examples:\n        Where is my parcel?",
        "Examples:\n        find_orders(7)\n        get_order(number)",
        "Use for: TODO",
    ],
)
def test_text_with_a_fact_in_it(project, text):
    assert reported(project, "filler-text", described("get_order", text) + described("find_orders", "")) == []


def test_examples_of_another_tool(project):
    source = described("get_order", "Examples:\n        find_orders(7)") + described("find_orders", "")
    assert reported(project, "filler-text", source) == [
        '5:5 "get_order" has "Examples" text that calls "find_orders" and never this tool'
    ]


def test_one_use_on_several_tools(project):
    source = described("get_order", "Use for: Order questions.") + described("find_orders", "Use for: order questions")
    assert reported(project, "filler-text", source) == []
    assert reported(project, "filler-text", source + described("get_bill", "Use for: Order questions")) == [
        '5:5 "get_order" has "Use for" text that is the same as that of "find_orders" and "get_bill"',
        '11:5 "find_orders" has "Use for" text that is the same as that of "get_order" and "get_bill"',
        '17:5 "get_bill" has "Use for" text that is the same as that of "get_order" and "find_orders"',
    ]
