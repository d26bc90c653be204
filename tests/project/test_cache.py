"""The cache may cost or save time, and never changes an answer."""

import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import EXAMPLE, GET_ORDER, python

from schemagen import check

CHECK = ("check", "--output-format=json")
STORED = ".schemagen_cache/schemagen-specs"

TOOLS = '''\
from shop.server import mcp
from shop.near import Limit, DEFAULT
{imports}

@mcp.tool
def {name}(limit: Limit = DEFAULT, kind: {kind} = "a"):{comment}
    """List orders. {text}

    Args:
        limit: How many (default: 5).

    Examples:
        {name}(limit=7, kind="b")
    """
'''
CHOICES = {
    "shop/__init__.py": [""],
    "shop/server.py": [
        'from fastmcp import FastMCP\nmcp = FastMCP("shop")\n',
        'from mcp.server.mcpserver import MCPServer\nmcp = MCPServer("shop")\n',
        'from fastmcp import FastMCP\nmcp = FastMCP("shop")\nall = FastMCP("all")\nall.mount(mcp, "shop")\n',
        'from fastmcp import FastMCP\nmcp = FastMCP("shop")\nmcp.tool(make())\n',
    ],
    "shop/near.py": ["from shop.middle import *\n", "from .middle import Limit, DEFAULT\n", "Limit = str\n"],
    "shop/middle.py": [
        "from typing import Annotated\nfrom pydantic import Field\nfrom shop.far import MOST, DEFAULT\n"
        "Limit = Annotated[int, Field(le=MOST)]\n",
        "from shop import far\nLimit = int\nDEFAULT = far.DEFAULT\n",
    ],
    "shop/far.py": ["MOST = 6\nDEFAULT = 5\n", "MOST = 9\nDEFAULT = 5\n", "MOST = 9\nDEFAULT = 4\n", "def broken(:\n"],
    "shop/far/__init__.py": ["MOST = 2\nDEFAULT = 1\n"],
    "shop/patch.py": ["from shop import far\nfar.MOST = 3\n", "import shop.far\n"],
    "elsewhere/patch.py": ["from shop import far\nfar.DEFAULT = 3\n", ""],
    "elsewhere/serve.py": [
        "from shop.server import mcp\nfrom shop.plain import count\nmcp.tool(count, name='count_all')\n",
        "from shop.server import mcp\nfrom shop.plain import add_to\nadd_to(mcp)\n",
    ],
    "shop/plain.py": [
        "from schemagen import tool\n@tool\ndef count(): ...\ndef add_to(server):\n    server.tool(count)\n"
    ],
    "kinds.py": [
        'from typing import Literal\nKind = Literal["a"]\n',
        'from typing import Literal\nKind = Literal["a", "b"]\n',
    ],
    "pyproject.toml": [
        "[tool.schemagen]\n",
        '[tool.schemagen]\nrequire = ["args"]\n',
        "[tool.schemagen]\nmax-tools = 1\nproviders = ['openai-strict']\n",
        "[tool.schemagen]\ninjected-types = ['Kind']\nomit = ['Examples']\n",
        "[tool.schemagen]\nexclude = ['patch.py']\nseverity = {unresolved = 'error'}\n",
        "[tool.schemagen.sections]\nPermissions = {required = true}\n",
    ],
}
TOOL_FILES = ["shop/orders.py", "shop/invoices.py", "elsewhere/parcels.py"]


def tools_text(pick):
    imports, kind = pick.choice([("", "str"), ("from kinds import Kind", "Kind")])
    return TOOLS.format(
        imports=imports,
        kind=kind,
        name=pick.choice(["list_orders", "find_orders", "fetch_orders"]),
        comment=pick.choice(["", "  # schemagen: ignore[missing-use-for]"]),
        text=pick.choice(["", "Use this tool for any order.", "For one order, use `find_orders` instead."]),
    )


