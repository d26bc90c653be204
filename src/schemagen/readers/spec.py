"""A declaration to a `ToolSpec`. Both readers end here, which is why they give one answer."""

import contextlib
import typing
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from inspect import Parameter as Kind
from typing import Any, get_args, get_origin

from typing_extensions import Unpack, is_typeddict

from schemagen.annotations.build import Arguments, arguments_schema, result_schema
from schemagen.annotations.class_docs import read_class_docs
from schemagen.annotations.fields import Slot, read_slot
from schemagen.annotations.names import Namespace
from schemagen.annotations.normalise import Normaliser, UnsupportedTypeError, resolve_text
from schemagen.docstrings import parse_docstring
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.json_schema.walk import alternatives, is_untyped
from schemagen.limits import MAX_DOCSTRING_CHARACTERS
from schemagen.model import Entry, Output, Parameter, Schema, TextRefusal, ToolSpec, Unresolved, parse_require
from schemagen.readers.declaration import EMPTY, Declaration, DeclaredParameter, Policy
from schemagen.readers.description import DescriptionBuilder
from schemagen.readers.examples import ExampleReader
from schemagen.readers.reading import Reading
from schemagen.text import merge_texts

_Returns = Callable[[], tuple[Any, tuple[Unresolved, ...]]]
_VARIADIC_PREFIXES = {Kind.VAR_POSITIONAL: "*", Kind.VAR_KEYWORD: "**"}


def read_declaration(declaration: Declaration, policy: Policy) -> Reading:
    options = declaration.options
    name = declaration.function_name if options.name is None else options.name
    tool_names = (name, declaration.function_name)
    read = list(_read_parameters(declaration))
    owners = {key: slot.name for slot, _, _ in read for key in slot.keys}
    owners |= {slot.name: slot.name for slot, _, _ in read}
    # Entries for what the model never supplies are known too, and go nowhere.
    known = dict.fromkeys([*owners, "self", "cls"]) | {item.name: item.annotation for item in declaration.parameters}
    texts = [text for text in (options.description, declaration.docstring) if text is not None] or [""]
    refusal = declaration.text_refusal
    if max(map(len, texts)) > MAX_DOCSTRING_CHARACTERS:
        texts, refusal = [""], TextRefusal.TOO_LONG
    docstring, *replaced = (parse_docstring(text, known, tool_names=tool_names, omit=policy.omit) for text in texts)

    said: dict[str, list[str]] = {}
    for entry in (*docstring.entries, *(entry for other in replaced for entry in other.entries)):
        said.setdefault(owners.get(entry.name, ""), []).append(entry.text)
    written = [(*slot.descriptions, *said.get(slot.name, ())) for slot, _, _ in read]
    arguments = arguments_schema(
        [(slot, _real_texts(texts)) for (slot, _, _), texts in zip(read, written, strict=True)]
    )
    parameters = [_parameter(*item, any(texts), arguments) for item, texts in zip(read, written, strict=True)]
    variadics = tuple(_variadics(declaration))
    builder = DescriptionBuilder(
        tool_names, arguments.schema, ExampleReader(declaration.parameters, parameters, arguments.classes)
    )
    description = builder.build(docstring, [entry for entry in docstring.entries if entry.name in known])
    spec = ToolSpec(
        name=name,
        function_name=declaration.function_name,
        options=options,
        require=policy.require if options.require is None else parse_require(options.require),
        docstring=docstring,
        description=description,
        parameters=tuple(parameters),
        input_schema=arguments.schema,
        places=declaration.rough_places,
        replaced_docstring=replaced[0] if replaced else None,
        wrong_examples=tuple(builder.wrong_examples),
        unknown_entries=_unknown_entries(docstring.entries, known, variadics),
        variadics=variadics,
        text_refusal=refusal,
        text_unread=declaration.text_unread,
        unresolved=declaration.unresolved,
    )
    return Reading(
        spec,
        fields=tuple(slot for slot, _, _ in read),
        find_places=declaration.find_places,
        read_output=partial(_read_output, declaration.returns, declaration.namespace),
        invocation=declaration.invocation,
    )


