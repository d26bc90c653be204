"""The one shape that every tool call ends in."""

from dataclasses import dataclass
from typing import Any

from schemagen.results.media import Media, encodable, media_within, without_media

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

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)


@dataclass(frozen=True)
class Result(_ExceptionHolder):
    """The outcome of one call.

    Attributes:
        ok: Whether the tool ran and returned.
        data: The object that it returned.
        error: On failure, a stable code.
        hint: On failure, what the model should do next.
        retryable: On failure, whether the same call may succeed later.
        exception: What the tool raised, if it did. It never goes to the model.
    """

    ok: bool
    data: Any = None
    error: str | None = None
    hint: str | None = None
    retryable: bool = False

    @property
    def media(self) -> tuple[Media, ...]:
        """The images, sounds and documents in `data`."""
        if not self.ok:
            return ()
        return tuple(media_within(self.data))

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON-safe data, for the model. Media are left out, since they travel in blocks of their own."""
        if not self.ok:
            return {"ok": False, "error": self.error, "hint": self.hint, "retryable": self.retryable}
        from schemagen.results.serialise import json_data

        return {"ok": True, "data": json_data(without_media(self.data))}


def success(data: Any) -> Result:
    """Make the result of a call that returned."""
    # A frozen dataclass's __init__ costs as much as validating the arguments does. The rest keep their defaults.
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