def edit_at_random(project, pick):
    name = pick.choice([*CHOICES, *TOOL_FILES])
    path = project.root / name
    action = pick.choice(["write", "write", "write", "write", "delete", "rename"])
    if action == "delete":
        path.unlink(missing_ok=True)
    elif action == "rename" and path.exists() and name in TOOL_FILES:
        target = project.root / pick.choice(TOOL_FILES)
        target.parent.mkdir(exist_ok=True)
        path.replace(target)
    elif name in CHOICES:
        project.write(name, pick.choice(CHOICES[name]))
    else:
        project.write(name, tools_text(pick))


def write_first_version(project, pick):
    for name, texts in CHOICES.items():
        if name != "shop/far/__init__.py" and not name.endswith("patch.py"):
            project.write(name, texts[0])
    for name in TOOL_FILES[:2]:
        project.write(name, tools_text(pick))


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_never_leave_a_stale_answer(project, seed):
    pick = random.Random(seed)
    write_first_version(project, pick)
    outcomes = set()
    for _ in range(30):
        edit_at_random(project, pick)
        targets = pick.choice([(), (), ("shop",)])
        cached = project.run(*CHECK, *targets)
        assert cached == project.run(*CHECK, *targets, "--no-cache")
        outcomes.add(cached)
    assert len(outcomes) > 8


@pytest.fixture
def checked(project):
    """The outcome of a first check, which has filled the cache."""
    project.write("tools.py", GET_ORDER.replace("Do not use:", "Notes:"))
    outcome = project.run(*CHECK)
    assert [item["rule"] for item in outcome.json()] == ["missing-do-not-use"]
    return outcome


def test_an_unchanged_project_is_not_read_again(project, checked):
    script = "import sys; from schemagen import check; print(len(check()), 'schemagen.source.tools' in sys.modules)"
    assert python("-c", script).out == "1 True\n"  # Its path differs from the tests', and so does its cache.
    assert python("-c", script).out == "1 False\n"


def test_an_edit_that_keeps_the_size_and_the_time_counts(project, monkeypatch):
    project.write("tools.py", GET_ORDER.replace("Use for:", "Fun fax:"))
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)  # So that the file counts as long unchanged.
    assert project.findings() == [("missing-use-for", "get_order")]
    before = (project.root / "tools.py").stat()
    project.write("tools.py", GET_ORDER)
    os.utime(project.root / "tools.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.findings() == []


def test_the_cache_ignores_itself(project, checked):
    assert project.read(".schemagen_cache/.gitignore") == "*\n"


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: b"[]",
        lambda stored: stored[: len(stored) // 2],
        lambda stored: stored.replace(b"missing-do-not-use", b"missing-use-for").replace(b"e_file", b"e_line"),
    ],
    ids=["empty", "other JSON", "cut off", "edited"],
)
@pytest.mark.parametrize("files", ["*-summaries", "*-specs", "*-check"])
def test_a_damaged_cache_changes_nothing(project, files, damage):
    for number in range(3):
        project.write(f"tools_{number}.py", EXAMPLE.read_text("utf-8").replace("Do not use:", "Notes:"))
    checked, listed = project.run(*CHECK), project.run("list")
    damaged = list((project.root / ".schemagen_cache").glob(files))
    assert damaged
    for path in damaged:
        path.write_bytes(damage(path.read_bytes()))
    assert project.run("list") == listed
    assert project.run(*CHECK) == checked


def test_a_cache_that_cannot_be_written_changes_nothing(project, checked):
    project.write("taken", "a file where the folder would go")
    assert project.run(*CHECK, "--cache-dir=taken/cache") == checked


@pytest.mark.parametrize("through_link", [False, True])
def test_the_files_of_a_folder_in_use_stay(project, checked, through_link):
    names = [path.name for path in (project.root / ".schemagen_cache").iterdir()]
    own = {f"site/{name}": "Mine." for name in (*names, "index.json", f"answers/{'0' * 32}.json")}
    for name, text in own.items():
        project.write(name, text)
    shutil.rmtree(project.root / ".schemagen_cache")
    if through_link:
        (project.root / ".schemagen_cache").symlink_to("site")
    assert project.run(*CHECK, *([] if through_link else ["--cache-dir=site"])) == checked
    assert {name: project.read(name) for name in own} == own


