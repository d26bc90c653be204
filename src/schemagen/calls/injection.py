"""What a tool's caller gives beside the model's arguments: above all injected values, which may need closing."""

import contextlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager, AsyncExitStack, ExitStack
from types import MappingProxyType
from typing import Any, NamedTuple

from schemagen.calls.settings import ExceptionTypes
from schemagen.results.result import Result

Inject = Mapping[str, Any] | Callable[[Any], Any] | None
"""Values by name, or a function of a request's context that gives them.

The function may be plain or async, may return a context manager of either kind, or may be a generator that yields once.
"""


def source_for(inject: Inject, context: object) -> Any:
    """Ask `inject` about one request. The answer is a mapping, or something to await or enter for one."""
    if inject is None or isinstance(inject, Mapping):
        return inject or {}
    source = inject(context)
    if inspect.isgenerator(source):
        return contextlib.contextmanager(lambda: source)()
    if inspect.isasyncgen(source):
        return contextlib.asynccontextmanager(lambda: source)()
    return source


def needs_awaiting(source: object) -> bool:
    if isinstance(source, Mapping | AbstractContextManager):
        return False
    return inspect.isawaitable(source) or isinstance(source, AbstractAsyncContextManager)


def enter(source: Any, stack: ExitStack) -> Mapping[str, Any]:
    """Get the values from a mapping or a plain context manager, which the stack then closes."""
    if isinstance(source, AbstractContextManager):
        manager = source
        source = manager.__enter__()

        @stack.push
        def close(*error: Any) -> None:
            manager.__exit__(*error)  # It sees the tool's exception, to roll back, but cannot make the call a success.

    if not isinstance(source, Mapping):
        raise TypeError(f"inject must give a dict of values by parameter name, not a {type(source).__name__}")
    return source


async def enter_async(source: Any, stack: AsyncExitStack) -> Any:
    """Do the part that needs the event loop. What is left goes to `enter`, in the thread where the tool runs."""
    if inspect.isawaitable(source) and not isinstance(source, AbstractAsyncContextManager):
        source = await source
    if not isinstance(source, AbstractAsyncContextManager):
        return source
    values = await source.__aenter__()

    @stack.push_async_exit
    async def close(*error: Any) -> None:
        await source.__aexit__(*error)

    return values


class Request(NamedTuple):
    """The circumstances of one call. Toolsets, the MCP server and the adapters each describe theirs with one."""

    inject: Inject = None
    context: Any = None
    """What `inject` is called with, if it is a function."""
    supplied: Mapping[str, Any] = MappingProxyType({})
    """Injected values that a framework supplies, such as its context. Those of `inject` come first."""
    reraise: ExceptionTypes = ()
    """Exceptions that pass through to the caller, whatever the tool's settings say."""
    function: Callable[..., Any] | None = None
    """What to call in place of the tool's function. It may return an awaitable although the tool is sync."""
    own_result: Callable[[Any], Result | None] = lambda _returned: None
    """Makes the result for a value that the caller writes itself, and gives None for any other."""
    is_sent: bool = True
    """Whether the result goes to a model or a client, so that its size is limited even if no limit was set."""
    use_threads: bool = True
    """Whether an awaited sync tool runs in a thread."""
    is_served: bool = False
    """Whether a server takes the call, so that even a `KeyboardInterrupt` from the tool fails only the call."""
