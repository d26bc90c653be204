"""A declaration to a `ToolSpec`. Both readers of Python end here, which is why they give one answer."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import filterfalse
from typing import Any, NamedTuple

from schemagen._util.limits import MAX_DOCSTRING_CHARACTERS
from schemagen._util.text import merge_texts
from schemagen.annotations.build import input_schema, result_schema, type_schemas
from schemagen.annotations.fields import Slot
from schemagen.annotations.forms import UnsupportedTypeError
from schemagen.annotations.members import mentions_carrier
from schemagen.annotations.names import Namespace
from schemagen.annotations.normalise import Normaliser
from schemagen.annotations.table import TypeSchemas
from schemagen.credentials.data import Credentials
from schemagen.credentials.text import mask_text
from schemagen.docstrings import parse_docstring
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.json_schema.walk import branches_of, definitions_of, is_untyped
from schemagen.model import (
    Docstring,
    Entry,
    Output,
    Parameter,
    Passage,
    Schema,
    TextRefusal,
    ToolSpec,
    Unresolved,
    WrongExample,
)
from schemagen.readers.declaration import EMPTY, Declaration, Policy
from schemagen.readers.description import DescriptionBuilder
from schemagen.readers.examples import ExampleReader
from schemagen.readers.parameters import Signature, TypedParameter, read_signature
from schemagen.readers.reading import Reading


class _Texts(NamedTuple):
    """What is written about a tool."""

    docstring: Docstring
    replaced: Docstring | None
    """The function's own docstring, where a `description=` stands in for it. Its entries still count."""
    refusal: TextRefusal | None
    known_names: Collection[str]
    """The names that an entry may have."""

    def entries(self) -> tuple[Entry, ...]:
        return self.docstring.entries if self.replaced is None else self.docstring.entries + self.replaced.entries


class _Inputs(NamedTuple):
    """What the model supplies to a tool."""

    slots: tuple[Slot, ...]
    parameters: tuple[Parameter, ...]
    schema: Schema
    classes: Mapping[type, Mapping[str, str]]
    credentials: Credentials


class _Description(NamedTuple):
    passages: tuple[Passage, ...]
    wrong_examples: tuple[WrongExample, ...]


def read_declaration(declaration: Declaration, policy: Policy) -> Reading:
    """Make a function's spec: its schema from its types, and its description from its text."""
    return read_declarations([declaration], policy)[0]


def read_declarations(declarations: Sequence[Declaration], policy: Policy) -> list[Reading]:
    """Make the specs of several functions.

    Each step is taken for all of them before the next. That keeps its code in the processor's caches, and saves about
    a fifth of the time.
    """
    signatures = [read_signature(declaration.parameters, declaration.namespace) for declaration in declarations]
    texts = list(map(partial(_read_texts, policy), declarations, signatures))
    types = [type_schemas(signature.slots) for signature in signatures]
    inputs = list(map(_read_inputs, signatures, types, texts))
    descriptions = list(map(_read_description, declarations, signatures, texts, inputs))
    readings = list(map(partial(_assemble, policy), declarations, signatures, texts, inputs, descriptions))
    return list(map(partial(_without_credentials, policy), declarations, inputs, readings))


def _without_credentials(policy: Policy, declaration: Declaration, inputs: _Inputs, reading: Reading) -> Reading:
    """Read a tool anew if its text has a credential to mask, so that no part of the spec keeps a trace of it."""
    if reading.brief_spec.text_refusal is TextRefusal.TOO_LONG:
        return reading
    written = (declaration.docstring, declaration.options.description)
    known = inputs.credentials.values
    docstring, description = masked = tuple(text and mask_text(text, known) for text in written)
    if masked == written:
        return reading
    options = declaration.options._replace(description=description)
    reading = read_declaration(declaration._replace(docstring=docstring, options=options), policy)
    return reading.changed(withheld=tuple(dict.fromkeys([*reading.brief_spec.withheld, ""])))


def _read_texts(policy: Policy, declaration: Declaration, signature: Signature) -> _Texts:
    names = _names_that_entries_may_have(declaration, signature)
    tool_names = (declaration.tool_name, declaration.function_name)

    def parse(text: str) -> Docstring:
        return parse_docstring(text, names, tool_names=tool_names, omit=policy.omit, conventions=policy.sections)

    description = declaration.options.description
    docstring = declaration.docstring
    if max(len(description or ""), len(docstring or "")) > MAX_DOCSTRING_CHARACTERS:
        return _Texts(parse(""), replaced=None, refusal=TextRefusal.TOO_LONG, known_names=names)
    replaced = None if description is None or docstring is None else parse(docstring)
    text = docstring if description is None else description
    return _Texts(parse(text or ""), replaced, declaration.text_refusal, known_names=names)


def _read_inputs(signature: Signature, types: TypeSchemas, texts: _Texts) -> _Inputs:
    slots = signature.slots
    descriptions = _descriptions_of(slots, texts.entries())
    sent = {name: list(filterfalse(is_placeholder, written)) for name, written in descriptions.items()}
    schema, credentials = input_schema(slots, types, sent)
    parameters = [_parameter(typed, schema, types, descriptions[typed.slot.name]) for typed in signature.visible]
    return _Inputs(tuple(slots), tuple(parameters), schema, types.classes, credentials)


