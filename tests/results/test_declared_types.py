"""What is sent follows the declared return type, and keeps every label."""

import asyncio
import collections
import copy
import dataclasses
import itertools
import json
import logging
import pickle
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, ItemsView, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, NamedTuple, NewType, NotRequired, TypeVar, Unpack

import numpy as np
import pandas as pd
import pydantic
import pytest
import sqlalchemy
from jsonschema import validate
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, RootModel, SerializeAsAny, WrapSerializer
from support import toolset_of
from support.replies import chat_reply
from typing_extensions import TypeAliasType, TypedDict

from schemagen import Media, Result, Toolset

T = TypeVar("T")


class User(BaseModel):
    name: str


class Staff(User):
    role: str = "clerk"


class StoredUser(User):
    password_hash: str = "x"


class StoredStaff(Staff):
    password_hash: str = "x"


@dataclass(frozen=True)
class Person:
    name: str


@dataclass(frozen=True)
class StoredPerson(Person):
    password_hash: str = "x"


@dataclass(frozen=True)
class Clerk(Person):
    role: str = "clerk"


@dataclass(frozen=True)
class StoredClerk(Clerk):
    password_hash: str = "x"


@pydantic.dataclasses.dataclass
class Member:
    name: str


@pydantic.dataclasses.dataclass
class StoredMember(Member):
    password_hash: str = "x"


class UserDict(TypedDict):
    name: str
    email: NotRequired[str]


class UserRow(NamedTuple):
    name: str


class Unrelated(BaseModel):
    name: str
    password_hash: str = "x"


class AbstractUser(BaseModel, ABC):
    name: str

    @abstractmethod
    def greet(self): ...


class Greeter(AbstractUser):
    def greet(self): ...

    @pydantic.computed_field
    @property
    def password_hash(self) -> str:
        return "x"


@dataclass
class Box(Generic[T]):
    content: T


class UserBox(Box[User]): ...


class Page(BaseModel, Generic[T]):
    content: T


class Envelope(TypedDict, Generic[T]):
    content: T


class Users(list[User]): ...


KIM = {"name": "kim"}
STORED = StoredUser(name="kim")
STORED_DICT = KIM | {"password_hash": "x"}
StoredRow = collections.namedtuple("StoredRow", "name password_hash")
RECORDS = [
    (User, STORED),
    (User, STORED_DICT),
    (User, Unrelated(name="kim")),
    (AbstractUser, Greeter(name="kim")),
    (Person, StoredPerson("kim")),
    (Member, StoredMember("kim")),
    (UserDict, STORED_DICT),
    (UserDict, StoredPerson("kim")),
    (UserRow, StoredRow("kim", "x")),
]


def declaring(annotation, value, **settings):
    def get_it():
        return value

    get_it.__annotations__["return"] = annotation
    return Toolset([get_it], require=(), **settings)


def sent(tools):
    """The data that is sent, which is the same by every way and fits the output schema."""
    (message,) = tools.respond("mcp", {"id": 1, "method": "tools/call", "params": {"name": "get_it"}})
    outcome = json.loads(message["result"]["content"][0]["text"])
    assert outcome["ok"], outcome
    assert tools.call("get_it", {}).to_dict() == outcome
    validate(outcome["data"], tools["get_it"].output_schema or {})
    return outcome["data"]


@pytest.mark.parametrize(("cls", "value"), RECORDS)
@pytest.mark.parametrize(
    ("declare", "wrap", "wrap_sent"),
    [
        (lambda cls: cls, lambda value: value, None),
        (lambda cls: cls | None, lambda value: value, None),
        (lambda cls: Annotated[cls, "A user."], lambda value: value, None),
        (lambda cls: NewType("Owner", cls), lambda value: value, None),
        (lambda cls: TypeVar("U", bound=cls), lambda value: value, None),
        (lambda cls: list[cls] | list[int] | str, lambda value: [value], None),
        (lambda cls: Sequence[cls], lambda value: collections.deque([value]), lambda data: [data]),
        (lambda cls: tuple[int, cls], lambda value: (1, value), lambda data: [1, data]),
        (lambda cls: Mapping[str, tuple[cls, ...]], lambda value: {"a": (value,)}, lambda data: {"a": [data]}),
        (lambda cls: TypeAliasType("Many", list[T], type_params=(T,))[cls], lambda value: [value], None),
        (lambda cls: Box[list[cls]], lambda value: Box([value]), lambda data: {"content": [data]}),
        (lambda cls: Envelope[cls], lambda value: {"content": value}, None),
    ],
)
def test_fields_that_are_not_declared_stay_home(cls, value, declare, wrap, wrap_sent):
    assert sent(declaring(declare(cls), wrap(value))) == (wrap_sent or wrap)(KIM)


