import asyncio
import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import lenient, load, toolset_of

from schemagen import ToolError

ROOMS = toolset_of("""
    class Area(BaseModel):
        city: str
        radius: float = 1
    @tool
    def find_rooms(
        limit: int = Field(5, ge=1),
        sort: Literal["price", "rating"] = "price",
        stars: Literal[0, 1, 2] = 2,
        areas: list[Area] = [],
        day: date | None = None,
        extra: Any = None,
        *,
        db: Injected[str] = "main",
    ):
        return [limit, sort, db]
    @tool
    def count_rooms():
        return 7
""")
KEYS = "Allowed: limit, sort, stars, areas, day, extra."
NOT_FINITE = "the arguments hold NaN or a number too large to represent. Send finite numbers."


def refusal(code, hint):
    return {"ok": False, "error": code, "hint": hint, "retryable": False}


def test_a_result():
    result = ROOMS.call("find_rooms", "{}")
    assert repr(result) == "Result(ok=True, data=[5, 'price', 'main'], error=None, hint=None, retryable=False)"
    assert result.to_dict() == {"ok": True, "data": [5, "price", "main"]}


@pytest.mark.parametrize("arguments", ["", " \n", "null", None, {}, "{}"])
def test_no_arguments(arguments):
    assert ROOMS.call("count_rooms", arguments).data == 7


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ('{"limt": 9}', f'limt: unknown key. Did you mean "limit"? {KEYS}'),
        ('{"db": "other"}', f"db: unknown key. {KEYS}"),
        ('{"limit": true}', "limit: expected integer, got true."),
        ('{"limit": "3"}', 'limit: expected integer, got "3". Send the value itself, without quotes around it.'),
        ('{"limit": 0}', "limit: 0 is not allowed. Minimum: 1."),
        ('{"stars": true}', "stars: expected one of 0, 1, 2, got true."),
        ('{"sort": "prices"}', 'sort: expected one of "price", "rating", got "prices". Did you mean "price"?'),
        ('{"day": "0"}', 'day: expected a date such as "2024-01-31", got "0".'),
        ('{"day": "today"}', 'day: expected a date such as "2024-01-31", got "today".'),
        ('{"areas": [{"city": "a"}, {}]}', "areas[1].city: required but missing; expected string."),
        ('{"areas": [{"city": "a", "size": 1}]}', "areas[0].size: unknown key. Allowed: city, radius."),
        ('{"areas": [{"city": "a", "radius": NaN}]}', NOT_FINITE),
        ('{"extra": [1e999]}', NOT_FINITE),
        ("[1]", "the arguments must be a JSON object, not [1]."),
    ],
)
def test_hints(arguments, hint):
    assert ROOMS.call("find_rooms", arguments).to_dict() == refusal("INVALID_ARGUMENTS", hint)
    assert ROOMS.call("find_rooms", json.loads(arguments)).to_dict() == refusal("INVALID_ARGUMENTS", hint)


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize("provider", [None, "openai-strict"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: '{"limit": 1', "not valid JSON"),
        (lambda: '{"extra": ' + "[" * 100_000 + "]" * 100_000 + "}", "recursion limit"),
        (lambda: {"extra": nested(100_000)}, "nested more than 200 levels deep"),
        (lambda: {"extra": "x" * 1_000_001}, "limit of 1,000,000 characters"),
        (lambda: '{"extra": "\ud800"}', "not valid JSON"),
        (lambda: {"x" * 100_000: 1, **{f"key{number}": 1 for number in range(10_000)}}, "unknown key"),
        (lambda: {"limit": object()}, "not JSON data"),
    ],
)
def test_bad_input_gets_a_bounded_hint(make, cause, provider):
    result = ROOMS.call("find_rooms", make(), provider=provider)
    assert result.error == "INVALID_ARGUMENTS"
    assert cause in result.hint
    assert len(result.hint) <= 1000


def test_an_unknown_tool():
    hint = 'There is no tool named "find_room". Did you mean "find_rooms"? The tools are: find_rooms, count_rooms.'
    assert ROOMS.call("find_room", {}).to_dict() == refusal("UNKNOWN_TOOL", hint)


def test_null_in_openai_strict_is_none_where_the_type_admits_it_and_else_the_default():
    tools = toolset_of("@tool\ndef take_two(n: int = 3, m: int | None = 4): return [n, m]")
    assert tools.call("take_two", '{"n": null, "m": null}', provider="openai-strict").data == [3, None]
    assert tools.call("take_two", '{"n": null}').hint == "n: expected integer, got null."


