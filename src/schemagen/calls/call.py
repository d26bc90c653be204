"""One call of a model's turn."""

from collections.abc import Mapping
from typing import Any

from schemagen.calls.log import log_call
from schemagen.calls.request import Request
from schemagen.calls.tool import Tool
from schemagen.providers import RawCall
from schemagen.results.result import Result


class Call:
    """A call that a model made. It has been checked, and has not run. `Toolset.calls` makes them.

    Attributes:
        id: The provider's id for it, if there is one.
        name: The name that the model called.
        tool: The tool of that name, or None if the set has none.
        arguments: The validated keyword arguments, as the function will get them. Empty if the call is refused.
        refusal: The result that it will give without running, or None if it can run.
    """

    def __init__(self, raw: RawCall, tool: Tool | None, checked: dict[str, Any] | Result) -> None:
        self._raw = raw
        self.id: Any = raw.id
        self.name: str = raw.name
        self.tool = tool
        self.arguments: dict[str, Any] = {}
        self.refusal: Result | None = None
        if isinstance(checked, Result):
            self.refusal = checked
        else:
            self.arguments = checked

    def run(self, *, inject: Mapping[str, Any] | None = None) -> Result:
        """Run the function in this thread, or return the refusal.

        Raises:
            TypeError: The tool is async, or an injected value is missing.
        """
        return run_call(self, Request(inject=inject))

    async def arun(self, *, inject: Mapping[str, Any] | None = None) -> Result:
        """As `run`, for async tools too, and within the tool's timeout. A sync tool runs in a thread."""
        return await arun_call(self, Request(inject=inject))

    def __repr__(self) -> str:
        if self.refusal is not None:
            return f"Call({self.name!r}, id={self.id!r}, refusal={self.refusal.error!r})"
        return f"Call({self.name!r}, id={self.id!r}, arguments={self.arguments!r})"


def raw_call_of(call: Call) -> RawCall:
    """The call as the reply had it, with what its answer must echo."""
    return call._raw


def run_call(call: Call, request: Request) -> Result:
    if call.tool is None or call.refusal is not None:
        return _refuse(call)
    return call.tool._runner.run(call.arguments, request)


async def arun_call(call: Call, request: Request) -> Result:
    if call.tool is None or call.refusal is not None:
        return _refuse(call)
    return await call.tool._runner.arun(call.arguments, request)


def _refuse(call: Call) -> Result:
    assert call.refusal is not None
    log_call(call.name, call.refusal, seconds=0)
    return call.refusal
