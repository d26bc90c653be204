import errno
import json
import os
from pathlib import Path

import pytest
from support import EXAMPLE, GET_ORDER, PROVIDERS, closed, import_path
from support.type_cases import CASES

from schemagen import Toolset

CONFIG = '[tool.schemagen]\nproviders = ["anthropic", "mcp"]\nout = "out"\n'
CHANGED = GET_ORDER.replace("number: int", "number: str").replace("(1042)", '("1042")')


@pytest.fixture
def exported(project):
    project.write("pyproject.toml", CONFIG)
    project.write("tools.py", GET_ORDER)
    assert project.run("export") == (0, "", "Wrote out/anthropic.json\nWrote out/mcp.json\n2 files up to date.\n")
    return project


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_files_hold_what_the_library_returns(project, mode):
    assert project.run("export", EXAMPLE, "--provider=all", "--out=out", mode).status == 0
    tools = Toolset.collect(import_path(EXAMPLE))
    assert {name: json.loads(content) for name, content in project.files().items()} == {
        f"out/{provider}.json": tools.definitions(provider) for provider in PROVIDERS
    }


def test_the_examples_committed_exports_are_current(project, monkeypatch):
    monkeypatch.chdir(EXAMPLE.parent)
    assert project.run("export", "--check") == (0, "", "4 files up to date.\n")


def test_the_bytes_do_not_depend_on_the_hash_seed_or_the_locale(project):
    for number, case in enumerate(case for case in CASES.values() if not case.is_recursive):
        project.write(
            f"tools_{number}.py", case.source.replace("take_value", f"take_{number}").replace("Take it", "取得")
        )
    arguments = ("export", "--provider=openai-strict", "--require=none")
    first = project.spawn(*arguments, PYTHONHASHSEED="1")
    assert first == project.spawn(*arguments, PYTHONHASHSEED="2", LC_ALL="C", PYTHONIOENCODING="ascii")
    assert "取得" in first.out
    assert first.out.endswith("]\n")


@pytest.mark.parametrize(
    ("target", "names"),
    [
        ("store/tools.py", ["get_order", "get_bill"]),
        ("store", ["get_order", "get_bill"]),
        ("store.tools", ["get_order", "get_bill"]),
        ("store.tools:few", ["get_bill"]),
        ("store/tools.py:get_order", ["get_order"]),
    ],
)
@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_targets(project, target, names, mode):
    project.write("store/__init__.py", "")
    both = GET_ORDER + GET_ORDER.replace("get_order", "get_bill")
    project.write("store/tools.py", both + "from schemagen import Toolset\nfew = Toolset([get_bill])\n")
    exported = project.run("export", target, "--provider=mcp", mode).json()
    assert sorted(tool["name"] for tool in exported) == sorted(names)


def test_only_modules_that_hold_tools_are_imported(exported):
    exported.write("deploy.py", "raise SystemExit('deploying')")
    assert exported.run("export", "--check").status == 0


def test_what_a_module_prints_never_mixes_with_the_json(project):
    noise = "import atexit, os\nprint('a')\nos.system('echo b')\natexit.register(print, 'c')\n"
    project.write("tools.py", noise + GET_ORDER)
    outcome = project.spawn("export", "--provider=mcp")
    assert [tool["name"] for tool in outcome.json()] == ["get_order"]
    assert sorted(outcome.err.split()) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("opening", "message"),
    [
        ("import not_installed", "importing it raised ModuleNotFoundError: No module named 'not_installed'"),
        ("import sys; sys.exit(0)", "importing it called sys.exit(0)"),
    ],
)
def test_a_failed_import_touches_nothing(exported, opening, message):
    exported.write("tools.py", CHANGED)
    exported.write("more.py", f"{opening}\n{GET_ORDER.replace('get_order', 'get_bill')}")
    before = exported.files()
    outcome = exported.run("export")
    assert outcome.status == 2
    assert outcome.err.splitlines()[0] == f"more.py:1:1: error: {message}"
    assert exported.files() == before


