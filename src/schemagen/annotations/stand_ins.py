"""The TypedDicts that pydantic sees in place of dataclasses, TypedDicts and NamedTuples.

pydantic reads these classes itself, but it refuses `typing.TypedDict` on Python 3.11, cannot see names that only type
checkers import, and drops a NamedTuple's field names.
"""

from collections.abc import Sequence
from copy import deepcopy
from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, ConfigDict, Field

from schemagen._util.text import merge_texts
from schemagen.annotations.class_docs import ORIGIN_ATTRIBUTE
from schemagen.annotations.fields import Slot, alias_field, annotate, default_keyword
from schemagen.annotations.forms import is_typed_dict, union_of
from schemagen.annotations.records import typed_dict


def input_stand_in(cls: Any, slots: Sequence[Slot]) -> Any:
    """An annotation that validates a JSON object into `cls`."""
    fields = {}
    for slot in [each for each in slots if not each.is_hidden]:
        default = [Field(json_schema_extra=keyword)] if (keyword := default_keyword(slot.default)) else []
        metadata = [*alias_field(slot.name, slot.keys), *default, *_description_field(slot)]
        annotation = annotate(slot.annotation, metadata)
        fields[slot.name] = annotation if slot.required else NotRequired[annotation]

    def construct(values: dict[str, Any]) -> Any:
        for slot in slots:
            if slot.name in values:
                continue
            if slot.make_default:
                values[slot.name] = slot.make_default(values)
            elif isinstance(slot.default, list | dict | set):  # Or every call would share it.
                values[slot.name] = deepcopy(slot.default)
        return cls(**values)

    return Annotated[_typed_dict_for(cls, fields), AfterValidator(construct)]


def output_stand_in(cls: Any, slots: Sequence[Slot]) -> Any:
    """An annotation for the JSON object that an instance of `cls` becomes."""
    fields = {}
    for slot in [each for each in slots if not each.is_hidden]:
        # `note: str = None` returns null.
        annotation = union_of([slot.annotation, None]) if slot.default is None else slot.annotation
        described = annotate(annotation, _description_field(slot))
        fields[slot.name] = NotRequired[described] if is_typed_dict(cls) and not slot.required else described
    return _typed_dict_for(cls, fields)


def _typed_dict_for(cls: Any, fields: dict[str, Any]) -> Any:
    stand_in = typed_dict(cls.__name__, fields, getattr(cls, "__pydantic_config__", ConfigDict()))
    setattr(stand_in, ORIGIN_ATTRIBUTE, cls)
    return stand_in


def _description_field(slot: Slot) -> list[Any]:
    return [Field(description=merge_texts(slot.descriptions))] if slot.descriptions else []
