"""Our guards stay on a framework's own tool."""

import asyncio
import json
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel, WrapSerializer
from support.drivers import USER, call

from schemagen import Injected, Media, ToolError, Toolset

pytestmark = pytest.mark.parametrize(
    "framework", ["fastmcp", "langchain", "pydantic_ai", "openai_agents", "strands", "google_adk"], indirect=True
)


def reply(framework, function, arguments, *, inject=None, **settings):
    tools = Toolset([framework.register(function)], require=(), **settings)
    return call(framework, tools, function.__name__, arguments, inject=inject).reply


def check_word(word):
    if word == "crash":
        raise ConnectionError("password=hunter2")
    if word == "rude":
        raise ValueError("be polite")
    return word


async def say(word: Annotated[str, AfterValidator(check_word)], times: int = 1) -> str:
    """Say a word."""
    if word == "wait":
        await asyncio.sleep(60)
    errors = {"fail": RuntimeError("password=hunter2"), "lost": LookupError("No such word.")}
    if word in errors:
        raise errors[word]
    return word * times


@pytest.mark.parametrize(
    ("arguments", "settings", "text"),
    [
        ({"word": "fail"}, {}, "INTERNAL_ERROR: say failed unexpectedly. Do not repeat the call; tell the user."),
        ({"word": "crash"}, {}, "INTERNAL_ERROR: say failed unexpectedly. Do not repeat the call; tell the user."),
        ({"word": "rude"}, {}, "INVALID_ARGUMENTS: word: Value error, be polite."),
        ({"word": "lost"}, {"errors": {LookupError: "NOT_FOUND"}}, "NOT_FOUND: No such word."),
        ({"word": "wait"}, {"timeout": 0.05}, "TIMEOUT: "),
        ({"word": "a", "times": 500}, {"max_result_size": 100}, "RESULT_TOO_LARGE: "),
        ({"word": "a", "times": "2"}, {}, "INVALID_ARGUMENTS: times: "),
        ({"word": "a", "times": "2"}, {"coerce": True}, "aa"),
    ],
)
def test_the_sets_settings_apply(framework, arguments, settings, text):
    assert reply(framework, say, arguments, **settings).text.startswith(text)


def test_inject_may_refuse_a_call(framework):
    def signed_in(context):
        raise ToolError("SIGNED_OUT", hint=f"Ask {framework.user_of(context)} to sign in.")

    assert reply(framework, say, {"word": "a"}, inject=signed_in).text == f"SIGNED_OUT: Ask {USER} to sign in."


def test_an_injected_parameter_is_filled_and_cannot_be_set(framework):
    def greet(word: str, user: Injected[str]) -> str:
        """Greet."""
        return f"{word} {user}"

    def inject(context):
        return {"user": framework.user_of(context)}

    assert reply(framework, greet, {"word": "Hi"}, inject=inject).text == f"Hi {USER}"
    assert reply(framework, greet, {"word": "Hi", "user": "eve"}, inject=inject).text.startswith("INVALID_ARGUMENTS: ")


class User(BaseModel):
    name: str


class StoredUser(User):
    password_hash: str


def test_a_subclasss_fields_stay_home(framework):
    def who() -> User:
        """Say who asks."""
        return StoredUser(name="kim", password_hash="hunter2")

    assert json.loads(reply(framework, who, {}).text) == {"name": "kim"}


def test_a_serialiser_applies_once(framework):
    def price() -> Annotated[str, WrapSerializer(lambda text, handle: f"${handle(text)}")]:
        """Give the price."""
        return "5"

    assert reply(framework, price, {}).text == "$5"


def test_media_are_attached(framework):
    def chart():
        """Draw."""
        return Media(b"\x89PNG", "image/png")

    assert reply(framework, chart, {}).media == (("image/png", b"\x89PNG"),)
