"""Finding and reading tools in source."""

import sys
import types

import pytest
from support import GET_ORDER, closed
from support.type_cases import INTEGER, STRING

SERVER = 'from fastmcp import FastMCP, Context\nmcp = FastMCP("shop")\n'
BODY = "def get_order(number: int): ...\n"


def exported(project, *arguments):
    return project.run("export", "--no-import", "--require=none", "--provider=anthropic", *arguments).json()


def order(name="get_order", **more):
    return {"name": name, **more, "input_schema": closed({"number": INTEGER}, "number")}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import schemagen as sg\n@sg.tool\n" + BODY, order()),
        ("from schemagen import tool as mark\n@mark(name='fetch')\n" + BODY, order("fetch")),
        ("from schemagen import *\n@tool\n" + BODY, order()),
        ("from schemagen import Toolset\n" + BODY + "tools = Toolset([get_order])", order()),
        (SERVER + "@mcp.tool\nasync def get_order(ctx: Context, number: int): ...", order()),
        (SERVER + "Ctx = Context | None\n@mcp.tool()\ndef get_order(number: int, ctx: Ctx = None): ...", order()),
        (
            SERVER + "WHAT = 'one'\n@mcp.tool('fetch', description=f'Get {WHAT}.')\n" + BODY,
            order("fetch", description="Get one."),
        ),
        (SERVER + BODY + "mcp.tool(name='fetch')(get_order)", order("fetch")),
        (SERVER + BODY + "mcp.tool(get_order)", order()),
        (SERVER + BODY + "import functools\n@mcp.tool\n@functools.wraps(get_order)\ndef run(*given): ...", order()),
        (SERVER + BODY + "for function in [get_order]:\n    mcp.add_tool(function)", order()),
        (SERVER + "from fastmcp.tools import Tool\n" + BODY + "mcp.add_tool(Tool.from_function(get_order))", order()),
        (SERVER + "from schemagen import tool\n@mcp.tool\n@tool\n" + BODY, order()),
        ("def register(any_name):\n    @any_name.tool()\n    " + BODY, order()),
        (
            "class Shop:\n    def setup(self):\n        self.mcp.tool(name='fetch')(self.get_order)\n"
            "    def get_order(self, number: int): ...",
            order("fetch"),
        ),
        ("class Shop:\n    def setup(self):\n        @self.mcp.tool\n        " + BODY, order()),
        (
            "from langchain_core.tools import tool, InjectedToolCallId\nfrom typing import Annotated\n"
            "from langchain_core.runnables import RunnableConfig\n@tool('fetch')\n"
            "def get_order(number: int, config: RunnableConfig, call: Annotated[str, InjectedToolCallId]): ...",
            order("fetch"),
        ),
        (
            "from pydantic_ai import Agent, RunContext\nagent = Agent('m')\n@agent.tool\n"
            "def get_order(ctx: RunContext[int], number: int): ...",
            order(),
        ),
        ("from pydantic_ai import Agent\n" + BODY + "agent = Agent('m', tools=[get_order])", order()),
        (
            "from agents import function_tool, RunContextWrapper\n"
            "@function_tool(name_override='fetch', description_override='Get.')\n"
            "def get_order(ctx: RunContextWrapper, number: int): ...",
            order("fetch", description="Get."),
        ),
        ("from pydantic_ai import Agent\na = Agent()\n@a.tool\ndef get_order(ctx, number: int): ...", order()),
        ("from strands import tool\n@tool\ndef get_order(number: int, agent, tool_context): ...", order()),
        ("from smolagents import tool\n@tool\n" + BODY, order()),
    ],
)
def test_registrations(project, source, expected):
    project.write("tools.py", source)
    assert exported(project) == [expected]


def test_a_decorator_that_is_only_called_tool_registers_nothing(project):
    project.write("tools.py", "def tool(function): ...\n@tool\n" + BODY)
    assert project.run("list").status == 2


def test_a_users_own_decorators_and_injected_types(project):
    project.write("pyproject.toml", '[tool.schemagen]\ndecorators = ["kit.action"]\ninjected-types = ["Session"]')
    project.write("tools.py", "import kit\n@kit.action(name='fetch')\ndef get_order(number: int, db: kit.Session): ...")
    assert exported(project) == [order("fetch")]
    project.write("tools.py", "import kit\n@kit.action('Fetch an order')\n" + BODY)
    assert exported(project) == [order()]


def test_a_users_own_decorator_may_take_the_description_by_position(project):
    project.write("pyproject.toml", '[tool.schemagen]\ndecorators = ["action"]')
    project.write("tools.py", "def action(description):\n    return lambda f: f\n@action('One order.')\n" + BODY)
    assert [definition["description"] for definition in exported(project)] == ["One order."]


