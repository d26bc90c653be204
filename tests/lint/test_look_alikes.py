"""The one notion of a look-alike, as `draft` and the likeness rules show it."""

import tomllib

import pytest

STORE = {
    "hset(name: str, key: str, value: str)": "Set a field in a hash.",
    "lpush(name: str, value: str)": "Push a value onto the left of a list.",
    "hget(name: str, key: str)": "Get the value of a field in a hash.",
    "publish(channel: str, message: str)": "Publish a message to a channel.",
    "delete(key: str)": "Delete a key.",
    "hgetall(name: str)": "Get all fields and values from a hash.",
    "lpop(name: str)": "Remove and return the first element of a list.",
    "hdel(name: str, key: str)": "Drop one field of a hash.",
    "subscribe(channel: str)": "Listen to a channel.",
}


def write_tools(project, summaries):
    tools = "".join(f"@tool\ndef {signature}:\n    {summary!r}\n" for signature, summary in summaries.items())
    project.write("tools.py", "from schemagen import tool\n" + tools)


def neighbours(project):
    return {table["name"]: table["neighbours"] for table in tomllib.loads(project.run("draft").out)["tool"]}


def test_the_nearest_comes_first_and_stands_next(project):
    write_tools(project, STORE)
    found = neighbours(project)
    assert [found[name][0] for name in ("hgetall", "delete", "lpush", "publish")] == [
        "hget",
        "hdel",
        "lpop",
        "subscribe",
    ]
    assert max(map(len, found.values())) == 5
    assert list(found)[:2] == ["hset", found["hset"][0]]


def test_twins_are_found_among_many_tools_that_share_their_words(project):
    verbs = ("list", "delete")
    write_tools(
        project, {f"{verb}_shelf{n}(id: str)": f"{verb} the books of shelf{n}." for verb in verbs for n in range(200)}
    )
    found = neighbours(project)
    assert [found[f"list_shelf{n}"][0] for n in range(200)] == [f"delete_shelf{n}" for n in range(200)]


@pytest.mark.parametrize(
    ("summaries", "expected"),
    [
        ({"pdf_to_image()": "Convert a PDF file to images.", "image_to_pdf()": "Convert images into a PDF file."}, []),
        ({"pdf_to_image()": "PDF and image conversion.", "image_to_pdf()": "PDF and image conversion."}, []),
        (
            {
                "add_note()": "Add a note.",
                "add_note_enhanced()": "Write with styles.",
                "add_note_robust()": "Retry it.",
            },
            [("similar-names", "add_note_enhanced"), ("similar-names", "add_note_robust")],
        ),
        ({"add_note()": "Add a note.", "add_note_v2()": "Write with styles."}, [("similar-names", "add_note_v2")]),
        ({"add_note()": "Add a note.", "add_note_robust()": "As `add_note`, with retries."}, []),
        ({"get_1()": "", "get_2()": ""}, []),
        ({"add_note()": "Add a note.", "add_note_tag()": "Label something."}, []),
    ],
)
def test_directions_and_editions(project, summaries, expected):
    write_tools(project, summaries)
    assert project.findings("--select=similar-names,similar-descriptions") == expected