def test_a_limit_of_one_provider_touches_nothing(exported):
    exported.write("tools.py", CHANGED.replace("@tool", '@tool(name="get.order")'))
    before = exported.files()
    assert exported.run("export").status == 1
    assert exported.files() == before


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_the_command_judges_a_module_level_toolset(project, mode):
    project.write("tools.py", "from schemagen import Toolset\ndef get_order(): ...\ntools = Toolset([get_order])")
    export = ("export", "--provider=mcp", mode)
    assert project.run(*export).status == 1
    assert project.run(*export, "--require=none").status == 0
    assert project.names(mode) == ["get_order"]
    project.run("check", "--write-baseline")
    assert project.run(*export).status == 0


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_a_named_toolset_keeps_its_order(project, mode):
    functions = "from schemagen import Toolset\ndef get_a(): ...\ndef get_b(): ...\n"
    project.write(
        "tools.py", functions + "few = Toolset([get_a], require=())\nall = Toolset([get_b, get_a], require=())"
    )
    assert project.names("tools:all", mode) == ["get_b", "get_a"]


def test_an_unknown_provider(project):
    assert project.run("export", "--provider=gpt").err.startswith(
        'schemagen: error: --provider: unknown provider "gpt".'
    )


def test_picking_a_tool_prints_and_leaves_the_committed_files(exported):
    exported.write("more.py", GET_ORDER.replace("get_order", "get_bill"))
    before = exported.files()
    assert [tool["name"] for tool in exported.run("export", "--tool=get_bill", "--provider=mcp").json()] == ["get_bill"]
    assert exported.files() == before


def test_an_unchanged_file_is_left_untouched(exported):
    os.utime("out/mcp.json", (0, 0))
    assert exported.run("export") == (0, "", "2 files up to date.\n")
    assert Path("out/mcp.json").stat().st_mtime == 0


def test_check_says_what_changed(exported):
    exported.write("tools.py", GET_ORDER.replace("the receipt", "the invoice"))
    Path("out/mcp.json").unlink()
    before = exported.files()
    assert exported.run("export", "--check", "--no-import") == (
        1,
        "",
        "out/anthropic.json is stale:\n"
        "  wording: get_order(number): description: As printed on the [-receipt.-]{+invoice.+}\n"
        "out/mcp.json is missing.\n"
        "2 files out of date. To refresh, run: schemagen export --no-import\n",
    )
    assert exported.files() == before


def test_check_names_utf_16_and_export_mends_it(exported):
    before = exported.files()
    exported.write("out/mcp.json", exported.read("out/mcp.json").encode("utf-16"))
    assert exported.run("export", "--check").err.startswith("out/mcp.json: it is not UTF-8 text. Save it as UTF-8;")
    assert exported.run("export").status == 0
    assert exported.files() == before