def test_a_decorator_that_changes_the_signature_causes_no_false_error(project):
    hider = "def with_service(function):\n    function.__signature__ = shorter(function)\n"
    project.write("tools.py", f"{SERVER}{hider}@mcp.tool\n@with_service\ndef get_order(service, number: int): ...")
    assert project.findings("--require=none") == [("unresolved", "get_order")]


def test_a_registration_that_cannot_be_followed(project):
    project.write("tools.py", SERVER + "mcp.add_tool(load_plugin())")
    assert project.findings() == [("unresolved", "")]
    assert project.run("check").status == 2
    assert project.run("export", "--no-import", "--provider=mcp").status == 2


def test_names_are_followed_across_modules(project):
    project.write("src/store/__init__.py", "from .kinds import *")
    project.write("src/store/limits.py", "from store import tools\nMOST = 10 * 5")
    project.write(
        "src/store/kinds.py",
        """
        import typing as t
        import pydantic
        from . import limits
        Size = t.Annotated[int, pydantic.Field(le=limits.MOST, description=f"Up to {limits.MOST}.")]
        """,
    )
    project.write(
        "src/store/tools.py", "import store\nfrom schemagen import tool\n@tool\ndef get_size(size: store.Size): ..."
    )
    size = INTEGER | {"description": "Up to 50.", "maximum": 50}
    assert exported(project) == [{"name": "get_size", "input_schema": closed({"size": size}, "size")}]


@pytest.mark.parametrize(
    ("declarations", "parameter"),
    [
        ("from elsewhere import Kind", "Kind"),
        ("A = B\nB = A", "A"),
        ("from other import A", "A"),
        ('HUGE = "x" * 10**10', "str = HUGE"),
        ("HUGE = 9**9**9", "int = HUGE"),
        ("import os", "str = os.environ['HOME']"),
        ("SIZE = 1\nif flag:\n    SIZE = 2", "int = SIZE"),
        ("NAMES = ['a']\nNAMES.append('b')", "list = NAMES"),
        ("NAMES = ['a']\ndef add(name):\n    NAMES.append(name)", "list = NAMES"),
        ("SIZE = 1\ndef grow():\n    global SIZE\n    SIZE = 2", "int = SIZE"),
        ("from pydantic import BaseModel\n@patched\nclass Kind(BaseModel): ...", "Kind"),
        ("", "\"open('ran', 'w')\""),
    ],
)
def test_what_cannot_be_read_is_never_guessed(project, declarations, parameter):
    project.write("other.py", "from tools import A")
    project.write(
        "tools.py", f"from schemagen import tool\n{declarations}\n@tool\ndef get_size(a: int, b: {parameter}): ..."
    )
    assert project.findings("--require=none") == [("unresolved", "get_size")]
    assert project.run("list", "--output-format=json").json()[0]["unresolved"] == ["b"]
    refusal = project.run("export", "--no-import", "--require=none", "--provider=openai")
    assert refusal.status == 2
    assert refusal.out == ""
    assert "Use --import" in refusal.err
    assert sorted(project.files()) == ["other.py", "tools.py"]


def test_one_cause_is_reported_once(project):
    tools = "".join(f"@tool\ndef get_{name}(kind: Kind): ...\n" for name in "ab")
    project.write("tools.py", f"from schemagen import tool\nfrom elsewhere import Kind\n{tools}")
    assert project.findings("--require=none") == [("unresolved", "get_a")]


def test_an_unread_return_type_matters_only_for_mcp(project):
    project.write("tools.py", GET_ORDER.replace("int):", "int) -> elsewhere.Order:"))
    statuses = [project.run("export", "--no-import", "--provider", name).status for name in ("openai", "mcp")]
    assert statuses == [0, 2]


def test_importing_resolves_names_for_another_frameworks_tools(project):
    project.write(
        "tools.py",
        """
        from mcp.server.mcpserver import MCPServer, Context
        server = MCPServer("shop")
        def size(): return 4
        @server.tool(description="Get " + str(size()))
        def get_size(ctx: Context, n: int = size()): ...
        def register():
            @server.tool()
            def get_inner(n: int = size()): ...
        """,
    )
    schema = closed({"n": INTEGER | {"default": 4}})
    assert exported(project, "--import") == [
        {"name": "get_size", "description": "Get 4", "input_schema": schema},
        {"name": "get_inner", "input_schema": schema},
    ]