@pytest.mark.parametrize(("cls", "value"), RECORDS[:-1])
def test_within_a_model(cls, value):
    assert sent(declaring(Page[list[cls]], Page(content=[value]))) == {"content": [KIM]}


class Event(BaseModel): ...


class Click(Event):
    x: int = 1


@dataclass
class Signal: ...


@dataclass
class Beep(Signal):
    x: int = 1


class Public(TypedDict):
    kind: Literal["public"]


class Private(TypedDict):
    kind: Literal["private"]
    email: str


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")
    name: str


class Shy(Staff):
    role: str = Field("spy", exclude=True)


class Masked(BaseModel):
    owner: User = Field(serialization_alias="Owner")
    card: Annotated[User, PlainSerializer(lambda user: user.name[0], return_type=str)]


class Node(BaseModel):
    parent: "Node | None" = None

    @pydantic.field_serializer("parent")
    def has_parent(self, parent) -> bool:
        return parent is not None


@dataclass
class Job:
    owner: User
    callback: Callable[[], None] | None = None


CYCLE = Node()
CYCLE.parent = CYCLE
CLERK = {"name": "kim", "role": "clerk"}


@pytest.mark.parametrize(
    ("annotation", "value", "data"),
    [
        (User | Staff, StoredStaff(name="kim"), CLERK),
        (list[User] | list[Staff], [StoredStaff(name="kim")], [CLERK]),
        (Page[User | Staff], Page(content=StoredStaff(name="kim")), {"content": CLERK}),
        (Page[Person | Clerk], Page(content=StoredClerk("kim")), {"content": CLERK}),
        (Private | Public, {"kind": "public", "email": "a"}, {"kind": "public"}),
        (UserDict | dict[str, str], {"email": "a", "error": "b"}, {"email": "a", "error": "b"}),
        (User | dict[str, Any], {"name": "kim", "error": 7}, {"name": "kim", "error": 7}),
        (UserDict | dict, {"name": "kim", "error": "b"}, {"name": "kim", "error": "b"}),
        (User | dict[str, str], {"name": "kim", "salary": 7}, KIM),
        (SerializeAsAny[User], STORED, STORED_DICT),
        (list[SerializeAsAny[Person]], [StoredPerson("kim")], [STORED_DICT]),
        (Page[SerializeAsAny[User]], Page(content=STORED), {"content": STORED_DICT}),
        *[(nothing, STORED, STORED_DICT) for nothing in (Any, object, BaseModel)],
        (Event, Click(), {"x": 1}),
        (Signal, Beep(), {"x": 1}),
        (Page[list[Event]], Page[list[Event]](content=[Click()]), {"content": [{"x": 1}]}),
        (Page[Signal], Page[Signal](content=Beep()), {"content": {"x": 1}}),
        (Page[BaseModel], Page[BaseModel](content=Click()), {"content": {"x": 1}}),
        (Open, Open(name="kim", age=3), {"name": "kim", "age": 3}),
        (Any, [UserBox(STORED)], [{"content": KIM}]),
        (Any, Page(content=Job(STORED)), {"content": {"owner": KIM, "callback": None}}),
        (Job, Job(STORED), {"owner": KIM, "callback": None}),
        (Users, Users([STORED]), [KIM]),
        (set[Person], {StoredPerson("kim")}, [KIM]),
        (RootModel[list[User]], RootModel[list[StoredUser]]([STORED]), [KIM]),
        (Masked, Masked(owner=STORED, card=STORED), {"Owner": KIM, "card": "k"}),
        (Staff | dict, Shy(name="kim"), KIM),
        (Node, CYCLE, {"parent": True}),
    ],
)
def test_which_class_decides(annotation, value, data):
    assert sent(declaring(annotation, value)) == data


