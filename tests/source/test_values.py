"""A value is read from source only if nothing in its file, or for an export in the project, can change it."""

import re
import sys

import pytest
from support import IMPORTS, closed, python

BASE = """\
LIMIT = 5
KINDS = ['a']
TABLE = {'k': ['t'], 'n': 1}
class Conf:
    SIZE = 3
def fill(items):
    items.append('x')
def same(value):
    return value
"""
IMPORT_BASE = "import base, sys\nfrom base import LIMIT, KINDS, TABLE, Conf, fill, same\n"
REBOUND = "is assigned more than once"
CHANGED = "is changed after it is assigned"


def write_tool(project, declarations, parameter):
    project.write("tools.py", f"{IMPORTS}{declarations}\n@tool\ndef take_value(value: {parameter}): ...\n")


def causes(project):
    """Why the tool is unresolved, without the words that every such message has."""
    findings = project.run("check", "--select=unresolved", "--output-format=json").json()
    return [item["message"].partition('"value": ')[2].partition(" (at ")[0] for item in findings]


def refusals(project):
    """As `causes`, for an export from source, which seeks changes in the whole project."""
    outcome = project.run("export", "--no-import", "--require=none", "--provider=anthropic")
    assert (outcome.status, outcome.out) == (2, "")
    return re.findall(r'"value": (.*?)(?: \(at .*)?\.$', outcome.err, re.MULTILINE)


def exported(project, *flags):
    return project.run("export", "--require=none", "--provider=anthropic", *flags).json()


def assert_reads_as_imported(project):
    assert exported(project, "--no-import") == exported(project, "--import")


@pytest.mark.parametrize("file", ["base.py", "other.py", "tools.py"])
@pytest.mark.parametrize(
    ("change", "parameter", "cause"),
    [
        ("KINDS.append('b')", "list = KINDS", f"KINDS {CHANGED}"),
        ("alias = KINDS\nalias += ['b']", "list = KINDS", f"KINDS {CHANGED}"),
        ("def setup():\n    fill(same(KINDS))", "list = KINDS", f"KINDS {CHANGED}"),
        ("for item in TABLE.values():\n    item.clear()", "dict = TABLE", f"TABLE {CHANGED}"),
        ("TABLE.get('k').append('b')", "dict = TABLE", f"TABLE {CHANGED}"),
        ("dict(TABLE)['k'].append('b')", "dict = TABLE", f"TABLE {CHANGED}"),
        ("globals()['KINDS'].append('b')", "list = KINDS", f"KINDS {CHANGED}"),
        ("import base\nbase.LIMIT = 50", "int = LIMIT", f"LIMIT {REBOUND}"),
        ("import base\nsetattr(base, input(), 50)", "int = LIMIT", f"LIMIT {REBOUND}"),
        ("def setup():\n    Conf.SIZE += 1", "int = Conf.SIZE", f"Conf.SIZE {REBOUND}"),
        ("import base as other\nvars(other)['KINDS'].append('b')", "list = KINDS", f"KINDS {CHANGED}"),
        ("import base\ndef load(into):\n    into.LIMIT = 2\nload(base)", "int = LIMIT", f"LIMIT {REBOUND}"),
        ("import sys\nsys.modules['base'].LIMIT = 2", "int = LIMIT", f"LIMIT {REBOUND}"),
        ("getattr(KINDS, 'append')('b')", "list = KINDS", f"KINDS {CHANGED}"),
        ("def load(module):\n    kinds = module.KINDS\n    kinds.pop()", "list = KINDS", f"KINDS {CHANGED}"),
        ("def setup(callback):\n    callback(KINDS)", "list = KINDS", f"KINDS {CHANGED}"),
        ("from random import shuffle as mix\nmix(KINDS)", "list = KINDS", f"KINDS {CHANGED}"),
        ("[each.pop() for key, each in TABLE.items()]", "dict = TABLE", f"TABLE {CHANGED}"),
        ("class Box:\n    def add(self, to): to.pop()\nBox().add(KINDS)", "list = KINDS", f"KINDS {CHANGED}"),
        ("def setup(box):\n    box.kinds = KINDS\ndef go(it):\n    it.kinds.pop()", "list = KINDS", f"KINDS {CHANGED}"),
    ],
)
def test_a_change_in_any_file_stops_an_export(project, file, change, parameter, cause):
    texts = {"base.py": BASE, "other.py": IMPORT_BASE, "tools.py": IMPORT_BASE}
    texts[file] += change + "\n"
    project.write("base.py", texts["base.py"])
    project.write("other.py", texts["other.py"])
    write_tool(project, texts["tools.py"], parameter)
    assert refusals(project) == [cause]


