"""The ways in which a function comes to differ from what its `def` says."""

import enum
from typing import NamedTuple

from schemagen.source.effects.references import ANY, NAMESPACE, Steps

DEFINING_ATTRIBUTES = (
    *("__doc__", "__name__", "__signature__", "__annotations__"),
    *("__defaults__", "__kwdefaults__", "__wrapped__", "__code__"),
)
_DICT_ATTRIBUTES = ("__annotations__", "__kwdefaults__")


class Alteration(enum.Enum):
    REBOUND = enum.auto()
    """Its name may stand for something else where it is used."""
    ATTRIBUTE_SET = enum.auto()
    """Something sets its docstring, name or signature."""
    NOT_WRAPPED = enum.auto()
    """A decorator of the project puts another function in its place, without `functools.wraps`."""
    REPLACED = enum.auto()
    """A decorator of the project returns something that source cannot tell."""


class FunctionChange(NamedTuple):
    kind: Alteration
    reason: str
    """A clause for a message, such as "the decorator timed sets its __doc__"."""
    attribute: str | None = None
    """For `ATTRIBUTE_SET`, one of `DEFINING_ATTRIBUTES`."""

    @property
    def remedy(self) -> str:
        """What to do about it, where importing would not help."""
        if self.kind is Alteration.NOT_WRAPPED:
            return "Put @functools.wraps(function) on the decorator's inner function, or the model is shown that one."
        return ""


def attributes_set(writes: set[Steps]) -> list[str]:
    """The defining attributes among the writes into a function. A method's are set through its `__func__`."""
    written = set()
    for steps in writes:
        if steps[0] == "__func__" and len(steps) > 1:
            steps = steps[1:]
        if steps in ((ANY,), (NAMESPACE,)):
            return list(DEFINING_ATTRIBUTES)
        if len(steps) == 1 or steps[0] in _DICT_ATTRIBUTES:
            written.add(steps[0])
    return [attribute for attribute in DEFINING_ATTRIBUTES if attribute in written]