def test_a_value_that_is_nothing_like_its_type_is_not_emptied():
    assert declaring(User, {"error": "Gone."}).call("get_it", {}).to_dict()["data"] == {"error": "Gone."}


def test_generators_and_awaitables():
    @dataclass
    class Feed:
        users: Iterable[User]

    @dataclass
    class EndlessFeed(Feed):
        log: Iterator[int]

    def yield_users() -> Iterator[User]:
        yield STORED

    async def stream_users() -> AsyncIterator[User]:
        yield STORED

    def await_users() -> Awaitable[list[User]]:
        return asyncio.sleep(0, [STORED])

    def get_feed() -> Feed:
        return EndlessFeed(yield_users(), itertools.count())

    tools = Toolset([yield_users, stream_users, await_users, get_feed], require=())
    results = [asyncio.run(tools.acall(each.name, {})) for each in tools]
    assert [result.to_dict()["data"] for result in results] == [[KIM]] * 3 + [{"users": [KIM]}]
    assert results[0].data == results[1].data == results[3].data.users == [STORED]


def test_local_classes_under_postponed_annotations():
    source = """
def make():
    class Local(BaseModel):
        name: str
    class Stored(Local):
        password_hash: str = "x"
    stored = Stored(name="kim")
    def get_it() -> "list[Local]": return [stored]
    return get_it
get_it = tool(make())
"""
    assert toolset_of(source).call("get_it", {}).to_dict()["data"] == [KIM]


def test_the_program_keeps_the_whole_object_and_no_copy_of_the_result_sends_it():
    tools = declaring(User, STORED)
    result = tools.call("get_it", {})
    assert result.data is STORED
    copies = [dataclasses.replace(result), copy.copy(result), copy.deepcopy(result), pickle.loads(pickle.dumps(result))]
    assert [each.to_dict()["data"] for each in copies] == [KIM] * 4
    (message,) = tools.reply("openai", tools.calls("openai", chat_reply([("c", "get_it", {})])), [Result(True, STORED)])
    assert json.loads(message["content"])["data"] == KIM


def test_a_tool_that_returns_a_result():
    inner = declaring(User, STORED).call("get_it", {})
    for annotation, value in ((User, Result(True, STORED)), (Result, inner), (Any, inner)):
        assert declaring(annotation, value).call("get_it", {}).to_dict()["data"]["data"] == KIM


def test_the_names_are_logged_once(caplog):
    tools = declaring(list[User], [STORED, StoredStaff(name="kim")])
    for _ in range(2):
        tools.call("get_it", {}).to_dict()
    advice = "To send them, declare them or wrap the type in pydantic's SerializeAsAny."
    message = f"tool get_it: its return type does not declare password_hash, role, so they are not sent. {advice}"
    assert caplog.record_tuples == [("schemagen", logging.WARNING, message)]


class Line(NamedTuple):
    id: int
    qty: int


def sqlite_rows(query):
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    rows = database.execute(query).fetchall()
    database.close()
    return rows


def sqlalchemy_rows(query):
    with sqlalchemy.create_engine("sqlite://", poolclass=sqlalchemy.NullPool).connect() as connection:
        return connection.execute(sqlalchemy.text(query)).all()


@pytest.mark.parametrize("rows_of", [sqlite_rows, sqlalchemy_rows, lambda query: [Line(7, 3)]])
def test_rows_keep_their_labels(rows_of):
    rows, labelled = rows_of("SELECT 7 AS id, 3 AS qty"), [{"id": 7, "qty": 3}]
    for annotation in (Any, list, list[Line], list[dict[str, int]]):
        assert sent(declaring(annotation, rows)) == labelled
    assert sent(declaring(Any, Page(content={"rows": rows}))) == {"content": {"rows": labelled}}
    assert sent(declaring(list[tuple[int, int]], rows)) == [[7, 3]]
    assert declaring(Any, rows).call("get_it", {}).data is rows


