"""What is particular to the Claude Agent SDK, which checks a call against the schema before we see it."""

from typing import Annotated

from pydantic import AfterValidator
from support import lenient, shop
from support.drivers import call, claude_agent_sdk

from schemagen.adapters.claude_agent_sdk import adapt


def even(number):
    if number % 2:
        raise ValueError("it must be even")
    return number


def test_what_a_schema_cannot_say_still_gets_our_hint():
    def halve(number: Annotated[int, AfterValidator(even)]):
        """Halve a number."""

    reply = call(claude_agent_sdk, lenient(halve), "halve", {"number": 3}).reply
    assert reply.is_error
    assert reply.text.startswith("INVALID_ARGUMENTS: ")
    assert "it must be even" in reply.text


def test_the_hints_are_carried():
    (adapted,) = adapt([shop.find_orders], inject={"user": "ada"})
    hints = adapted.annotations.model_dump(by_alias=True, exclude_none=True)
    assert hints == {"readOnlyHint": True, "destructiveHint": False}
