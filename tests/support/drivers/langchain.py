from base64 import b64decode

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool

from schemagen.adapters.langchain import adapt as adapt
from support.drivers import USER, Definition, Reply, Transcript

TITLE = "LangChain"
CONTEXT = "from langchain.tools import ToolRuntime as Context"
REQUEST = {"messages": [{"role": "user", "content": "Go."}]}
register = tool


def user_of(context):
    return context.context["user"]


class ScriptedModel(BaseChatModel):
    """Makes one call, and then stops."""

    call: dict
    definitions: dict = {}  # noqa: RUF012
    _llm_type = "scripted"

    def bind_tools(self, tools, **_options):
        for each in tools:
            function = convert_to_openai_tool(each)["function"]
            self.definitions[function["name"]] = Definition(function["description"], function["parameters"])
        return self

    def _generate(self, messages, *_stop, **_options):
        message = AIMessage("", tool_calls=[self.call])
        if isinstance(messages[-1], ToolMessage):
            message = AIMessage("Done.")
        return ChatResult(generations=[ChatGeneration(message=message)])


def scripted(name, arguments):
    return ScriptedModel(call={"name": name, "args": arguments, "id": "call_1"})


def reply_in(state):
    message = state["messages"][-2]
    images = [block for block in message.content_blocks if block["type"] == "image"]
    media = tuple((block["mime_type"], b64decode(block["base64"])) for block in images)
    return Reply(str(message.text), message.status == "error", media)


async def converse(tools, name, arguments):
    model = scripted(name, arguments)
    state = await create_agent(model, tools=tools).ainvoke(REQUEST, context={"user": USER})
    return Transcript(model.definitions, reply_in(state))
