"""The rules that hold a tool's text against its code."""

import pytest
from support.rules import reported


def messages(project, rule, cases):
    """What a rule says of each case's parameter, after the words that all its messages share; None if nothing."""
    source = "".join(
        f"@tool\ndef find_{index}(value: Annotated[{annotation}, {text!r}]{default}): ...\n"
        for index, (annotation, default, text) in enumerate(cases)
    )
    found = {}
    for finding in reported(project, rule, source):
        _, name, message = finding.split(" ", 2)
        found[name] = message.removeprefix("says ").replace(' of its parameter "value",', "")
    return {case: found.get(f'"find_{index}"') for index, case in enumerate(cases)}


WRONG_DEFAULTS = {
    ("int", " = 50", "How many. Defaults to 25."): '"Defaults to 25" whose default is 50',
    ("int", " = 50", "How many (1-100, default 25)"): '"default 25" whose default is 50',
    ("int", " = 50", "How many, 25 by default."): '"25 by default" whose default is 50',
    ("int", " = 50", "数量，默认25"): '"默认25" whose default is 50',
    ("int", " = 60", "How long (default: 30 seconds)"): '"default: 30" whose default is 60',
    ("int", " = 50", "How many. Defaults to 25 if not given."): '"Defaults to 25" whose default is 50',
    ("float", " = 0.7", "Heat. The default is `0.5`."): '"default is `0.5`" whose default is 0.7',
    ("bool", " = False", "Whether to wait (default: true)"): '"default: true" whose default is false',
    ("bool", " = False", "If True (default), wait."): '"True (default)" whose default is false',
    ("str", " = 'csv'", "Format. Defaults to 'json'."): '"Defaults to \'json\'" whose default is "csv"',
    ("str", " = 'csv'", "json or csv (default: json)"): '"default: json" whose default is "csv"',
    ("str", " = 'v2-mini'", "Model (default: v1-large)"): '"default: v1-large" whose default is "v2-mini"',
    ("Literal['a', 'b']", " = 'a'", "Which (default: b)"): '"default: b" whose default is "a"',
    ("int | None", " = None", "How many (default: 25)"): None,
    ("int", " = 0", "How many (default: 25)"): None,
    ("str", " = ''", "Where (default: 'home')"): None,
    ("int", " = 1000", "How many (default: 1,000)"): None,
    ("int", " = 100_000", "How many (default 100 000)"): None,
    ("int", " = 1_000_000", "How many (default 1\u202f000\u202f000)"): None,
    ("int", " = 10_000", "How many (default: 10'000)"): None,
    ("int", " = 10_000", "Wie viele (Standard: 10.000)"): None,
    ("float", " = 0.5", "Anteil (Standard: 0,5)"): None,
    ("int", " = 100", "How many (default 100 000)"): '"default 100 000" whose default is 100',
    ("float", " = 30.0", "How long (default: 30s)"): None,
    ("int", " = 300", "Seconds (default: 5 minutes)"): None,
    ("int", " = 10485760", "Bytes (default: 10MB)"): None,
    ("float", " = 0.8", "Share (default: 80%)"): None,
    ("int", " = 50", "How many. The API default is 25."): None,
    ("int", " = 50", "How many. Defaults to 25 for drafts."): None,
    ("int", " = 50", "How many (default: as many as fit)"): None,
    ("str", " = 'en'", "Language (default: English)"): None,
    ("str", " = '.'", "Folder (default: current)"): None,
    ("str", " = 'append'", "Where: append puts it in the target (default), before is above the target."): None,
    ("str", " = 'doc:'", "Use the default prefix."): None,
    ("str", " = 'fast'", "Speed. Defaults to Speed.FAST."): None,
    ("bool", " = True", "Whether to wait. Defaults to on-demand."): None,
}
WRONG_OPTIONALS = {
    ("str", "", "(Optional) The folder."): '"(Optional)" which is required',
    ("str", "", "The folder (optional)"): '"(optional)" which is required',
    ("str", "", "The folder; defaults to the current one."): '"defaults to the current one" which is required',
    ("int", "", "How many (default: 10)"): '"default: 10" which is required',
    ("str", "", "The folder. If omitted, all are listed."): '"If omitted, all are listed" which is required',
    ("int", "", "How many.  Default is 1."): '"Default is 1" which is required',
    ("dict | None", "", "Optional filters."): '"Optional filters" which is required',
    ("str", "", "文件夹（可选）"): '"（可选）" which is required',
    ("str", " = '.'", "Optional folder."): None,
    ("str", "", "A range (optionally with a sheet name)."): None,
    ("str", "", "A host with an optional port."): None,
    ("str", "", "A query. Simple ones use full-text search by default."): None,
    ("str", "", "JSON with:\n- name (optional): Its name."): None,
    ("str", "", "The folder. If empty, defaults to the current one."): None,
    ("dict", "", "The settings. Each key is optional. Defaults to be used."): None,
    ("int", "", "How long. It must be below the maximum (default: 300)."): None,
}
UNSTATED_BOUNDS = {
    ("int", "", "Between 1 and 5."): '"Between 1 and 5" but the schema allows any integer',
    ("float", " = 0.5", "Level (0.0 to 1.0)"): '"0.0 to 1.0" but the schema allows any number',
    ("float", "", "Pan (-1 to 1)"): '"-1 to 1" but the schema allows any number',
    ("int | None", " = None", "How many (default: 10, max: 50)"): '"max: 50" but the schema allows any integer',
    ("int, Field(ge=1)", "", "How many (1-50)"): '"1-50" but the schema allows 1 or more',
    ("int, Field(ge=1, le=200)", "", "How many (1-50)"): '"1-50" but the schema allows 1 to 200',
    ("int", "", "Cycles (1-10). 3-5 is a good start."): '"1-10" but the schema allows any integer',
    ("int", "", "Higher values (100-1000) give more detail."): None,
    ("int", "", "How many. Wide searches (20-50) are slow."): None,
    ("int", "", "Pages. Each holds up to 100 rows."): None,
    ("int", "", "数量（1~20）"): '"1~20" but the schema allows any integer',
    ("int, Field(gt=0, lt=51)", "", "How many (1-50)"): None,
    ("Literal[1, 2, 3]", "", "Level (1-3)"): None,
    ("str", "", "Pages, as 1-5"): None,
    ("int", "", "How many, typically 3-5."): None,
    ("int", "", "How many (capped at max 50)."): None,
    ("int", "", "Score: 0-30 is low, 31-100 is high."): None,
    ("int", "", "How many (1-100, or -1 for all)"): None,
    ("int", " = 0", "Month (1-12)"): None,
    ("int", "", "The child's age (2-12)"): '"2-12" but the schema allows any integer',
    ("int", "", "How many videos. Max 3 videos per day."): None,
    ("int", "", "How many (max 50 rows per page)"): '"max 50" but the schema allows any integer',
    ("int, Field(le=10_000)", "", "How many (max 10 000)"): None,
    ("float, Field(le=1.5)", "", "Faktor (max 1,5)"): None,
    ("int", "", "Seconds since 1970-01-01."): None,
    ("int", "", "Size in bytes (max 10MB)"): None,
    ("int", "", "How many (1-1000 for rows, 1-50 for runs)"): None,
}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("wrong-default", WRONG_DEFAULTS), ("wrong-optional", WRONG_OPTIONALS), ("unstated-bound", UNSTATED_BOUNDS)],
)
def test_what_is_quoted(project, rule, expected):
    assert messages(project, rule, expected) == expected


