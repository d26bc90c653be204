"""A declaration to a `ToolSpec`. Both readers of Python end here, which is why they give one answer."""

import contextlib
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from itertools import filterfalse
from typing import Any, get_args, get_origin

from schemagen._util.text import merge_texts
from schemagen.annotations.build import input_schema, result_schema, type_schemas
from schemagen.annotations.class_docs import read_class_docs
from schemagen.annotations.fields import Slot, read_slot
from schemagen.annotations.forms import UnsupportedTypeError, is_typed_dict, is_unpack, resolve_text
from schemagen.annotations.members import mentions_carrier
from schemagen.annotations.names import Namespace
from schemagen.annotations.normalise import Normaliser
from schemagen.credentials.data import Credentials
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.json_schema.walk import is_untyped
from schemagen.model import Output, Parameter, Unresolved
from schemagen.readers.declaration import EMPTY, Declaration, DeclaredParameter, Policy, Reading
from schemagen.readers.draft import Draft, is_described, read_drafts
from schemagen.readers.examples import ExampleReader


def read_declaration(declaration: Declaration, policy: Policy) -> Reading:
    """Make a function's spec: its schema from its types, and its description from its text.

    Raises `JsonError` if it declares a schema that is not JSON.
    """
    return read_declarations([declaration], policy)[0]


def read_declarations(declarations: Sequence[Declaration], policy: Policy) -> list[Reading]:
    """Make the specs of several functions, which is quicker than making each alone."""
    return read_drafts([_draft_of(declaration, policy) for declaration in declarations])


def _draft_of(declaration: Declaration, policy: Policy) -> Draft:
    if declaration.schema is None:
        return _FunctionDraft(declaration, policy)
    from schemagen.readers.json_tools import draft_with_schema  # It loads every provider.

    return draft_with_schema(declaration, policy)


class _FunctionDraft(Draft):
    """A tool whose schema is made from Python types."""

    def __init__(self, declaration: Declaration, policy: Policy) -> None:
        self._slots: list[Slot] = []
        self._hidden: list[Slot] = []
        self._declared: dict[str, DeclaredParameter] = {}
        """Where each slot comes from. The keys of an `Unpack` all come from one `**kwargs`."""
        self._problems: dict[str, str] = {}
        """Why a slot's type will not do."""
        self._keys: set[str] = set()
        normaliser = Normaliser()
        for declared in declaration.parameters:
            self._add(declared, normaliser, declaration.namespace)
        self._types = type_schemas(self._slots)
        slots = [*self._hidden, *self._slots]
        self._owners = {key: each.name for each in slots for key in each.keys}
        self._owners |= {each.name: each.name for each in slots}
        # Entries for what the model never supplies go nowhere.
        annotations = {each.name: each.annotation for each in declaration.parameters}
        super().__init__(declaration, policy, dict.fromkeys(["self", "cls", *self._owners]) | annotations)

    def _add(self, declared: DeclaredParameter, normaliser: Normaliser, namespace: Namespace) -> None:
        """Give slots to a parameter that the model supplies."""
        is_keywords = declared.kind is inspect.Parameter.VAR_KEYWORD
        unpacked = _unpacked_class(declared.annotation, namespace) if is_keywords else None
        if declared.is_variadic and unpacked is None:
            self.variadics += (("**" if is_keywords else "*") + declared.name,)
            return
        if declared.injected or declared.bound:
            return
        slots, problem = _read_slots(declared, unpacked, normaliser, namespace)
        for slot in slots:
            if slot.is_hidden:
                self._hidden.append(slot)
                continue
            if problem:
                self._problems[slot.name] = problem
            elif slot.keys[0] in self._keys:
                self._problems[slot.name] = f'has the key "{slot.keys[0]}", as another parameter does'
            self._keys.add(slot.keys[0])
            self._declared[slot.name] = declared
            self._slots.append(slot)

    def read_inputs(self) -> None:
        self.moved_entries = [entry for entry in self.docstrings[0].entries if entry.name in self._names]
        written = {slot.name: list(slot.descriptions) for slot in self._slots}
        for docstring in self.docstrings:
            for entry in docstring.entries:
                if (owner := self._owners.get(entry.name)) in written:
                    written[owner].append(entry.text)
        sent = {name: filterfalse(is_placeholder, texts) for name, texts in written.items()}
        self.schema = input_schema(self._slots, self._types, sent, self.credentials)
        self.parameters = tuple([self._parameter(slot, written[slot.name]) for slot in self._slots])
        hidden = [slot.name for slot in self._hidden]
        self.examples = ExampleReader(self.declaration.parameters, self.parameters, self._types.classes, hidden)

    def _parameter(self, slot: Slot, descriptions: Sequence[str]) -> Parameter:
        name, declared = slot.name, self._declared[slot.name]
        described = is_described(self.schema["properties"][slot.keys[0]], self.schema)
        return Parameter(
            name,
            slot.keys,
            slot.required,
            described,
            placeholder=not described and any(descriptions),
            has_own_text=any(slot.descriptions),
            annotated=declared.annotation is not EMPTY,
            # A type that could not be read is reported as unresolved.
            unsupported=None if declared.type_unread else self._problems.get(name) or self._types.unsupported.get(name),
            unresolved=declared.unresolved,
            type_unread=declared.type_unread,
            injected_field=self._types.injected_fields.get(name),
        )

    def reading(self) -> Reading:
        return Reading(
            self._spec(),
            fields=tuple(self._slots),
            find_places=self.declaration.find_places,
            read_output=partial(_read_output, self.declaration.returns, self.declaration.namespace),
            invocation=self.declaration.invocation,
            hidden_fields=tuple(self._hidden),
        )


