"""The samples in the docs. The rules' samples and the SDK loops have tests of their own."""

import re
import shlex

import pytest
from support import GET_ORDER, REPOSITORY, code_blocks, load

from schemagen.project.config import KEYS

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (REPOSITORY / "docs").glob("*.md"))]
TESTED_ELSEWHERE = ("docs/drafting.md", "docs/rules.md", "docs/frameworks.md", "docs/tutorial.md")


def samples(language):
    pages = (page for page in PAGES if page not in TESTED_ELSEWHERE)
    return [pytest.param(block, id=page) for page in pages for block in code_blocks(page, language)]


def text_of(page):
    return (REPOSITORY / page).read_text("utf-8")


@pytest.mark.parametrize("sample", samples("python"))
def test_python_samples_run(sample):
    assert load(sample, imports="").__name__


@pytest.mark.parametrize("sample", samples("toml"))
def test_config_samples_work(project, sample):
    project.write("pyproject.toml", sample)
    project.write("src/billing/tools.py", GET_ORDER)
    assert project.run("check") == (0, "Success: no issues found in 1 source file\n", "")


def test_the_readmes_first_screen(project):
    project.write("shop.py", "from schemagen import tool\n\n\n" + code_blocks("README.md", "py")[0])
    for session in code_blocks("README.md", "console")[0].split("$ schemagen ")[1:]:
        command, *shown = session.splitlines()
        outcome = project.run(*shlex.split(command, comments=True))
        if command.startswith("draft"):
            empty = "".join(f"{line.partition(' = ')[0]} = []\n" for line in shown)
            project.write("worksheet.toml", project.read("worksheet.toml").replace(empty, "\n".join([*shown, ""])))
        else:
            assert (outcome.out + outcome.err).splitlines()[:1] == shown


def test_ci_runs_the_readmes_test_command():
    assert code_blocks("README.md", "sh")[1] in text_of(".ci/run")


def test_every_config_key_is_described():
    rows = re.findall(r"^\| (`.*?`) \|", text_of("docs/commands.md").partition("## Config")[2], re.MULTILINE)
    assert sorted(re.findall(r"[\w-]+", " ".join(rows))) == sorted(KEYS)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        path = (REPOSITORY / page).parent / target if target else REPOSITORY / page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], target


def test_the_hooks_commands(project):
    project.write("pyproject.toml", '[tool.schemagen]\nproviders = ["mcp"]\nout = "out"')
    project.write("tools.py", GET_ORDER)
    commands = [shlex.split(entry) for entry in re.findall("entry: schemagen (.*)", text_of(".pre-commit-hooks.yaml"))]
    assert [project.run(*command).status for command in commands] == [0, 1]
    project.run("export")
    assert [project.run(*command).status for command in commands] == [0, 0]
