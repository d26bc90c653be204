"""The rules that hold a definition against the function's source, its hints and its framework."""

import pytest
from support import lenient, load
from support.rules import reported


def with_body(parameters, body, decorator="@tool"):
    return f"{decorator}\ndef sum_rows({parameters}):\n    {body}\n"


def said(project, rule, source):
    return [finding.split('" ', 1)[1] for finding in reported(project, rule, source)]


@pytest.mark.parametrize(
    ("annotation", "text", "default", "offered"),
    [
        ('Literal["memo", "todo"]', 'One of "memo" or "task".', "", "task"),
        ('Literal["memo", "todo"] | None', "Either 'memo' or 'task'", " = None", "task"),
        ('Literal["memo", "todo"]', "The kind (memo, todo, event)", "", "event"),
        ('Literal["memo", "todo"]', "Options:\n- memo: a note\n- task: a job", "", "task"),
        ('list[Literal["memo", "todo"]]', 'Valid values: "memo", "task".', "", "task"),
        ('Literal["memo", "todo"]', 'The kind. Use "all" to get everything.', "", "all"),
        ("bool", "If None, all.", " = None", "None"),
        ("int", "A year, or null for all.", " = None", "null"),
        ("bool | None", "If None, all.", " = None", None),
        ("bool", "Whether it is archived. Defaults to None.", " = None", None),
        ('Literal["memo", "todo"]', 'One of "memo" or "todo".', "", None),
        ('Literal["asc", "desc"]', "The order (ascending or descending)", "", None),
        ('Literal["memo", "todo"] | str', 'One of "memo" or "task".', "", None),
        ("Literal[1, 2]", "One of 1, 2.", "", None),
    ],
)
def test_a_value_that_the_text_offers(project, annotation, text, default, offered):
    source = with_body(f"kind: Annotated[{annotation}, {text!r}]{default}", "...")
    message = f'offers "{offered}" for its parameter "kind", which its schema refuses'
    assert said(project, "wrong-choices", source) == ([message] if offered else [])


@pytest.mark.parametrize(
    ("parameter", "default"),
    [
        ("size: int = Field(500, le=100)", "500"),
        ("size: list[Literal['a']] = ['b']", '["b"]'),
        ("size: int = None", None),
        ("size: int = Field(0, ge=1)", None),
        ("size: float = 3", None),
    ],
)
def test_a_default_that_the_schema_refuses(project, parameter, default):
    message = f'gives its parameter "size" the default {default}, which its schema refuses'
    assert said(project, "wrong-choices", with_body(parameter, "...")) == ([message] if default else [])


@pytest.mark.parametrize(
    ("body", "is_refused"),
    [
        ("if how not in ('sum', 'average'):\n        raise ValueError(how)", True),
        ("if how.lower() not in WAYS:\n        return {'error': 'No such way'}", True),
        ("if not how in WAYS.keys():\n        raise ValueError(how)", True),
        ("rows = load()\n    if how == 'sum':\n        return sum(rows)\n    raise ValueError(how)", True),
        (
            "if how == 'sum':\n        x = 1\n    elif how == 'average':\n        x = 2\n    else:\n        raise E",
            True,
        ),
        ("match how:\n        case 'sum' | 'average': pass\n        case _: raise ValueError", True),
        ("try:\n        assert how in ['sum']\n    except Exception:\n        raise", True),
        ("ways = frozenset({'sum'})\n    if how and how not in ways:\n        raise ValueError(how)", True),
        ("if how not in ('sum', 'mean'):\n        raise ValueError(how)", False),
        ("how = ALIASES.get(how, how)\n    if how not in WAYS:\n        raise ValueError(how)", False),
        ("how = how.upper()\n    if how not in ('SUM', 'MEAN'):\n        raise ValueError(how)", False),
        ("if how not in WAYS:\n        how = 'sum'", False),
        ("if how.startswith('me'):\n        return 1\n    if how not in WAYS:\n        raise ValueError", False),
        ("if how == 'sum':\n        return 1\n    if ready():\n        return 2\n    raise ValueError", False),
        ("if how not in ways():\n        raise ValueError(how)", False),
        ("raise NotImplementedError", False),
    ],
)
def test_a_default_that_the_function_refuses(project, body, is_refused):
    source = "WAYS = {'sum': sum, 'average': None}\n" + with_body("how: str = 'mean'", body)
    message = 'gives its parameter "how" the default "mean", which the function refuses'
    assert said(project, "wrong-choices", source) == [message] * is_refused


