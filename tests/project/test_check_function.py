"""`schemagen.check`, and a team's own severities."""

import json

import pytest
from support import GET_ORDER

from schemagen import Finding, check

WITHOUT_BOUNDARY = GET_ORDER.replace("Do not use:", "Notes:")


def test_it_gives_what_the_command_prints(project, capsys):
    path = project.write("tools.py", WITHOUT_BOUNDARY)
    findings = check(path)
    assert [type(finding) for finding in findings] == [Finding]
    assert [finding.to_dict() for finding in findings] == project.run("check", "--output-format=json").json()
    assert capsys.readouterr() == ("", "")


def test_a_finding_has_its_whole_place(project):
    project.write("tools.py", WITHOUT_BOUNDARY)
    (finding,) = check()
    assert (finding.file, finding.line, finding.column, finding.end_line, finding.end_column) == (
        "tools.py",
        5,
        1,
        5,
        14,
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"ignore": ["missing-do-not-use"]},
        {"select": "missing-use-for"},
        {"require": ("summary",)},
        {"per_file_ignores": {"tools.py": ["missing-do-not-use"]}},
        {"sections": {"do-not-use": {"headings": ["Notes"]}}},
    ],
)
def test_settings_are_the_configs_keys(project, settings):
    project.write("tools.py", WITHOUT_BOUNDARY)
    assert check("tools.py", **settings) == []


def test_the_config_and_the_baseline_apply(project):
    project.write("tools.py", WITHOUT_BOUNDARY)
    project.write("other.toml", '[tool.schemagen]\nrequire = "none"\n')
    assert check(config="other.toml") == []
    project.run("check", "--write-baseline")
    assert check() == []


def test_user_code_runs_only_when_asked(project):
    project.write("tools.py", 'open("ran", "w").close()\n' + GET_ORDER)
    assert check() == []
    assert "ran" not in project.files()
    assert check(import_=True) == []
    assert "ran" in project.files()


@pytest.mark.parametrize(
    ("targets", "settings", "message"),
    [
        (["nowhere.py"], {}, '"nowhere.py" is no file, folder or module'),
        (["broken.py"], {}, "broken.py:2:12: syntax error: invalid syntax. Correct it."),
        (["empty.py"], {}, "no tool was found in 1 source file."),
        ([], {"max_tool": 3}, 'max_tool: unknown key. Did you mean "max-tools"?'),
        (
            [],
            {"severity": {"vague-name": "fatal"}},
            """severity: expected "error" or "warning" for vague-name, got 'fatal'.""",
        ),
    ],
)
def test_what_cannot_be_checked_raises(project, targets, settings, message):
    project.write("broken.py", "@tool\ndef broken(:\n")
    project.write("empty.py", "")
    with pytest.raises(ValueError) as raised:
        check(*targets, **settings)
    assert str(raised.value).startswith(message)


@pytest.mark.parametrize("reading", ["--import", "--no-import"])
def test_an_error_made_a_warning_stops_nothing(project, reading):
    project.write("tools.py", WITHOUT_BOUNDARY + "\nfrom schemagen import Toolset\ntools = Toolset([get_order])\n")
    project.write("pyproject.toml", '[tool.schemagen.severity]\nmissing-do-not-use = "warning"\n')
    outcome = project.run("check", "--output-format=json", reading)
    assert outcome.status == 0
    assert [(item["rule"], item["severity"]) for item in outcome.json()] == [("missing-do-not-use", "warning")]
    assert project.run("export", "--provider=openai", reading).status == 0


def test_a_warning_made_an_error_stops_an_export_until_it_is_accepted(project):
    project.write("tools.py", GET_ORDER.replace("number: int", "number: int, *others: int"))
    project.write("pyproject.toml", '[tool.schemagen.severity]\nvariadic-param = "error"\n')
    assert project.run("check").status == 1
    refused = project.run("export", "--provider=openai")
    assert refused.status == 1
    assert "[variadic-param]" in refused.err
    project.run("check", "--write-baseline")
    assert project.run("export", "--provider=openai").status == 0


def test_two_tools_of_one_name_are_never_exported(project):
    project.write(
        "tools.py", GET_ORDER + GET_ORDER.replace("@tool", '@tool(name="get_order")').replace("def get_", "def f_")
    )
    project.write("pyproject.toml", '[tool.schemagen.severity]\nduplicate-name = "warning"\n')
    assert project.run("export", "--provider=openai")[:2] == (1, "")


def test_a_target_is_a_path_or_a_name():
    with pytest.raises(TypeError, match=r"check takes paths and module names, .* not <built-in"):
        check(len)


@pytest.mark.parametrize(("text", "is_placeholder"), [("TODO", True), ("", False)])
def test_a_placeholder_describes_nothing_in_json_either(project, text, is_placeholder):
    schema = {"type": "object", "properties": {"number": {"type": "integer", "description": text}}}
    project.write("tools.json", json.dumps([{"name": "get_order", "description": "Fetch it.", "inputSchema": schema}]))
    findings = check("tools.json", select="missing-param-description")
    assert [(finding.subject, finding.placeholder) for finding in findings] == [("number", is_placeholder)]