@pytest.mark.parametrize(("file", "expected"), [("base.py", [f"KINDS {CHANGED}"]), ("other.py", [])])
@pytest.mark.parametrize("change", ["KINDS.append('b')", "alias = KINDS\nalias += ['b']", "fill(same(KINDS))"])
def test_a_check_sees_the_changes_in_the_file_of_a_value(project, file, expected, change):
    texts = {"base.py": BASE, "other.py": IMPORT_BASE}
    texts[file] += change
    for name, text in texts.items():
        project.write(name, text)
    write_tool(project, IMPORT_BASE, "list = KINDS")
    assert causes(project) == expected


@pytest.mark.parametrize(
    ("declarations", "parameter", "cause"),
    [
        ("NAMES = ['a']\ndef names():\n    return NAMES", "list = NAMES", f"NAMES {CHANGED}"),
        (
            "NAMES = ['a']\nclass Setup:\n    def len(items):\n        items.pop()\n    len(NAMES)",
            "list = NAMES",
            f"NAMES {CHANGED}",
        ),
        ("SIZE = 1\nglobals().update(SIZE=2)", "int = SIZE", f"SIZE {REBOUND}"),
        ("SIZE = 1\nexec(input())", "int = SIZE", f"SIZE {REBOUND}"),
    ],
)
def test_a_hidden_change_stops_an_export(project, declarations, parameter, cause):
    project.write("other.py", "import tools\ntools.names().pop()")
    write_tool(project, declarations, parameter)
    assert refusals(project) == [cause]


def test_a_check_says_that_an_empty_list_of_tools_is_filled_elsewhere(project):
    project.write("base.py", BASE)
    server = "from base import fill\nfrom fastmcp import FastMCP\nmcp = FastMCP()\n"
    project.write("tools.py", server + "ALL = []\nfill(ALL)\nfor each in ALL:\n    mcp.tool(each)")
    assert "cannot follow the registration of `ALL`" in project.run("check").out


@pytest.mark.parametrize("change", ["base.ALL.append(print)", "base.first = print"])
def test_another_file_that_changes_what_is_registered_stops_an_export(project, change):
    project.write("base.py", "ALL = []\ndef first(): 'One.'")
    project.write("other.py", f"import base\n{change}")
    server = "import other, base\nfrom fastmcp import FastMCP\nmcp = FastMCP()\nmcp.tool(base.first)\n"
    project.write("tools.py", server + "for each in base.ALL:\n    mcp.tool(each)")
    outcome = project.run("export", "--no-import", "--require=none", "--provider=anthropic")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.endswith("Use --import to read it by running the module.\n")


@pytest.mark.parametrize("listed", ["", "first"])
def test_a_local_list_of_tools_that_another_file_fills_stops_an_export(project, listed):
    project.write("base.py", BASE)
    server = "from base import fill\nfrom fastmcp import FastMCP\nmcp = FastMCP()\n@mcp.tool\ndef other(): 'Two.'\n"
    body = f"    tools = [{listed}]\n    fill(tools)\n    for each in tools:\n        mcp.tool(each)"
    project.write("tools.py", f"{server}def first(): 'One.'\ndef main():\n{body}")
    outcome = project.run("export", "--no-import", "--require=none", "--provider=anthropic")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.endswith("Use --import to read it by running the module.\n")


def test_a_change_reaches_back_through_aliases_in_other_files(project):
    project.write("base.py", BASE)
    project.write("middle.py", "from base import KINDS as ORIGINAL\nSHARED = {'kinds': ORIGINAL}")
    project.write("other.py", "from middle import *\nSHARED['kinds'].append('b')")
    write_tool(project, IMPORT_BASE, "list = KINDS")
    assert refusals(project) == [f"KINDS {CHANGED}"]


