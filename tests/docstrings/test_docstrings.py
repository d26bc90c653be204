import re
from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GET_ORDER, PROVIDERS, definition_of, lenient, load, python
from support.docstrings import documented, missing, texts_of

from schemagen.readers.declaration import Policy
from schemagen.readers.live import read_callables

HEADINGS = {
    "use-for": "Use for; When to use; When to use this tool; Use this tool to; Use this tool when; Use when; "
    "Use cases; Common use cases; Useful for; Best for; 适用场景; 何时使用; 用于; Dùng khi; Dùng cho; Khi nào dùng; "
    "Використовуй для; Коли використовувати",
    "do-not-use": "Do not use; When not to use; When not to use the get_order tool; Do not use this tool for; "
    "Do NOT use when; Don't use; Don’t use; Not for; Avoid; Skip this tool when; 不要用于; 不适用; 何时不用; "
    "Không dùng; Không dùng khi; Không dùng cho; Не використовуй; Не використовуй для",
    "examples": "Examples; Example; Example usage; Usage examples; Example 2 - by number; 示例; 例子; Ví dụ; "
    "Приклад; Приклади",
}
MARKUPS = [
    "{}:\n    Some text.",
    "{}:\nSome text.",
    "{}:\n\n- Some text.",
    "{}: some text.",
    "{}：some text.",
    "**{}**\nSome text.",
    "**{}:**\n- Some text.",
    "**{}:** some text.",
    "## {}\n\nSome text.",
    "{}\n------\nSome text.",
]


@pytest.mark.parametrize(
    ("part", "title"), [(part, title) for part in HEADINGS for title in HEADINGS[part].split("; ")]
)
def test_every_spelling_in_every_markup(part, title):
    for markup in MARKUPS:
        for written in (title, title.upper()):
            for gap in ("\n", "\n\n"):
                text = f"Fetch one order.{gap}{markup.format(written)}"
                assert missing(text, *HEADINGS) == [f"missing-{other}" for other in HEADINGS if other != part], text


@pytest.mark.parametrize(
    ("sentence", "part"),
    [
        ("Use this tool when the number is known.", "use-for"),
        ("Use this before a refund.", "use-for"),
        ("Use `get_order` to see the items.", "use-for"),
        ("Use the get_order tool for receipts.", "use-for"),
        ("Call this when asked for a status.", "use-for"),
        ("Call before a refund.", "use-for"),
        ("\n\nUse cases\n---------\n\n### 1. Receipts\nOne for each order.", "use-for"),
        ("Use this between two payments.", "use-for"),
        ("Call once at the start, when the number is known.", "use-for"),
        ("Please invoke it immediately after a payment.", "use-for"),
        ("Run this at the end of a sale.", "use-for"),
        ("Prefer this tool over the web page.", "use-for"),
        ("Call to the warehouse for it.", None),
        ("For one book prefer `get_book`.", "do-not-use"),
        ("If the number is lost use find_orders.", "do-not-use"),
        ("Prefer `find_orders` for several.", "do-not-use"),
        ("For a number do not use `find_orders`.", None),
        ("Example (by agent): get_order(number=1)", "examples"),
        ("\n\nExample1:\n    get_order(1)", "examples"),
        ("Call find_orders before a refund.", None),
        ("Ideal for receipts.", "use-for"),
        ("It's particularly useful for receipts.", "use-for"),
        ("IMPORTANT: Use this tool instead of the web page.", "use-for"),
        ("\n\n### Single order example\nget_order(1)", "examples"),
        ("\n\nOutput example:\n    An order.", None),
        ("If the number is unknown, use `find_orders` first.", None),
        ("当用户询问订单时调用。", "use-for"),
        ("Do NOT use for refunds.", "do-not-use"),
        ("Never use it for refunds.", "do-not-use"),
        ("For refunds, use `refund_order`.", "do-not-use"),
        ("Use `find_orders` instead if the number is lost.", "do-not-use"),
        ("Example: the last order.", "examples"),
        ("\n\nReturns\n-------\nlist\n\nUse this tool when searching.", "use-for"),
        ("Use find_orders to get the number.", None),
        ("For a remark, use `note`.", None),
        ("People use this for fun.", None),
        ("\n\nUsage:\n    Pass a number.", None),
        ("\n\nArgs:\n    number: Use this when known. Do not use zero. Example: 3.", None),
        ("\n\n```\nUse for:\n    Fun.\nDo not use it.\n```", None),
        ("\n\nUse for:\n    TODO\n\nDo not use:\n    ...\n\nExamples:\n", None),
    ],
)
def test_sentences(sentence, part):
    assert missing(f"Fetch one order. {sentence}", *HEADINGS) == [
        f"missing-{other}" for other in HEADINGS if other != part
    ]


