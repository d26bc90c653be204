"""What the caller of a tool gives, beside the model's arguments."""

from collections.abc import Mapping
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
    passthrough_types: tuple[type, ...] = ()
    """Types of result that the caller wants as the tool returned them, neither converted nor checked."""
    is_sent: bool = True
    """Whether the result goes to a model or a client, so that its size is limited even if no limit was set."""
    use_threads: bool = True
    """Whether an awaited sync tool runs in a thread."""
    is_served: bool = False
    """Whether a server takes the call, so that even a `KeyboardInterrupt` from the tool fails only the call."""
