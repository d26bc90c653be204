"""`Toolset.search`: which tools a request finds, with and without an embedding model."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import code_blocks, lenient, load
from support.replies import chat_reply

from schemagen import Toolset, tool

SHOP = Toolset.collect(
    load(
        '''
        class Speed(enum.Enum):
            OVERNIGHT = "overnight"
            """By courier."""

        class Address(BaseModel):
            postcode: str

        @tool
        def cancel_order(number: int):
            """Stop a purchase that has not left the warehouse.

            The card is credited within a week.

            Use for:
                - A customer who regrets it.

            Do not use:
                - For parcels, or for a broken teapot.

            Args:
                number: As printed on the receipt.

            Examples:
                "Scrap my basket" -> cancel_order(1042)
            """
            return number

        @tool
        def shipParcel(speed: Speed, address: Address):
            """Send goods to a buyer.

            ## Use for
            - Gifts.

            ## Examples
            - Post these socks.
            """

        @tool
        def turn_off():
            """Switch the lamp."""

        @tool
        def turn_on():
            """Switch the lamp."""
        '''
    ),
    require=(),
)


def described(**descriptions):
    return lenient(*(tool(lambda: None, name=name, description=text) for name, text in descriptions.items()))


def found(tools, query, **options):
    return [each.name for each in tools.search(query, **options)]


class Embedder:
    """A model that knows two topics, and remembers what it was asked."""

    def __init__(self):
        self.batches = []

    def __call__(self, texts):
        self.batches.append(texts)
        return [[self.mentions(text, "lamp", "dark"), self.mentions(text, "goods", "freight"), 0.1] for text in texts]

    @staticmethod
    def mentions(text, *words):
        return len([word for word in words if word in text])


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("cancelling orders", ["cancel_order"]),
        ("PURCHASES", ["cancel_order"]),
        ("I regret this", ["cancel_order"]),
        ("basket", ["cancel_order"]),
        ("credit", ["cancel_order"]),
        ("receipt", ["cancel_order"]),
        ("parcel", ["shipParcel"]),
        ("overnight", ["shipParcel"]),
        ("gift", ["shipParcel"]),
        ("socks", ["shipParcel"]),
        ("courier", ["shipParcel"]),
        ("postcode", ["shipParcel"]),
        ("turn the lamp on", ["turn_on", "turn_off"]),
        ("lamp", ["turn_off", "turn_on"]),
        ("a broken teapot", []),
        ("use for examples", []),
        ("Can you do that for me?", []),
        ("", []),
    ],
)
def test_what_a_request_finds(query, names):
    assert found(SHOP, query) == names


@pytest.mark.parametrize(
    "warning",
    [
        "Do not use this tool for refunds.",
        "Note: never use it for\nrefunds.",
        "For refunds, use pay_back.",
        "\n\n## When not to use\nRefunds.",
        "Be careful. Do not use it for:\n- invoices\n- refunds",
    ],
)
def test_a_warning_attracts_nothing_however_it_is_written(warning):
    tools = described(cancel=f"Stop a purchase. {warning}")
    assert found(tools, "refunds") == []
    assert found(tools, "purchase") == ["cancel"]


@pytest.mark.parametrize(
    ("description", "query"),
    [
        ("查询城市的天气预报", "明天北京天气怎么样"),
        ("天気予報を取得します", "東京の天気は？"),
        ("도시의 날씨를 조회합니다", "서울 날씨 어때"),
        ("ดูพยากรณ์อากาศ", "พรุ่งนี้อากาศเป็นอย่างไร"),
        ("Показує прогноз погоди", "яка ПОГОДА завтра"),
        ("Prévisions météo", "la meteo"),
        ("Dự báo thời tiết", "thoi tiet"),
        ("Đặt phòng", "dat"),
        ("Wynajmij łódź", "lodz"),
        ("Sıcaklık ölçer", "SICAKLIK"),
        ("Søg efter æbler", "sog"),
        ("Œuvres complètes", "oeuvres"),
        ("Þýðing texta", "thyding"),
        ("Şəhər axtar", "seher"),
        ("Sucht eine Straße", "STRASSE"),
        ("मौसम का पूर्वानुमान", "कल मौसम कैसा रहेगा"),
        ("توقعات الطقس", "كيف الطقس"),
        ("إلغاء الطلب", "الغاء"),
        ("إلغاء الطلب", "طلب"),
        ("Εύρεση πελάτη", "ΕΥΡΕΣΗ"),
        ("Создать счёт", "счет"),
        ("שָׁלוֹם", "שלום"),
        ("Read a GitHub issue", "ｇｉｔｈｕｂ"),
    ],
)
def test_any_language_is_found(description, query):
    tools = described(other="Send mail. 发送邮件 किताब", wanted=description)
    assert found(tools, query) == ["wanted"]


@pytest.mark.parametrize("query", ['"lamp', "lamp AND NOT", "NEAR(lamp*", "summary:lamp -^{", "lamp\0\ud800 \u0301"])
def test_search_syntax_is_only_text(query):
    assert found(SHOP, query) == ["turn_off", "turn_on"]


@given(st.text(st.characters()))
def test_any_text_is_a_safe_query(query):
    assert found(SHOP, f"postcode {query}") != []


def test_only_the_start_of_a_huge_query_is_read():
    query = " ".join(f"w{number}" for number in range(200_000))
    assert found(SHOP, f"postcode {query} lamp") == ["shipParcel"]


def test_a_tools_exact_name_comes_first():
    tools = described(get_user_name="Get user. Get a user's user name.", get_user="Fetch one account.", how="Explain.")
    assert found(tools, "get_user") == ["get_user", "get_user_name"]
    assert found(tools, "how") == ["how"]


def test_the_result_is_a_set_that_runs_only_its_tools():
    best = SHOP.search("cancel the order, and the lamp", limit=1)
    assert best.call("cancel_order", {"number": 7}).data == 7
    assert best.call("turn_on", {}).error == "UNKNOWN_TOOL"
    assert found(best, "lamp") == []
    assert found(SHOP, "lamp", limit=0) == []
    assert found(lenient(), "lamp", embed=Embedder()) == []


def test_a_set_that_has_searched_can_be_shared_and_derived_from():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda query: found(SHOP, query), ["parcel"] * 20)) == [["shipParcel"]] * 20
    assert found(SHOP.prefixed("shop_"), "parcel") == ["shop_shipParcel"]


def test_meaning_and_words_are_fused():
    assert found(SHOP, "freight") == []
    assert found(SHOP, "freight", embed=Embedder(), limit=1) == ["shipParcel"]
    assert found(SHOP, "dark, on", embed=Embedder(), limit=2) == ["turn_on", "turn_off"]


def test_each_tool_is_embedded_once():
    embed = Embedder()
    SHOP.search("first", embed=embed)
    SHOP.search("second", embed=embed)
    SHOP.only("turn_on").search("third", embed=embed)
    tool_texts, *queries = embed.batches
    assert len(tool_texts) == len(SHOP)
    assert "teapot" not in " ".join(tool_texts)
    assert queries == [["first"], ["second"], ["third"]]


def test_another_model_gets_vectors_of_its_own():
    SHOP.search("dark", embed=Embedder())
    assert found(SHOP, "parcel", embed=lambda texts: [[0.0]] * len(texts), limit=1) == ["shipParcel"]


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (None, {}, "search takes the request as text, not NoneType"),
        ("lamp", {"limit": -1}, "limit is the most tools to return, so it cannot be -1"),
        ("lamp", {"embed": lambda texts: [[1.0]]}, "one vector for each text, but gave 1 for 4"),
        ("lamp", {"embed": lambda texts: [1.0] * len(texts)}, "a list of numbers for each text"),
        ("lamp", {"embed": lambda texts: [[float("nan")]] * len(texts)}, "holds NaN or infinity"),
        ("lamp", {"embed": lambda texts: [[1.0] * len(text) for text in texts]}, "vectors of different lengths"),
    ],
)
def test_misuse_is_explained(query, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        SHOP.search(query, **options)


def test_the_docs_loop_gives_the_model_the_tools_that_it_finds():
    turns = [
        [("c1", "cancel_order", {"number": 7}), ("c2", "find_tools", {"task": "stop a purchase"})],
        [("c3", "cancel_order", {"number": 7}), ("c4", "find_tools", {"task": "cancel a parcel"})],
        [],
    ]
    requests = []

    def answer(request):
        requests.append(json.loads(request.content))
        return httpx2.Response(200, json=chat_reply(turns.pop(0)))

    http = httpx2.Client(transport=httpx2.MockTransport(answer))
    client = openai.OpenAI(api_key="key", base_url="http://mock.invalid", http_client=http)
    (loop,) = [block for block in code_blocks("docs/large-sets.md") if "while True" in block]
    assert load(loop, imports="").ask_with_search(client, "m", SHOP, "Cancel order 7.") == "Done."

    offered = [[each["function"]["name"] for each in request["tools"]] for request in requests]
    assert offered == [["find_tools"], ["find_tools", "cancel_order"], ["find_tools", "cancel_order", "shipParcel"]]
    results = [json.loads(message["content"]) for message in requests[-1]["messages"] if message["role"] == "tool"]
    assert results[0]["error"] == "UNKNOWN_TOOL"
    assert results[2] == {"ok": True, "data": 7}