def test_a_repeated_key_in_a_re_encoded_map():
    tools = toolset_of("@tool\ndef set_labels(labels: dict[str, int]): ...")
    pairs = {"labels": [{"key": "a", "value": 1}, {"key": "a", "value": 2}]}
    assert tools.call("set_labels", pairs, provider="anthropic-strict").hint == 'labels: the key "a" is given twice.'


def test_a_validators_refusal_names_the_path():
    tools = toolset_of("""
        class Stay(BaseModel):
            nights: int
            @field_validator("nights")
            @classmethod
            def odd(cls, nights):
                raise ValueError("must be odd")
        @tool
        def book_stay(stay: Stay): ...
    """)
    assert tools.call("book_stay", {"stay": {"nights": 2}}).hint == "stay.nights: Value error, must be odd."


ODD = toolset_of("""
    from pydantic import AliasPath
    from pydantic.json_schema import SkipJsonSchema
    class User(BaseModel):
        name: str = Field("", validation_alias=AliasChoices("name", "login"))
        first: int = Field(0, validation_alias=AliasPath("all", 0))
    class Account(BaseModel):
        admin: SkipJsonSchema[bool] = False
    class Both(BaseModel):
        op: Literal["and"]
        of: list["Both | Either"]
    class Either(BaseModel):
        op: Literal["or"]
        of: list["Both | Either"]
    @tool
    def set_user(
        n: int = 0, user: User | None = None, meta: Any = None, price: float = Field(0, multiple_of=0.01),
        level: Literal[1] = 1,
    ):
        return repr([n, user, meta, price])
    @tool
    def set_account(account: Account | None = None, unit: str = Field("c", json_schema_extra={"enum": ["c"]})): ...
    @tool
    def find_rows(where: Both | Either): ...
""")


@pytest.mark.parametrize(
    ("arguments", "received"),
    [
        ({"n": 1.0, "user": {"login": "a"}}, "[1, User(name='a', first=0), None, 0]"),
        ({"n": 1.0, "meta": [2.0]}, "[1, None, [2.0], 0]"),
        ({"user": {"first": 1}, "price": 19.99}, "[0, User(name='', first=1), None, 19.99]"),
    ],
)
def test_one_lenient_conversion_changes_nothing_else(arguments, received):
    assert ODD.call("set_user", arguments).data == received


def test_what_only_the_schema_refuses():
    assert (
        ODD.call("set_account", '{"account": {"admin": true}}').hint
        == "account.admin: unknown key. No key is allowed here."
    )
    assert ODD.call("set_account", '{"unit": "f"}').hint == 'unit: expected one of "c", got "f".'


def test_a_wrong_tag_lists_every_classs():
    hint = 'where.op: expected one of "and", "or", got "orr". Did you mean "or"?'
    assert ODD.call("find_rows", {"where": {"op": "orr", "of": []}}).hint == hint


def test_null_for_a_default_does_not_change_the_class():
    tools = toolset_of("""
        class Mail(BaseModel):
            to: str
            subject: str = ""
        class Text(BaseModel):
            to: str
            flash: bool = False
        @tool
        def send_note(note: Mail | Text): return type(note).__name__
    """)
    sent = [{"note": {"to": "Kim", key: None}} for key in ("subject", "flash")]
    assert [tools.call("send_note", item, provider="openai-strict").data for item in sent] == ["Mail", "Text"]


def test_a_recursive_union_cannot_take_exponential_time():
    def nest(levels):
        return '{"where": ' + '{"op": "or", "of": [' * levels + "]}" * levels + "}"

    assert ODD.call("find_rows", nest(12)).ok
    assert ODD.call("find_rows", nest(11).replace("[]", "[7]")).hint.endswith("got 7.")
    assert (
        ODD.call("find_rows", nest(60)).hint
        == "the arguments nest too many alternatives to check. Send a flatter value."
    )


def test_injection():
    tools = toolset_of("@tool\ndef get_user(*, db: Injected[object]): return db")
    assert tools.call("get_user", {}, inject={"db": "real", "unused": 1}).data == "real"
    with pytest.raises(TypeError, match=r'get_user needs the injected db: pass inject=\{"db": \.\.\.\}'):
        tools.call("get_user", {})


def raising(error):
    def fail_now():
        raise error

    return lenient(fail_now)


def test_a_tool_error():
    error = pickle.loads(pickle.dumps(ToolError("BUSY", hint="Wait.", retryable=True)))
    for raised in (error, ExceptionGroup("tasks", [error])):
        assert raising(raised).call("fail_now", {}).to_dict() == refusal("BUSY", "Wait.") | {"retryable": True}


