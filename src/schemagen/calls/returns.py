"""Make what a tool returned ready to send: hold it to its declared type, then check its JSON form and its size."""

import asyncio
import math
from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any

from schemagen._util.limits import MAX_RESULT_CHARACTERS
from schemagen._util.text import clip, printable
from schemagen.calls.declared import DeclaredType, return_type
from schemagen.calls.log import logger
from schemagen.calls.settings import CallSettings
from schemagen.calls.walk import TooManyMembersError, Walk
from schemagen.readers.declaration import Reading
from schemagen.results.result import RESULT_TOO_LARGE, Result, ToolError, success
from schemagen.results.serialise import UnsendableResultError, serialise
from schemagen.results.truncation import truncated

_ITEMS_BETWEEN_PAUSES = 1_000
_MAX_COUNTED_CHARACTERS = 1_000_000
_MAX_LOGGED_NAMES = 1_000


class Returns:
    """Makes the results of one tool's successful calls.

    Its methods raise `ToolError` for a result that is too large, or that is an MCP result marked as an error, and
    `UnsendableResultError` for one without a JSON form.
    """

    def __init__(self, reading: Reading, settings: CallSettings) -> None:
        self._reading = reading
        self._max_size = settings.max_result_size
        self._truncates = settings.overflow == "truncate"
        self._logged_names: set[str] = set()

    def result_of(self, returned: Any, *, is_sent: bool, hint: str | None = None) -> Result:
        """The result for a value. One that is sent has a limit even if none was set."""
        return self._result_of(returned, is_sent, self._walk(is_sent), hint=hint)

    async def gather(self, items: AsyncIterator[Any], *, is_sent: bool) -> Result:
        """The result for an async generator."""
        walk = self._walk(is_sent)
        gathered = []
        try:
            async for item in items:
                gathered.append(walk.take(item, self.declared.items)[0])
                if walk.has_stopped:
                    break
                if len(gathered) % _ITEMS_BETWEEN_PAUSES == 0:
                    await asyncio.sleep(0)  # A generator that never awaits would keep the loop to itself.
        except TooManyMembersError:
            raise self.too_large(is_sent) from None
        finally:
            if hasattr(items, "aclose"):
                await items.aclose()
        again = Walk()
        again.has_stopped = walk.has_stopped
        return self._result_of(gathered, is_sent, again)

    @cached_property
    def declared(self) -> DeclaredType:
        assert self._reading.invocation
        return return_type(self._reading.invocation.returns, self._reading.invocation.namespace)

    def _limit(self, is_sent: bool) -> float:
        return self._max_size or (MAX_RESULT_CHARACTERS if is_sent else math.inf)

    def _walk(self, is_sent: bool) -> Walk:
        limit = self._limit(is_sent)
        # To truncate, it reads on, so that it can tell the total.
        generated, members = (_MAX_COUNTED_CHARACTERS, MAX_RESULT_CHARACTERS) if self._truncates else (0, 0)
        return Walk(max_generated=max(limit, generated), max_members=max(limit, members))

    def _result_of(self, returned: Any, is_sent: bool, walk: Walk, *, hint: str | None = None) -> Result:
        try:
            kept, sent = walk.visit(returned, self.declared)
        except RecursionError as error:
            raise UnsendableResultError from error
        except TooManyMembersError:
            raise self.too_large(is_sent) from None
        self._log_withheld(walk.withheld)
        serialised = serialise(sent)
        limit = self._limit(is_sent)
        if serialised.fits(limit) and not walk.has_stopped:
            if sent is kept and hint is None:
                return success(kept)
            return Result(True, kept, hint=hint, _view=None if sent is kept else self._view)
        if self._truncates and (result := truncated(serialised, int(limit), is_whole=not walk.has_stopped)):
            return result
        raise self.too_large(is_sent)

    def declared_part(self, data: Any) -> Any:
        """The value itself or, if some of it must stay home, the rest as JSON data."""
        sent = self._view(data)
        return data if sent is data else serialise(sent).data

    def _view(self, data: Any) -> Any:
        return Walk().visit(data, self.declared)[1]

    def _log_withheld(self, names: set[str]) -> None:
        if names <= self._logged_names or len(self._logged_names) > _MAX_LOGGED_NAMES:
            return
        listed = printable(clip(", ".join(sorted(names - self._logged_names)), 1_000))
        self._logged_names |= names
        advice = "To send them, declare them or wrap the type in pydantic's SerializeAsAny."
        name = self._reading.brief_spec.name
        logger.warning("tool %s: its return type does not declare %s, so they are not sent. %s", name, listed, advice)

    def too_large(self, is_sent: bool) -> ToolError:
        reason = f"result is longer than the limit of {self._limit(is_sent):,} characters."
        if self._reading.brief_spec.options.read_only:
            return ToolError(RESULT_TOO_LARGE, hint=f"The {reason} Ask for less.")
        hint = f"The tool ran and may have done its work, but its {reason} If it only reads, ask for less."
        return ToolError(RESULT_TOO_LARGE, hint=hint)
