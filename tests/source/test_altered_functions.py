"""From source, a function that the project alters is unresolved, and an override inherits its docstring."""

import pytest

HEADER = "import functools, typing\nfrom schemagen import tool\n"
TAKE_VALUE = "def take_value(size: int):\n    'Take one.'\n"
BARE = "    def inner(*given): ...\n"
WRAPPED = "    @functools.wraps(function)\n" + BARE
NO_WRAPS = "the decorator timed puts its function inner in its place, without functools.wraps"


def causes(project):
    findings = project.run("check", "--select=unresolved", "--output-format=json").json()
    return [item["message"].partition(": ")[2] for item in findings]


def exported(project, mode):
    return project.run("export", "--require=none", "--provider=anthropic", mode).json()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (WRAPPED + "    return typing.cast(typing.Any, inner)", []),
        (BARE + "    return functools.update_wrapper(inner, function)", []),
        ("    function.calls = 0\n    return function", []),
        (BARE + "    return typing.cast(typing.Any, inner)", [NO_WRAPS]),
        ("    return wrap(function)\ndef wrap(function):\n" + BARE + "    return inner", [NO_WRAPS]),
        (
            f"    if function:\n    {BARE}    else:\n    {BARE}"
            "        functools.wraps(function)(inner)\n    return inner",
            [NO_WRAPS],
        ),
        (WRAPPED + "    inner.__doc__ += '!'\n    return inner", ["the decorator timed sets its __doc__"]),
        (WRAPPED + "    inner.__doc__ = function.__doc__ or ''\n    return inner", []),
        (WRAPPED + "    setattr(inner, '__doc__', getattr(function, '__doc__', None))\n    return inner", []),
        (WRAPPED + "    inner.__doc__ = typing.__doc__\n    return inner", ["the decorator timed sets its __doc__"]),
        ("    return functools.partial(function, 1)", ["the decorator timed puts an object in its place"]),
    ],
)
def test_what_a_decorator_returns(project, body, expected):
    project.write("tools.py", f"{HEADER}def timed(function):\n{body}\n@tool\n@timed\n{TAKE_VALUE}")
    assert causes(project) == expected


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("tools.py", "for each in [take_value]:\n    each.__doc__ = 'New.'"),
        ("tools.py", "from helpers import describe\ndescribe(take_value)"),
        ("other.py", "import tools\ntools.take_value.__doc__ = 'New.'"),
    ],
)
def test_a_docstring_that_is_filled_in_later(project, file, change):
    texts = {"tools.py": f"{HEADER}@tool\n{TAKE_VALUE}", "other.py": ""}
    texts[file] += change
    project.write("helpers.py", "def describe(function):\n    function.__doc__ = function.__doc__.format(n=1)")
    for name, text in texts.items():
        project.write(name, text)
    refusal = project.run("export", "--require=none", "--provider=anthropic", "--no-import")
    assert (refusal.status, refusal.out) == (2, "")
    assert "an assignment sets its __doc__." in refusal.err


@pytest.mark.parametrize(
    "reading",
    [
        "text = take_value.__doc__\ntext += '!'",
        "for old, new in [(take_value, other)]:\n    new.__doc__ = old.__doc__",
        "class Entry:\n    def __init__(self, function):\n        self.function, self.copy = function, other\n"
        "Entry(take_value).copy.__doc__ = take_value.__doc__",
        "def walk(node):\n    node['text'] = walk(node['text'])\n    return node\nwalk({'text': take_value.__doc__})",
    ],
)
def test_a_docstring_that_is_only_read(project, reading):
    project.write("tools.py", f"{HEADER}@tool\n{TAKE_VALUE}def other(): ...\n{reading}")
    assert causes(project) == []
    assert exported(project, "--no-import")[0]["description"] == "Take one."


def test_a_docstring_is_inherited_in_the_order_that_python_searches(project):
    project.write(
        "tools.py",
        """
        from schemagen import tool
        class Root:
            def get_size(self): "From the root."
        class Left(Root): ...
        class Right(Root):
            def get_size(self): "From the right."
        class Shop(Left, Right):
            @tool
            def get_size(self): ...
        """,
    )
    assert exported(project, "--no-import")[0]["description"] == "From the right."