@pytest.mark.parametrize(
    ("declarations", "parameter", "cause"),
    [
        (
            "handlers = {}\ndef handles(function):\n    handlers[function.__name__] = function\n@handles\ndef a(): ...",
            "Literal[tuple(handlers)]",
            f"handlers {CHANGED}",
        ),
        ("first = second = ['a']\nsecond.pop()", "list = first", f"first {CHANGED}"),
        ("TEXT = Field()\nTEXT.description = 'New.'", "Annotated[int, TEXT]", f"TEXT {CHANGED}"),
        ("from base import LIMIT\nfrom sys import maxsize as LIMIT", "int = LIMIT", f"LIMIT {REBOUND}"),
        ("if os.name:\n    from base import LIMIT\nelse:\n    LIMIT = 2", "int = LIMIT", f"LIMIT {REBOUND}"),
        ("try:\n    from base import LIMIT\nexcept ImportError:\n    LIMIT = None", "int = LIMIT", f"LIMIT {REBOUND}"),
        ("from base import *\nif os.name:\n    LIMIT = 2", "int = LIMIT", f"LIMIT {REBOUND}"),
        ("if sys.version_info >= (3, 8):\n    Kind = int\nelse:\n    Kind = str", "Kind", f"Kind {REBOUND}"),
        (
            "from pydantic import ImportString",
            "ImportString",
            "pydantic.ImportString is not among the names of its package that are read from source",
        ),
        ("from pydantic import conlist", "conlist('print(1)')", "print gives a value that is only known at run time"),
        (
            "import json",
            "str = json.dumps([1], indent=9)",
            "json.dumps([1], indent=9) pads its items with more than 8 characters",
        ),
        ("import re", "str = re.compile('a', 128)", "re.compile('a', 128) would print its pattern"),
        ("", "int = 1 << 5000", "1 << 5000 is larger than the limit of 1,000,000 characters or items"),
        (
            "A = 'a' * 9999",
            "str = A.replace('a', A)",
            "A.replace('a', A) is larger than the limit of 1,000,000 characters or items",
        ),
        ("LEAST, MOST = divmod(1, 2)", "int = MOST", "MOST is computed"),
        ("LEAST, MOST = *[], *[1, 2]", "int = MOST", "MOST is computed"),
        ("first, second = ['a'], 1\nfirst.pop()", "list = first", f"first {CHANGED}"),
        (
            "Kind = enum.Enum('Kind', 'A B')",
            "Kind",
            "enum.Enum('Kind', 'A B') calls something that is only known by running it",
        ),
        (
            "from pydantic import PlainSerializer",
            "Annotated[int, PlainSerializer(str)]",
            "pydantic.PlainSerializer is not among the names of its package that are read from source",
        ),
        ("SIZE = 1\nprint(SIZE := 2)", "int = SIZE", f"SIZE {REBOUND}"),
        ("SIZE = 1\ndef grow(): global SIZE; SIZE = 2", "int = SIZE", f"SIZE {REBOUND}"),
        ("if os.name:\n    class Kind(BaseModel): ...\nelse:\n    Kind = int", "Kind", f"Kind {REBOUND}"),
        (
            "@dataclass\nclass Conf:\n    size: int = field(default=3)",
            "int = Conf.size",
            "Conf.size may be altered when its class is made",
        ),
        *(
            (declarations, "Kind = Kind(name='a')", "Kind(name='a') calls something that is only known by running it")
            for declarations in (
                "from pydantic import AfterValidator\nLoud = Annotated[str, AfterValidator(str.upper)]\n"
                "class Kind(BaseModel):\n    name: Loud",
                "class Kind(BaseModel):\n    name: str\n    tags: list = Field(default_factory=list)",
                "class Kind(BaseModel):\n    name: str\n    @field_validator('name')\n    def loud(cls, name): ...",
                "@dataclass\nclass Kind:\n    name: str\n    def rename(self): ...",
            )
        ),
        (
            "class Kind(enum.Enum):\n    A = 1\n    def __str__(self): ...",
            "str = f'{Kind.A}'",
            "{Kind.A} depends on how a Kind object behaves",
        ),
        (
            "class Conf:\n    TAGS = ['a']",
            "list = Conf.TAGS",
            "Conf.TAGS can be changed through any instance or subclass",
        ),
        (
            "class Kind(BaseModel):\n    a: int\ndef hide(model):\n    model.model_fields.clear()\nhide(Kind)",
            "Kind",
            "the class Kind is put together at run time",
        ),
        (
            "class Kind(BaseModel):\n    model_config = {}\n    model_config['title'] = 'A'",
            "Kind",
            "the class Kind is put together at run time",
        ),
        (
            "class Kind(BaseModel):\n    class Config:\n        def alias_generator(name): ...",
            "Kind",
            "Kind has a Config whose alias_generator is only known by running it",
        ),
        (
            "class Kind(BaseModel):\n    model_config = ConfigDict(alias_generator=lambda name: name)",
            "Kind",
            "lambda name: name is only known by running it",
        ),
        (
            "class Kind(enum.Enum):\n    A = 1",
            "str = '{a b.__init__}'.format(**{'a b': Kind.A})",
            "'{a b.__init__}'.format(**{'a b': Kind.A}) calls a method",
        ),
        (
            "",
            "str = f'{1:0>500000000}'",
            "{1:0>500000000} has a field that may be wider than the limit of 999 characters",
        ),
        (
            "",
            "str = '%(a b)500000000d' % {'a b': 1}",
            "'%(a b)500000000d' % {'a b': 1} uses an operator that is not followed",
        ),
        (
            "",
            "str = f\"{decimal.Decimal('1e500000000'):f}\"",
            "decimal.Decimal('1e500000000') is larger than the limit of 1,000,000 characters or items",
        ),
        (
            "BIG = 'x' * 400000",
            "list = [len(BIG + 'y') for _ in BIG]",
            "[len(BIG + 'y') for _ in BIG] takes too many steps to work out",
        ),
        (
            "",
            "int = len([len(range(999999)) for a in range(40000)])",
            "range gives a value that is only known at run time",
        ),
    ],
)
def test_what_may_differ_at_run_time_is_unresolved(project, declarations, parameter, cause):
    project.write("base.py", BASE)
    write_tool(project, declarations, parameter)
    assert causes(project) == [cause]