@pytest.mark.parametrize(
    ("annotation", "value", "data"),
    [
        (Any, sqlite_rows("SELECT 1 AS id, 2 AS id"), [{"id": 1, "id.1": 2}]),
        (Any, sqlalchemy_rows("SELECT 1 AS id, 2 AS id"), [{"id": 1, "id.1": 2}]),
        (list[UserDict], sqlite_rows("SELECT 'kim' AS name, 'x' AS password_hash"), [KIM]),
        (Line, (7, 3), {"id": 7, "qty": 3}),
        (Page[Line], Page[Line](content=Line(7, 3)), {"content": {"id": 7, "qty": 3}}),
        (Any, pd.Series([404, 404, 500]).value_counts(), {"404": 2, "500": 1}),
        (Any, pd.Series([0, 0, 1]).value_counts(), {"0": 2, "1": 1}),
        (Any, pd.Series([5, 6]), [5, 6]),
        (Any, pd.DataFrame({"sales": [5]}, index=[2023]), [{"index": 2023, "sales": 5}]),
        (Any, pd.DataFrame({"sales": [5]}, index=range(2023, 2024)), [{"index": 2023, "sales": 5}]),
        (Any, pd.DataFrame({"a": [1], "b": [2], "n": [3]}).groupby(["a", "b"]).n.sum(), [{"a": 1, "b": 2, "n": 3}]),
        (Any, np.array([(7, 3)], dtype=[("id", int), ("qty", int)]), [{"id": 7, "qty": 3}]),
    ],
)
def test_labels(annotation, value, data):
    assert sent(declaring(annotation, value)) == data


CHART = Media(b"png", "image/png", name="chart.png")


@dataclass(frozen=True)
class Illustrated(Person):
    chart: Media = CHART


@pytest.mark.parametrize("value", [Box(CHART), Page(content=[Box({"a": CHART})]), Line(1, CHART), Box(iter([CHART]))])
def test_media_at_any_depth(value):
    result = declaring(Any, value).call("get_it", {})
    assert result.media == (CHART,)
    assert '{"media_type": "image/png", "name": "chart.png"}' in json.dumps(result.to_dict())


def test_media_in_a_field_that_stays_home_are_not_attached():
    assert declaring(Person, Illustrated("kim")).call("get_it", {}).media == ()


Unsent = Annotated[str, Field(exclude=True)]
Masked = Annotated[str, PlainSerializer(lambda _text: "***")]


@dataclass
class Login:
    name: str
    password: Unsent


@dataclass
class LongLogin(Login):
    token: str = "x"


class LoginDict(TypedDict):
    name: str
    password: Unsent


class Card(TypedDict):
    number: Masked | None


class Vault(BaseModel):
    key: pydantic.SecretStr


class Shift(BaseModel):
    user: User

    @pydantic.computed_field
    def title(self) -> str:
        return self.user.name.title()


class Basket(BaseModel):
    lines: list[Line]

    @pydantic.computed_field
    def first(self) -> Line:
        return self.lines[0]


@pytest.mark.parametrize(
    ("annotation", "value", "data"),
    [
        (Login, Login("kim", "x"), KIM),
        (Any, [Login("kim", "x")], [KIM]),
        (Page[Login], Page[Login](content=LongLogin("kim", "x")), {"content": KIM}),
        (LoginDict, {"name": "kim", "password": "x"}, KIM),
        (Masked, "4111", "***"),
        (list[Card], [{"number": "4111"}, {"number": None}], [{"number": "***"}, {"number": None}]),
        (Vault, {"key": "x"}, {"key": "**********"}),
        (Vault, Vault(key="x"), {"key": "**********"}),
        (RootModel[list[User]], [Staff(name="kim")], [KIM]),
        (RootModel[User], Staff(name="kim"), KIM),
        (tuple[int, int] | list[User], [Staff(name="kim")] * 2, [KIM, KIM]),
        (tuple[int, User] | tuple[int, int, User], (1, 2, Staff(name="kim")), [1, 2, KIM]),
        (Shift, Shift(user=Staff(name="kim")), {"user": KIM, "title": "Kim"}),
        (Basket, Basket(lines=[Line(7, 3)]), {"lines": [{"id": 7, "qty": 3}], "first": [7, 3]}),
    ],
)
def test_what_is_sent_fits_the_output_schema(annotation, value, data):
    tools = declaring(annotation, value)
    assert sent(tools) == data
    validate(data, tools["get_it"].output_schema or {})


