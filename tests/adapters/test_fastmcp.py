"""What is particular to FastMCP: tokens, dependencies, and the protocol's results."""

import asyncio
import contextlib

import pytest
from fastmcp import Client, Context, FastMCP
from fastmcp.dependencies import CurrentContext, CurrentFastMCP, Depends, Progress, Shared
from fastmcp.exceptions import ToolError
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier
from fastmcp.server.dependencies import get_access_token
from fastmcp.tools import Tool, ToolResult
from fastmcp.utilities import tests as testing
from fastmcp.utilities.types import Image
from mcp import types
from pydantic import BaseModel
from support import lenient, shop

from schemagen import Injected, Media, Toolset, tool
from schemagen.adapters.fastmcp import adapt

needs_4 = pytest.mark.skipif(not hasattr(testing, "asgi_server"), reason="the test uses what FastMCP 4 added")


class Score(BaseModel):
    result: int


def ask(tools, name, arguments=None):
    """The listed tools by name, and the result of one call."""

    async def session():
        async with Client(FastMCP("shop", tools=tools)) as client:
            listed = {each.name: each for each in await client.list_tools()}
            return listed, await client.call_tool(name, arguments, raise_on_error=False)

    return asyncio.run(session())


@needs_4
@pytest.mark.parametrize("is_async", [True, False])
def test_two_clients_at_once_each_get_their_own_user(is_async):
    events = []
    both_are_in = asyncio.Barrier(2)

    @contextlib.asynccontextmanager
    async def session(_context):
        user = get_access_token().client_id
        events.append(f"open {user}")
        try:
            await both_are_in.wait()
            yield {"user": user}
        finally:
            events.append(f"close {user}")

    def who(user: Injected[str]) -> str:
        """Say who asks."""
        return f"{user} {get_access_token().client_id}"

    @tool(name="who", description="Say who asks.")
    async def who_async(user: Injected[str]) -> str:
        return who(user)

    tokens = {"token-a": {"client_id": "ada"}, "token-b": {"client_id": "bob"}}
    function = {True: who_async, False: who}[is_async]
    server = FastMCP("shop", auth=StaticTokenVerifier(tokens), tools=adapt(lenient(function), inject=session))

    async def call_as(running, token):
        async with running.client(auth=token) as client:
            return (await client.call_tool("who", timeout=20)).data

    async def both():
        async with testing.asgi_server(server) as running:
            return await asyncio.gather(call_as(running, "token-a"), call_as(running, "token-b"))

    assert asyncio.run(both()) == ["ada ada", "bob bob"]
    assert sorted(events[:2]) == ["open ada", "open bob"]
    assert sorted(events[2:]) == ["close ada", "close bob"]


def test_the_name_hints_and_extra_keys_are_served():
    @tool(name="wipe", title="Wipe it", destructive=True, extra={"mcp": {"_meta": {"team": "ops"}}})
    def remove():
        """Remove everything."""

    listed, _ = ask(adapt(lenient(remove)), "wipe")
    assert listed["wipe"].title == "Wipe it"
    assert listed["wipe"].annotations.model_dump(by_alias=True, exclude_none=True) == {"destructiveHint": True}
    assert listed["wipe"].meta["team"] == "ops"


@pytest.mark.parametrize(
    ("annotation", "value"),
    [(Score, Score(result=3)), (int, 3), (str, "three"), (list[int], [3]), (dict[str, int], {"result": 3})],
    ids=str,
)
def test_a_client_gets_what_it_got_from_fastmcps_own_tool(annotation, value):
    def fetch() -> annotation:
        """Fetch it."""
        return value

    _, ours = ask(adapt(lenient(fetch)), "fetch")
    _, theirs = ask([Tool.from_function(fetch)], "fetch")
    assert ours.structured_content == theirs.structured_content
    assert ours.content[0].text.replace(" ", "") == theirs.content[0].text
    assert isinstance(ours.data, int | str | list) == isinstance(theirs.data, int | str | list)


def test_fastmcps_own_results_and_errors_are_kept():
    def detailed() -> ToolResult:
        """Give details."""
        return ToolResult(content="Three.", structured_content={"count": 3}, meta={"cached": True})

    def picture() -> Image:
        """Draw."""
        return Image(data=b"png", format="png")

    def report():
        """Write a report."""
        return Media(b"%PDF", "application/pdf", name="report.pdf")

    def refuse():
        """Refuse."""
        raise ToolError("Not today.")

    tools = adapt(lenient(detailed, picture, report, refuse))
    _, result = ask(tools, "detailed")
    assert result.structured_content == {"count": 3}
    assert result.meta["cached"] is True
    assert [block.type for block in ask(tools, "picture")[1].content] == ["image"]
    assert [block.type for block in ask(tools, "report")[1].content] == ["resource"]
    assert ask(tools, "refuse")[1].content[0].text == "Not today."


