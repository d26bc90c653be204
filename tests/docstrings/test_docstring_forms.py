"""Tables, tags, shared entries and other languages."""

import re
from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import definition_of, lenient, load
from support.docstrings import documented, missing, texts_of

from schemagen import Toolset

GUIDANCE = ("use-for", "do-not-use", "examples")
DESCRIBED = {"number": "On the receipt.", "note": "For the courier."}


def found(text):
    """The kinds of guidance that a docstring has."""
    absent = missing(text, *GUIDANCE)
    return [part for part in GUIDANCE if f"missing-{part}" not in absent]


@pytest.mark.parametrize(
    "entries",
    [
        "Args:\n    | Name | Description |\n    |---|---|\n    | number | On the receipt. |\n"
        "    | note | For the courier. |",
        "## Parameters\n\n| Name | Type | Description |\n|:--|:-:|--:|\n| `number` | `int` | On the receipt. |\n"
        "| **note** | str \\| None | For the courier. |",
        "**Arguments:**\n\nName | Meaning\n--- | ---\nnumber (int) | On the receipt.\nnote | For the courier.",
        "| Parameter | Description | Default |\n|-|-|-|\n| number | On the receipt. | - |\n"
        "| note | For the courier. ||",
        "引数:\n| 名前 | 型 | 説明 |\n|---|---|---|\n| number | int | On the receipt. |\n"
        "| note | str | For the courier. |",
        "Args:\n| Name | Description |\n|---|---|\n| number | On the receipt. |\nnote: For the courier.",
        "<parameters>\nnumber: On the receipt.\nnote: For the courier.\n</parameters>",
        "<args>\n  - number (int): On the receipt.\n\n  - `note`: For the courier.</args>",
        '<parameters>\n  <parameter name="number" type="integer">On the receipt.</parameter>\n'
        "  <parameter name='note'>\n    For the courier.\n  </parameter>\n</parameters>",
        "<params>\n<number>On the receipt.</number>\n<note>For the courier.</note>\n</params>",
        '<param name="number">On the receipt.</param>\n<param name="note">For the courier.</param>',
        "<instructions>\nArgs:\n    number: On the receipt.\n    note: For the courier.",
    ],
)
def test_entries_in_tables_and_tags(entries):
    description, parameters = texts_of(f"Fetch one order.\n\n{entries}\n\nUse for:\n    Receipts.")
    assert description.replace("\n\n<instructions>", "") == "Fetch one order.\n\nUse for:\n    Receipts."
    assert parameters == DESCRIBED


def test_an_entry_may_spell_an_underscore_as_a_hyphen():
    def fetch_page(user_agent: str):
        """Fetch a page.

        Args:
            user-agent: A name that is
            case-sensitive: mind the capitals.
        """

    [definition] = Toolset([fetch_page], require=()).definitions("anthropic")
    assert definition["description"] == "Fetch a page."
    assert definition["input_schema"]["properties"] == {
        "user_agent": {"type": "string", "description": "A name that is\ncase-sensitive: mind the capitals."}
    }


def test_other_columns_and_attributes_are_kept():
    table = "| Name | Type | Unit | Description |\n|-|-|-|-|\n| number | Roman numeral | days | On the receipt. |"
    tag = '<param name="note" audience="courier" optional>Printed in <b>bold</b> type.</param>'
    assert texts_of(f"Fetch.\n\n{table}\n\n{tag}")[1] == {
        "number": "On the receipt. (Type: Roman numeral; Unit: days)",
        "note": "Printed in <b>bold</b> type. (audience: courier; optional)",
    }


def test_a_row_for_no_parameter_stays_with_its_header_and_is_reported():
    header = "Args:\n| Name | Description |\n|---|---|\n"
    text = f"Fetch.\n\n{header}| number | On the receipt. |\n| colour | Of the box. |"
    assert texts_of(text)[0] == f"Fetch.\n\n{header}| colour | Of the box. |"
    assert missing(text, "summary") == ["unknown-param"]


@pytest.mark.parametrize(
    "text",
    [
        "Fetch.\n\n| Status | Meaning |\n|---|---|\n| number | A count. |\n| lost | Gone. |",
        "Fetch.\n\nReturns:\n| Field | Meaning |\n|---|---|\n| number | As sent. |",
        "Fetch.\n\n<example> stands for the name of any sample.",
        "Fetch.\n\n```\n<parameters>\nnumber: A count.\n</parameters>\n```",
    ],
)
def test_other_tables_and_tags_are_prose(text):
    assert texts_of(text) == (text, {"number": None, "note": None})
    assert found(text) == []