@pytest.mark.parametrize(
    ("body", "is_unused"),
    [
        ("return run()", True),
        ("return run(preview=True, note='preview')", True),
        ("preview = False\n    return run()", True),
        ("return run(preview)", False),
        ("return f'{run()} {preview}'", False),
        ("return lambda: run(preview)", False),
        ("del preview\n    return run()", False),
        ("return run(**locals())", False),
        ("...", False),
        ("return {'rows': [1, 2]}", False),
        ("raise NotImplementedError('Later.')", False),
    ],
)
def test_a_parameter_that_is_never_read(project, body, is_unused):
    source = with_body("preview: bool, db: Injected[str]", body)
    assert said(project, "unused-param", source) == ['never reads its parameter "preview"'] * is_unused


@pytest.mark.parametrize(
    "source",
    [
        with_body("old: Annotated[bool, 'Ignored since version 2.']", "return run()"),
        with_body("tool_input: str = ''", "return run()"),
        with_body("reason: str", "return run()"),
        "def logged(f):\n    @functools.wraps(f)\n    def g(**k):\n        log(k['user'])\n        return f(**k)\n"
        "    return g\n" + with_body("user: str", "return run()", "@tool\n@logged"),
    ],
)
def test_a_parameter_that_is_unread_on_purpose(project, source):
    assert reported(project, "unused-param", source) == []


@pytest.mark.parametrize(
    ("hint", "name", "summary", "message"),
    [
        ("readOnlyHint': True", "notes_update", "Change a note.", 'is marked read-only, but says "update"'),
        ("readOnlyHint': True", "create_note", "Make a note.", 'is marked read-only, but says "create"'),
        ("readOnlyHint': True", "tidy", "Permanently deletes old notes.", 'is marked read-only, but says "delete"'),
        ("destructiveHint': False", "purge_notes", "Empty the bin.", 'is marked not destructive, but says "purge"'),
        ("readOnlyHint': True", "erase_note", "Erase it without asking.", 'is marked read-only, but says "erase"'),
        ("readOnlyHint': True", "rename_all", "Rename them, without saving.", None),
        ("destructiveHint': False", "update_note", "Change a note.", None),
        ("readOnlyHint': True", "list_deleted_notes", "List the notes in the bin.", None),
        ("readOnlyHint': True", "delete_preview", "What a deletion takes.", None),
        ("readOnlyHint': True", "update_history", "Get a note's changes.", None),
        ("readOnlyHint': True", "orbit_transfer", "Calculate the burns.", None),
        ("readOnlyHint': True", "run_query", "Run a SELECT.", None),
        ("readOnlyHint': True", "create_chart", "Draw the figures.", None),
    ],
)
def test_a_hint_that_the_words_contradict(project, hint, name, summary, message):
    source = f"mcp = FastMCP()\n@mcp.tool(annotations={{'{hint}}})\ndef {name}():\n    {summary!r}"
    assert said(project, "wrong-hint", source) == ([message] if message else [])


def test_hints_are_asked_for_once_of_each_server(project):
    source = """\
notes = FastMCP("notes")
files = FastMCP("files")
@notes.tool
def get_note(): ...
@notes.tool
def delete_note(): ...
@notes.tool
def update_note(): ...
@files.tool(annotations={"destructiveHint": True})
def delete_file(): ...
@files.tool(annotations=hints_for("write"))
def write_file(): ...
@tool
def delete_mail(): ...
"""
    assert reported(project, "missing-hints", source) == [
        '6:1 "delete_note" deletes or writes and, like 1 other tool of its server, carries no hints'
    ]