def _parameter(
    slot: Slot, declared: DeclaredParameter, problem: str | None, has_text: bool, arguments: Arguments
) -> Parameter:
    return Parameter(
        slot.name,
        slot.keys,
        slot.required,
        described=_is_described(arguments.schema["properties"][slot.keys[0]], arguments.schema),
        placeholder=has_text,
        annotated=declared.annotation is not EMPTY,
        unsupported=None if declared.type_unread else problem or arguments.unsupported.get(slot.name),
        unresolved=declared.unresolved,
        type_unread=declared.type_unread,
    )


def _read_parameters(declaration: Declaration) -> Iterator[tuple[Slot, DeclaredParameter, str | None]]:
    """The parameters that the model supplies, each with the reason why its type will not do, if there is one."""
    normaliser = Normaliser()
    taken: set[str] = set()
    for declared in declaration.parameters:
        if (
            declared.injected
            or declared.bound
            or (declared.kind in _VARIADIC_PREFIXES and not _unpacked(declared, declaration.namespace))
        ):
            continue
        normaliser.unknown.clear()
        problem = declared.error
        try:
            slots = _slots(declared, normaliser, declaration.namespace)
        except UnsupportedTypeError as error:
            slots, problem = [read_slot(declared.name, Any, declared.default)._replace(annotation=Any)], str(error)
        if normaliser.unknown:
            problem = f"uses the name {normaliser.unknown[0]}, which is not defined at run time and cannot be imported"
        for slot in slots:
            clash = f'has the key "{slot.keys[0]}", as another parameter does' if slot.keys[0] in taken else None
            taken.add(slot.keys[0])
            yield slot, declared, problem or clash


def _slots(declared: DeclaredParameter, normaliser: Normaliser, namespace: Namespace) -> list[Slot]:
    if options := _unpacked(declared, namespace):
        slots = normaliser.slots_of(options, namespace)
        docs = read_class_docs(get_origin(options) or options, [slot.name for slot in slots]).attributes
        return [slot._replace(descriptions=(*slot.descriptions, docs.get(slot.name, ""))) for slot in slots]
    annotation = Any if declared.annotation is EMPTY else declared.annotation
    return [normaliser.slot(declared.name, annotation, declared.default, namespace)]


def _unpacked(declared: DeclaredParameter, namespace: Namespace) -> Any:
    """The TypedDict of `**options: Unpack[Options]`."""
    if declared.kind is not Kind.VAR_KEYWORD or get_origin(declared.annotation) not in (Unpack, typing.Unpack):
        return None
    (options,) = get_args(declared.annotation)
    with contextlib.suppress(UnsupportedTypeError):
        options = resolve_text(options, namespace)
    return options if is_typeddict(get_origin(options) or options) else None


def _variadics(declaration: Declaration) -> Iterator[str]:
    for parameter in declaration.parameters:
        if parameter.kind in _VARIADIC_PREFIXES and not _unpacked(parameter, declaration.namespace):
            yield _VARIADIC_PREFIXES[parameter.kind] + parameter.name


def _real_texts(texts: Sequence[str]) -> list[str]:
    return [text for text in texts if not is_placeholder(text)]


def _is_described(node: Schema, root: Schema) -> bool:
    """By its own text, or by that of its class or of all the class's attributes."""
    if "description" in node:
        return True
    branches = [branch for branch in alternatives(node, root.get("$defs", {})) if branch.get("type") != "null"]
    fields = [field for branch in branches for field in branch.get("properties", {"": {}}).values()]
    return bool(branches) and any(all("description" in part for part in parts) for parts in (branches, fields or [{}]))


def _unknown_entries(entries: Sequence[Entry], known: Any, variadics: Sequence[str]) -> tuple[Entry, ...]:
    if any(name.startswith("**") for name in variadics):
        return ()  # The function takes any keyword.
    return tuple(entry for entry in entries if entry.name not in known)


def _read_output(returns: _Returns, namespace: Namespace) -> Output:
    """A return type that says nothing, or that has no schema, harms nothing: the tool just has no output schema."""
    normaliser = Normaliser(output=True)
    try:
        annotation, gaps = returns()
        if gaps or annotation in (EMPTY, None, type(None)):
            return Output(unresolved=gaps)
        slot = normaliser.slot("result", annotation, EMPTY, namespace)
        schema = result_schema(slot.annotation)
    except UnsupportedTypeError:
        return Output()
    if slot.descriptions:
        schema = schema | {"description": merge_texts([*slot.descriptions, schema.get("description")])}
    return Output() if normaliser.unknown or is_untyped(schema) else Output(schema)
