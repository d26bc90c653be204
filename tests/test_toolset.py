"""Marking functions, and reading them into definitions."""

import functools
import json
import pickle
import re

import pytest
from support import GET_ORDER, PROVIDERS, REPOSITORY, closed, definition_of, lenient, load, mypy, python, toolset_of
from type_cases import INTEGER, STRING

import schemagen
from schemagen import DefinitionError, Toolset, tool


def schema_of(function):
    return definition_of(function)["input_schema"]


def test_public_names():
    released = {"DefinitionError", "Injected", "Result", "ToolError", "Toolset", "evaluate", "tool"}
    assert released <= set(schemagen.__all__)
    assert [getattr(schemagen, name).__name__ for name in schemagen.__all__] == schemagen.__all__


@pytest.mark.xfail(strict=True, reason="docs/api.md does not yet describe Tool, Finding and Media")
def test_public_names_are_documented():
    documented = re.findall(r"`@?(\w+)", (REPOSITORY / "docs/api.md").read_text("utf-8"))
    assert [name for name in schemagen.__all__ if name not in documented] == []


def test_the_decorator_returns_the_same_object():
    def ping_host(): ...

    assert tool(ping_host) is ping_host
    assert tool(name="ping")(ping_host) is ping_host


def test_decorating_loads_no_dependency():
    program = f"import sys; before = set(sys.modules)\n{GET_ORDER}\nprint(sorted(set(sys.modules) - before))"
    assert python("-c", program).out.replace("'__future__', ", "") == "['schemagen', 'schemagen.decorator']\n"


def test_mypy_sees_the_functions_own_signature(project):
    project.write(
        "typed.py",
        """
        from schemagen import Injected, tool

        @tool
        def first(a: int, *, db: Injected[bytes]) -> str: return ""

        @tool(read_only=True)
        async def second(a: int = 1) -> None: ...

        reveal_type(first)
        reveal_type(second)
        """,
    )
    revealed = mypy(project, "typed.py").replace("builtins.", "").replace("typing.", "")
    assert revealed.splitlines()[:2] == [
        'typed.py:9: note: Revealed type is "def (a: int, *, db: bytes) -> str"',
        'typed.py:10: note: Revealed type is "def (a: int =) -> Coroutine[Any, Any, None]"',
    ]


@pytest.mark.parametrize(
    ("thing", "remedy"),
    [
        ("get_order", r"write @tool\(name='get_order'\)"),
        (staticmethod(len), "put @tool below it"),
        (int, "mark its methods"),
        (object(), "put @tool nearest the def"),
    ],
)
def test_what_cannot_be_marked(thing, remedy):
    with pytest.raises(TypeError, match=remedy):
        tool(thing)


def test_every_problem_is_listed_with_its_place():
    module = load(
        '''\
        class Database: ...
        def get_order(number, db: Database):
            """Fetch one order.

            Args:
                numbr: On the receipt.
                db: The store.
            """
        ''',
        imports="",
    )
    with pytest.raises(DefinitionError) as raised:
        Toolset([module.get_order])
    assert {(item.file, item.tool, item.severity) for item in raised.value.findings} == {
        (module.__file__, "get_order", "error")
    }
    assert [(item.line, item.column, item.rule) for item in raised.value.findings] == [
        (2, 1, "missing-use-for"),
        (2, 1, "missing-do-not-use"),
        (2, 1, "missing-examples"),
        (2, 15, "missing-param-description"),
        (2, 15, "missing-annotation"),
        (2, 23, "unsupported-type"),
        (6, 9, "unknown-param"),
    ]
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_duplicate_name_gives_both_places():
    first, second = load(GET_ORDER, imports=""), load(GET_ORDER, imports="")
    with pytest.raises(DefinitionError) as raised:
        Toolset.collect(first, second)
    assert str(raised.value).splitlines()[1] == (
        f'{second.__file__}:5:1: error: "get_order" is also the name of the tool at {first.__file__}:5'
        "  [duplicate-name]"
    )


def test_a_tools_require_overrides_its_sets():
    assert repr(Toolset.collect(load("@tool(require=())\ndef ping_host(): ..."))) == "Toolset([ping_host])"
    with pytest.raises(DefinitionError, match="has no summary"):
        toolset_of('@tool(require=["summary"])\ndef ping_host(): ...')


def test_wrong_options_are_explained():
    with pytest.raises(ValueError, match="require does not know 'use_for'; choose from summary, use-for"):
        Toolset([], require=["use_for"])
    with pytest.raises(ValueError, match=r'unknown provider "antropic"\. Did you mean "anthropic"\?'):
        Toolset([]).definitions("antropic")


def test_parameters_named_like_keywords():
    names = ["title", "type", "default", "properties", "schema", "model_config", "args", "_path", "self", "json"]
    module = load(f"def take_all({', '.join(f'{name}: str' for name in names)}): return locals()")
    assert schema_of(module.take_all) == closed(dict.fromkeys(names, STRING), *names)
    arguments = dict(zip(names, names, strict=True))
    assert lenient(module.take_all).call("take_all", arguments).data == arguments


def test_unpacked_keywords_are_properties_and_plain_variadics_are_left_out():
    module = load('''
        class Options(TypedDict, total=False):
            limit: int
            """How many."""
        def find_rooms(city: str, *rest: str, **options: Unpack[Options]): return options
    ''')
    assert schema_of(module.find_rooms) == closed(
        {"city": STRING, "limit": INTEGER | {"description": "How many."}}, "city"
    )
    assert lenient(module.find_rooms).call("find_rooms", {"city": "Lviv", "limit": 1}).data == {"limit": 1}


