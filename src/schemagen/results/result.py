"""The one shape that every tool call ends in."""

from collections.abc import Callable
from dataclasses import KW_ONLY, InitVar, dataclass
from functools import partial
from typing import Any

from schemagen.results.media import Media, encodable

UNKNOWN_TOOL = "UNKNOWN_TOOL"
INVALID_ARGUMENTS = "INVALID_ARGUMENTS"
INTERNAL_ERROR = "INTERNAL_ERROR"
INCOMPLETE_CALL = "INCOMPLETE_CALL"
TOOL_ERROR = "TOOL_ERROR"
TIMEOUT = "TIMEOUT"
RESULT_TOO_LARGE = "RESULT_TOO_LARGE"


class _ExceptionHolder:
    """Holds an exception outside a result's fields, so that `asdict`, `vars`, pydantic and pickle never meet it."""

    __slots__ = ("_exception",)

    @property
    def exception(self) -> BaseException | None:
        """What the tool raised, if it did. It never goes to the model."""
        return getattr(self, "_exception", None)


@dataclass(frozen=True)
class Result(_ExceptionHolder):
    """The outcome of one call.

    Attributes:
        ok: Whether the tool ran and returned.
        data: The object that it returned.
        error: On failure, a stable code.
        hint: On failure, what the model should do next. On success, how much is left of a truncated result.
        retryable: On failure, whether the same call may succeed later.
        exception: What the tool raised, if it did. It never goes to the model.
    """

    ok: bool
    data: Any = None
    error: str | None = None
    hint: str | None = None
    retryable: bool = False
    _: KW_ONLY
    # Gives what is sent of `data`, if that differs. As an `InitVar` it outlasts `replace`, and `asdict` passes it over.
    _view: InitVar[Callable[[Any], Any] | None] = None

    def __post_init__(self, _view: Callable[[Any], Any] | None) -> None:
        if _view is not None:
            vars(self)["_view"] = _view

    def __getstate__(self) -> dict[str, Any]:
        # A view holds the names of the tool's module, which can be neither copied nor pickled.
        stored = {"_view": partial(_stored_view, self.data, self._sendable_data())} if "_view" in vars(self) else {}
        return vars(self) | stored

    def _sendable_data(self) -> Any:
        """`data`, with only its declared fields and with its rows labelled. It may not be JSON yet."""
        return vars(self)["_view"](self.data) if "_view" in vars(self) else self.data

    @property
    def media(self) -> tuple[Media, ...]:
        """The images, sounds and documents in `data`, at any depth."""
        from schemagen.results.serialise import serialise

        return tuple(serialise(self._sendable_data()).media) if self.ok else ()

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON-safe data, for the model. Media are left out, since they travel in blocks of their own."""
        if not self.ok:
            return {"ok": False, "error": self.error, "hint": self.hint, "retryable": self.retryable}
        from schemagen.results.serialise import serialise

        note = {"hint": self.hint} if self.hint else {}
        return {"ok": True, "data": serialise(self._sendable_data()).data, **note}


def _stored_view(original: Any, sent: Any, data: Any) -> Any:
    return sent if data is original else data


def success(data: Any) -> Result:
    """Make the result of a call that returned."""
    # A frozen dataclass's __init__ would add a third to the time of a call. The rest keep their defaults.
    result = object.__new__(Result)
    fields = result.__dict__
    fields["ok"] = True
    fields["data"] = data
    return result


def failure(code: str, hint: str, retryable: bool = False, *, exception: BaseException | None = None) -> Result:
    """Make the result of a call that failed."""
    result = Result(ok=False, error=code, hint=encodable(hint), retryable=retryable)
    object.__setattr__(result, "_exception", exception)
    return result


class ToolError(Exception):
    """Raised by a tool to return a failure that the model can act on.

    Args:
        code: A stable name for the failure, such as `"NOT_FOUND"`.
        hint: What the model should do next.
        retryable: Whether the same call may succeed later.
    """

    def __init__(self, code: str, *, hint: str, retryable: bool = False) -> None:
        super().__init__(f"{code}: {hint}")
        self.code = code
        self.hint = hint
        self.retryable = retryable

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls `__init__` with the message alone when the error comes back from a worker process.
        return type(self).__new__, (type(self), *self.args), vars(self)