def test_a_dependency_is_opened_and_sees_the_tools_failure():
    events = []

    @contextlib.asynccontextmanager
    async def transaction():
        try:
            yield "db"
            events.append("commit")
        except ToolError:
            events.append("rollback")
            raise

    def save(fail: bool, user: Injected[str], db: str = Depends(transaction)) -> str:
        """Save."""
        if fail:
            raise ToolError("No.")
        return f"{user} {db}"

    tools = adapt(lenient(save), inject={"user": "ada"})
    assert ask(tools, "save", {"fail": False})[1].data == "ada db"
    assert ask(tools, "save", {"fail": True})[1].is_error
    assert events == ["commit", "rollback"]


def test_fastmcps_own_dependencies_are_resolved():
    async def name(
        context=CurrentContext(),  # noqa: B008
        server=CurrentFastMCP(),  # noqa: B008
        progress=Progress(),  # noqa: B008
        pool=Shared(lambda: "pool"),  # noqa: B008
    ) -> str:
        """Name the server."""
        await progress.set_total(1)
        return f"{context.fastmcp.name} {server.name} {pool}"

    assert ask(adapt(lenient(name)), "name")[1].data == "shop shop pool"


def test_a_tool_that_fastmcp_guarded_stays_guarded():
    @FastMCP("old").tool(auth=lambda _context: False, tags={"admin"})
    def secret():
        """Tell a secret."""

    tools = [*adapt(lenient(secret)), *adapt([shop.find_orders], inject={"user": "ada"})]
    listed, result = ask(tools, "secret")
    assert list(listed) == ["find_orders"]
    assert result.is_error
    assert tools[0].tags == {"admin"}


def test_the_options_of_fastmcps_decorator_are_kept():
    @FastMCP("old").tool(name="pause", timeout=0.01, annotations={"title": "Pause", "idempotentHint": True})
    @tool(read_only=True)
    async def wait():
        """Wait."""
        await asyncio.sleep(60)

    listed, result = ask(adapt(lenient(wait)), "pause")
    hints = listed["pause"].annotations.model_dump(by_alias=True, exclude_none=True)
    assert hints == {"title": "Pause", "readOnlyHint": True, "idempotentHint": True}
    assert result.content[0].text == "Error calling tool 'pause': Tool 'pause' execution timed out after 0.01s"


@needs_4
def test_a_mounted_tool_asks_the_user_and_reports_progress():
    async def confirm(context: Context) -> str:
        """Ask the user."""
        await context.report_progress(1, 2)
        return (await context.elicit("Which colour?", response_type=str)).data

    async def answer(*_question):
        return {"value": "green"}

    async def note_progress(done, total, _message):
        progress.append((done, total))

    async def session():
        async with Client(server, mode="legacy", elicitation_handler=answer, progress_handler=note_progress) as client:
            return await client.call_tool("paint_confirm")

    progress = []
    server = FastMCP("shop")
    server.mount(FastMCP("inner", tools=adapt(lenient(confirm))), namespace="paint")
    assert asyncio.run(session()).data == "green"
    assert progress == [(1, 2)]


@needs_4
def test_a_tool_may_ask_for_input_by_its_result():
    def confirm(context: Context) -> str | types.InputRequiredResult:
        """Ask the user."""
        if context.input_responses:
            return context.input_responses["sure"].action
        question = types.ElicitRequestFormParams(message="Sure?", requested_schema={"type": "object", "properties": {}})
        return types.InputRequiredResult(input_requests={"sure": types.ElicitRequest(params=question)})

    async def agree(*_question):
        return {}

    async def session():
        async with Client(FastMCP("shop", tools=adapt(lenient(confirm))), elicitation_handler=agree) as client:
            return await client.call_tool("confirm")

    assert asyncio.run(session()).data == "accept"


def test_a_result_of_the_wrong_type_fails_like_any_other_call():
    def count_orders() -> int:
        return "many"

    _, result = ask(adapt(lenient(count_orders)), "count_orders")
    assert result.is_error
    assert result.content[0].text == (
        "INTERNAL_ERROR: count_orders ran, but its result does not fit its declared type. Tell the user; do not retry."
    )


@pytest.mark.parametrize(("size", "start"), [(10, "xxx"), (500, "RESULT_TOO_LARGE: ")])
def test_the_size_limit_applies_to_fastmcps_own_results(size, start):
    def read():
        """Read."""
        return [types.TextContent(type="text", text="x" * size)]

    tools = adapt(Toolset([Tool.from_function(read)], require=(), max_result_size=100))
    assert ask(tools, "read")[1].content[0].text.startswith(start)