@pytest.mark.parametrize(
    ("declarations", "parameter"),
    [
        ("mine = list(KINDS)\nmine.append('b')\nfill(KINDS + [])", "list = KINDS"),
        ("reply = {'kinds': KINDS, 'errors': []}\nreply['errors'].append(1)\nreply['more'] = 1", "list = KINDS"),
        ("for kind in KINDS:\n    kind += '!'\nprint(', '.join(KINDS), same(KINDS))", "Literal[tuple(KINDS)]"),
        ("def local():\n    KINDS = []\n    KINDS.append(1)", "list = KINDS"),
        ("def peek():\n    global LIMIT\n    return LIMIT", "int = LIMIT"),
        ("Conf.OTHER = 1\nbase.OTHER = 2", "int = Conf.SIZE + base.LIMIT"),
        ("from base import LIMIT", "int = LIMIT"),
        ("MOST = Field(9)\ndef other(most: int = MOST):\n    most = most.default\n    return most", "int = MOST"),
        ("TAGS = Field([], max_length=3)\ndef other(tags: list = TAGS):\n    tags.append(1)", "list = TAGS"),
        ("import http", "http.HTTPMethod = http.HTTPMethod.GET"),
        ("class Kind(BaseModel):\n    a: list[int] = [1]\n    if os.name:\n        def b(self): ...", "Kind"),
        ("class Kind(BaseModel):\n    a: list[int] = [1]", "Kind = Kind()"),
        ("", "str = f'{len(TABLE):,} of {sorted(TABLE.keys())!r}'.strip()"),
        ("class Kind(enum.Enum):\n    A = 'a'", "str = ', '.join(kind.value for kind in Kind)"),
        ("from pydantic import conlist, conset", "tuple[conlist(int, max_length=2), conset('str', min_length=1)]"),
        ("import re\nWORD = re.compile('^[a-z]+$', re.I | re.M)", "Annotated[str, Field(pattern=WORD)]"),
        ("import json", "str = json.dumps(TABLE, indent=2)"),
        ("class Kind(enum.IntEnum):\n    A = 1 << 3", "Kind"),
        ("", "str = 'get_order'.replace('_', ' ').title() + str(max(LIMIT, TABLE.get('n')))"),
        ("import zoneinfo", "zoneinfo.ZoneInfo"),
        ("LEAST, (MOST, STEP) = 1, (9, 2)", "Annotated[int, Field(ge=LEAST, le=MOST)] = STEP"),
        ("", "str = '; '.join(f'{key}: {each}' for key, each in TABLE.copy().items())"),
        ("", "str = repr('a'.splitlines()) + str(LIMIT & 3)"),
        ("class Kind(BaseModel):\n    a: int = Field(1, ge=0)", "dict = Kind.model_json_schema()"),
    ],
)
def test_what_cannot_differ_is_read(project, declarations, parameter):
    project.write("base.py", BASE)
    write_tool(project, IMPORT_BASE + declarations, parameter)
    assert_reads_as_imported(project)


