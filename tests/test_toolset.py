"""Marking functions, and reading them into definitions."""

import asyncio
import functools
import json
import pickle
import re
from datetime import date
from typing import Literal

import pytest
from support import GET_ORDER, PROVIDERS, REPOSITORY, closed, definition_of, lenient, load, mypy, python, toolset_of
from support.type_cases import INTEGER, STRING

import schemagen
from schemagen import DefinitionError, ToolError, Toolset, tool


def schema_of(function):
    return definition_of(function)["input_schema"]


def test_public_names():
    released = {"DefinitionError", "Injected", "Result", "ToolError", "Toolset", "evaluate", "tool"}
    assert released <= set(schemagen.__all__)
    assert [getattr(schemagen, name).__name__ for name in schemagen.__all__] == schemagen.__all__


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


SHOP = '''
    @tool(read_only=True)
    def find_orders(day: date, limit: int = Field(5)) -> list[int]:
        """List orders.

        Do not use:
            - To cancel one. Use cancel_order.

        Examples:
            "Today's?" -> find_orders("2024-01-31")
        """
        return [limit]

    @tool(destructive=True)
    async def cancel_order(number: int):
        """Cancel an order."""
'''


def names_of(tools):
    return [each.name for each in tools]


def test_a_tool():
    module = load(SHOP)
    find, cancel = Toolset.collect(module, require=())
    definition = lenient(module.find_orders).definitions("mcp")[0]
    assert find.name == "find_orders"
    assert find.description == definition["description"]
    assert find.input_schema == definition["inputSchema"]
    assert find.output_schema == {"type": "array", "items": INTEGER}
    assert find.function is module.find_orders
    assert [find.read_only, find.destructive, find.idempotent, find.open_world] == [True, None, None, None]
    assert [find.is_async, cancel.is_async, cancel.destructive] == [False, True, True]
    assert cancel.output_schema is None


def test_a_tool_cannot_be_changed():
    find = toolset_of(SHOP)["find_orders"]
    find.input_schema["properties"].clear()
    find.output_schema.clear()
    assert list(find.input_schema["properties"]) == ["day", "limit"]
    assert find.output_schema
    with pytest.raises(AttributeError):
        find.name = "other"


def test_validate():
    find = toolset_of(SHOP)["find_orders"]
    assert find.validate('{"day": "2024-01-31"}') == {"day": date(2024, 1, 31), "limit": 5}
    assert find.validate({"day": "2024-01-31", "limit": None}, provider="openai-strict")["limit"] == 5
    with pytest.raises(ToolError) as raised:
        find.validate({})
    assert raised.value.code == "INVALID_ARGUMENTS"
    assert raised.value.hint == "day: required but missing; expected string (date)."


def test_a_set_is_a_collection():
    tools = toolset_of(SHOP)
    assert len(tools) == 2
    assert names_of(tools) == ["find_orders", "cancel_order"]
    assert "find_orders" in tools
    assert tools["find_orders"] in tools
    assert "find" not in tools
    assert {tools: 1}[tools] == 1
    assert not Toolset([])
    with pytest.raises(KeyError, match='Did you mean "find_orders"'):
        tools["find_order"]


def test_a_part_of_a_set_runs_only_its_own_tools():
    tools = toolset_of(SHOP)
    assert tools.call("nothing", {}).error == "UNKNOWN_TOOL"
    for part in (tools.only("cancel_order"), Toolset(each for each in tools if each.destructive)):
        assert names_of(part) == ["cancel_order"]
        assert part.call("find_orders", {}).error == "UNKNOWN_TOOL"
        assert asyncio.run(part.acall("find_orders", {})).error == "UNKNOWN_TOOL"
    assert names_of(tools.only("cancel_order", "find_orders")) == names_of(tools)
    with pytest.raises(KeyError):
        tools.only("nothing")


def test_a_union():
    shop, other = toolset_of(SHOP), toolset_of("@tool\ndef ping_host(): ...")
    assert names_of(other | shop | shop) == ["ping_host", "find_orders", "cancel_order"]
    assert names_of(Toolset([shop, other, shop["find_orders"]])) == ["find_orders", "cancel_order", "ping_host"]