def test_crlf_is_not_stale(exported):
    exported.write("out/mcp.json", exported.read("out/mcp.json").replace("\n", "\r\n"))
    assert exported.run("export", "--check").status == 0


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
def test_a_write_that_fails_midway_leaves_every_file_whole(exported, monkeypatch, step):
    exported.write("tools.py", CHANGED)
    old, real = exported.files(), getattr(Path, step)

    def fail_on_the_second_file(path, argument):
        if "mcp" not in path.name:
            return real(path, argument)
        if step == "write_bytes":
            real(path, argument[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, fail_on_the_second_file)
        outcome = exported.run("export")
    after = exported.files()
    exported.run("export")
    new = exported.files()
    assert outcome.status == 2
    assert outcome.err.startswith("schemagen: error: out/mcp.json: cannot write it: No space left on device.")
    assert after == (old if step == "write_bytes" else old | {"out/anthropic.json": new["out/anthropic.json"]})


def test_a_folder_that_cannot_be_made(exported):
    outcome = exported.run("export", "--out=tools.py/out")
    assert outcome.status == 2
    assert "cannot write it" in outcome.err


GET_BILL = GET_ORDER.replace("get_order", "get_bill")
NOT_SERVED = "note: this export has text that FastMCP drops from 1 tool. Add --as-served for what the model gets.\n"
TWO_SERVERS = 'from fastmcp import FastMCP\n{0} = FastMCP("{0}")\n' + GET_ORDER.replace("@tool", "@{0}.tool")


@pytest.mark.parametrize(
    "part",
    [
        ["--tool=get_bill"],
        ["more.py"],
        ["more.py:get_bill"],
        ["--exclude=tools.py"],
        ["more.py", "--out=out"],
        ["--tool=get_bill", "--provider=mcp", "--out=out"],
        ["more.py", "--check"],
        ["bill.json"],
    ],
)
def test_a_part_never_replaces_the_full_export(exported, part):
    exported.write("more.py", GET_BILL)
    exported.write("bill.json", exported.run("export", "more.py", "--provider=mcp").out)
    exported.run("export")
    before = exported.files()
    outcome = exported.run("export", *part)
    assert outcome.status == 2
    assert "also holds get_order, and this run covers only some of the tools" in outcome.err
    assert exported.files() == before


def test_a_part_is_refused_without_a_config_too(project):
    project.write("tools.py", GET_ORDER)
    project.write("more.py", GET_BILL)
    project.run("export", "--provider=mcp", "--out=out")
    assert project.run("export", "more.py", "--provider=mcp", "--out=out").status == 2
    assert project.run("export", "more.py", "--provider=mcp", "--out=part").status == 0


def test_a_target_that_covers_the_project_may_drop_a_deleted_tool(exported):
    exported.write("tools.py", GET_BILL)
    assert exported.run("export", "tools.py").status == 0
    assert [tool["name"] for tool in json.loads(exported.read("out/mcp.json"))] == ["get_bill"]


def test_a_part_is_not_written_beside_the_folders_of_sets(project):
    project.write("pyproject.toml", CONFIG)
    for name in ("a", "b"):
        project.write(f"{name}.py", TWO_SERVERS.format(name))
    project.run("export", "--no-import")
    before = project.files()
    assert project.run("export", "--no-import", "a.py").status == 2
    assert project.run("export", "--no-import", "--set=a") == (0, "", NOT_SERVED + "2 files up to date.\n")
    assert project.files() == before


def test_the_export_of_a_dropped_provider_is_stale_and_then_removed(exported):
    others = {"out/notes.json": b"[]\n", "out/openai.json": b'[{"name": "mine", "parameters": {}}]'}
    for name, content in others.items():
        exported.write(name, content)
    assert exported.run("export", "--provider=mcp", "--check").status == 0
    exported.write("pyproject.toml", CONFIG.replace('"anthropic", ', ""))
    assert exported.run("export", "--check") == (
        1,
        "",
        "out/anthropic.json is stale: the project no longer has such an export.\n"
        "1 file out of date. To refresh, run: schemagen export\n",
    )
    assert exported.run("export") == (0, "", "Removed out/anthropic.json\n1 file up to date.\n")
    assert sorted(path.name for path in Path("out").iterdir()) == ["mcp.json", "notes.json", "openai.json"]


def test_a_configured_set_that_loses_its_last_tool_loses_its_files(project):
    project.write("pyproject.toml", CONFIG + 'sets = {a = {paths = ["a.py"]}, b = {paths = ["b.py"]}}\n')
    project.write("a.py", GET_ORDER)
    project.write("b.py", GET_BILL)
    project.run("export")
    project.write("b.py", "")
    assert project.run("export", "--check").status == 1
    assert project.run("export").err == "Removed out/b/anthropic.json\nRemoved out/b/mcp.json\n2 files up to date.\n"
    assert [path.name for path in Path("out").iterdir()] == ["a"]


@pytest.mark.parametrize("flags", [(), ("--check",)])
def test_the_exports_of_a_project_without_tools_are_named_and_kept(exported, flags):
    exported.write("tools.py", "")
    before = exported.files()
    outcome = exported.run("export", *flags)
    assert outcome.status == 2
    assert outcome.err.partition("schemagen: error: no tool was found")[0] == (
        "out/anthropic.json is stale: the project has no tools. Delete it if that is meant.\n"
        "out/mcp.json is stale: the project has no tools. Delete it if that is meant.\n"
    )
    assert exported.files() == before


def test_an_export_in_a_folder_that_is_no_sets_is_reported_and_kept(exported):
    exported.write("out/v1/mcp.json", exported.read("out/mcp.json"))
    before = exported.files()
    report = 'out/v1/mcp.json is stale: there is no set "v1". Delete it, or move it away if it is your copy.\n'
    assert exported.run("export", "--check") == (1, "", report + "1 file out of date.\n")
    assert exported.run("export") == (0, "", report + "2 files up to date.\n")
    assert exported.files() == before


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ('{"mcpServers": {"shop": {"command": "shop"}}}', "tools.py"),
        ('// Mine.\n{"servers": {}}\n', "tools.py"),
        ('[{"name": "get_order", "inputSchema": {"type": "object"}}]', "mcp.json"),
    ],
)
def test_a_users_json_under_an_exports_name_is_kept(project, content, target):
    project.write("tools.py", GET_ORDER)
    project.write("mcp.json", content)
    outcome = project.run("export", target, "--provider=mcp", "--out=.", "--require=none")
    assert outcome.status == 2
    assert outcome.err.startswith("schemagen: error: mcp.json is ")
    assert project.read("mcp.json") == content