def test_a_result_keeps_the_type_inside_injected(project):
    project.write("tools.py", IMPORTS + "@tool\ndef get_name() -> Injected[str]: ...")
    read, imported = (
        project.run("export", "--require=none", "--provider=mcp", mode) for mode in ("--no-import", "--import")
    )
    assert read.json() == imported.json()


def test_a_star_import_takes_only_what_is_exported(project):
    project.write("first.py", "LIMIT = 1")
    project.write("second.py", "__all__ = ['OTHER']\nLIMIT = OTHER = 2")
    write_tool(project, "from first import *\nfrom second import *", "int = LIMIT + OTHER")
    assert_reads_as_imported(project)


@pytest.mark.parametrize(
    "exports",
    ["__all__ = [name for name in dir() if name[0] != '_']", "__all__ = ['Optional']\n__all__ += ['LIMIT']"],
)
def test_a_star_import_from_a_module_that_computes_its_exports(project, exports):
    project.write("base.py", f"from typing import Optional\nLIMIT = 3\n{exports}")
    project.write(
        "tools.py", "from schemagen import tool\nfrom base import *\n@tool\ndef f(value: Optional[int] = LIMIT): ..."
    )
    assert causes(project) == []
    assert_reads_as_imported(project)


@pytest.mark.parametrize(("before", "name"), [("from first import *", "LIMIT"), ("LIMIT = 1", "LIMIT"), ("", "int")])
def test_a_name_that_computed_exports_may_replace_is_in_doubt(project, before, name):
    project.write("first.py", "LIMIT = 1")
    project.write("base.py", "LIMIT = int = 2\n__all__ = list(input())")
    write_tool(project, f"{before}\nfrom base import *", f"str = {name}")
    assert causes(project) == [f"{name} {REBOUND}"]


def test_modules_that_import_from_the_package_that_star_imports_them(project):
    project.write("store/__init__.py", "from .base import *\nfrom .first import *\nfrom .second import *")
    project.write("store/base.py", "LIMIT = 3")
    project.write("store/first.py", "from store import LIMIT\nSIZE = LIMIT")
    project.write("store/second.py", "from . import LIMIT")
    write_tool(project, "from store.first import SIZE", "int = SIZE")
    assert_reads_as_imported(project)


def test_a_submodule_is_found_behind_a_function_of_its_name(project):
    project.write("store/__init__.py", "from .search import search")
    project.write("store/search.py", "LIMIT = 3\ndef search(): ...")
    write_tool(project, "from store.search import LIMIT", "int = LIMIT")
    assert_reads_as_imported(project)


def test_a_deep_change_to_a_deep_table_is_traced_at_once(project):
    project.write("base.py", "TABLE = " + "[" * 60 + "]" * 60)
    project.write("other.py", "from base import TABLE\nTABLE[0][0][0][0][0].append(1)")
    write_tool(project, "from base import TABLE", "list = TABLE")
    assert refusals(project) == [f"TABLE {CHANGED}"]


def test_modules_that_each_star_import_all_before_them(project):
    for number in range(25):
        imports = "".join(f"from part{earlier} import *\n" for earlier in range(number))
        project.write(f"part{number}.py", f"{imports}SIZE{number} = {number}")
    write_tool(project, "from part24 import *", "int = SIZE3")
    assert exported(project, "--no-import")[0]["input_schema"] == closed({"value": {"type": "integer", "default": 3}})


