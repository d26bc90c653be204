"""A name, a description and a JSON Schema to a `ToolSpec`, for a tool that has no Python annotations."""

import ast

from schemagen._util.limits import MAX_DOCSTRING_CHARACTERS
from schemagen._util.text import count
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
from schemagen.readers.declaration import Policy
from schemagen.readers.description import DescriptionBuilder
from schemagen.readers.examples import ExampleArguments, ExampleReader, NotLiteralError, WrongCallError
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
        example_reader = _SchemaExampleReader(input_schema)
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
        origin = origin._replace(written_definition=None, written_schema=None)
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
    if "description" in node:
        texts.append(node["description"])
    is_described_by_class = "description" not in node and is_described(node, schema)
    described = is_described_by_class or not all(map(is_placeholder, texts))
    return Parameter(
        name=key,
        keys=(key,),
        required=key in schema.get("required", ()),
        described=described,
        placeholder=not described and any(map(str.strip, texts)),
    )


class _SchemaExampleReader(ExampleReader):
    """Gives names to an example's positional arguments, which a schema does not have."""

    def __init__(self, schema: Schema) -> None:
        super().__init__([], [Parameter(key, (key,), required=False) for key in schema["properties"]], {})
        self._schema = schema

    def read(self, example: WrittenExample) -> ExampleArguments:
        if isinstance(call := example.value, ast.Call) and call.args:
            example = example._replace(value=ast.Call(call.func, [], [*self._named(call), *call.keywords]))
        return super().read(example)

    def _named(self, call: ast.Call) -> list[ast.keyword]:
        """Name them in the order of `required`. The order of `properties` means nothing, since keys get sorted."""
        properties = self._schema["properties"]
        match call:
            # Our own exports write a call like this where they had to change its arguments.
            case ast.Call(args=[ast.Dict(keys=keys, values=values)], keywords=[]):
                names = [key.value for key in keys if isinstance(key, ast.Constant) and key.value in properties]
                if len(names) == len(keys):
                    return [ast.keyword(str(name), value) for name, value in zip(names, values, strict=True)]
        if len(call.args) > len(properties):
            self._require_literal_surplus(call.args[len(properties)])
            passed = count(len(call.args), "positional argument")
            raise WrongCallError(f"it passes {passed}; the tool takes {len(properties)}.")
        unnamed = properties.keys() - {keyword.arg for keyword in call.keywords}
        order = [name for name in self._schema.get("required", ()) if name in unnamed]
        if len(optional := unnamed - set(order)) == 1:
            order += optional
        if len(call.args) > len(order):
            raise NotLiteralError
        return [ast.keyword(name, value) for name, value in zip(order, call.args, strict=False)]