def test_optional_in_an_entrys_type(project):
    docstring = '"""List.\n\n    Args:\n        folder (str, optional): Where.\n    """'
    source = f"@tool\ndef list_files(folder: str):\n    {docstring}"
    assert reported(project, "wrong-optional", source) == [
        '6:9 "list_files" says "(str, optional)" of its parameter "folder", which is required'
    ]


def test_a_default_that_is_not_known_contradicts_nothing(project):
    source = '@tool\ndef list_files(limit: Annotated[int, "Optional (default: 5)"] = int(os.environ["LIMIT"])): ...'
    assert reported(project, "wrong-default", source) == []
    assert reported(project, "wrong-optional", source) == []


def test_the_python_name_of_a_renamed_tool(project):
    source = '''\
@tool(name="list_incidents")
def get_incidents(): ...

@tool
def close_incident(incident: str):
    """Close one.

    Args:
        incident: An id from get_incidents.
    """
'''
    assert reported(project, "unknown-tool-reference", source) == [
        '9:9 "close_incident" says "An id from get_incidents" of its parameter "incident", '
        'but that tool is registered as "list_incidents"'
    ]


def test_an_unread_registration_silences_only_its_own_set(project):
    source = '''\
from plugins import load
mail = FastMCP("mail")
desk = FastMCP("desk")
mail.add_tool(load("spam"))

@mail.tool
def send_mail():
    """Send one. Use check_spam() first."""

@desk.tool
def close_ticket():
    """Close one. Use audit_health() first."""
'''
    assert reported(project, "unknown-tool-reference", source) == [
        '12:5 "close_ticket" says "Use audit_health() first", but its set has no tool "audit_health"'
    ]


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ("return min(limit or 5, 50)", False),
        ("if limit > 50:\n        raise ValueError", False),
        ("return limit", True),
    ],
)
def test_a_bound_that_the_body_keeps(project, body, is_reported):
    source = f'@tool\ndef list_files(limit: Annotated[int, "At most 50."]):\n    {body}'
    assert bool(reported(project, "unstated-bound", source)) == is_reported


