"""`schemagen check` and `schemagen list`: output, config and ignores."""

import io
import json
import os
import pty
import subprocess
import sys

import pytest
from support import EXAMPLE, GET_ORDER, REPOSITORY, python

UNBOUNDED = GET_ORDER.replace("    Do not use:\n        - To search by customer.\n\n", "")
MESSAGE = '"get_order" does not say when not to use it'
HINT = 'Add a "Do not use:" section that names the look-alike cases and the tool to use for them.'
FINDING = f"tools.py:5:1: error: {MESSAGE}  [missing-do-not-use]\ntools.py:5:1: note: {HINT}\n"
VAGUE = GET_ORDER.replace("get_order", "order")


def test_the_example_is_clean(project):
    outcome = project.run("check", EXAMPLE, "--strict", "--provider=all")
    assert outcome == (0, "Success: no issues found in 1 source file\n", "")


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_text(project, mode):
    project.write("tools.py", UNBOUNDED)
    assert project.run("check", mode) == (1, FINDING + "Found 1 error in 1 file (checked 1 source file)\n", "")
    assert project.run("export", "--provider=mcp", mode) == (1, "", FINDING + "Found 1 error, so nothing was done.\n")


def test_json(project):
    project.write("tools.py", UNBOUNDED)
    place = {"file": "tools.py", "line": 5, "column": 1, "end_line": 5, "end_column": 14}
    assert project.run("check", "--output-format=json").json() == [
        {
            "rule": "missing-do-not-use",
            "severity": "error",
            "tool": "get_order",
            **place,
            "message": MESSAGE,
            "hint": HINT,
        }
    ]


def test_github(project):
    project.write("a,b.py", UNBOUNDED)
    place = "file=a%2Cb.py,line=5,col=1,title=missing-do-not-use,endLine=5,endColumn=14"
    annotation = f"::error {place}::{MESSAGE}%0A{HINT}\n"
    assert project.run("check", "--output-format=github") == (1, annotation, "")


def test_sarif(project):
    project.write("my tools.py", UNBOUNDED)
    (run,) = project.run("check", "--output-format=sarif").json()["runs"]
    region = {"startLine": 5, "startColumn": 1, "endLine": 5, "endColumn": 14}
    location = {"artifactLocation": {"uri": "my%20tools.py"}, "region": region}
    assert list(run["results"][0].pop("partialFingerprints")) == ["primaryLocationLineHash"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["missing-do-not-use"]
    assert run["results"] == [
        {
            "ruleId": "missing-do-not-use",
            "level": "error",
            "message": {"text": f"{MESSAGE}. {HINT}"},
            "locations": [{"physicalLocation": location}],
        }
    ]


@pytest.mark.parametrize("arguments", [["check"], ["check", "--output-format=github"], ["list"]])
def test_users_text_stays_text(project, arguments):
    project.write("tools.py", GET_ORDER.replace("@tool", r'@tool(name="[red]\x1b[2J\n::error::x")'))
    out = project.run(*arguments).out
    assert r"[red]\x1b[2J\n::error::x" in out
    assert "\x1b" not in out
    assert "\n::error::" not in out


def test_colour_on_a_terminal(project):
    project.write("tools.py", UNBOUNDED)
    screen, terminal = pty.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run([sys.executable, "-m", "schemagen", "check"], stdout=terminal, env=environment)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as shown:
        assert shown.read(1000).startswith(b"tools.py:5:1:\x1b[1;31m error:\x1b[0m")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").encode(),
        lambda text: text.replace("from schemagen import tool", "from schemagen import tool  # coding: é").encode(),
    ],
)
def test_files_as_people_save_them(project, saved):
    project.write("tools.py", saved(UNBOUNDED))
    assert project.run("check").out.startswith(FINDING)


def test_warnings_fail_only_when_strict(project):
    project.write("tools.py", VAGUE)
    assert project.findings() == [("vague-name", "order")]
    assert [project.run("check", *flags).status for flags in ([], ["--strict"])] == [0, 1]


def test_select_ignore_and_require(project):
    project.write("tools.py", UNBOUNDED.replace("get_order", "order"))
    error, warning = ("missing-do-not-use", "order"), ("vague-name", "order")
    assert project.findings() == [error, warning]
    assert project.findings("--select=Vague-Name") == project.findings("--require=none") == [warning]
    assert project.findings("--require=summary,use-for") == project.findings("--ignore=missing-do-not-use") == [warning]
    assert project.findings("--ignore=vague-name") == [error]


