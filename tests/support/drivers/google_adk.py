import json

from google.adk.agents import Agent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.tools import FunctionTool
from google.genai import types

from schemagen.adapters.google_adk import adapt as adapt
from support.drivers import USER, Definition, Reply, Transcript

TITLE = "Google ADK"
CONTEXT = "from google.adk.tools import ToolContext as Context"
register = FunctionTool


def user_of(context):
    return context.user_id


def own_image(data):
    return types.Part.from_bytes(data=data, mime_type="image/png")


class ScriptedModel(BaseLlm):
    """Makes one call, and then stops."""

    call: types.FunctionCall
    definitions: dict = {}  # noqa: RUF012
    reply: Reply | None = None

    async def generate_content_async(self, llm_request, stream=False):
        for declared in llm_request.config.tools[0].function_declarations:
            self.definitions[declared.name] = Definition(declared.description, declared.parameters_json_schema)
        part = types.Part(function_call=self.call)
        if response := llm_request.contents[-1].parts[0].function_response:
            self.reply = reply_of(response)
            part = types.Part(text="Done.")
        yield LlmResponse(content=types.Content(role="model", parts=[part]))


def scripted(name, arguments):
    return ScriptedModel(model="scripted", call=types.FunctionCall(name=name, args=arguments))


def reply_of(function_response):
    """ADK sends an object, so any other value stands under "result"."""
    response = function_response.response
    value = response.get("result", response)
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False)
    media = tuple((part.inline_data.mime_type, part.inline_data.data) for part in function_response.parts or ())
    return Reply(response.get("error", value), "error" in response, media)


async def converse(tools, name, arguments):
    model = scripted(name, arguments)
    runner = InMemoryRunner(Agent(name="shop", model=model, tools=tools))
    await runner.run_debug("Go.", user_id=USER, quiet=True)
    return Transcript(model.definitions, model.reply)
