"""What these two refuse in schemas that the others take."""

import json
from typing import Annotated, Literal

import pytest
from pydantic import Field
from support import GET_ORDER, closed, lenient, schema_in
from support.turns import chat
from support.type_cases import STRING


def text(**constraints):
    return Annotated[str, Field(**constraints)]


@pytest.mark.parametrize(
    ("provider", "annotation", "keywords"),
    [
        ("xai", Literal["a/b", "c"], {"description": 'One of: "a/b", "c".'}),
        ("xai", Literal["a", "c"], {"enum": ["a", "c"]}),
        ("xai", text(max_length=5), {"description": "Maximum length: 5."}),
        ("llama-cpp", text(pattern="[a-z]+"), {"description": "Must match the pattern [a-z]+"}),
        ("llama-cpp", text(pattern=r"^\d+$"), {"description": r"Must match the pattern ^\d+$"}),
        ("llama-cpp", text(pattern="^a$|^b$"), {"description": "Must match the pattern ^a$|^b$"}),
        ("llama-cpp", text(pattern="^[a-z]{2,5}$"), {"pattern": "^[a-z]{2,5}$"}),
        ("llama-cpp", text(max_length=2000), {"description": "Maximum length: 2000."}),
        ("llama-cpp", text(max_length=1999), {"maxLength": 1999}),
    ],
)
def test_what_is_refused_becomes_words(provider, annotation, keywords):
    def take_value(value: annotation): ...

    assert schema_in(lenient(take_value).definitions(provider)) == closed({"value": STRING | keywords}, "value")


@pytest.mark.parametrize("provider", ["xai", "llama-cpp"])
def test_calls_are_those_of_chat_completions(provider):
    def delete_files(pattern: str):
        return 2

    assert lenient(delete_files).respond(provider, chat("tool_calls")) == [
        {"role": "tool", "tool_call_id": "c1", "content": '{"ok": true, "data": 2}'}
    ]


def test_neither_is_in_all(project):
    project.write("tools.py", GET_ORDER)
    assert project.run("export", "--provider=all", "--out=out").status == 0
    assert len(project.files()) == 1 + 15
    assert not {"out/xai.json", "out/llama-cpp.json"} & project.files().keys()


@pytest.mark.parametrize(
    ("provider", "node", "refusal"),
    [
        ("xai", STRING | {"enum": ["a/b"]}, 'at properties.a, a value of its "enum" has a slash'),
        ("xai", True, '"a" in "properties" has the schema true'),
        ("llama-cpp", STRING | {"pattern": "a"}, 'at properties.a, its "pattern" does not start with ^ and end with $'),
        ("llama-cpp", STRING | {"maxLength": 65_536}, 'at properties.a, its "maxLength" is 2,000 or more'),
    ],
)
def test_a_listed_schema_is_refused(project, provider, node, refusal):
    project.write("tools.json", json.dumps({"name": "find", "inputSchema": closed({"a": node})}))
    found = project.run(
        "check", "tools.json", f"--provider={provider}", "--select=schema-refused", "--output-format=json"
    )
    assert [item["message"] for item in found.json()] == [
        f'"find" would be refused by {provider} as it is listed: {refusal}'
    ]