@pytest.fixture
def installed(project, tmp_path_factory, monkeypatch):
    """Write a file of a package that is installed outside the project."""
    site = tmp_path_factory.mktemp("site")
    monkeypatch.syspath_prepend(site)

    def write(name, text):
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)

    write("vendor/__init__.py", "from vendor.kinds import *\nfrom ._limits import LIMIT, NAMES")
    write("vendor/_limits.py", "LIMIT = 20\nNAMES = ['a', 'b']")
    write(
        "vendor/kinds.py",
        '''\
import enum, os, typing, pydantic
from ._limits import LIMIT
Size = typing.Annotated[int, pydantic.Field(le=LIMIT)]
class Named(enum.Enum): ...
class Color(Named):
    RED = "red"
    """Like blood."""
class Page(pydantic.BaseModel):
    """One page."""
    size: Size = LIMIT
class Home(pydantic.BaseModel):
    path: str = os.environ.get("HOME")
''',
    )
    yield write
    for name in [name for name in sys.modules if name.partition(".")[0] == "vendor"]:
        del sys.modules[name]


@pytest.mark.parametrize(
    ("declarations", "parameter"),
    [
        ("from vendor import Color", "Color = Color.RED"),
        ("import vendor.kinds", "str = vendor.kinds.Color.RED.value"),
        ("import vendor", "vendor.Size = vendor.LIMIT"),
        ("from vendor import NAMES", "Literal[*NAMES] = ''.join(list(NAMES))[0]"),
        ("from vendor import Page\nclass Mine(Page):\n    number: int", "Mine"),
        ("from vendor import Named\nclass Mine(Named):\n    A = 1", "Mine = Mine.A"),
    ],
)
def test_names_from_installed_packages(project, installed, declarations, parameter):
    write_tool(project, declarations, parameter)
    read = exported(project, "--no-import")
    assert "vendor" not in sys.modules
    assert read == exported(project, "--import")


@pytest.mark.parametrize(
    ("declarations", "parameter", "cause"),
    [
        (
            "import vendor",
            "vendor.Home",
            "vendor.Home cannot be read from its package: os.environ.get depends on the environment",
        ),
        (
            "import vendor\nvendor.NAMES.append('c')",
            "list = vendor.NAMES",
            f"vendor.NAMES cannot be read from its package: vendor.NAMES {CHANGED}",
        ),
        ("from vendor import *", "list[Page]", "Page is not defined"),
        (
            "import absent",
            "absent.Kind",
            "absent.Kind is not defined in the project, nor in the source of an installed package",
        ),
    ],
)
def test_what_an_installed_package_does_not_tell(project, installed, declarations, parameter, cause):
    write_tool(project, declarations, parameter)
    assert refusals(project) == [cause]


def test_a_cached_answer_follows_an_installed_package(project, installed):
    write_tool(project, "from vendor import LIMIT", "int = LIMIT")
    assert causes(project) == []
    installed("vendor/_limits.py", "LIMIT = int(input())")
    reason = "input gives a value that is only known at run time"
    assert causes(project) == [f"vendor.LIMIT cannot be read from its package: {reason}"]


def test_neither_pydantic_nor_griffe_is_loaded_until_a_name_needs_it(project):
    project.write(
        "tools.py",
        """
        import requests
        from fastmcp import Context, FastMCP
        from pydantic import BaseModel
        mcp = FastMCP("shop")
        @mcp.tool
        def take_value(ctx: Context, sizes: list[int] | None = None): ...
        """,
    )
    script = "import sys, schemagen.cli as c; c.main(['check'], sys.stdout); sys.exit(str(LAZY & set(sys.modules)))"
    assert python("-c", "LAZY = {'pydantic', 'griffe'}; " + script).err == "set()\n"


CHAIN_OF_ALIASES = "".join(f"KINDS_{number + 1} = KINDS_{number}\n" for number in range(1500))


@pytest.mark.parametrize(
    ("package", "imported"),
    [
        ("from shop.cart import cart", "from shop.cart import KINDS"),
        ("from shop.cart import cart, KINDS\nfrom shop import cart as shop", "from shop import KINDS"),
        (f"from shop.cart import KINDS as KINDS_0\n{CHAIN_OF_ALIASES}", "from shop import KINDS_1500 as KINDS"),
    ],
    ids=["namesake", "cycle", "chain"],
)
def test_a_change_is_traced_through_any_imports(project, package, imported):
    project.write("shop/__init__.py", package)
    project.write(
        "shop/cart.py", "from schemagen import tool\nKINDS = ['a']\n@tool\ndef cart(value: list = KINDS): ..."
    )
    project.write("shop/patch.py", f"def patch():\n    {imported}\n    KINDS.append('b')")
    assert refusals(project) == [f"KINDS {CHANGED}"]


