"""Read the calls of a reply, and write the messages that answer them."""

from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any

from schemagen.providers._base import Provider, all_providers, get_provider
from schemagen.providers._messages import Answer, Turn, part

# A piece of a streamed message can have all the attributes of a whole one.
_CHUNK_CLASS_ENDINGS = ("Chunk", "Delta", "DeltaMessage")


def read_turn(provider: str | Provider, response: Any) -> Turn:
    """The calls to plain functions in a reply, each with the reason why it must not run, if there is one.

    Raises:
        TypeError: This is a stream, a chunk, an unknown shape, or holds calls in another provider's format.
    """
    provider = get_provider(provider)
    if isinstance(response, Iterator | AsyncIterator) or type(response).__name__.endswith(_CHUNK_CLASS_ENDINGS):
        raise _not_a_reply(provider, response)
    turn = provider.envelope.read_turn(response)
    if turn is None or not turn.calls:  # An empty list ends the caller's loop, so make sure that nothing was called.
        # Of providers that share a format, the one that has its layout is the best known.
        for other in sorted(all_providers(), key=lambda other: other.envelope.layout is None):
            other_turn = other.envelope.read_turn(response)
            if other_turn is not None and other_turn.calls:
                raise TypeError(f'the response holds calls in the format of "{other.name}", not of "{provider.name}"')
            turn = turn or other_turn
    if turn is None:
        raise _not_a_reply(provider, response)
    if turn.interruption is None:
        return turn
    return turn._replace(calls=[call._replace(interruption=turn.interruption) for call in turn.calls])


def _not_a_reply(provider: Provider, response: Any) -> TypeError:
    given = f"this {type(response).__name__}"
    if isinstance(event_type := part(response, "type", "object", "event_type"), str):
        given += f" ({event_type:.60})"
    return TypeError(
        f"expected {provider.name}'s whole response, as an SDK object or a dict, not {given}. "
        f"A stream or a chunk of one will not do. {provider.envelope.how_to_get_reply}"
    )


def write_results(provider: str | Provider, answers: Sequence[Answer]) -> list[Any]:
    """The messages that carry the results of a turn's calls. There are none for a turn without calls."""
    envelope = get_provider(provider).envelope
    return envelope.write_results(answers) if answers else []