def test_a_table_under_an_entry_is_its_text():
    table = "| Value | Meaning |\n|---|---|\n| number | Print the number. |"
    assert texts_of(f"Fetch.\n\nArgs:\n    note: One of:\n{indent(table, ' ' * 8)}")[1] == {
        "number": None,
        "note": f"One of:\n{table}",
    }


@pytest.mark.parametrize(
    ("tag", "part"),
    [
        *((tag, "use-for") for tag in ("when-to-use", "when_to_use", "whenToUse", "usecase", "USE_CASES")),
        *((tag, "do-not-use") for tag in ("when-not-to-use", "do_not_use", "avoid")),
        *((tag, "examples") for tag in ("examples", "example", "usage-examples")),
    ],
)
def test_guidance_in_tags(tag, part):
    for body in ("Some text.", "\nSome text.\n", "\n  - Some text.\n\nMore text."):
        text = f"Fetch one order.\n\n<{tag}>{body}</{tag}>\n\nThe end."
        assert found(text) == [part]
        assert texts_of(text)[0] == text
    assert found(f"Fetch one order.\n\n<{tag}>\nTODO\n</{tag}>\n\nThe end.") == []


def test_a_docstring_written_wholly_in_tags():
    tools = Toolset(
        [
            documented("""
            <description>Fetch one order.</description>
            <instructions>Use this tool when the number is known.</instructions>
            <when-not-to-use>For refunds.</when-not-to-use>
            <parameters>number / note: As on the receipt.</parameters>
            <examples>
              <example>get_order(7)</example>
            </examples>
            """)
        ]
    )
    assert tools.definitions("anthropic")[0]["input_examples"] == [{"number": 7}]


@pytest.mark.parametrize("names", ["number / note", "number/note", "`number` / `note`", "number and note"])
def test_one_entry_for_several_parameters(names):
    assert texts_of(f"Fetch.\n\nArgs:\n    {names}: As on the receipt.") == (
        "Fetch.",
        {"number": "As on the receipt.", "note": "As on the receipt."},
    )


@pytest.mark.parametrize(
    "operations",
    [
        "1. list: Show all.\n   Params: number\n2. erase: Remove one.\n   Params: number, force",
        "1. list: Show all.\nParams: number (optional)\n2. erase: Remove one.\nParams: reason - why",
        "- list: Show all.\n  Parameters:\n    depth: How far.\n- erase: Remove one.",
        "### list\nParams: number\n\nerase: Remove one.",
    ],
)
def test_what_each_operation_takes_is_prose(operations):
    text = f"Manage orders.\n\n{operations}"
    assert missing(text, "summary") == []
    assert texts_of(text)[0] == text


def test_entries_inside_a_list_item_end_with_it():
    text = "Manage.\n\n1. list: Show all.\n   Params:\n   - number: How many.\n2. erase: Remove one."
    assert missing(text, "summary") == []
    assert texts_of(text) == (
        "Manage.\n\n1. list: Show all.\n\n2. erase: Remove one.",
        {"number": "How many.", "note": None},
    )


@pytest.mark.parametrize(
    "call",
    [
        'action: "fetch"\n    parameters: {"cluster": "a"}',
        '- action="fetch"\n    - options: {"cluster": "a"}',
        'action: "fetch"\n    parameters:\n      {"cluster": "a"}',
    ],
)
def test_one_arguments_value_is_not_the_whole_call(call):
    function = load("def manage(action: str, parameters: dict[str, str]): ...").manage
    function.__doc__ = f"Manage clusters.\n\nExample:\n    {call}"
    definition = Toolset([function], require=["examples"]).definitions("anthropic")[0]
    assert definition["description"] == function.__doc__
    assert "input_examples" not in definition


@pytest.mark.parametrize(
    "titles",
    [
        "使用する場面; 使用しない場合; 引数; 使用例",
        "用途; 使うべきでないケース; パラメータ; 例",
        "사용 시기; 사용하지 말아야 할 경우; 매개변수; 예시",
        "사용 사례; 사용 금지; 파라미터; 사용 예",
        "Cuándo usar; Cuándo no usar; Parámetros; Ejemplos",
        "Usar para; No usar para; Argumentos; Ejemplo de uso",
        "Cuando usarla; No utilizar; Parametros; Ejemplo",
        "Quando usar; Quando não usar; Parâmetros; Exemplos",
        "Use para; Não use para; Argumentos; Exemplo de uso",
        "Quand l'utiliser; Quand ne pas l’utiliser; Paramètres ; Exemples",
        "À utiliser pour; Ne pas utiliser pour; Arguments ; Exemple d'utilisation",
        "Wann verwenden; Wann nicht verwenden; Parameter; Beispiele",
        "Verwenden für; Nicht verwenden für; Argumente; Beispiel",
        "Когда использовать; Когда не использовать; Параметры; Примеры",
        "Используйте для; Не используйте для; Аргументы; Пример использования",
    ],
)
@pytest.mark.parametrize("markup", ["{}:", "## {}", "**{}**"])
def test_headings_in_other_languages(titles, markup):
    use_for, do_not_use, arguments, examples = map(markup.format, titles.split("; "))
    guidance = f"Fetch.\n\n{use_for}\n- Receipts.\n\n{do_not_use}\n- Refunds."
    entries = "- number: On the receipt.\n- note: For the courier."
    function = documented(f"{guidance}\n\n{arguments}\n{entries}\n\n{examples}\nget_order(7)")
    definition = Toolset([function]).definitions("anthropic")[0]
    assert definition["description"] == guidance
    assert definition["input_examples"] == [{"number": 7}]
    assert {key: node["description"] for key, node in definition["input_schema"]["properties"].items()} == DESCRIBED


