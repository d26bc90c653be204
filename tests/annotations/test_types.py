import json

import pytest
from jsonschema import Draft202012Validator
from support import closed, definition_of, lenient
from support.type_cases import CASES, module_of

NEED_IMPORT = {"computed default", "secret", "mixin"}


@pytest.mark.parametrize("name", CASES)
def test_schema(name):
    case = CASES[name]
    schema = definition_of(module_of(name).take_value)["input_schema"]
    is_optional = "=" in case.parameter.rpartition("]")[2]
    expected = closed({"value": case.schema}, "value")
    if is_optional:
        del expected["required"]
    assert schema == expected | ({"$defs": case.definitions} if case.definitions else {})
    Draft202012Validator.check_schema(schema)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_the_function_receives_the_declared_type(name, as_text):
    case, module = CASES[name], module_of(name)
    arguments = {"value": case.argument}
    result = lenient(module.take_value).call("take_value", json.dumps(arguments) if as_text else arguments)
    assert result.to_dict() == {"ok": True, "data": None}
    expected = eval(case.received, vars(module))
    assert module.seen[-1] == expected
    assert type(module.seen[-1]) is type(expected)


@pytest.mark.parametrize("header", ["", "from __future__ import annotations\n"])
@pytest.mark.parametrize("name", CASES)
def test_reading_source_equals_importing(project, name, header):
    project.write("tools.py", header + CASES[name].source)
    imported, read = (
        project.run("export", "--provider=mcp", "--require=none", mode) for mode in ("--import", "--no-import")
    )
    assert imported.json() == lenient(module_of(name).take_value).definitions("mcp")
    if name in NEED_IMPORT:
        assert read.status == 2
        assert read.out == ""
        assert '"take_value" could not be read whole, in its parameter "value"' in read.err
        assert "--import" in read.err
    else:
        assert read == imported