@pytest.mark.parametrize("name", ["jsonschema", "email"])
@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_a_folder_that_is_named_like_a_package_which_it_imports(project, name, mode):
    project.write(f"{name}/src/__init__.py", "")
    project.write(f"{name}/src/t.py", f"from {name} import __name__ as used\n{GET_ORDER}")
    assert project.names(f"{name}/src/t.py", mode) == ["get_order"]


SERVED = GET_ORDER.replace("from schemagen import tool", "import {0}\nserver = {0}.FastMCP()").replace(
    "@tool", "@server.tool({1})"
)
ABOVE_ARGS = (
    "Fetch one order, with its items.\n\nUse for:\n    - Questions about an order whose number is known.\n\n"
    "Do not use:\n    - To search by customer."
)
REST = '\n\nArgs:\n    number: As printed on the receipt.\n\nExamples:\n    "Where is order 1042?" -> get_order(1042)'


@pytest.mark.parametrize(
    ("package", "options", "description", "number"),
    [
        ("fastmcp", "", ABOVE_ARGS, {"type": "integer", "description": "As printed on the receipt."}),
        ("mcp.server.fastmcp", "", ABOVE_ARGS + REST, {"type": "integer"}),
        ("mcp.server.fastmcp", "description='Fetch one.'", "Fetch one.", {"type": "integer"}),
    ],
)
def test_as_served(project, package, options, description, number):
    project.write("tools.py", SERVED.format(package, options))
    outcome = project.run("export", "--provider=anthropic", "--no-import", "--as-served", "--require=none")
    schema = closed({"number": number}, "number")
    assert outcome.json() == [{"name": "get_order", "description": description, "input_schema": schema}]
    assert outcome.err == ""


def test_as_served_leaves_out_what_only_our_marker_says(project):
    marker = "@server.tool()\n@tool(name='fetch', description='Fetch one.')"
    project.write(
        "tools.py", "from schemagen import tool\n" + SERVED.format("fastmcp", "").replace("@server.tool()", marker)
    )
    (served,) = project.run("export", "--provider=anthropic", "--no-import", "--as-served", "--require=none").json()
    assert (served["name"], served["description"]) == ("get_order", ABOVE_ARGS)


def test_a_plain_export_says_that_it_is_not_what_is_served(project):
    project.write("tools.py", SERVED.format("fastmcp", ""))
    assert project.run("export", "--provider=mcp", "--no-import").err == NOT_SERVED


COLOURS = '''
import enum
from fastmcp import FastMCP
from schemagen import tool

server = FastMCP("shop")

class Colour(enum.Enum):
    RED = "red"
    {meaning}

@server.tool
@tool({options})
def paint(colour: Colour):
    """Paint the wall."""
'''


@pytest.mark.parametrize(
    ("meaning", "options", "note"),
    [('"""As a brick."""', "", NOT_SERVED), ("", 'description="Paint it all."', NOT_SERVED), ("", "", "")],
)
def test_a_plain_export_says_so_of_text_outside_the_docstring(project, meaning, options, note):
    project.write("tools.py", COLOURS.format(meaning=meaning, options=options))
    arguments = "export", "--provider=mcp", "--no-import", "--require=none"
    plain, served = project.run(*arguments), project.run(*arguments, "--as-served")
    assert (plain.err, served.err, plain.out != served.out) == (note, "", bool(note))


def test_our_own_tools_are_served_whole(exported):
    assert exported.run("export", "--provider=mcp", "--as-served") == (0, exported.read("out/mcp.json"), "")
