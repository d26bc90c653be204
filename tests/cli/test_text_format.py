"""What `check` prints for a person."""

import io

import pytest
from support import GET_ORDER

from schemagen.cli import main

BARE = "from schemagen import tool\n" + "".join(
    f'@tool\ndef get_{n}(size_{n}: int, unit: str):\n    """Measure part {n}."""\n' for n in range(4)
)
WRONG_DEFAULT = GET_ORDER.replace("number: int", "number: int = 50").replace("the receipt.", "the bill (default: 25).")
RULES = "[missing-use-for, missing-do-not-use, missing-examples, missing-param-description]"
DRAFT = "To write what is missing, run `schemagen draft`; `schemagen skill` teaches it to a coding agent."
ADOPT = "To adopt gradually, accept these with --write-baseline: only new findings will fail."


class Terminal(io.StringIO):
    def isatty(self):
        return True


def lacking(n):
    parts = f'"Use for", "Do not use", an example and a description of "size_{n}" and "unit"'
    return f'tools.py:{3 + 3 * n}:1: error: "get_{n}" lacks {parts}  {RULES}'


def test_a_tool_has_one_line_a_note_comes_once_and_what_misleads_comes_last(project):
    project.write("a.py", WRONG_DEFAULT)
    project.write("tools.py", BARE)
    assert project.run("check").out.splitlines() == [
        lacking(0),
        'tools.py:3:1: note: Add a "Use for:" section that lists the requests this tool is right for.',
        'tools.py:3:1: note: Add a "Do not use:" section that names the look-alike cases and the tool to use for them.',
        'tools.py:3:1: note: Add an "Examples:" section with a call, such as: "a user\'s request" -> get_0(...)',
        'tools.py:3:1: note: Add "size_0: ..." under "Args:", saying what it means and what form it takes.',
        *map(lacking, (1, 2, 3)),
        'a.py:15:9: warning: "get_order" says "default: 25" of its parameter "number", whose default is 50'
        "  [wrong-default]",
        "a.py:15:9: note: Correct the text, or drop it: the schema already gives the default.",
        "",
        DRAFT,
        ADOPT,
        "Found 20 errors and 1 warning in 2 files (checked 2 source files)",
    ]
    assert len(project.findings()) == 21


def test_a_baseline_is_not_advised_to_those_who_have_one(project):
    project.write("tools.py", "from schemagen import tool\n" + "".join(f"@tool\ndef f{n}(x): ...\n" for n in range(20)))
    assert ADOPT in project.run("check").out
    assert "--write-baseline" not in project.run("check", "--write-baseline").out


def test_placeholders_are_named(project):
    project.write("tools.py", 'from schemagen import tool\n@tool\ndef get_time():\n    """Tell the time."""\n')
    line = project.run("check", "--fix").out.splitlines()[0]
    assert '"get_time" lacks "Use for" (still a TODO) and "Do not use" (still a TODO)  [' in line


def test_one_unknown_decorator_is_one_line(project):
    functions = "".join(f'@acme.tool\ndef get_{n}():\n    """Get it."""\n' for n in range(3))
    project.write("tools.py", GET_ORDER)
    project.write("more.py", f"from acme import acme_tool\n{functions}".replace("@acme.tool", "@acme_tool"))
    finding, note, totals = project.run("check").out.splitlines()
    assert finding.endswith("(3 places in all)  [unread-tool]")
    assert ": note: " in note
    assert totals == "Found 3 warnings in 1 file (checked 2 source files)"


@pytest.mark.parametrize(("text", "shown"), [("bill", "bill"), ("\x1b[2J", r"\x1b[2J")])
def test_a_terminal_shows_the_line_that_misleads(project, monkeypatch, text, shown):
    monkeypatch.setenv("TERM", "dumb")
    project.write("tools.py", WRONG_DEFAULT.replace("bill", text))
    main(["check", "--select=wrong-default"], terminal := Terminal())
    entry = f"number: As printed on the {shown} (default: 25)."
    assert terminal.getvalue().splitlines()[1:3] == [f"   15 |         {entry}", f"      |         {'^' * len(entry)}"]