@pytest.mark.parametrize(
    "entries",
    [
        "Args:\n    number: On the receipt.\n    note: For the\n        courier.",
        "Args:\n    number (int) : On the receipt.\n    note (str, optional): For the\n        courier.",
        "Args:\n\tnumber: On the receipt.\nKeyword Args:\n\tnote: For the\n\t\tcourier.",
        "Parameters:\n- number: On the receipt.\n- `note`: For the\n  courier.",
        "## Arguments\n* **number** (int): On the receipt.\n* **note** - For the\n  courier.",
        "Parameters\n----------\nnumber : int\n    On the receipt.\nnote : str, optional\n    For the\n    courier.",
        ":param number: On the receipt.\n:type number: int\n:param str note: For the\n    courier.",
        ":param number (int): On the receipt.\n:param note(str): For the\n    courier.",
        "Args:\n* `number: int` — On the receipt.\n* note [str]: For the\n  courier.",
        "Parameters:\n    number : int\n        On the receipt.\n     note: For the\n        courier.",
        "参数：\n    number：On the receipt.\n    note：For the\n        courier.",
        "Tham số:\n    number: On the receipt.\n    note: For the\n        courier.",
        "Аргументи:\n    number: On the receipt.\n    note: For the\n        courier.",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_parameter_styles(entries, newline):
    text = f"Fetch one order.\n{entries}\n\nUse for:\n    Receipts.".replace("\n", newline)
    assert texts_of(text) == (
        "Fetch one order.\n\nUse for:\n    Receipts.",
        {"number": "On the receipt.", "note": "For the\ncourier."},
    )


@pytest.mark.parametrize("field", ["number,note", "number, note", "number and note", "int number,note"])
def test_a_field_may_describe_several_parameters(field):
    assert texts_of(f"Fetch.\n\n:param {field}: As given.") == ("Fetch.", {"number": "As given.", "note": "As given."})


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("- Show the first order: get_order(1)", "Show the first order"),
        ("2. **Show the first order**: `get_order(1)`", "Show the first order"),
        ("- Basic usage: get_order(1)", None),
        ("- With a number: get_order(1)", None),
    ],
)
def test_a_listed_example_has_its_label_as_the_request(line, expected):
    [reading] = read_callables([documented(f"Fetch.\n\nExamples:\n    {line}")], Policy(frozenset()))
    assert [(example.request, example.arguments) for example in reading.spec.examples()] == [(expected, {"number": 1})]


def test_what_only_looks_like_a_type_or_an_entry_is_kept():
    text = "Fetch.\nArgs:\n  number (int, Seconds): To wait.\n  note: One of:\n  - gift: wrap it\n  default: none"
    assert texts_of(text) == (
        "Fetch.",
        {"number": "To wait. (int, Seconds)", "note": "One of:\n- gift: wrap it\ndefault: none"},
    )


LONG = """
    Fetch one order.

    A second paragraph.

    Args:
        number: On the receipt.

    Returns:
        The order.

    Raises:
        KeyError: It is gone.

    Shipping rules:
        Kept as text.
    \f
    For maintainers.
"""


def test_all_but_entries_stay_in_order():
    assert texts_of(LONG)[0] == (
        "Fetch one order.\n\nA second paragraph.\n\nReturns:\n    The order.\n\nRaises:\n    KeyError: It is gone.\n\n"
        "Shipping rules:\n    Kept as text."
    )


def test_omit():
    kept = "Fetch one order.\n\nA second paragraph.\n\nReturns:\n    The order."
    assert texts_of(LONG, omit=["raises", "Shipping rules"])[0] == kept


def test_placeholders_are_not_sent():
    text = "Fetch one order.\n\nUse for:\n    TODO\n\nArgs:\n    number: TODO"
    assert texts_of(text) == ("Fetch one order.", {"number": None, "note": None})


def test_two_descriptions_are_both_kept_unless_one_holds_the_other():
    module = load('''
        def ship(a: Annotated[int, Doc("In grams.")], b: Annotated[int, "the weight"], c: Annotated[int, "Use -1."]):
            """Ship.

            Args:
                a: The weight.
                b: The weight, in grams.
                c: Use 1.
            """
    ''')
    assert definition_of(module.ship)["input_schema"]["properties"] == {
        "a": {"type": "integer", "description": "In grams.\nThe weight."},
        "b": {"type": "integer", "description": "The weight, in grams."},
        "c": {"type": "integer", "description": "Use -1.\nUse 1."},
    }


_LINES = [
    *("@ @.", "@", "", "", "@:", "@: @", "- @ @", "1. @", "## @", "**@**", "**@:** @", "```", "~~~", "-----", ">>> @"),
    *("Args:", "Parameters", "Use for:", "Do not use: @", "Examples:", "Example: @", "Returns:", "## Examples"),
    *("number: @", "note (@): @", "- note: @", "number : int", ":param number: @", ":param @: @", ":returns: @"),
    *("get_order(1)  # @", '"@" -> get_order(2)', ">>> get_order(3)", '{"number": 4, "note": "@"}', "get_order(@)"),
    *('get_order(5, note="@")', "@ `get_order(6)` @", "参数：", "Args: number: @", "Keyword Args:", "number, note: @"),
]
docstrings = st.lists(st.tuples(st.sampled_from([0, 0, 2, 4, 8]), st.sampled_from(_LINES)), max_size=14)


@given(docstrings)
def test_no_word_is_lost(lines):
    """Each `@` becomes a word that occurs once."""
    numbers = iter(range(1000))
    text = re.sub("@", lambda _: f"w{next(numbers)}x", "\n".join(indent(line, " " * margin) for margin, line in lines))
    tools = lenient(documented(text))
    for provider in PROVIDERS:
        assert set(re.findall(r"w\d+x", text)) <= set(re.findall(r"w\d+x", str(tools.definitions(provider)))), provider


def test_docstrings_are_read_from_source_under_double_optimisation(project):
    project.write("tools.py", GET_ORDER)
    program = "import schemagen, tools; print(schemagen.Toolset([tools.get_order]).definitions('openai'))"
    assert python("-OO", "-c", program) == python("-c", program)
    assert "Fetch one order" in python("-OO", "-c", program).out


def test_double_optimisation_without_source_is_explained():
    program = f"exec(compile({GET_ORDER!r}, 'gone.py', 'exec')); import schemagen; schemagen.Toolset([get_order])"
    stripped = python("-OO", "-c", program)
    assert "Python was started with -OO, which removes docstrings, and the source file is not there" in stripped.err