class NoSuchOrderError(ToolError):
    def __init__(self, number):
        super().__init__("NOT_FOUND", hint=f"There is no order {number}.")
        self.number = number


def test_a_subclass_of_tool_error_comes_back_from_another_process():
    error = pickle.loads(pickle.dumps(NoSuchOrderError(7)))
    assert type(error) is NoSuchOrderError
    assert str(error) == "NOT_FOUND: There is no order 7."
    assert vars(error) == {"code": "NOT_FOUND", "hint": "There is no order 7.", "retryable": False, "number": 7}


@pytest.mark.parametrize("error", [RuntimeError("hunter2"), SystemExit("hunter2")])
def test_other_exceptions_are_logged_and_not_shown(error, caplog):
    hint = "fail_now failed unexpectedly. Do not repeat the call; tell the user."
    assert raising(error).call("fail_now", {}).to_dict() == refusal("INTERNAL_ERROR", hint)
    assert "Traceback" in caplog.text
    assert "hunter2" in caplog.text


def test_interrupts_and_cancellation_pass_through():
    with pytest.raises(KeyboardInterrupt):
        raising(KeyboardInterrupt()).call("fail_now", {})

    async def wait_long():
        await asyncio.Event().wait()

    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(lenient(wait_long).acall("wait_long", {}), 0.01))


def test_call_refuses_an_async_tool():
    with pytest.raises(TypeError, match=r"ping_host is async: use `await acall"):
        toolset_of("@tool\nasync def ping_host(): ...").call("ping_host", {})


@pytest.mark.parametrize(
    ("returned", "data"),
    [
        ("Order(day=date(2024, 1, 31))", {"day": "2024-01-31"}),
        ("[Point(1)]", [{"x": 1}]),
        ("{1}", [1]),
        ("[{'a': 1}.keys(), {'a': 1}.values(), range(1), pathlib.PurePosixPath('b')]", [["a"], [1], [0], "b"]),
        ("b'text'", "text"),
        ("{'raw': b'\\xff\\xfe'}", {"raw": "__4="}),
        ("float('nan')", None),
        ("{1: decimal.Decimal('1.10')}", {"1": "1.10"}),
    ],
)
def test_results_are_json(returned, data):
    classes = "class Order(BaseModel):\n    day: date\n@dataclass\nclass Point:\n    x: int\n"
    result = toolset_of(f"{classes}@tool\ndef get_it(): return {returned}").call("get_it", {})
    assert result.to_dict() == {"ok": True, "data": data}


@pytest.mark.parametrize("returned", ["object()", "loop", "{'a': lambda: 1}"])
def test_a_result_with_no_json_form_is_an_error(returned):
    tools = toolset_of(f"loop = []\nloop.append(loop)\n@tool\ndef get_it(): return {returned}")
    assert tools.call("get_it", {}).error == "INTERNAL_ERROR"


ADDERS = """
    import asyncio
    def add_now(a: int, b: list[int] = Field(default_factory=list)):
        b.append(a)
        return sum(b)
    async def add_later(a: int, b: list[int]):
        await asyncio.sleep(0)
        return a + sum(b)
"""


def test_eight_threads():
    tools = lenient(load(ADDERS).add_now)
    start = threading.Barrier(8)

    def work(offset):
        start.wait()
        return [tools.call("add_now", {"a": offset + number}).data - offset for number in range(200)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(0, 8000, 1000))) == [list(range(200))] * 8


def test_a_thousand_concurrent_calls():
    module = load(ADDERS)
    tools = lenient(module.add_now, module.add_later)

    async def call_all():
        calls = (tools.acall(("add_now", "add_later")[number % 2], {"a": number, "b": [1]}) for number in range(1000))
        return [result.data for result in await asyncio.gather(*calls)]

    assert asyncio.run(call_all()) == list(range(1, 1001))


def test_arespond_runs_sync_tools_side_by_side_and_off_the_loop():
    meeting = threading.Barrier(2, timeout=30)

    def meet_up():
        meeting.wait()
        return threading.current_thread() is threading.main_thread()

    calls = [{"type": "function_call", "call_id": key, "name": "meet_up", "arguments": ""} for key in "ab"]
    assert asyncio.run(lenient(meet_up).arespond("openai-responses", {"output": calls})) == [
        {"type": "function_call_output", "call_id": key, "output": '{"ok": true, "data": false}'} for key in "ab"
    ]
