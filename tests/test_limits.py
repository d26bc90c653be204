"""Input past a stated limit is refused, and input that grows fast does not blow up."""

import json

import pytest
from support import GET_ORDER, IMPORTS, PROVIDERS, schema_in

MODES = pytest.mark.parametrize("mode", ["--import", "--no-import"])
CLASSES = pytest.mark.parametrize("opening", ["@dataclass\nclass {new}:", "class {new}(BaseModel):"])
TOO_LARGE = "its type has more than 20,000 parts once $ref is written out"
WITHOUT_REFERENCES = ["gemini-openapi", "bedrock", "bedrock-strict", "ollama", "huggingface"]
# OpenAI's strict mode has limits of its own on depth, which the tests of the providers cover.
OPENAI_STRICT = ["openai-strict", "openai-responses-strict"]
WITH_REFERENCES = [name for name in PROVIDERS if name not in WITHOUT_REFERENCES and name not in OPENAI_STRICT]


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
    assert outcome.status == 1
    assert "its docstring is longer than the limit of 100,000 characters" in outcome.err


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
    assert outcome.status == 1
    assert outcome.out == ""
    assert '"top" that has a type nested more than 64 levels deep  [unsupported-type]' in outcome.err


@pytest.mark.parametrize(("mode", "status"), [("--import", 1), ("--no-import", 2)])
def test_aliases_that_double(project, mode, status):
    project.write("tools.py", doubling("{new} = tuple[{old}, {old}]\n", 40))
    outcome = project.run("export", "--provider=mcp", "--require=none", mode)
    assert outcome.status == status
    assert outcome.out == ""
    assert "more than 20,000 parts" in outcome.err


def export_classes_that_double(project, provider, opening, mode):
    project.write("tools.py", doubling(opening + "\n    left: {old}\n    right: {old}\n", 18))
    return project.run("export", "--provider", provider, "--require=none", mode)


@MODES
@CLASSES
@pytest.mark.parametrize("provider", WITH_REFERENCES)
def test_classes_that_double_stay_references(project, provider, opening, mode):
    outcome = export_classes_that_double(project, provider, opening, mode)
    assert outcome.status == 0
    assert "$defs" in schema_in(outcome.json())
    assert len(json.dumps(outcome.json())) < 20_000


@MODES
@CLASSES
@pytest.mark.parametrize("provider", WITHOUT_REFERENCES)
def test_classes_that_double_are_refused(project, provider, opening, mode):
    outcome = export_classes_that_double(project, provider, opening, mode)
    assert outcome.status == 1
    assert outcome.out == ""
    assert f'{provider} at its parameter "top": {TOO_LARGE}  [provider-limit]' in outcome.err
