"""Input past a stated limit is refused, and input that grows fast does not blow up."""

import json

import pytest
from support import GET_ORDER, IMPORTS, PROVIDERS

MODES = pytest.mark.parametrize("mode", ["--import", "--no-import"])


def doubling(template, levels):
    steps = "".join(template.format(new=f"Level{level + 1}", old=f"Level{level}") for level in range(levels))
    return f"{IMPORTS}Level0 = int\n{steps}@tool\ndef dig_hole(top: Level{levels}): ..."


def test_a_large_file(project):
    project.write("tools.py", GET_ORDER + "#" * 5_000_000)
    outcome = project.run("check")
    assert outcome.status == 2
    assert outcome.err.startswith("tools.py:1:1: error: the file is larger than the limit of 5,000,000 bytes")


@MODES
def test_a_long_docstring(project, mode):
    project.write("tools.py", GET_ORDER.replace("Fetch", "Fetch " * 20_000))
    outcome = project.run("export", "--provider=mcp", "--require=none", mode)
    assert (outcome.status, "its docstring is longer than the limit of 100,000 characters" in outcome.err) == (1, True)


@MODES
@pytest.mark.parametrize(
    "template",
    [
        "{new} = list[{old}]\n",
        "@dataclass\nclass {new}:\n    inner: {old}\n",
        "class {new}(BaseModel):\n    inner: {old}\n",
    ],
)
def test_a_deep_type(project, mode, template):
    project.write("tools.py", doubling(template, 70))
    outcome = project.run("export", "--provider=mcp", "--require=none", mode)
    assert (outcome.status != 0, outcome.out) == (True, "")
    assert "nested more than 64 levels deep" in outcome.err or "nested too deeply" in outcome.err, outcome.err


@MODES
def test_aliases_that_double(project, mode):
    project.write("tools.py", doubling("{new} = tuple[{old}, {old}]\n", 40))
    outcome = project.run("export", "--provider=mcp", "--require=none", mode)
    assert (outcome.status != 0, "more than 20,000 parts" in outcome.err) == (True, True)


@MODES
@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("opening", ["@dataclass\nclass {new}:", "class {new}(BaseModel):"])
def test_classes_that_double_stay_references_or_are_refused(project, provider, opening, mode):
    project.write("tools.py", doubling(opening + "\n    left: {old}\n    right: {old}\n", 18))
    outcome = project.run("export", "--provider", provider, "--require=none", mode)
    if outcome.status:
        assert (outcome.status, "[provider-limit]" in outcome.err) == (1, True)
    else:
        assert len(json.dumps(outcome.json())) < 20_000