SENTENCES = {
    "use-for": [
        "Usage: If a query timed out, this tool can be used to cancel it.",
        "This tool should only be used after a payment.",
        "When the number is known, call this tool.",
        "You can use this tool to see the items.",
        "注文番号が分かっている場合に使用します。",
        "주문 번호를 알고 있을 때 사용합니다.",
        "Usa esta herramienta cuando se conoce el número.",
        "Use esta ferramenta quando o número for conhecido.",
        "Utilisez cet outil lorsqu'un numéro est connu.",
        "Verwenden Sie dieses Tool, wenn die Nummer bekannt ist.",
        "Используйте этот инструмент, когда известен номер.",
    ],
    "do-not-use": [
        "This tool should not be used for refunds.",
        "If the order is lost, do not use this tool.",
        "返金には使用しないでください。",
        "返金の場合は `refund_order` を使用してください。",
        "환불에는 사용하지 마세요.",
        "환불하려면 refund_order를 사용하세요.",
        "No usar para reembolsos.",
        "Para reembolsos, usa `refund_order`.",
        "Não use para reembolsos.",
        "N'utilisez pas cet outil pour un remboursement.",
        "Pour un remboursement, utilisez `refund_order`.",
        "Nicht für Erstattungen verwenden.",
        "Verwende stattdessen `refund_order`.",
        "Не используйте для возвратов.",
        "Для возврата используйте `refund_order`.",
    ],
    None: [
        "The number can be used to find it again.",
        "If it is large, use this number.",
        "No user is told.",
        "Utility rooms are left out.",
        "外部APIは使用しません。",
        "메모리 사용량을 반환합니다.",
        "Usa la base de datos local.",
        "Verwendet die lokale Datenbank.",
        "Для поиска сначала используйте `find_orders`.",
    ],
}


@pytest.mark.parametrize(("part", "sentence"), [(part, text) for part in SENTENCES for text in SENTENCES[part]])
def test_sentences(part, sentence):
    assert found(f"Fetch one order. {sentence}") == ([part] if part else [])


_LINES = [
    *("@ @.", "", "Args:", "## Parameters", "1. @: @", "- @", "Params: @", "Params: number", "number: @"),
    *("| Name | Description | @ |\n|---|---|---|\n| number | @ | @ |", "| note (@) | @ | @ | @ |", "| @ | @ |"),
    *(
        "<parameters>",
        "</parameters>",
        "@</parameters> @",
        "<examples>@",
        "</examples>",
        "<when-to-use>@</when-to-use>",
    ),
    *('<param name="note" unit="@" @>@</param>', '<param name="number">', "</param>", "<note>@ <b>@</b></note>"),
    *("<name>number</name>", "<@>@</x>", "number / note: @", "number / @: @", "get_order(1)", 'note: {"@": 1}'),
]


@given(st.lists(st.tuples(st.sampled_from([0, 0, 0, 4]), st.sampled_from(_LINES)), max_size=12))
def test_no_word_is_lost(lines):
    """Each `@` becomes a word that occurs once."""
    numbers = iter(range(1000))
    text = re.sub("@", lambda _: f"w{next(numbers)}x", "\n".join(indent(line, " " * margin) for margin, line in lines))
    sent = str(lenient(documented(text)).definitions("anthropic"))
    assert set(re.findall(r"w\d+x", text)) <= set(re.findall(r"w\d+x", sent))


def test_a_class_may_describe_its_fields_in_a_table():
    module = load('''
        @dataclass
        class Area:
            """A place.

            Attributes:
                | Field | Description |
                |---|---|
                | city | In English. |
            """
            city: str

        def find_rooms(area: Area): ...
    ''')
    area = definition_of(module.find_rooms)["input_schema"]["properties"]["area"]
    assert area["description"] == "A place."
    assert area["properties"] == {"city": {"type": "string", "description": "In English."}}