@pytest.mark.parametrize(
    ("docstring", "word"),
    [
        (r'"""Look in C:\temp now."""', r"C:\temp"),
        (r'"""Look in `C:\\data\new`."""', r"C:\\data\new"),
        (r'"""Match \bword as a whole."""', r"\bword"),
        (r'"""Use \1 for the group."""', r"\1"),
        (r'"""Take \frac{a}{b} as it is."""', r"\frac{a}{b}"),
        (r'r"""Look in D:\files."""', None),
        (r'"""Look in D:\\files."""', None),
        (r'"""Sum.\nThen stop.\n\tReally."""', None),
        (r'"""Sum. Options:\none, two"""', None),
        ('"""Sum.\n\n    \\f\n    For programmers.\n    """', None),
    ],
)
def test_a_backslash_that_became_a_control_character(project, docstring, word):
    message = f'has "{word}" in its docstring, where Python makes a control character of a backslash'
    assert said(project, "stray-escape", with_body("", docstring)) == ([message] if word else [])


ENTRIES = '"""Sum.\n\n    Args:\n        sheet: Its title.\n    {}"""'


@pytest.mark.parametrize(
    ("decorator", "is_dropped"),
    [
        ("@langchain_core.tools.tool(description='Sum.')", True),
        ("@langchain_core.tools.tool(description='Sum the sheet of this title.')", False),
        ("@langchain_core.tools.tool", False),
        ("@FastMCP().tool(description='Sum.')", False),
        ("@tool(description='Sum.')", False),
    ],
)
def test_entries_that_a_description_replaces(project, decorator, is_dropped):
    source = "import langchain_core.tools\n" + with_body("sheet: str", ENTRIES.format(""), decorator)
    message = 'describes "sheet" only in its docstring, which its description= replaces'
    assert said(project, "guidance-not-sent", source) == [message] * is_dropped


def test_an_entry_that_a_field_repeats_is_not_lost(project):
    sheet = "sheet: Annotated[str, Field(description='Its title.')]"
    source = with_body(sheet, ENTRIES.format(""), "@langchain_core.tools.tool(description='Sum.')")
    assert said(project, "guidance-not-sent", "import langchain_core.tools\n" + source) == []


@pytest.mark.parametrize("warning", ["Warning: this cannot be undone", "CAUTION: it locks the sheet", "Irreversible."])
@pytest.mark.parametrize(
    ("decorator", "findings"), [("@FastMCP().tool", 1), ("@tool(description='Sum.')", 1), ("@tool", 0)]
)
def test_a_warning_that_is_dropped(project, decorator, warning, findings):
    source = with_body("sheet: str", ENTRIES.format(f"\n    {warning}\n    "), decorator)
    message = f'has a warning that is not sent to the model: "{warning}"'
    assert said(project, "guidance-not-sent", source) == [message] * findings


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_these_warnings_come_either_way_and_stop_no_toolset(project, mode):
    source = '''
@tool(read_only=True)
def delete_rows(order: Literal["asc", "desc"] = "newest"):
    """Clear D:\\temp.

    Do not use: N/A
    """
    return os.getcwd()
'''
    project.write("tools.py", f"import os\nfrom typing import Literal\nfrom schemagen import tool\n{source}")
    rules = {rule for rule, _ in project.findings("--require=none", mode)}
    assert rules == {"wrong-choices", "unused-param", "wrong-hint", "stray-escape", "filler-text"}
    assert len(lenient(load(source).delete_rows)) == 1


@pytest.mark.parametrize(("options", "findings"), [("strict_mode=False", 0), ("", 1)])
def test_keywords_that_a_framework_exposes(project, options, findings):
    source = "import agents\n" + with_body("sheet: str, **extra: str", "...", f"@agents.function_tool({options})")
    assert len(reported(project, "variadic-param", source)) == findings
