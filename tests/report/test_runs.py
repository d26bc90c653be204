"""`--eval` and `--trace`."""

import json

import pytest
from support import REPOSITORY
from support.evaluation import TOOLS, command, export, write_cases
from support.pages import PAGE, SHOP, eval_run, report, trace_run, write_runs
from support.scripted import scripted_server

EXAMPLES = REPOSITORY / "examples"


@pytest.fixture(autouse=True)
def _tools(project):
    project.write("tools.py", SHOP)


def test_a_comparison_that_eval_wrote(project, monkeypatch):
    get, find = [("get_order", '{"number": 1042}')], [("find_orders", "{}")]
    script = {
        "Where is 1042?": get,
        "won": lambda body: get if "Once" in json.dumps(body) else find,
        "lost": lambda body: [] if "Once" in json.dumps(body) else find,
        "either": get,
        "silent": [],
        "fails": 400,
    }
    tools = {"won": "find_orders", "lost": None, "either": ["get_order", None], "silent": "get_order", "fails": None}
    cases = write_cases(project, *({"request": request, "tool": tool} for request, tool in tools.items()))
    against = export(project, "openai", TOOLS.replace("List them.", "Once."))
    with scripted_server(monkeypatch, script) as server:
        project.write("run.json", project.run(*command(server), cases, against, "--output-format=json").out)

    section = report(project, "--eval=run.json").one("#eval")
    assert section.one(".lead").text == (
        "m passed 3 of 5 cases (60%) with the definitions for openai. The service failed on 1 more request."
    )
    assert section.one(".matrix").cells() == [
        ["Expected ↓ Called →", "(no tool)", "get_order", "find_orders"],
        ["(no tool)", "", "", "✕ 1"],
        ["get_order", "✕ 1", "✓ 1", ""],
        ["find_orders", "", "", "✓ 1"],
        ["get_order or (no tool)", "", "✓ 1", ""],
    ]
    won, lost, mistakes = (each.texts("q") for each in section.all(".findings"))
    assert (won, lost, mistakes) == (["won"], ["lost"], ["lost", "silent"])
    assert "The difference could be chance (exact sign test, p = 1)." in section.text


@pytest.mark.parametrize(("name", "score"), [("eval.json", "4 of 8"), ("shop-eval.json", "2 of 4")])
def test_a_run_of_the_first_release(project, name, score):
    page = report(project, "--eval", REPOSITORY / "tests/released/recorded" / name)
    assert page.one("#eval").one("b").text == f"{score} cases (50%)"


def test_a_large_matrix_has_every_row_and_opens_with_the_wrong_choices(project):
    case = {"request": "Hi", "arguments": {}, "detail": "", "outcome": "passed"}
    cases = [case | {"tool": f"t{number}", "called": f"t{number}"} for number in range(24)]
    cases.append(case | {"tool": "t23", "called": "t0", "outcome": "wrong-tool"})
    project.write("run.json", json.dumps({"provider": "openai", "model": "m", "cases": cases}))
    rows = [row for block in report(project, "--eval=run.json").all(".matrix") for row in block.cells()[1:]]
    assert [[cell for cell in row if cell] for row in rows] == [
        ["t23", "✓ 1", "✕ 1"],
        *([f"t{number}", "✓ 1"] for number in range(23)),
    ]


def test_a_trace_that_trace_wrote(project):
    tools = EXAMPLES / "order_service.py"
    traced = project.run("trace", EXAMPLES / "order_log.jsonl", "--tools", tools, "--output-format=json")
    project.write("trace.json", traced.out.encode("utf-8-sig"))
    section = report(project, tools, "--no-cache", "--trace=trace.json").one("#trace")
    assert section.cells()[1:] == [["find_orders", "", "6", "3", "3", "194", "32"]]
    assert section.one("details").text == "2 tools never called cancel_order get_receipt"
    assert section.one(".findings").texts("p") == [
        "invalid arguments find_orders status 3 calls in 3 conversations",
        traced.json()["findings"][0]["message"],
        "order_service.py:48 · seen at order_log.jsonl:1, order_log.jsonl:2, order_log.jsonl:3",
    ]


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("/home/ann/logs/a.json", "/home"),
        ("cannot open '/home/ann/a.json'", "/home"),
        ("file:///home/ann/a.json", "/home"),
        ("C:\\Users\\ann\\a.json", "Users"),
        ("c:/Users/ann/a.json", "Users"),
        ("\\\\fileserver\\ann\\a.json", "fileserver"),
        ("Authorization: Bearer 9f8e7d6c5b4a", "9f8e7d"),
        ("postgres://ann:9f8e7d@db/shop", "9f8e7d"),
    ],
)
def test_no_field_brings_a_path_or_a_credential(project, text, hidden):
    report(project, *write_runs(project, text))
    assert hidden not in project.read(PAGE)


@pytest.mark.parametrize("text", ["https://shop.example/a/b", "and/or 1/2/3", "logs/may/a.json", "</b></i>", "\\d\\w"])
def test_what_only_has_slashes_stays(project, text):
    assert report(project, *write_runs(project, text)).one("#eval").one("q").text == text


def test_half_a_character_is_spelt_out(project):
    assert report(project, *write_runs(project, "a\ud800")).one("#eval").one("q").text == "a\\ud800"


def with_case(**fields):
    run = eval_run("x")
    return run | {"cases": [run["cases"][0] | fields]}


@pytest.mark.parametrize(
    ("flag", "data", "problem"),
    [
        ("eval", trace_run("x"), "provider: Field required"),
        ("trace", eval_run("x"), "conversations: Field required"),
        ("eval", [], "it is not a JSON object"),
        ("eval", with_case(request=5), "cases.0.request: Input should be a valid string"),
        ("eval", with_case(tool={"a": 1}), "cases.0.tool: Input should be a valid string"),
        ("eval", with_case(outcome="great"), "cases: Value error, no case can have the outcome 'great'"),
        ("trace", trace_run("x") | {"calls": None}, "calls: Input should be a valid integer"),
        ("trace", trace_run(None), "tools.0.name: Input should be a valid string"),
    ],
)
def test_a_file_of_the_wrong_kind(project, flag, data, problem):
    project.write("run.json", json.dumps(data))
    remedy = f"--{flag} takes what `schemagen {flag} --output-format json` writes."
    assert project.run("report", f"--{flag}=run.json") == (2, "", f"schemagen: error: run.json: {problem}. {remedy}\n")
    assert PAGE not in project.files()


def test_runs_in_which_nothing_happened(project):
    project.write("run.json", json.dumps({"provider": "openai", "model": "m", "cases": []}))
    project.write("trace.json", json.dumps({"conversations": 0, "calls": 0, "tools": [], "findings": []}))
    page = report(project, "--eval=run.json", "--trace=trace.json")
    assert page.one(".figures").texts("dd")[3:] == ["– by m", "0 of 0 in the logs"]
