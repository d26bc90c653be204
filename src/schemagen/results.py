"""The one shape that every tool call ends in."""

from dataclasses import dataclass
from functools import partial
from typing import Any

UNKNOWN_TOOL = "UNKNOWN_TOOL"
INVALID_ARGUMENTS = "INVALID_ARGUMENTS"
INTERNAL_ERROR = "INTERNAL_ERROR"


@dataclass(frozen=True)
class Result:
    """The outcome of one call.

    Attributes:
        ok: Whether the tool ran and returned.
        data: The object that it returned.
        error: On failure, a stable code.
        hint: On failure, what the model should do next.
        retryable: On failure, whether the same call may succeed later.
    """

    ok: bool
    data: Any = None
    error: str | None = None
    hint: str | None = None
    retryable: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON-safe data, for the model."""
        if not self.ok:
            return {"ok": False, "error": self.error, "hint": self.hint, "retryable": self.retryable}
        if "_json_data" in self.__dict__:
            return {"ok": True, "data": self.__dict__["_json_data"]}
        from pydantic_core import to_jsonable_python

        return {"ok": True, "data": to_jsonable_python(self.data)}


def success(data: Any, json_data: Any) -> Result:
    # A frozen dataclass's __init__ costs as much as validating the arguments does.
    result = object.__new__(Result)
    fields = result.__dict__
    fields["ok"] = True
    fields["data"] = data
    fields["_json_data"] = json_data
    return result


def failure(code: str, hint: str, retryable: bool = False) -> Result:
    # A lone surrogate, as in an undecodable file name, would fail the whole next request.
    return Result(False, error=code, hint=hint.encode(errors="backslashreplace").decode(), retryable=retryable)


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
        # The default would lose the keywords when the error comes back from a worker process.
        return partial(type(self), hint=self.hint, retryable=self.retryable), (self.code,)
