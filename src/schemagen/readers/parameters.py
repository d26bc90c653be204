"""A function's declared parameters to those that the model supplies, with their types made plain."""

import contextlib
import inspect
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args, get_origin

from schemagen.annotations.class_docs import read_class_docs
from schemagen.annotations.fields import Slot, read_slot
from schemagen.annotations.forms import UnsupportedTypeError, is_typed_dict, is_unpack, resolve_text
from schemagen.annotations.names import Namespace
from schemagen.annotations.normalise import Normaliser
from schemagen.readers.declaration import EMPTY, DeclaredParameter


class TypedParameter(NamedTuple):
    """A parameter that the model supplies."""

    slot: Slot
    declared: DeclaredParameter
    """Where it comes from. Each key of an `Unpack` comes from the same `**kwargs`."""
    problem: str | None
    """Why its type will not do."""


class Signature(NamedTuple):
    """A function's parameters, sorted by what the model sees of them. Injected and bound ones are in none."""

    visible: list[TypedParameter]
    hidden: list[Slot]
    """Those that `SkipJsonSchema` leaves at their defaults."""
    variadics: list[str]
    """`*args` and an untyped `**kwargs`, with their stars."""
    slots: list[Slot]
    """Those of the visible parameters."""


def read_signature(parameters: Sequence[DeclaredParameter], namespace: Namespace) -> Signature:
    """Normalise the type of each parameter, and expand `**kwargs: Unpack[...]` into its keys."""
    signature = Signature(visible=[], hidden=[], variadics=[], slots=[])
    normaliser = Normaliser()
    taken_keys = set()
    for declared in parameters:
        if declared.is_variadic and _unpacked_class(declared, namespace) is None:
            stars = "**" if declared.kind is inspect.Parameter.VAR_KEYWORD else "*"
            signature.variadics.append(stars + declared.name)
            continue
        if declared.injected or declared.bound:
            continue
        for parameter in _read_parameter(declared, normaliser, namespace):
            if parameter.slot.is_hidden:
                signature.hidden.append(parameter.slot)
                continue
            key = parameter.slot.keys[0]
            if key in taken_keys and parameter.problem is None:
                parameter = parameter._replace(problem=f'has the key "{key}", as another parameter does')
            taken_keys.add(key)
            signature.visible.append(parameter)
            signature.slots.append(parameter.slot)
    return signature


def _read_parameter(declared: DeclaredParameter, normaliser: Normaliser, namespace: Namespace) -> list[TypedParameter]:
    normaliser.unknown.clear()
    problem = declared.error
    try:
        slots = _slots_of(declared, normaliser, namespace)
    except UnsupportedTypeError as error:
        slots = [read_slot(declared.name, Any, declared.default)._replace(annotation=Any)]
        problem = str(error)
    if normaliser.unknown:
        problem = f"uses the name {normaliser.unknown[0]}, which is not defined at run time and cannot be imported"
    return [TypedParameter(slot, declared, problem) for slot in slots]


def _slots_of(declared: DeclaredParameter, normaliser: Normaliser, namespace: Namespace) -> list[Slot]:
    unpacked = _unpacked_class(declared, namespace)
    if unpacked is not None:
        slots = normaliser.slots_of(unpacked, namespace)
        texts = read_class_docs(get_origin(unpacked) or unpacked, [slot.name for slot in slots]).attributes
        return [slot._replace(descriptions=(*slot.descriptions, texts.get(slot.name, ""))) for slot in slots]
    annotation = Any if declared.annotation is EMPTY else declared.annotation
    return [normaliser.slot(declared.name, annotation, declared.default, namespace)]


def _unpacked_class(declared: DeclaredParameter, namespace: Namespace) -> Any:
    """The TypedDict of `**options: Unpack[Options]`; None for any other parameter."""
    if declared.kind is not inspect.Parameter.VAR_KEYWORD or not is_unpack(declared.annotation):
        return None
    (unpacked,) = get_args(declared.annotation)
    with contextlib.suppress(UnsupportedTypeError):
        unpacked = resolve_text(unpacked, namespace)
    return unpacked if is_typed_dict(get_origin(unpacked) or unpacked) else None
