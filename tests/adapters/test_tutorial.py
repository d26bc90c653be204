"""Follow docs/tutorial.md from top to bottom: write its files, make its edits, and run its commands."""

import re
import shlex
import subprocess
import sys

from support import REPOSITORY

PYTHON = [sys.executable, "-u"]  # Unbuffered, so that output and errors come in a terminal's order.
PROGRAMS = {"schemagen": [*PYTHON, "-m", "schemagen"], "python": PYTHON, "rm": ["rm"]}


def run(command):
    """What a terminal would show, and the exit status."""
    program, *arguments = shlex.split(command)
    return subprocess.run(
        [*PROGRAMS[program], *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )


def write_file(project, block):
    project.write(block.partition("\n")[0].removeprefix("# "), block)


def edit_server(project, block):
    lines = block.splitlines(keepends=True)
    before = "".join(line[1:] or line for line in lines if not line.startswith("+"))
    after = "".join(line[1:] or line for line in lines if not line.startswith("-"))
    source = project.read("server.py")
    assert source.count(before) == 1, source
    project.write("server.py", source.replace(before, after))


def run_commands(_project, block):
    """In the expected output, "..." stands for any text."""
    for session in block.split("$ ")[1:]:
        command, _, expected = session.partition("\n")
        pattern = ".*".join(re.escape(part.strip()) for part in expected.split("..."))
        output = run(command).stdout
        assert re.fullmatch(pattern, output.strip(), re.DOTALL), f"$ {command}\n{output}"


def run_ci(_project, block):
    for command in re.findall("run: (schemagen .*)", block):
        finished = run(command)
        assert finished.returncode == 0, finished.stdout


STEPS = {"python": write_file, "toml": write_file, "diff": edit_server, "console": run_commands, "yaml": run_ci}


def test_the_tutorial(project):
    page = (REPOSITORY / "docs/tutorial.md").read_text("utf-8")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert {language for language, _ in blocks} == STEPS.keys()
    for language, block in blocks:
        STEPS[language](project, block)