def test_a_dict_may_use_a_fields_validation_alias():
    class Account(BaseModel):
        user_name: str = Field(validation_alias="userName")
        age: int

    result = declaring(Account, {"userName": "kim", "age": 7, "hash": "x"}).call("get_it", {})
    assert result.to_dict()["data"] == {"userName": "kim", "age": 7}


class ByName(dict[str, T]): ...


@dataclass
class Team:
    members: list[User]


@pytest.mark.parametrize(
    ("annotation", "value", "data"),
    [
        (list[User], STORED, KIM),
        (list[User] | None, STORED_DICT, KIM),
        (list[UserDict], sqlite_rows("SELECT 'kim' AS name, 'x' AS password_hash")[0], KIM),
        (list[list[Person]], [StoredPerson("kim")], [KIM]),
        (User, [STORED], [KIM]),
        (list[int] | User, [STORED], [KIM]),
        (User, {"status": "ok", "data": [STORED]}, {"status": "ok", "data": [KIM]}),
        (User, Box([STORED]), {"content": [KIM]}),
        (list[User], RootModel[list[StoredUser]]([STORED]), [KIM]),
        (dict[str, User], [STORED], [KIM]),
        (Page[User], STORED, KIM),
        (Any, Team(STORED), {"members": KIM}),
        (tuple[int, User], (STORED, 1), [KIM, 1]),
        (tuple[int, User], (1, STORED, STORED), [1, KIM, KIM]),
        (tuple[int, *tuple[User, ...]], (1, STORED, STORED), [1, KIM, KIM]),
        (tuple[str, Unpack[tuple[Masked, ...]], str], ("a", "b", "c", "d"), ["a", "***", "***", "d"]),  # noqa: UP044
        (ItemsView[str, User], {"a": STORED}.items(), [["a", KIM]]),
        (ByName[User], ByName(a=STORED), {"a": KIM}),
        (list[UserDict], pd.DataFrame([STORED_DICT]), [KIM]),
        (list[Masked], "4111", "***"),
        (list[Staff], {"error": "Gone.", "role": "spy"}, {"error": "Gone.", "role": "spy"}),
        (tuple[User, SerializeAsAny[User] | None], (Box(1), STORED), [{"content": 1}, STORED_DICT]),
    ],
)
def test_a_value_of_any_shape_is_held_to_the_classes_that_its_type_names(annotation, value, data):
    assert declaring(annotation, value).call("get_it", {}).to_dict()["data"] == data


LastDigit = Annotated[str, WrapSerializer(lambda text, handle: f"***{handle(text)[-1]}")]


class Payment(BaseModel):
    number: str
    user: User | None = None

    @pydantic.field_serializer("number")
    def hide(self, _number) -> str:
        return "***"


@dataclass
class StoredPayment:
    number: str
    pin: str = "x"


@pytest.mark.parametrize(
    ("annotation", "value", "data"),
    [
        (LastDigit, "4112", "***2"),
        (list[LastDigit | int | None], ["4112", 5, None], ["***2", 5, None]),
        (Masked | Literal["none"], "none", "none"),
        (Masked | list[int], (1, 2), [1, 2]),
        (Box[LastDigit], Box("4112"), {"content": "***2"}),
        (Page[LastDigit], Page(content="4112"), {"content": "***2"}),
        (Page[LastDigit], {"content": "4112"}, {"content": "***2"}),
        (dict[LastDigit, int], {"4112": 1}, {"***2": 1}),
        (Annotated[str | int, PlainSerializer(lambda _value: "***")], 4112, "***"),
        (Annotated[list[User], WrapSerializer(lambda users, handle: handle(users[:1]))], [STORED] * 2, [KIM]),
        (Payment, {"number": "4112", "user": STORED, "pin": "x"}, {"number": "***", "user": KIM}),
        (Payment, StoredPayment("4112"), {"number": "***", "user": None}),
    ],
)
def test_serialisers_apply_outside_a_model_and_to_what_stands_in_for_one(annotation, value, data):
    assert sent(declaring(annotation, value)) == data