def test_postponed_annotations_are_resolved_one_at_a_time():
    module = load(
        """
        from __future__ import annotations
        from dataclasses import dataclass
        from typing import TYPE_CHECKING
        from schemagen import Injected, tool
        if TYPE_CHECKING:
            from not_installed import Database, Order
            from uuid import UUID
        def make():
            @dataclass
            class Local:
                size: int
            @tool
            def get_order(key: UUID, local: Local, db: Injected[Database]) -> Order: ...
            return get_order
        def drop_order(order: Order): ...
        """,
        imports="",
    )
    properties = {"key": STRING | {"format": "uuid"}, "local": closed({"size": INTEGER}, "size")}
    assert definition_of(module.make(), "mcp") == {
        "name": "get_order",
        "inputSchema": closed(properties, "key", "local"),
    }
    with pytest.raises(DefinitionError, match="uses the name Order, which is not defined at run time"):
        lenient(module.drop_order)


def test_a_partials_bound_arguments_appear_nowhere():
    module = load('''
        def get_forecast(host: str, city: str, api_key: str):
            """Get it.

            Args:
                host: The server.
                api_key: The account's key.
            """
            return [host, city, api_key]
    ''')
    tools = lenient(functools.partial(module.get_forecast, "inner", api_key="hunter2"))
    assert tools.definitions("anthropic") == [
        {"name": "get_forecast", "description": "Get it.", "input_schema": closed({"city": STRING}, "city")}
    ]
    assert tools.call("get_forecast", {"city": "Lviv"}).data == ["inner", "Lviv", "hunter2"]
    assert tools.call("get_forecast", {"city": "Lviv", "api_key": "mine"}).error == "INVALID_ARGUMENTS"


def test_every_kind_of_callable():
    module = load("""
        def logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs) + 100
            return wrapper
        class Shop:
            @tool
            def bound(self, n: int): return n
            @classmethod
            @tool
            def of_class(cls, n: int): return n
            @staticmethod
            @tool
            def static(n: int): return n
            @logged
            @tool
            def wrapped(self, n: int): return n
            @property
            def trap(self): raise AssertionError
        class CountItems:
            def __call__(self, n: int): return n
        def positional(n: int, /): return n
        @functools.lru_cache
        def cached(n: int): return n
    """)
    results = {}
    for tools in (
        Toolset.collect(module.Shop(), require=()),
        lenient(module.CountItems(), module.positional, module.cached),
    ):
        for definition in tools.definitions("anthropic"):
            assert definition["input_schema"] == closed({"n": INTEGER}, "n")
            results[definition["name"]] = tools.call(definition["name"], {"n": 1}).data
    names = ["bound", "of_class", "static", "wrapped", "count_items", "positional", "cached"]
    assert list(results.items()) == [(name, 101 if name == "wrapped" else 1) for name in names]


def test_collect_takes_a_modules_own_tools_and_a_packages_re_exports(project, monkeypatch):
    project.write("store/__init__.py", "from store.orders import get_order")
    project.write("store/orders.py", GET_ORDER)
    project.write("store/more.py", "from store.orders import *\n@tool\ndef z_tool(): ...\n@tool\ndef a_tool(): ...")
    monkeypatch.syspath_prepend(project.root)
    import store.more

    assert repr(Toolset.collect(store.more, require=())) == "Toolset([z_tool, a_tool])"
    assert repr(Toolset.collect(store)) == "Toolset([get_order])"


def test_a_parameters_aliases():
    tools = toolset_of("""
        @tool
        def send_mail(sender: Annotated[str, Field(validation_alias=AliasChoices("from", "by"))]): return sender
    """)
    assert tools.definitions("mcp")[0]["inputSchema"] == closed({"from": STRING}, "from")
    assert [tools.call("send_mail", {key: "a"}).data for key in ("from", "by")] == ["a", "a"]


def test_a_credentials_default_is_never_exported():
    tools = toolset_of('@tool\ndef get_forecast(api_key: str = "hunter2"): ...')
    assert not any("hunter2" in json.dumps(tools.definitions(provider)) for provider in PROVIDERS)


def test_two_classes_with_one_name_stay_apart():
    modules = [
        load(f"class Item(BaseModel):\n    size: {kind}\ndef put_{kind}(item: Item): ...") for kind in ("int", "str")
    ]
    schemas = [
        item["input_schema"] for item in lenient(modules[0].put_int, modules[1].put_str).definitions("anthropic")
    ]
    assert schemas == [closed({"item": closed({"size": kind}, "size")}, "item") for kind in (INTEGER, STRING)]


def test_a_large_repeated_class_is_defined_once():
    fields = "".join(f"    field_{number}: int\n" for number in range(12))
    schema = schema_of(load(f"class Big(BaseModel):\n{fields}def join_up(a: Big, b: Big): ...").join_up)
    assert schema["properties"] == {"a": {"$ref": "#/$defs/Big"}, "b": {"$ref": "#/$defs/Big"}}
    assert list(schema["$defs"]) == ["Big"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_caller_may_mutate_definitions(provider):
    def empty(data):
        for member in data.values() if isinstance(data, dict) else data:
            if isinstance(member, dict | list):
                empty(member)
        data.clear()

    tools = toolset_of('''
        @tool
        def tag_items(tags: list[Literal["a"]] = ["a"]) -> list[int]:
            """Example: tag_items(["a"])"""
    ''')
    before = json.dumps(tools.definitions(provider))
    empty(tools.definitions(provider))
    assert json.dumps(tools.definitions(provider)) == before
