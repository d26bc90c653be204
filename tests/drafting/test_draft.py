"""`schemagen draft` and `schemagen skill`"""

import ast
import re
import tomllib

from support import GET_ORDER, code_blocks

TOOLS = '''\
from typing import Literal
from schemagen import tool

@tool
def get_field(name: str, key: str, form: Literal["raw", "json"] = "raw"):
    """Get the value of a field in a hash.

    Use for: N/A

    Args:
        name: As given to the hash when it was made.
        form: How the value is decoded.
    """
    return read(name, key, form)

@tool
def list_hashes(): ...
'''


def tables(project, *arguments):
    return tomllib.loads(project.run("draft", *arguments).out)["tool"]


def test_a_worksheet(project):
    project.write("src/cache.py", TOOLS)
    project.write("tests/test_cache.py", 'cache.get_field(name)\nassert get_field("user:1",\n    "email")')
    project.run("check", "--write-baseline")
    status, out, err = project.run("draft")
    assert (status, err) == (0, "")
    assert out.partition("\n\n")[2] == (
        '# src/cache.py:5  get_field(name: string, key: string, form: "raw" | "json" = "raw")\n'
        '# "Get the value of a field in a hash."\n'
        "# Look-alikes: list_hashes\n"
        '# Called in tests/test_cache.py:2 as get_field("user:1", "email")\n'
        '[[tool]]\nname = "get_field"\nfile = "src/cache.py"\nneighbours = ["list_hashes"]\n'
        "use-for = []\ndo-not-use = []\n"
        """examples = []    # Each as: '"a request" -> get_field(name=..., key=...)'\n"""
        '\n[tool.args]\nkey = ""\n\n'
        "# src/cache.py:17  list_hashes()\n"
        '# Look-alikes: get_field "Get the value of a field in a hash."\n'
        '[[tool]]\nname = "list_hashes"\nfile = "src/cache.py"\nneighbours = ["get_field"]\n'
        'summary = ""\nuse-for = []\ndo-not-use = []\n'
    )


def test_choosing_tools_keeps_their_neighbours(project):
    project.write("tools.py", TOOLS)
    assert tables(project, "--tool=list_hashes") == tables(project)[1:]
    assert tables(project, "--limit=1") == tables(project)[:1]
    assert project.run("draft", "--limit=0") == (2, "", "schemagen: error: --limit must be 1 or more, not 0.\n")


def test_nothing_to_draft(project):
    project.write("tools.py", GET_ORDER)
    assert project.run("draft", "--out=w.toml") == (0, "", "No tool lacks any text, so there is no worksheet.\n")
    assert list(project.files()) == ["tools.py"]


def test_a_worksheet_is_never_overwritten(project):
    project.write("tools.py", TOOLS)
    assert project.run("draft", "--out=w.toml") == (
        0,
        "",
        "Drafted 2 tools. Fill them in, and run: schemagen apply w.toml\n",
    )
    assert project.read("w.toml") == project.run("draft").out
    project.write("w.toml", "# Mine.")
    assert project.run("draft", "--out=w.toml").status == 2
    assert project.read("w.toml") == "# Mine."


def test_source_stays_in_comments(project):
    project.write("tools.py", TOOLS.replace("return read", "# \x1b[2J\x7f\n    return read"))
    assert "# |     # \\x1b[2J\\x7f\n# |     return read(name, key, form)\n" in project.run("draft", "--source").out
    assert tables(project, "--source") == tables(project)


def test_what_a_definition_withholds_is_not_in_a_worksheet(project):
    project.write(
        "tools.py",
        '''
        from schemagen import tool
        @tool
        def sign_in(user: str, password: str = "Zq7!x93Lm2"):
            """Open a session on postgres://app:Hn4xw82Kd@db/shop."""
            return connect(user, password or "Zq7!x93Lm2")
        @tool
        def change_password(user: str, password: str): ...
        ''',
    )
    project.write("test_tools.py", 'sign_in("ann", "Zq7!x93Lm2")\nchange_password("ann", "Tt5rr81Bv")')
    worksheet = project.run("draft", "--source").out
    assert "return connect" in worksheet
    assert re.findall("Zq7|Hn4x|Tt5r", worksheet) == []


def test_no_code_runs_even_where_the_config_imports(project):
    project.write("pyproject.toml", "[tool.schemagen]\nimport = true")
    project.write("tools.py", TOOLS + 'open("ran", "w")')
    assert project.run("draft", "--out=w.toml").status == project.run("apply", "w.toml").status == 0
    assert "ran" not in project.files()


def test_the_skills_sample_applies(project):
    status, skill, _ = project.run("skill")
    assert status == 0
    assert re.match(r"---\nname: schemagen\ndescription: [^:\n]{1,1024}\n---\n", skill)
    project.write("src/cache.py", TOOLS.replace("list_hashes", "get_all_fields"))
    project.write("w.toml", re.search("(?s)```toml\n(.*?)```", skill)[1])
    assert project.run("apply", "w.toml").status == 0
    assert project.findings("--tool=get_field") == []


def test_the_page(project):
    (source,), (worksheet,), (docstring,) = (
        code_blocks("docs/drafting.md", kind) for kind in ("python", "toml", "text")
    )
    project.write("shop.py", source)
    assert worksheet.partition("use-for")[0] in project.run("draft").out
    project.write("worksheet.toml", worksheet)
    assert project.run("apply", "worksheet.toml").status == 0
    assert ast.get_docstring(ast.parse(project.read("shop.py")).body[2]) + "\n" == docstring
    assert project.findings("--tool=get_order") == []


def test_no_room_is_said_and_an_object_that_the_text_shows_needs_no_example(project):
    source = f'''\
from fastmcp import FastMCP
from pydantic import BaseModel
mcp = FastMCP("shop")
class Page(BaseModel):
    size: int
class Span(BaseModel):
    days: int
@mcp.tool
def find_orders(page: Page | None = None, span: Span | None = None):
    """Search orders, with a page such as size=20. {"They are kept for long. " * 86}"""
'''
    project.write("tools.py", source)
    worksheet = project.run("draft").out
    assert "# Its description has room for 0 more characters" in worksheet
    assert "-> find_orders(span=...)" in worksheet