@pytest.mark.parametrize("command", [["check"], ["list"], ["export", "--no-import", "--provider=mcp"]])
@pytest.mark.parametrize("target", [".", "store.tools", "store.tools:get_order"])
def test_no_code_is_run(project, command, target):
    trap = "open('ran', 'w')\n"
    for name in ("store/__init__.py", "rich.py", "jsonschema.py", "uuid.py"):
        project.write(name, trap)
    project.write("store/tools.py", trap + GET_ORDER)
    assert project.spawn(*command, target).status == 0
    assert "ran" not in project.files()


def test_what_is_skipped_unless_it_is_named(project):
    project.write(".gitignore", "/build\n*_old.py\n")
    project.write("env/pyvenv.cfg", "")
    skipped = ["build/a.py", "a_old.py", "env/a.py", ".venv/a.py", "tests/a.py", "test_a.py", "vendor/a.py"]
    for name in ("src/build/a.py", *skipped):
        project.write(name, GET_ORDER)
    (project.root / "src/loop").symlink_to(project.root)
    for target, found in [(".", "src/build/a.py"), ("tests", "tests/a.py"), *zip(skipped, skipped, strict=True)]:
        rows = project.run("list", target, "--exclude=vendor", "--output-format=json").json()
        assert [row["file"] for row in rows] == [found]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("@tool\ndef broken(:\n", "2:12: error: syntax error: invalid syntax"),
        ("@tool\ndef f(): return " + "(" * 1000 + ")" * 1000, "error: syntax error: too many nested parentheses"),
        ("x = 1\n".encode("utf-16"), "1:1: error: cannot decode the file as Python source"),
        (b"x = 1\0", "cannot contain null bytes"),
        (None, "1:1: error: cannot read the file: Too many levels of symbolic links"),
    ],
    ids=["syntax", "nesting", "utf-16", "null", "link to itself"],
)
def test_an_unreadable_file_does_not_hide_the_others(project, content, message):
    project.write("tools.py", GET_ORDER)
    if content is None:
        (project.root / "bad.py").symlink_to("bad.py")
    else:
        project.write("bad.py", content)
    outcome = project.run("list", "--output-format=json")
    assert outcome.status == 2
    assert [row["name"] for row in outcome.json()] == ["get_order"]
    assert outcome.err.startswith("bad.py:")
    assert message in outcome.err
    assert project.run("check")[:2] == (2, "Found no issues in 1 source file (1 file could not be read)\n")


@pytest.mark.parametrize(
    "more",
    [
        "",
        "# For the tool (see below).",
        "'''Used by this tool, and by @ann.'''",
        "raise ToolError('No.')",
        "class Order(BaseModel):\n    '''What a tool gives.'''",
    ],
)
def test_a_file_in_newer_syntax_matters_only_if_it_may_hold_a_tool(project, more):
    project.write("tools.py", GET_ORDER)
    project.write("future.py", f"value = maybe?.name\n{more}\n")
    assert project.run("check") == (0, "Success: no issues found in 2 source files\n", "")


def test_a_function_that_is_wrapped_again_and_again_is_one_tool(project):
    wrapping = "".join(f"if os.getenv('{name}'):\n    run = timed(run)\n" for name in "ABCDEFGHIJKL")
    timed = "import os\ndef timed(function):\n    return function\n"
    project.write("tools.py", SERVER + BODY + timed + "run = get_order\n" + wrapping + "mcp.tool(run)")
    assert [tool["name"] for tool in project.run("list", "--output-format=json").json()] == ["get_order"]


def test_each_server_is_a_set(project):
    for name in ("billing", "stock"):
        project.write(f"{name}/server.py", SERVER + "@mcp.tool\n" + BODY)
    assert project.findings("--require=none") == []
    assert exported(project, "--set=stock.server.mcp") == [order()]
    assert project.run("export", "--no-import", "--require=none", "--provider=mcp").err == (
        "schemagen: error: the tools are in 2 sets: billing.server.mcp, stock.server.mcp. "
        "Pick one with --set NAME, or write all with --out DIR.\n"
    )


def test_mounted_servers_are_one_set_with_prefixes(project):
    project.write("billing.py", SERVER + "@mcp.tool\n" + BODY)
    project.write("main.py", SERVER + "import billing\nmcp.mount(billing.mcp, namespace='billing')\n@mcp.tool\n" + BODY)
    assert exported(project) == [order("billing_get_order"), order()]