def test_a_docstring_is_inherited_from_an_installed_package(project, tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    (site / "vendor_base.py").write_text("raise SystemExit\nclass Base:\n    def get_size(self): 'From the vendor.'")
    monkeypatch.syspath_prepend(site)
    project.write(
        "tools.py",
        """
        from schemagen import tool
        from vendor_base import Base
        class Shop(Base):
            @tool
            def get_size(self): ...
        """,
    )
    assert exported(project, "--no-import")[0]["description"] == "From the vendor."


SERVER = "import functools, inspect\nfrom fastmcp import FastMCP\nmcp = FastMCP()\n"


@pytest.mark.parametrize(
    ("attribute", "expected"), [("_mark", []), ("__doc__", ["the decorator timed sets its __doc__"])]
)
def test_an_attribute_that_a_constant_names(project, attribute, expected):
    decorator = f"KEY = {attribute!r}\ndef timed(function):\n    setattr(function, KEY, 'x')\n    return function\n"
    project.write("tools.py", f"{HEADER}{decorator}@tool\n@timed\n{TAKE_VALUE}")
    assert causes(project) == expected


@pytest.mark.parametrize(("description", "expected"), [("'Take one.'", []), ("None", [NO_WRAPS])])
def test_a_wrapper_cannot_change_a_definition_that_is_given_whole(project, description, expected):
    project.write(
        "tools.py",
        "from langchain_core.tools import StructuredTool\nfrom pydantic import BaseModel\n"
        f"class Size(BaseModel):\n    size: int\ndef timed(function):\n{BARE}    return inner\n{TAKE_VALUE}"
        f"StructuredTool.from_function(timed(take_value), name='take', description={description}, args_schema=Size)",
    )
    assert causes(project) == expected


def test_a_decorator_that_passes_on_the_tidied_docstring_and_a_wrapper(project):
    register = (
        "def register(function):\n"
        "    mcp.tool(description=inspect.cleandoc(function.__doc__ or ''))(timed(function))\n    return function\n"
    )
    project.write(
        "tools.py", f"{SERVER}def timed(function):\n{WRAPPED}    return inner\n{register}@register\n{TAKE_VALUE}"
    )
    assert causes(project) == []
    assert exported(project, "--no-import")[0]["description"] == "Take one."


def test_an_unknown_function_is_reported_where_it_is_registered_and_not_in_its_wrapper(project):
    register = "def register(function):\n    mcp.add_tool(timed(function))\n"
    project.write(
        "tools.py", f"{SERVER}def timed(function):\n{WRAPPED}    return inner\n{register}@mcp.tool\n{TAKE_VALUE}"
    )
    [finding] = project.run("check", "--select=unresolved", "--output-format=json").json()
    assert finding["line"] == 9
    assert finding["message"] == "cannot follow the registration of `timed(function)`: it is only known at run time"


@pytest.mark.parametrize("description", ["texts.get('take', 'Use for: sizes.')", "texts or 'Use for: sizes.'"])
@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_a_description_that_a_caller_may_replace_is_checked_and_not_exported(project, description, mode):
    project.write("tools.py", f"{HEADER}def make(texts):\n    @tool(description={description})\n    def take(): ...")
    assert project.findings("--select=unresolved,missing-use-for,missing-do-not-use") == [
        ("missing-do-not-use", "take")
    ]
    assert project.run("export", "--require=none", "--provider=anthropic", mode).status == 2


def test_a_class_with_an_empty_name_and_description_gets_them_from_its_instances(project):
    fields = "    name: str = ''\n    description: str = ''\n    def _run(self): ..."
    project.write("tools.py", f"from langchain_core.tools import BaseTool\nclass Action(BaseTool):\n{fields}")
    assert project.findings() == [("unresolved", "Action")]


def test_a_method_that_is_given_its_docstring_through_getattr(project):
    methods = "class Store:\n    @tool\n    def take_value(self): ...\n"
    project.write("tools.py", f"{HEADER}{methods}for name in NAMES:\n    getattr(Store, name).__doc__ = 'New.'")
    assert causes(project) == ["an assignment sets its __doc__"]


def test_an_empty_fallback_is_not_taken_for_the_description(project):
    proxy = "def add(remote):\n    @tool(description=remote.description or '')\n    def forward(): ...\n"
    project.write("tools.py", HEADER + proxy)
    assert project.findings("--select=unresolved,missing-summary") == [("unresolved", "forward")]