@pytest.mark.parametrize(("handler", "is_reported"), [("list_files", False), ("list_users", True)])
def test_a_bound_that_a_function_with_the_tools_name_keeps(project, handler, is_reported):
    schema = {"type": "object", "properties": {"limit": {"type": "integer", "description": "At most 50."}}}
    definition = {"name": "list_files", "description": "List.", "parameters": schema}
    source = f"def {handler}(limit):\n    return min(limit, 50)\nTOOLS = [{definition}]"
    assert bool(reported(project, "unstated-bound", source)) == is_reported


def test_a_name_without_its_prefix_is_completed_from_the_tools_own(project):
    source = """\
from schemagen import tool
@tool
def github_enterprise_get_user():
    "Get one. Use search_users first."
@tool
def github_enterprise_search_users(): ...
@tool
def jira_search_users(): ...
"""
    project.write("tools.py", source)
    [finding] = project.run("check", "--select=unknown-tool-reference", "--output-format=json").json()
    assert finding["hint"] == 'Correct the name, or add that tool. Did you mean "github_enterprise_search_users"?'


HELPERS = """
def page_size(name, size):
    return min(size, 50)

class Pages:
    def fetch(self, size):
        return page_size("files", size)

def open_pages() -> Pages:
    return PAGES[0]

def request(query):
    if query["size"] > 50:
        raise ValueError

class Kind(enum.Enum):
    BAR = "bar"

def check_access(size):
    return size

def known(kind):
    if kind not in KINDS:
        raise ValueError(kind)
"""


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ("return page_size('files', limit)", False),
        ("return page_size('files', size=limit)", False),
        ("return helpers._validate_limit(limit, maximum=50)", False),
        ("size = int(limit)\n    if size > 50:\n        raise ValueError", False),
        ("return Pages().fetch(limit)", False),
        ("pages = open_pages()\n    return pages.fetch(limit)", False),
        ("return page_size('files', limit if limit else 10)", False),
        ("return asyncio.to_thread(page_size, 'files', limit)", False),
        ("return guarded(page_size, name='files', size=limit)", False),
        ("return request({'size': limit})", False),
        ("return request({'count': limit})", False),
        ("return page_size(limit, 5)", True),
        ("return check_access(limit)", True),
        ("return client.fetch(limit)", False),
        ("return client.fetch(check_access(limit))", False),
        ("return rows[:limit]", True),
        ("log.info(limit)\n    return list(range(limit))", True),
    ],
)
def test_a_bound_that_is_left_to_a_helper_or_a_service(project, body, is_reported):
    source = f'{HELPERS}\n@tool\ndef list_files(limit: Annotated[int, "At most 50."]):\n    {body}'
    assert bool(reported(project, "unstated-bound", source)) == is_reported


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ("if kind not in KINDS:\n        return 'No such kind'", False),
        ("known(kind)", False),
        ("key = kind.lower().strip()\n    if key == 'bar':\n        pass\n    else:\n        raise ValueError", False),
        ("if kind in ('bar', 'pie'):\n        pass\n    else:\n        return f'Unknown kind {kind}'", False),
        ("match kind:\n        case 'bar': pass\n        case _: raise ValueError", False),
        ("if kind == 'bar':\n        return bar()\n    else:\n        return pie()", True),
        ("if kind not in KINDS:\n        kind = 'bar'", True),
        ("assert kind in KINDS", False),
        ("return Kind(kind)", False),
        ("if kind == 'bar':\n        return bar()\n    return f'Unknown kind: {kind}'", False),
        ("return f'Drew a {kind} of unknown size'", True),
        ("if len(kind) > 9:\n        raise ValueError", True),
    ],
)
def test_a_list_of_values_that_the_function_keeps(project, body, is_reported):
    source = f'{HELPERS}\n@tool\ndef draw_chart(kind: Annotated[str, "One of bar, pie."]):\n    {body}'
    assert bool(reported(project, "string-should-be-enum", source)) == is_reported