def _read_description(declaration: Declaration, signature: Signature, texts: _Texts, inputs: _Inputs) -> _Description:
    hidden = {slot.name for slot in signature.hidden}  # They count as bound, so that an example drops them.
    declared = [each._replace(bound=True) if each.name in hidden else each for each in declaration.parameters]
    example_reader = ExampleReader(declared, inputs.parameters, inputs.classes)
    builder = DescriptionBuilder((declaration.tool_name, declaration.function_name), inputs.schema, example_reader)
    moved = [entry for entry in texts.docstring.entries if entry.name in texts.known_names]
    passages = builder.build(texts.docstring, moved)
    wrong_examples = tuple(builder.wrong_examples)
    if texts.replaced:  # It is not sent, but it is stored, so the credentials in its examples must be found too.
        builder.build(texts.replaced, ())
    inputs.credentials.find_in_examples(example_reader.literals)
    return _Description(passages, wrong_examples)


def _assemble(
    policy: Policy,
    declaration: Declaration,
    signature: Signature,
    texts: _Texts,
    inputs: _Inputs,
    description: _Description,
) -> Reading:
    unknown_entries = [entry for entry in texts.docstring.entries if entry.name not in texts.known_names]
    spec = ToolSpec(
        name=declaration.tool_name,
        function_name=declaration.function_name,
        options=declaration.options,
        require=policy.required_parts(declaration.options),
        docstring=texts.docstring,
        description=description.passages,
        parameters=inputs.parameters,
        input_schema=inputs.schema,
        places=declaration.rough_places,
        replaced_docstring=texts.replaced,
        wrong_examples=description.wrong_examples,
        unknown_entries=tuple(unknown_entries),
        variadics=tuple(signature.variadics),
        text_refusal=texts.refusal,
        text_unread=declaration.text_unread,
        unresolved=declaration.unresolved,
        withheld=tuple(dict.fromkeys(inputs.credentials.holders)),
    )
    return Reading(
        spec,
        fields=inputs.slots,
        find_places=declaration.find_places,
        read_output=partial(_read_output, declaration.returns, declaration.namespace),
        invocation=declaration.invocation,
        hidden_fields=tuple(signature.hidden),
    )


def _names_that_entries_may_have(declaration: Declaration, signature: Signature) -> dict[str, Any]:
    """Each name with its annotation, if it has one. Entries for what the model never supplies go nowhere."""
    names = [name for slot in (*signature.slots, *signature.hidden) for name in (slot.name, *slot.keys)]
    return dict.fromkeys(["self", "cls", *names]) | {each.name: each.annotation for each in declaration.parameters}


def _descriptions_of(slots: Sequence[Slot], entries: Sequence[Entry]) -> dict[str, list[str]]:
    """By a parameter's name, its own descriptions and then the entries that go by that name or one of its aliases."""
    owners = {key: slot.name for slot in slots for key in slot.keys} | {slot.name: slot.name for slot in slots}
    descriptions = {slot.name: list(slot.descriptions) for slot in slots}
    for entry in entries:
        if entry.name in owners:
            descriptions[owners[entry.name]].append(entry.text)
    return descriptions


def _parameter(typed: TypedParameter, schema: Schema, types: TypeSchemas, descriptions: Sequence[str]) -> Parameter:
    slot, declared = typed.slot, typed.declared
    described = is_described(schema["properties"][slot.keys[0]], schema)
    return Parameter(
        name=slot.name,
        keys=slot.keys,
        required=slot.required,
        described=described,
        placeholder=not described and any(descriptions),
        annotated=declared.annotation is not EMPTY,
        # A type that could not be read is reported as unresolved.
        unsupported=None if declared.type_unread else typed.problem or types.unsupported.get(slot.name),
        unresolved=declared.unresolved,
        type_unread=declared.type_unread,
        injected_field=types.injected_fields.get(slot.name),
    )


def is_described(node: Schema, root: Schema) -> bool:
    """Whether a property has text of its own, or each of its classes has, or else each field of those classes."""
    if "description" in node:
        return True
    branches = [branch for branch in branches_of(node, definitions_of(root)) if branch.get("type") != "null"]
    if not branches:
        return False
    if all("description" in branch for branch in branches):
        return True
    if not all("properties" in branch for branch in branches):
        return False
    fields = [field for branch in branches for field in branch["properties"].values()]
    return bool(fields) and all(isinstance(field, dict) and "description" in field for field in fields)


def _read_output(returns: Callable[[], tuple[Any, tuple[Unresolved, ...]]], namespace: Namespace) -> Output:
    """Make the output schema. A return type that says nothing, or that has no schema, just gives none."""
    normaliser = Normaliser(is_output=True)
    try:
        annotation, unresolved = returns()
        if mentions_carrier(annotation, namespace):
            return Output()
        if unresolved or annotation in (EMPTY, None, type(None)):
            return Output(unresolved=unresolved)
        slot = normaliser.slot("result", annotation, EMPTY, namespace)
        schema = result_schema(slot.annotation)
    except UnsupportedTypeError:
        return Output()
    if normaliser.unknown or is_untyped(schema):
        return Output()
    if slot.descriptions:
        schema = schema | {"description": merge_texts([*slot.descriptions, schema.get("description")])}
    return Output(schema)