def test_tools_join_the_server_that_is_passed_in_or_made_for_them(project):
    project.write("orders.py", "def register(server):\n    @server.tool\n    " + BODY)
    project.write(
        "bills.py",
        """
        from fastmcp import FastMCP
        class Bills:
            def __init__(self, server):
                self.server = server
                self.server.tool(name="get_bill")(self.get)
            def get(self, number: int): ...
        def make():
            inner = FastMCP("old")
            @inner.tool
            def get_order(number: int): ...
            return inner
        """,
    )
    wiring = "orders.register(app)\nbills.Bills(server=app)\napp.mount(bills.make(), namespace='old')"
    project.write("main.py", f"import bills, fastmcp, orders\napp = fastmcp.FastMCP('shop')\n{wiring}")
    assert exported(project, "main:app") == [order("get_bill"), order("old_get_order"), order()]


def test_one_tool_defined_in_two_branches(project):
    branch = "    @tool\n    " + BODY
    project.write("tools.py", f"from schemagen import tool\nif not tool:\n{branch}else:\n{branch}")
    assert project.findings("--require=none") == []
    assert exported(project, "--import") == [order()]


def test_configured_sets(project):
    project.write(
        "pyproject.toml",
        '[tool.schemagen.sets.a]\npaths = ["a"]\nprefix = "a_"\n[tool.schemagen.sets.b]\npaths = ["b"]',
    )
    for name in "ab":
        project.write(f"{name}/tools.py", GET_ORDER)
    assert project.run("export", "--provider=mcp", "--out=out").status == 0
    assert [name for name in project.files() if name.startswith("out")] == ["out/a/mcp.json", "out/b/mcp.json"]
    assert project.names("--set=a") == ["a_get_order"]


def test_namesakes_without_a_server_are_duplicates_only_when_exported_together(project):
    for name in "ab":
        project.write(f"{name}.py", GET_ORDER)
    assert project.findings() == []
    outcome = project.run("export", "--provider=mcp")
    assert outcome.status == 1
    assert (
        outcome.err.splitlines()[0]
        == 'b.py:5:1: error: "get_order" is also the name of the tool at a.py:5  [duplicate-name]'
    )


def test_methods_and_nested_functions_are_exported(project):
    project.write(
        "tools.py",
        """
        from schemagen import tool
        class Shop:
            @tool
            def get_order(self, number: int): ...
        def make():
            @tool
            def get_name(key: str): ...
        """,
    )
    expected = [order(), {"name": "get_name", "input_schema": closed({"key": STRING}, "key")}]
    assert exported(project) == exported(project, "--import") == expected


SETS = """from schemagen import Toolset, tool
def get_order(number: int): "Get it."
def get_name(key: str): "Get it."
"""
NAMESAKE = "@tool(name='get_order')\ndef get_other(number: int): 'Get it.'\n"
BOTH = "Toolset([get_order, get_name], require=[])"
OTHER = "Toolset([get_other], require=[])"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (f"tools = {BOTH}.prefixed('a_') | {OTHER}", "tools.py"),
        (f"a = {BOTH}\nb = {OTHER}\ntools = a.prefixed('a_') | b.prefixed('b_')", "tools.py"),
        (f"a = {BOTH}\nb = {OTHER}\ntools = a.prefixed('a_') | b", "tools.py:tools"),
        (f"def scoped(given):\n    return given.prefixed('a_')\ntools = scoped({BOTH}) | {OTHER}", "tools.py"),
        (f"tools = {BOTH}.only('get_name')", "tools.py:tools"),
        (f"tools = {BOTH}\ntools = tools.only('get_name')", "tools.py:tools"),
        (f"tools = Toolset(each for each in {BOTH} if each.read_only)", "tools.py:tools"),
        (f"a = {OTHER}\ntools = Toolset([a, get_name], require=[])", "tools.py:tools"),
        (f"a = {OTHER}\ntools = a | Toolset([get_name], require=[])", "tools.py:tools"),
        ("tools = Toolset.collect(__name__, require=[]).prefixed('a_')", "tools.py"),
    ],
)
def test_a_derived_set_is_checked_quietly_and_not_exported_from_source(project, source, target):
    if "get_other" in source or "collect" in source:
        source = NAMESAKE + source
    project.write("tools.py", SETS + source)
    assert project.findings("--select=duplicate-name,unresolved,unread-tool", target) == []
    outcome = project.run("export", "--no-import", "--require=none", "--provider=anthropic", target)
    assert outcome.status == 2
    assert "is registered only under a condition" in outcome.err


def test_taking_from_a_set_leaves_the_set_itself_exportable(project):
    project.write("tools.py", SETS + f"tools = {BOTH}\nfew = tools.only('get_name')")
    assert exported(project, "tools.py:tools") == exported(project, "--import", "tools.py:tools")


FASTAPI = """
class Depends:
    def __init__(self, dependency=None, scopes=()): ...
class Security(Depends): ...
class FastAPI:
    def __init__(self, **options): ...
"""