@pytest.mark.parametrize("stated", ["16 x 10", "16 and 10"])
def test_an_entry_for_several_parameters_gives_a_default_for_each(project, stated):
    docstring = f'"""Draw.\n\n    Args:\n        width / height: Size (default {stated}).\n    """'
    source = f"@tool\ndef draw_chart(width: float = 16.0, height: float = 10.0):\n    {docstring}"
    assert reported(project, "wrong-default", source) == []


@pytest.mark.parametrize(("verb", "findings"), [("get", 1), ("delete", 0)])
def test_deleting_the_data_of_a_thing_is_not_deleting_the_thing(project, verb, findings):
    source = f"@tool\ndef {verb}_job(): ...\n@tool\ndef {verb}_job_data(): ..."
    assert len(reported(project, "similar-names", source)) == findings


def test_a_helper_in_another_module_keeps_a_bound_until_it_is_changed(project):
    source = 'import pages\n@tool\ndef list_files(limit: Annotated[int, "At most 50."]):\n    return pages.fetch(limit)'
    project.write("pages.py", "def fetch(size):\n    return min(size, 50)")
    assert reported(project, "unstated-bound", source) == []
    project.write("pages.py", "def fetch(size):\n    return size")
    assert len(reported(project, "unstated-bound", source)) == 1


@pytest.mark.parametrize(
    ("taken", "findings"),
    [("min(arguments['limit'], 50)", 0), ("min(int(arguments.get('limit', 5)), 50)", 0), ("arguments['limit']", 1)],
)
def test_a_bound_that_the_handler_of_a_written_schema_keeps(project, taken, findings):
    schema = {"type": "object", "properties": {"limit": {"type": "integer", "description": "How many (1-50)."}}}
    tools = f"from mcp.types import Tool\nTOOLS = [Tool(name='list_files', description='List.', inputSchema={schema})]"
    project.write("tools.py", f"{tools}\ndef call(name, arguments):\n    return {taken}")
    assert len(project.findings("--select=unstated-bound")) == findings


def test_a_bound_that_the_schema_contradicts_is_reported_wherever_the_value_goes(project):
    source = '@tool\ndef list_files(limit: Annotated[int, Field(le=200), "At most 50."]):\n    client.fetch(limit)'
    assert reported(project, "unstated-bound", source) == [
        '2:16 "list_files" says "At most 50" of its parameter "limit", but the schema allows 200 or less'
    ]


@pytest.mark.parametrize(("values", "findings"), [("bar, pie", 1), ("bar, pie, line, area", 0)])
def test_a_long_list_of_values_is_left_to_the_service_that_gets_them(project, values, findings):
    source = f'@tool\ndef draw_chart(kind: Annotated[str, "One of {values}."]):\n    return client.draw(kind=kind)'
    assert len(reported(project, "string-should-be-enum", source)) == findings
