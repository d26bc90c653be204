"""A name, a description and a JSON Schema to a `ToolSpec`, for a tool that has no Python annotations."""

import ast
import inspect
from typing import Any

from schemagen._util.limits import MAX_DOCSTRING_CHARACTERS
from schemagen.credentials.data import Credentials
from schemagen.credentials.text import mask_text
from schemagen.docstrings import parse_docstring
from schemagen.docstrings.examples import WrittenExample
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.model import (
    Docstring,
    Options,
    Origin,
    Output,
    Parameter,
    Passage,
    Places,
    Schema,
    TextRefusal,
    ToolSpec,
)
from schemagen.readers.declaration import EMPTY, DeclaredParameter, Policy
from schemagen.readers.description import DescriptionBuilder
from schemagen.readers.examples import ExampleReader
from schemagen.readers.spec import is_described


def spec_from_schema(
    name: str,
    description: str,
    input_schema: Schema,
    *,
    policy: Policy,
    places: Places,
    options: Options,
    origin: Origin,
    output: Output,
) -> ToolSpec:
    """Make the spec of a tool whose schema is given, in canonical form and with `properties`.

    The schema is kept as it is. So entries stay in the description, and count as describing their parameters.
    """
    credentials = Credentials({})
    input_schema = credentials.take_from(input_schema)
    refusal = None
    if len(description) > MAX_DOCSTRING_CHARACTERS:
        description = ""
        refusal = TextRefusal.TOO_LONG
    keys = dict.fromkeys(input_schema["properties"])

    def read(text: str) -> tuple[Docstring, DescriptionBuilder, tuple[Passage, ...]]:
        parsed = parse_docstring(text, keys, tool_names=(name,), omit=policy.omit, conventions=policy.sections)
        example_reader = _SchemaExampleReader([Parameter(key, (key,), required=False) for key in keys])
        builder = DescriptionBuilder((name, name), input_schema, example_reader)
        passages = builder.build(parsed, ())
        credentials.find_in(example_reader.literals)
        return parsed, builder, passages

    docstring, builder, passages = read(description)
    masked = mask_text(description, credentials.values)
    if masked != description:
        docstring, builder, passages = read(masked)
        options = options._replace(description=options.description and masked)
        credentials.holders.append("")
    if credentials.holders:  # The definition as it was written must not be exported, so it is converted.
        origin = origin._replace(written_definition=None)
    return ToolSpec(
        name=name,
        function_name=name,
        options=options,
        require=policy.required_parts(options),
        docstring=docstring,
        description=passages,
        parameters=tuple(_parameter(key, input_schema, docstring) for key in keys),
        input_schema=input_schema,
        places=places,
        output=output,
        origin=origin,
        wrong_examples=tuple(builder.wrong_examples),
        unknown_entries=tuple(entry for entry in docstring.entries if entry.name not in keys),
        text_refusal=refusal,
        withheld=tuple(dict.fromkeys(credentials.holders)),
    )


def _parameter(key: str, schema: Schema, docstring: Docstring) -> Parameter:
    node = schema["properties"][key]
    texts = [entry.text for entry in docstring.entries if entry.name == key]
    is_described_by_class = False
    if isinstance(node, dict) and "description" in node:
        texts.append(str(node["description"]))
    elif isinstance(node, dict):
        is_described_by_class = is_described(node, schema)
    described = is_described_by_class or not all(map(is_placeholder, texts))
    return Parameter(
        name=key,
        keys=(key,),
        required=key in schema.get("required", ()),
        described=described,
        placeholder=not described and any(map(str.strip, texts)),
    )


class _SchemaExampleReader(ExampleReader):
    """Reads `name(1042)` in the order of the properties, and `name({"number": 1042})` as all the arguments.

    The second is how our own exports write a call whose arguments they had to change.
    """

    def __init__(self, parameters: list[Parameter]) -> None:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        declared = [DeclaredParameter(parameter.name, kind, annotation=Any, default=EMPTY) for parameter in parameters]
        super().__init__(declared, parameters, {})
        self._property_names = {parameter.key for parameter in parameters}

    def read(self, example: WrittenExample) -> Any:
        match example.value:
            case ast.Call(func=function, args=[ast.Dict(keys=keys, values=values)], keywords=[]):
                names = [key.value for key in keys if isinstance(key, ast.Constant)]
                if len(names) == len(keys) and self._property_names.issuperset(names):
                    keywords = [ast.keyword(str(name), value) for name, value in zip(names, values, strict=True)]
                    example = example._replace(value=ast.Call(function, [], keywords))
        return super().read(example)