def test_config(project):
    project.write("src/old.py", UNBOUNDED.replace("get_order", "order"))
    project.write("src/generated/broken.py", "def (")
    project.write("scripts/broken.py", "def (")
    project.write(
        "pyproject.toml",
        """
        [tool.schemagen]
        paths = ["src"]
        exclude = ["generated"]
        strict = true
        output-format = "json"
        per-file-ignores = { "src/old.py" = ["missing-do-not-use"] }
        """,
    )
    outcome = project.run("check")
    assert outcome.status == 1
    assert [finding["rule"] for finding in outcome.json()] == ["vague-name"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stric = true", 'pyproject.toml:2: [tool.schemagen] stric: unknown key. Did you mean "strict"? The keys are:'),
        ('strict = "yes"', "pyproject.toml:2: [tool.schemagen] strict: expected true or false, got 'yes'."),
        (
            'severity = {vague = "error"}',
            'pyproject.toml:2: [tool.schemagen] severity: there is no rule "vague". Did you mean "vague-name"? '
            "Run `schemagen rule` for the list.\n",
        ),
        ('ignore = ["vague"]', 'pyproject.toml:2: [tool.schemagen] ignore: unknown rule "vague". Did you mean'),
        ("strict = ", "pyproject.toml: not valid TOML: Invalid value (at line 2"),
        ('paths = ["gone"]', '"gone" is no file, folder or module that can be found from'),
    ],
)
def test_bad_config(project, line, message):
    project.write("pyproject.toml", f"[tool.schemagen]\n{line}\n")
    outcome = project.run("check")
    assert outcome.status == 2
    assert outcome.out == ""
    assert outcome.err.startswith(f"schemagen: error: {message}")


def test_ignore_comments(project):
    project.write(
        "tools.py",
        """
        from schemagen import tool

        @tool  # schemagen: ignore[vague-name]
        def order(  # schemagen: ignore[too-many-required]
            first,  # schemagen: ignore[missing-annotation]
            second,
            third: str = "# schemagen: ignore[missing-annotation]",
        ): ...
        """,
    )
    findings = project.run("check", "--require=none", "--output-format=json").json()
    assert [(item["line"], item["message"]) for item in findings] == [
        (4, "this ignore comment hides no too-many-required finding"),
        (6, '"order" has no type for its parameter "second"'),
    ]


def test_export_honours_ignore_comments_for_missing_sections_only(project):
    project.write("tools.py", UNBOUNDED.replace("@tool", "@tool  # schemagen: ignore[missing-do-not-use]"))
    assert project.run("export", "--provider=mcp").status == 0
    project.write("tools.py", GET_ORDER.replace("number: int):", "number):  # schemagen: ignore[missing-annotation]"))
    assert project.run("check").status == 0
    assert project.run("export", "--provider=mcp").status == 1


def test_no_tool_is_an_error_unless_the_project_has_some_elsewhere(project):
    project.write("helpers.py", "x = 1")
    outcome = project.run("check")
    assert outcome.status == 2
    assert outcome.err.partition(". ")[0] == "schemagen: error: no tool was found in 1 source file"
    project.write("tools.py", UNBOUNDED)
    assert project.run("check", "helpers.py") == (0, "Success: no issues found in 1 source file\n", "")


def test_changed_files_alone_get_the_findings_of_a_whole_run(project):
    project.write("a.py", GET_ORDER.replace("by customer.", "by customer; use `list_customers`."))
    project.write("b.py", GET_ORDER.replace("get_order", "list_customers").replace("Fetch one order", "Show buyers"))
    third = GET_ORDER.replace("Fetch one order", "Download a file").replace("Questions", "Files")
    project.write("c.py", third.replace("get_order", "fetch_order"))
    assert project.findings() == [("similar-names", "fetch_order")]
    assert [project.findings(name) for name in ("a.py", "b.py", "c.py")] == [[], [], project.findings()]


def test_list(project):
    project.write("tools.py", UNBOUNDED.replace("number: int", "number: int, day: other.Day = None"))
    (row,) = project.run("list", "--output-format=json").json()
    tokens = row.pop("tokens")
    assert row == {
        "name": "get_order",
        "file": "tools.py",
        "line": 5,
        "parameters": ["number", "day"],
        "unresolved": ["day"],
    }
    assert project.run("list").out == (
        "Tool       Place       Tokens  Parameters\n"
        f"get_order  tools.py:5  {tokens:6}  number, day (unresolved)\n"
        f'1 tool in the set "shop": {tokens} tokens for openai (estimated)\n'
    )


def test_list_counts_with_tiktoken_when_asked(project, monkeypatch):
    import tiktoken

    one_a_byte = {bytes([value]): value for value in range(256)}
    encoding = tiktoken.Encoding("bytes", pat_str=r"[\s\S]", mergeable_ranks=one_a_byte, special_tokens={})
    monkeypatch.setattr(tiktoken, "get_encoding", {"bytes": encoding}.get)
    project.write("tools.py", GET_ORDER)
    size = len(json.dumps(project.run("export", "--provider=mcp").json(), separators=(",", ":")))
    closing = project.run("list", "--tokenizer=bytes", "--provider=mcp").out.splitlines()[-1]
    assert closing == f'1 tool in the set "shop": {size} tokens for mcp (counted with bytes)'


def test_a_missing_extra_gives_its_install_command(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "tiktoken", None)
    outcome = project.run("list", "--tokenizer=o200k_base")
    assert outcome.status == 2
    assert 'install the extra with `pip install ".[tiktoken]"`' in outcome.err


MANY_BARE = "from schemagen import tool\n" + "".join(f"@tool\ndef get_{n}(): ...\n" for n in range(7))
WRONG_DEFAULT = GET_ORDER.replace("number: int", "number: int = 50").replace("the receipt.", "the bill (default: 25).")