def test_a_value_that_goes_too_far_to_follow_is_in_doubt(project):
    helpers = "def visit(node):\n" + "    len(node)\n" * 5_001
    project.write("cart.py", "from schemagen import tool\nKINDS = ['a']\n@tool\ndef cart(value: list = KINDS): ...")
    project.write("patch.py", f"from cart import KINDS\n{helpers}visit(KINDS)")
    assert refusals(project) == [f"KINDS {CHANGED}"]


@pytest.mark.parametrize("use", ["box.kinds = KINDS", "box.keep(KINDS)"])
def test_a_value_that_reaches_a_name_which_many_files_have_is_in_doubt(project, use):
    write_tool(project, f"KINDS = ['a']\ndef setup(box):\n    {use}", "list = KINDS")
    assert exported(project, "--no-import") == (expected := exported(project, "--import"))
    for number in range(41):
        project.write(f"part{number}.py", "class Box:\n    def keep(self, items):\n        return self.kinds")
    assert refusals(project) == [f"KINDS {CHANGED}"]
    assert exported(project, "--import") == expected


@pytest.mark.parametrize(
    "change",
    [
        "from base import (\n    LIMIT,  # Not (all) of them.\n    KINDS as K,\n)\nK.pop()",
        "from base import LIMIT, \\\n    KINDS\nKINDS.pop()",
        "import base\n(base.  # The list.\n    KINDS).pop()",
        "import base\nprint('import (', 'a.#'); base.KINDS.pop()",
    ],
)
def test_layout_hides_no_change(project, change):
    project.write("base.py", BASE)
    project.write("other.py", change)
    write_tool(project, IMPORT_BASE, "list = KINDS")
    assert refusals(project) == [f"KINDS {CHANGED}"]


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("', '.join(kind for kind in KINDS if kind != OWN)", "b, c"),
        ("', '.join(KINDS[:-1])", "a, b"),
        ("'%s or %s' % (OWN, KINDS[1])", "a or b"),
        ("str({kind: len(kind) for kind in sorted(KINDS, key=lambda each: each == OWN)})", "{'b': 1, 'c': 1, 'a': 1}"),
        ("str(tuple(range(3)))", "(0, 1, 2)"),
        ("OWN > 'z' and 'Late.' or 'Early.'", "Early."),
    ],
)
def test_an_import_works_out_what_source_does_not(project, expression, text):
    marked = f"    OWN = 'a'\n    @tool(description={expression})\n    def take_value(): ...\n"
    project.write("tools.py", f"{IMPORTS}KINDS = ['a', 'b', 'c']\ndef register():\n{marked}")
    assert [each["description"] for each in exported(project, "--import")] == [text]
    assert project.run("export", "--no-import", "--require=none", "--provider=anthropic").status == 2


SERVER = """\
class Server:
    def tool(self, **options):
        return lambda function: function
    def hints(self, update):
        return update
mcp = Server()
DANGER = {'destructiveHint': True}
OPTIONS = {'annotations': DANGER}
def hints(*, read_only):
    return {'destructiveHint': not read_only}
"""


@pytest.mark.parametrize(
    ("options", "is_in_source"),
    [
        ("**OPTIONS", True),
        ("annotations={**DANGER}", True),
        ("annotations={} | DANGER", True),
        ("annotations=hints(read_only=False)", False),
        ("annotations=mcp.hints(update=DANGER)", False),
    ],
)
def test_hints_are_exported_or_else_refused(project, options, is_in_source):
    project.write("tools.py", f"{SERVER}@mcp.tool({options})\ndef cancel_order(): ...\n")
    imported = project.run("export", "--require=none", "--provider=mcp")
    assert imported.json()[0]["annotations"] == {"destructiveHint": True}
    from_source = project.run("export", "--no-import", "--require=none", "--provider=mcp")
    assert (from_source.status, from_source.out) == ((0, imported.out) if is_in_source else (2, ""))
    assert_reads_as_imported(project)  # Anthropic is sent no hints.