def _read_slots(
    declared: DeclaredParameter, unpacked: Any, normaliser: Normaliser, namespace: Namespace
) -> tuple[list[Slot], str | None]:
    """A parameter's slot, or those of the keys of its `unpacked` class, and why its type will not do."""
    normaliser.unknown.clear()
    problem = declared.error
    try:
        if unpacked is None:
            annotation = Any if declared.annotation is EMPTY else declared.annotation
            slots = [normaliser.slot(declared.name, annotation, declared.default, namespace)]
        else:
            slots = normaliser.slots_of(unpacked, namespace)
            texts = read_class_docs(get_origin(unpacked) or unpacked, [slot.name for slot in slots]).attributes
            slots = [slot._replace(descriptions=(*slot.descriptions, texts.get(slot.name, ""))) for slot in slots]
    except UnsupportedTypeError as error:
        slots, problem = [read_slot(declared.name, Any, declared.default)._replace(annotation=Any)], str(error)
    if normaliser.unknown:
        problem = f"uses the name {normaliser.unknown[0]}, which is not defined at run time and cannot be imported"
    return slots, problem


def _unpacked_class(annotation: Any, namespace: Namespace) -> Any:
    """The TypedDict of `Unpack[Options]`; None for any other annotation."""
    if not is_unpack(annotation):
        return None
    (unpacked,) = get_args(annotation)
    with contextlib.suppress(UnsupportedTypeError):
        unpacked = resolve_text(unpacked, namespace)
    return unpacked if is_typed_dict(get_origin(unpacked) or unpacked) else None


def _read_output(returns: Callable[[], tuple[Any, tuple[Unresolved, ...]]], namespace: Namespace) -> Output:
    """Make the output schema. A return type that says nothing, or that has no schema, just gives none."""
    normaliser, credentials = Normaliser(is_output=True), Credentials()
    try:
        annotation, unresolved = returns()
        if mentions_carrier(annotation, namespace):
            return Output()
        if unresolved or annotation in (EMPTY, None, type(None)):
            return Output(unresolved=unresolved)
        slot = normaliser.slot("result", annotation, EMPTY, namespace)
        schema = result_schema(slot.annotation, credentials)
    except UnsupportedTypeError:
        return Output()
    if normaliser.unknown or is_untyped(schema):
        return Output()
    if slot.descriptions:
        schema = schema | {"description": merge_texts([*slot.descriptions, schema.get("description")])}
    return Output(credentials.take_from(schema), withheld=credentials.result_holders())