def test_statistics(project):
    project.write("a.py", WRONG_DEFAULT)
    project.write("tools.py", MANY_BARE)
    arguments = ("check", "--statistics", "--select=wrong-default,missing-summary")
    totals = "Found 7 errors and 1 warning in 2 files (checked 2 source files)\n"
    assert project.run(*arguments) == (1, f"     7  missing-summary\n     1  wrong-default\n{totals}", "")
    assert project.run(*arguments, "--output-format=json").json() == [
        {"rule": "missing-summary", "count": 7},
        {"rule": "wrong-default", "count": 1},
    ]
    assert project.run(*arguments, "--output-format=sarif").status == 2


def test_github_paths_start_at_the_repository(project, monkeypatch):
    project.write("service/tools.py", UNBOUNDED)
    monkeypatch.chdir("service")
    (result,) = project.run("check", "--output-format=sarif").json()["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "service/tools.py"}
    assert project.run("check", "--output-format=github").out.startswith("::error file=service/tools.py,")
    assert project.run("check").out.startswith(FINDING)


def test_sarif_doubles_braces_and_describes_each_rule(project):
    project.write("tools.py", GET_ORDER.replace("@tool", '@tool(name="get{0}")'))
    (run,) = project.run("check", "--output-format=sarif", "--select=invalid-name").json()["runs"]
    (rule,) = run["tool"]["driver"]["rules"]
    assert run["results"][0]["message"]["text"].startswith('"get{{0}}" ')
    assert rule["fullDescription"]["text"].startswith(rule["shortDescription"]["text"])
    assert len(rule["fullDescription"]["text"]) <= 1024


def test_sarif_fingerprints_differ_and_survive_moved_lines(project):
    def fingerprints(text):
        project.write("tools.py", text)
        results = project.run("check", "--output-format=sarif").json()["runs"][0]["results"]
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]

    assert len(set(fingerprints(MANY_BARE))) == 21
    assert fingerprints("# Moved.\n" + MANY_BARE) == fingerprints(MANY_BARE)


@pytest.mark.parametrize("name", ["::error::x.py", " ::error::x.py", "##[error]x.py", "a\n::error::x.py"])
@pytest.mark.parametrize("arguments", [["check"], ["check", "--fix"], ["list"], ["export", "--provider=mcp"]])
def test_a_file_name_is_never_a_ci_command(project, name, arguments):
    project.write(name, UNBOUNDED)
    project.write(name.replace("x.py", "y.py"), GET_ORDER + "def (")
    outcome = project.run(*arguments)
    lines = (outcome.out + outcome.err).splitlines()
    assert "y.py" in outcome.err
    assert [line for line in lines if line.lstrip().startswith("::") or "##[" in line] == []


@pytest.fixture
def stdin(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


@pytest.mark.parametrize("is_saved", [True, False])
def test_standard_input_stands_for_a_file(project, stdin, is_saved):
    project.write("pyproject.toml", "[tool.schemagen]\nimport = true\n")
    if is_saved:
        project.write("tools.py", "raise SystemExit\n" + GET_ORDER)
    stdin(UNBOUNDED)
    outcome = project.run("check", "--stdin-filename=tools.py")
    assert outcome == (1, FINDING + "Found 1 error in 1 file (checked 1 source file)\n", "")


def test_fixing_standard_input_prints_the_text_and_leaves_the_file(project, stdin):
    project.write("tools.py", UNBOUNDED)
    stdin("# Unsaved.\n" + UNBOUNDED)
    outcome = project.run("check", "--stdin-filename=tools.py", "--fix", "-")
    assert outcome.out == "# Unsaved.\n" + GET_ORDER.replace("- To search by customer.", "TODO")
    assert project.read("tools.py") == UNBOUNDED


@pytest.mark.parametrize("other", ["a.py", "--import", "--write-baseline", "--server=x"])
def test_standard_input_goes_with_no_other_source(project, other):
    assert project.run("check", "--stdin-filename=tools.py", other).status == 2


def test_a_run_on_json_names_the_rules_left_out(project):
    project.write("tools.py", GET_ORDER)
    project.write("tools.json", project.run("export", "--provider=mcp").out)
    assert project.run("check", "tools.json", "--select=missing-annotation,missing-summary") == (
        0,
        "Success: no issues found in 1 source file\n",
        "note: these rules need Python source, and were left out for tools given as JSON: missing-annotation.\n",
    )


def test_a_cached_check_loads_little(project):
    project.write("tools.py", UNBOUNDED)
    script = "import sys, schemagen.cli; schemagen.cli.main(['check'], sys.stderr); print(*sys.modules)"
    python("-c", script)
    heavy = {"pydantic", "rich", "pathspec", "schemagen.lint.fixes", "schemagen.source.values.evaluator"}
    assert heavy.intersection(python("-c", script).out.split()) == set()


def test_the_hooks_run_when_a_commit_only_deletes():
    hooks = (REPOSITORY / ".pre-commit-hooks.yaml").read_text("utf-8").split("- id: ")[1:]
    assert ["\n  always_run: true\n" in hook for hook in hooks] == [True, True]