def test_tools_that_a_tuple_assignment_holds_are_found(project):
    functions = "def get_order(): ...\ndef cancel_order(): ...\n"
    listed = "READ, WRITE = [get_order], [cancel_order]\nfor each in READ + WRITE:\n    mcp.tool()(each)\n"
    project.write("tools.py", SERVER + functions + listed)
    assert [each["name"] for each in exported(project)] == ["get_order", "cancel_order"]


@pytest.mark.parametrize(
    "declarations",
    [
        "class Kind(BaseModel):\n    a: int\n    class Config:\n        extra = 'allow'",
        "class Kind(BaseModel):\n    a: int\n    class Config:\n        json_schema_extra = {'examples': [{'a': 1}]}",
        "class Kind(BaseModel):\n    a: int\n    _seen: int = 0\n    model_config: dict = {'extra': 'forbid'}",
        "import typing\nclass Kind(BaseModel):\n    below: list[typing.Self] = []",
        "import typing\nKind = Literal[typing.cast(str, 'a')]",
        "class Size(enum.Enum):\n    A = 1\n    B = 2\nKind = Literal[tuple(Size.__members__)]",
        "import dataclasses\n@dataclasses.dataclass\nclass Kind:\n    a: dataclasses.InitVar[int]",
        "Kind = dict[Annotated[str, Field(pattern='^a')], int]",
        "Kind = Literal[1, 2.5]",
        "BOUNDS = {'ge': 1, 'le': 9}\nKind = Annotated[int, Field(**BOUNDS)]",
    ],
)
@pytest.mark.filterwarnings("ignore:Support for class-based")
def test_rarer_types_read_as_they_are_imported(project, declarations):
    write_tool(project, declarations, "Kind")
    assert_reads_as_imported(project)


@pytest.mark.parametrize("file", ["json.py", "shop.tools.py", "shop/__init__.py"])
def test_a_file_is_imported_whatever_its_name(project, file):
    project.write(file, "from schemagen import tool\n@tool(description=str(1 < 2))\ndef take_value(): ...\n")
    assert [each["description"] for each in exported(project, file)] == ["True"]


@pytest.mark.parametrize(
    "source",
    [
        "for kind in ('order', 'user'):\n    @mcp.tool(name=f'get_{kind}')\n    def get(): ...",
        "for kind in ('order', 'user'):\n    name = 'get_%s' % kind\n    @mcp.tool(name=name)\n    def get(): ...",
        "kind = 'order'\n@mcp.tool(name=f'get_{kind}')\ndef get(): ...\nkind = 'user'",
    ],
)
def test_an_import_does_not_pass_off_a_variables_last_value_as_an_earlier_one(project, source):
    project.write("tools.py", SERVER + source)
    outcome = project.run("export", "--require=none", "--provider=anthropic")
    assert (outcome.status, outcome.out) == (2, "")
    assert "has another value by the end of the import" in outcome.err


def test_an_import_gives_the_value_that_a_variable_ends_with_before_its_use(project):
    names = "name = 'get'\nfor kind in ('order', 'line'):\n    name += f'_{kind}'\n"
    repeated = "from posixpath import basename\n"
    project.write("tools.py", f"{SERVER}{names}{repeated}@mcp.tool(name=basename(name))\ndef get(): ...\n{repeated}")
    assert [each["name"] for each in exported(project)] == ["get_order_line"]


def test_an_import_runs_nothing_on_a_class_that_was_only_read_from_source(project):
    source = """
    from mcp.types import Tool
    from pydantic import BaseModel
    def list_tools():
        class Query(BaseModel, use_attribute_docstrings=True):
            city: str
            "Its English name."
        return [Tool(name="get_forecast", inputSchema=Query.model_json_schema())]
    """
    project.write("tools.py", source)
    assert project.run("export", "--require=none", "--provider=anthropic").status == 2


def test_a_description_that_is_worked_out_of_a_mapping_is_not_edited(project):
    options = "TEXTS = {**OPTIONS, 'description': 'Cancel it.'}\n"
    project.write("tools.py", f"{SERVER}{options}@mcp.tool(**TEXTS)\ndef cancel_order(): ...\n")
    before = project.read("tools.py")
    outcome = project.run("check", "--fix")
    assert (project.read("tools.py"), outcome.status) == (before, 1)
    assert "its description is computed at tools.py:12" in outcome.err