@pytest.mark.parametrize(
    "parameter",
    [
        "admin: bool = Depends(is_admin)",
        "admin: bool = fastapi.Security(is_admin, scopes=['orders'])",
        "admin: Annotated[bool, Depends(is_admin)]",
        "admin: Admin",
    ],
)
def test_fastapis_markers_hide_a_parameter(project, monkeypatch, parameter):
    stand_in = types.ModuleType("fastapi")
    exec(FASTAPI, vars(stand_in))
    monkeypatch.setitem(sys.modules, "fastapi", stand_in)
    project.write(
        "tools.py",
        f"""
        from typing import Annotated
        import fastapi
        from fastapi import Depends
        from schemagen import tool
        def is_admin(): ...
        Admin = Annotated[bool, fastapi.Security(is_admin)]
        app = fastapi.FastAPI(tools=[is_admin])
        @tool
        def get_order(number: int, {parameter}): ...
        """,
    )
    assert exported(project) == [order()]
    assert exported(project, "--import") == [order()]
    assert project.findings("--select=unresolved,unread-tool") == []


REGISTRY = """
KEPT = []
def shop_tool(**options):
    def keep(function):
        KEPT.append((function, options))
        return function
    return keep
"""


def test_functions_in_a_projects_registry_are_conditional_tools(project):
    project.write("registry.py", REGISTRY)
    decorated = "from registry import shop_tool\n@shop_tool(name='fetch', description='Get one.')\n"
    project.write("tools.py", decorated + BODY)
    assert project.names() == ["fetch"]
    findings = project.findings("--select=missing-use-for,missing-summary,unresolved,unread-tool")
    assert findings == [("missing-use-for", "fetch")]
    assert project.run("export", "--no-import", "--require=none", "--provider=anthropic").status == 2


def test_a_known_registration_goes_before_a_presumed_one(project):
    project.write("tools.py", SERVER + REGISTRY + "@mcp.tool\n@shop_tool(name='fetch', description='Get.')\n" + BODY)
    assert exported(project) == [order()]


def test_a_wrapper_that_replaces_a_servers_method_is_not_reported(project):
    wrapper = """
plain_tool = mcp.tool
def titled(**options):
    def decorate(function):
        options.setdefault("title", function.__name__)
        return plain_tool(**options)(function)
    return decorate
mcp.tool = titled
"""
    project.write("server.py", SERVER + wrapper + "import orders\norders.add(mcp)\n")
    project.write("orders.py", "def add(mcp):\n    @mcp.tool()\n    " + BODY)
    assert project.names() == ["get_order"]
    assert project.findings("--select=unresolved,unread-tool") == []
    assert project.run("export", "--no-import", "--require=none", "--provider=mcp").status == 2


@pytest.mark.parametrize(("base", "expected"), [("Tool", [("unread-tool", "")]), ("BaseTool", [])])
def test_a_tool_class_that_is_filled_at_run_time(project, base, expected):
    project.write("orders.py", GET_ORDER)
    project.write(
        "tools.py",
        f"""
        from langchain_core.tools import {base}
        class EndpointTool({base}):
            @classmethod
            def of(cls, endpoint):
                return cls(name=endpoint.name, func=endpoint.run, description=endpoint.text)
        """,
    )
    assert project.findings("--select=unresolved,unread-tool") == expected


@pytest.mark.parametrize(
    ("first", "parameters"),
    [
        ("ctx", ["reason"]),
        ("ctx: RunContext[int]", ["reason"]),
        ("ctx: Context", ["reason"]),
        ("branch: str", ["branch", "reason"]),
    ],
)
def test_a_first_parameter_with_a_plain_type_is_no_context(project, first, parameters):
    setup = (
        "from pydantic_ai import FunctionToolset, RunContext\nContext = RunContext[int]\ntools = FunctionToolset()\n"
    )
    project.write("tools.py", f"{setup}@tools.tool\ndef prune({first}, reason: str): ...")
    [tool] = project.run("list", "--output-format=json").json()
    assert tool["parameters"] == parameters


def test_a_finding_about_a_class_s_parameter_stands_at_its_field(project):
    project.write(
        "tools.py",
        "from crewai.tools import BaseTool\nfrom pydantic import BaseModel\n"
        "class Query(BaseModel):\n    text: str\n    size: int  # schemagen: ignore[missing-param-description]\n"
        "class Search(BaseTool):\n    name: str = 'search'\n    description: str = 'Search.'\n"
        "    args_schema: type = Query\n    def _run(self, text, size): ...",
    )
    [finding] = project.run("check", "--select=missing-param-description", "--output-format=json").json()
    assert finding["line"] == 4
