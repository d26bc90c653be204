"""What the caller of a tool gives, beside the model's arguments."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from schemagen.calls.injection import Inject
from schemagen.calls.settings import ExceptionTypes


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
    passes_through: Callable[[Any], bool] | None = None
    """Whether the caller wants a result as the tool returned it, neither converted nor checked."""
    is_sent: bool = True
    """Whether the result goes to a model or a client, so that its size is limited even if no limit was set."""
    use_threads: bool = True
    """Whether an awaited sync tool runs in a thread."""
    is_served: bool = False
    """Whether a server takes the call, so that even a `KeyboardInterrupt` from the tool fails only the call."""