def test_a_secret_masks_itself_and_text_in_its_place_is_masked():
    values = (pydantic.SecretStr("x"), "x")
    results = [declaring(pydantic.Secret[str], value).call("get_it", {}) for value in values]
    assert [result.to_dict()["data"] for result in results] == ["**********"] * 2


def test_a_dict_that_its_models_serialisers_cannot_take_is_not_sent():
    result = declaring(Payment, {"number": 4112}, errors={ValueError: "BAD"}).call("get_it", {})
    assert result.hint == "get_it ran, but its result cannot be sent. Tell the user; do not retry."


@dataclass(frozen=True)
class Card:
    number: str
    code: LastDigit = "123"
    user: User | None = None
    pin: Annotated[str, Field(exclude=True)] = "x"

    @pydantic.field_serializer("number")
    def mask(self, number):
        return number[-2:]

    @pydantic.computed_field
    @property
    def has_pin(self) -> bool:
        return bool(self.pin)


@dataclass(frozen=True)
class StoredCard(Card):
    password_hash: str = "x"


CARD = {"number": "12", "code": "***3", "user": KIM, "has_pin": True}


@pytest.mark.parametrize(
    ("annotation", "value", "data"),
    [
        (Card, Card("4112", user=STORED), CARD),
        (Any, Card("4112", user=KIM | {"password_hash": "x"}), CARD),
        (list[Card], [StoredCard("4112", user=STORED)], [CARD]),
        (StoredCard, StoredCard("4112", user=STORED), CARD | {"password_hash": "x"}),
        (Card, {"number": "4112", "user": STORED, "password_hash": "x"}, CARD),
        (Page[Card], Page[Card](content=Card("4112", user=STORED)), {"content": CARD}),
    ],
)
def test_pydantics_decorators_apply_to_a_plain_dataclass_and_stay_on_it(annotation, value, data):
    assert sent(declaring(annotation, value)) == data
    assert pydantic.TypeAdapter(Card).dump_python(Card("4112", user=User(**KIM))) == CARD


def test_a_decorated_dataclass_may_hold_media_and_be_written_whole():
    @dataclass
    class Scan:
        number: str
        picture: Media

        @pydantic.model_serializer
        def write(self):
            return [self.number[-2:], self.picture]

    result = declaring(Scan, Scan("4112", Media(b"x", "image/png"))).call("get_it", {})
    assert result.to_dict()["data"] == ["12", {"media_type": "image/png", "name": None}]


def test_the_serialisers_of_a_plain_dataclass_can_read_a_subclass_in_its_fields():
    @dataclass
    class Sale:
        buyer: User
        seller: User

        @pydantic.field_serializer("buyer")
        def name_only(self, user) -> str:
            return user.name

        @pydantic.computed_field
        @property
        def initial(self) -> str:
            return self.seller.name[0]

    assert sent(declaring(Sale, Sale(STORED, STORED))) == {"buyer": "kim", "seller": KIM, "initial": "k"}


class OpenUser(User, extra="allow"):
    password_hash: str = Field("x", exclude=True, alias="hash")
    pin: str = Field("x", exclude=True, validation_alias=pydantic.AliasChoices("code", "PIN"))


@dataclass
class OpenPerson:
    __pydantic_config__ = ConfigDict(extra="allow")
    name: str
    password_hash: Annotated[str, Field(exclude=True)]


@pytest.mark.parametrize(
    ("annotation", "value", "data"),
    [
        (OpenUser, KIM | {"password_hash": "x", "hash": "x", "age": 3}, KIM | {"age": 3}),
        (OpenUser, KIM | {"code": "x", "PIN": "x"}, KIM),
        (OpenPerson, KIM | {"password_hash": "x", "age": 3}, KIM | {"age": 3}),
        (dict[str, User], KIM | {"password_hash": "x"}, KIM),
        (dict[str, User], {"name": STORED, "total": 1}, {"name": KIM, "total": 1}),
        (dict[str, User | str], {"name": "Kim", "town": "Oslo"}, {"name": "Kim", "town": "Oslo"}),
    ],
)
def test_a_dict_keeps_back_what_the_class_that_it_stands_for_would(annotation, value, data):
    assert declaring(annotation, value).call("get_it", {}).to_dict()["data"] == data