def test_a_duplicate_name_in_a_union_gives_both_places():
    first, second = load(GET_ORDER, imports=""), load(GET_ORDER, imports="")
    with pytest.raises(DefinitionError) as raised:
        Toolset.collect(first) | Toolset.collect(second)
    (finding,) = raised.value.findings
    assert finding.file == second.__file__
    assert finding.message == f'"get_order" is also the name of the tool at {first.__file__}:5'


def test_prefixed_renames_examples_and_guidance():
    tools = toolset_of(SHOP)
    renamed = tools.prefixed("shop_")
    expected = tools["find_orders"].description
    for name in names_of(tools):
        assert name in expected
        expected = expected.replace(name, f"shop_{name}")
    assert renamed["shop_find_orders"].description == expected
    assert renamed.call("shop_find_orders", {"day": "2024-01-31"}).data == [5]
    assert renamed.call("find_orders", {"day": "2024-01-31"}).error == "UNKNOWN_TOOL"
    with pytest.raises(DefinitionError, match="invalid-name"):
        tools.prefixed("my shop ")


def test_a_tool_keeps_its_settings_unless_the_new_set_names_others():
    first = Toolset.collect(load(SHOP), require=(), coerce=True, max_result_size=3)
    arguments = {"day": "2024-01-31", "limit": "100"}
    for derived in (Toolset(first), first.only("find_orders"), Toolset([]) | first):
        assert derived.call("find_orders", arguments).error == "RESULT_TOO_LARGE"
    assert Toolset(first, max_result_size=9).call("find_orders", arguments).data == [100]
    assert Toolset(first, coerce=False).call("find_orders", arguments).error == "INVALID_ARGUMENTS"
    assert first.call("find_orders", arguments).error == "RESULT_TOO_LARGE"


def test_sections_and_severity():
    module = load(GET_ORDER, imports="")
    sections = {"Permissions": {"required": True}}
    with pytest.raises(DefinitionError, match="missing-section"):
        Toolset.collect(module, sections=sections)
    assert len(Toolset.collect(module, sections=sections, severity={"missing-section": "warning"})) == 1


def test_a_live_spec_is_a_value():
    module = load(SHOP)
    first, second = (lenient(module.find_orders)["find_orders"]._reading.spec for _ in range(2))
    assert first == second
    assert hash(first) == hash(second)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"timeout": 0}, "timeout takes a number of seconds above 0, not 0"),
        ({"timeout": float("nan")}, "timeout takes a number of seconds above 0, not nan"),
        ({"timeout": "5"}, "timeout takes a number of seconds above 0, not '5'"),
        ({"max_result_size": True}, "max_result_size takes a whole number"),
        ({"coerce": "yes"}, "coerce takes True or False"),
        ({"errors": [KeyError]}, "errors takes exception classes with their codes"),
        ({"errors": {"NOT_FOUND": KeyError}}, "errors takes exception classes with their codes"),
        ({"reraise": [KeyError()]}, "reraise takes exception classes"),
    ],
)
def test_wrong_call_settings_are_explained(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Toolset([], **settings)


@pytest.mark.parametrize("extra", [{"cache_control": "x"}, ["mcp"], {"mcp": {"_meta": object()}}])
def test_a_wrong_extra_is_explained(extra):
    with pytest.raises(TypeError, match=r"@tool takes .*extra"):
        tool(extra=extra)


def test_a_plain_definition_loads_no_heavy_package():
    program = f"""{GET_ORDER}
import sys, schemagen
schemagen.Toolset([get_order]).definitions("openai")
print(sorted({{"pydantic", "pydantic_core", "jsonschema", "griffe", "rich", "asyncio"}} & set(sys.modules)))"""
    assert python("-c", program).out == "[]\n"


def test_a_set_is_indexed_by_name_alone():
    def get_a(): ...
    def get_b(): ...

    tools = Toolset([get_a, get_b], require=())
    assert [each.name for each in reversed(tools)] == ["get_b", "get_a"]
    with pytest.raises(TypeError, match=r"by its name, not by \['get_a'\]"):
        tools.only(["get_a"])


def test_warnings_do_not_keep_a_set_from_being_built():
    @tool(read_only=True)
    def delete_note(order: Literal["asc", "desc"] = "newest", unused: bool = False) -> str:
        """Delete a note.

        Use for: When needed.

        Do not use: N/A

        Args:
            order: One of "asc" or "top".
            unused: Whether to only preview.

        Examples:
            "Delete it" -> delete_note("asc")
        """
        return order.upper()

    assert len(Toolset([delete_note])) == 1
