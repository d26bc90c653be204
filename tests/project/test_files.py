"""No command harms a file, hangs on one, or leaves one behind."""

import os
import signal
from pathlib import Path

import pytest
from support import GET_ORDER, python

UNBOUNDED = GET_ORDER.replace("    Do not use:\n        - To search by customer.\n\n", "")
FIXED = GET_ORDER.replace("- To search by customer.", "TODO")
OTHER = UNBOUNDED.replace("get_order", "list_bills")


def left_alone(reason):
    return f"tools.py: note: the file was left as it is: {reason}.\nAdded placeholders to 1 tool in 1 file.\n"


@pytest.mark.parametrize("name", ["a" * 252 + ".py", "注" * 84 + ".py"], ids=["ascii", "chinese"])
def test_the_longest_name_is_fixed(project, name):
    project.write(name, UNBOUNDED)
    project.run("check", "--fix", "--no-cache")
    assert project.files() == {name: FIXED.encode()}


def test_a_fix_keeps_permissions_and_links(project):
    project.write("kept/real.txt", UNBOUNDED).chmod(0o750)
    Path("tools.py").symlink_to("kept/real.txt")
    project.run("check", "--fix")
    assert project.read("kept/real.txt") == FIXED
    assert Path("tools.py").is_symlink()
    assert Path("tools.py").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize(
    ("protect", "reason"),
    [
        (lambda path: path.chmod(0o444), "it is read-only"),
        (lambda path: os.link(path, "twin.txt"), "it has other hard links, which would keep the old content"),
    ],
)
def test_a_protected_file_is_left_and_the_others_are_fixed(project, protect, reason):
    protect(project.write("tools.py", UNBOUNDED))
    project.write("other.py", OTHER)
    assert project.run("check", "--fix").err == left_alone(reason)
    assert project.read("tools.py") == UNBOUNDED


def test_a_file_saved_meanwhile_is_left(project, monkeypatch):
    saved = project.write("tools.py", UNBOUNDED)
    project.write("other.py", OTHER)
    write_bytes = Path.write_bytes

    def write_while_an_editor_saves(path, content):
        write_bytes(saved, b"# Saved.\n" + UNBOUNDED.encode())
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_while_an_editor_saves)
    assert project.run("check", "--fix", "--no-cache").err == left_alone(
        "it was saved while --fix ran, so run it again"
    )
    assert project.read("tools.py") == "# Saved.\n" + UNBOUNDED
    assert sorted(project.files()) == ["other.py", "tools.py"]


def test_cp932_is_fixed_only_where_every_byte_would_stay(project):
    two_spellings = b"# coding: cp932\n# \x87\x90\n" + UNBOUNDED.encode()
    project.write("tools.py", two_spellings)
    project.write("other.py", f"# coding: cp932\n# 注文\n{UNBOUNDED}".replace("get_", "list_").encode("cp932"))
    reason = "writing it as cp932 would change other bytes, so save it as UTF-8 first"
    assert project.run("check", "--fix", "--no-cache").err == left_alone(reason)
    assert project.files() == {
        "other.py": f"# coding: cp932\n# 注文\n{FIXED}".replace("get_", "list_").encode("cp932"),
        "tools.py": two_spellings,
    }


ODD_THINGS = {"loop": lambda name: Path(name).symlink_to(Path(name).name), "pipe": os.mkfifo}


@pytest.mark.parametrize("make", ODD_THINGS.values(), ids=ODD_THINGS)
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("schemagen-baseline.json", ["check"]),
        ("schemagen-baseline.json", ["check", "--write-baseline"]),
        ("x.py", ["check"]),
        ("x.py", ["check", "--diff", "x.py"]),
        ("x.json", ["check", "x.json"]),
        ("mcp.json", ["export", "--provider=mcp", "--out=."]),
    ],
)
def test_what_is_no_file_gets_a_message(project, make, name, arguments):
    project.write("tools.py", GET_ORDER)
    make(name)
    outcome = project.run(*arguments)
    assert outcome.status == 2
    assert outcome.err.removeprefix("schemagen: error: ").startswith(f"{name}:")


@pytest.mark.parametrize("suffix", [".yaml", ".YML", ".jsonl"])
def test_definitions_in_another_format_are_not_read_as_python(project, suffix):
    project.write(f"tools{suffix}", '{"name": "get_order", "inputSchema": {"type": "object"}}')
    problem = f"tools{suffix}: definitions are not read from {suffix} files"
    message = f"schemagen: error: {problem}. Save them as one JSON list, in a .json file.\n"
    assert project.run("check", f"tools{suffix}") == (2, "", message)


@pytest.mark.parametrize("make", ODD_THINGS.values(), ids=ODD_THINGS)
def test_an_odd_gitignore_is_passed_over(project, make):
    project.write("tools.py", GET_ORDER)
    make(".gitignore")
    assert project.run("check").status == 0


def test_sigterm_during_a_write_leaves_nothing_behind(project):
    project.write("tools.py", UNBOUNDED)
    script = """
import pathlib, signal, sys, schemagen.cli
def write_half(path, content, write_bytes=pathlib.Path.write_bytes):
    write_bytes(path, content[:10])
    signal.raise_signal(signal.SIGTERM)
pathlib.Path.write_bytes = write_half
schemagen.cli.main(["check", "--fix", "--no-cache"], sys.stdout)
"""
    assert python("-c", script) == (-signal.SIGTERM, "", "")
    assert project.files() == {"tools.py": UNBOUNDED.encode()}


@pytest.mark.parametrize(("opening", "names"), [("", ["get_order"]), ("import pytest\n", []), ("assert True\n", [])])
def test_a_packages_module_that_is_only_named_like_a_test(project, opening, names):
    project.write("store/__init__.py", OTHER)
    project.write("store/test_migration.py", opening + GET_ORDER)
    rows = project.run("list", "--output-format=json").json()
    assert [row["name"] for row in rows if row["file"] == "store/test_migration.py"] == names
