"""One turn of a model: the parts of its reply, which may be an SDK object or a dict, its calls, and their answers."""

import enum
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from schemagen._util.text import clip
from schemagen.model import ToolSpec

if TYPE_CHECKING:
    from schemagen.results.result import Result

_MAX_REASON_CHARACTERS = 60


def part(holder: Any, *names: str) -> Any:
    """The first of these keys or attributes that is there and not None."""
    for name in names:
        value = holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
        if value is not None:
            return value
    return None


def parts(holder: Any, *names: str) -> Sequence[Any]:
    """The list under a key or attribute. It is empty where there is text or nothing."""
    value = part(holder, *names)
    return value if isinstance(value, list | tuple) else ()


def has_part(holder: Any, *names: str) -> bool:
    """Whether one of these keys or attributes is there, even as None."""
    return any(name in holder if isinstance(holder, Mapping) else hasattr(holder, name) for name in names)


def has_content(message: Any) -> bool:
    """Whether a message has text or a list of blocks as its `content`."""
    return isinstance(part(message, "content"), str | list | tuple)


class Cause(enum.Enum):
    """Why a turn did not end normally. Each value completes "the reply ..."."""

    CUT_OFF = "was cut off"
    BLOCKED = "was blocked"
    BROKEN = "did not end normally"
    UNFINISHED = "is not finished"


class Interruption(NamedTuple):
    """What keeps a call from running, since its arguments may not be those that the model meant."""

    cause: Cause
    reason: str
    """The provider's own word, such as "max_tokens"."""

    def __str__(self) -> str:
        return f"the reply {self.cause.value} ({self.reason})"

    @property
    def retryable(self) -> bool:
        return self.cause is not Cause.BLOCKED

    @property
    def hint(self) -> str:
        """What the model is told in place of a result."""
        opening = f"This call did not run, because {self}."
        if self.cause is Cause.BLOCKED:
            return f"{opening} Do not repeat it; tell the user."
        if self.cause is Cause.CUT_OFF:
            return f"{opening} Send it again, with shorter arguments or fewer calls at once."
        return f"{opening} Send it again if it is still needed."


class RawCall(NamedTuple):
    """A call as the reply has it. Nothing in it has been checked."""

    id: Any
    name: Any
    arguments: Any
    interruption: Interruption | None = None
    caller: dict[str, Any] | None = None
    """The hosted program that made the call, which its result must name."""
    is_live: bool = False
    """Whether it came in a live session, which takes results without a message around them."""


class Turn(NamedTuple):
    """The calls to plain functions in a reply."""

    calls: list[RawCall]
    interruption: Interruption | None = None


class Answer(NamedTuple):
    """A call with its result. `spec` is None where no tool has the name that was called."""

    call: RawCall
    result: "Result"
    spec: ToolSpec | None


class StopReasons(NamedTuple):
    """A provider's words for why a turn ended, in lower case. Any other word means that the turn is broken."""

    normal: Collection[str]
    cut_off: Collection[str] = ()
    blocked: Collection[str] = ()
    unfinished: Collection[str] = ()

    def interruption(self, stop_reason: Any) -> Interruption | None:
        """What a stop reason means. A reply that gives none counts as whole."""
        if isinstance(stop_reason, enum.Enum):
            stop_reason = stop_reason.value
        reason = clip(str(stop_reason), _MAX_REASON_CHARACTERS)
        if not stop_reason or reason.lower() in self.normal:
            return None
        causes = {Cause.CUT_OFF: self.cut_off, Cause.BLOCKED: self.blocked, Cause.UNFINISHED: self.unfinished}
        return Interruption(next((cause for cause in causes if reason.lower() in causes[cause]), Cause.BROKEN), reason)