def test_a_credential_is_nowhere_in_the_cache(project):
    secret = "ghp_" + "x7Kq2LmZ9pTv" * 3
    project.write(
        "tools.py",
        f'''
        from fastmcp import FastMCP
        mcp = FastMCP()
        @mcp.tool
        def get_order(number: int, note: str, token: str = "{secret}"):
            """Fetch one order.

            Examples:
                get_order(1, note="{secret}")
                get_order("{secret}", tokn="{secret}")
            """
        @mcp.tool(description="Example: get_parcel(token='{secret}')")
        def get_parcel(token: str): ...
        ''',
    )
    assert project.run(*CHECK).json()
    stored = [path.read_text() for path in (project.root / ".schemagen_cache").glob("schemagen-*")]
    assert [secret[4:] in text for text in stored] == [False, False, False]


def test_a_warm_check_says_all_that_a_cold_one_does(project):
    project.write("tools.py", EXAMPLE.read_text("utf-8").replace("Do not use:", "Notes:"))
    project.write("by_hand.py", "TOOLS = [{'name': 'a', 'description': 'B.', 'input_schema': {'type': 'object'}}]")
    assert project.run("check") == project.run("check") == project.run("check", "--no-cache")


def test_runs_at_once_share_a_cache(project, checked):
    (project.root / STORED).unlink()
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(lambda _: project.spawn(*CHECK), range(2)))
    assert outcomes == [checked, checked]
    assert project.run(*CHECK) == checked


@pytest.mark.parametrize("flag", ["--no-cache", "--import"])
def test_some_runs_store_nothing(project, flag):
    project.write("tools.py", GET_ORDER)
    assert project.run("check", flag).status == 0
    assert not (project.root / ".schemagen_cache").exists()


def test_the_config_moves_the_cache(project):
    project.write("tools.py", GET_ORDER)
    project.write("pyproject.toml", '[tool.schemagen]\ncache-dir = "build/cache"\n')
    assert project.run("check").status == 0
    assert project.read("build/cache/schemagen-specs")
    assert not (project.root / ".schemagen_cache").exists()


def test_an_installed_package_that_changes_is_read_again(project, tmp_path):
    package = tmp_path / "site-packages" / "shop_kinds.py"
    package.parent.mkdir()
    sys.path.append(str(package.parent))
    project.write("tools.py", "from shop_kinds import Number\n" + GET_ORDER.replace("number: int", "number: Number"))
    assert project.findings() == [("unresolved", "get_order")]
    package.write_text("Number = int\n")
    assert project.findings() == []
    package.write_text("Number = str\n")
    assert project.findings() == [("invalid-example", "get_order")]


def test_a_second_process_changes_no_answer(project):
    for number in range(160):
        source = GET_ORDER.replace("get_order", f"get_order_{number}").replace("Use for", "X")
        project.write(f"tools_{number}.py", f"{source}\n#{'-' * 10_000}\n")
    shared = project.spawn(*CHECK)
    assert len(shared.json()) > 160
    assert shared.json() == [finding.to_dict() for finding in check(cache=False)]
    assert project.spawn(*CHECK) == shared


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="No second process is started.")
def test_a_second_process_ends_when_the_first_is_killed(project):
    for number in range(160):
        project.write(f"tools_{number}.py", GET_ORDER.replace("get_order", f"get_order_{number}"))
    # The first process is killed in mid-work. Its output stays open for as long as the second one lives.
    script = (
        "import os, sys, concurrent.futures as futures, schemagen.cli as cli\n"
        "futures.Future.cancel = lambda _: os.kill(os.getpid(), 9)\n"
        "cli.main(['check'], sys.stdout)"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60, check=False)
    assert ended.returncode == -9
