from base64 import b64decode, b64encode

from agents import Agent, Runner, ToolOutputImage, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from schemagen.adapters.openai_agents import adapt as adapt
from support.drivers import USER, Definition, Reply, Transcript

TITLE = "OpenAI Agents"
CONTEXT = "from agents import RunContextWrapper\nContext = RunContextWrapper[str]"
register = function_tool


def user_of(context):
    return context.context


def own_image(data):
    return ToolOutputImage(image_url=f"data:image/png;base64,{b64encode(data).decode()}")


def scripted(name, arguments):
    return ScriptedModel([[function_call(name, arguments, call_id="call_1")], [assistant_message("Done.")]])


def reply_to(model):
    output = model.calls[-1].input[-1]["output"]
    if isinstance(output, str):
        return Reply(output, is_error=None)
    text = "\n".join(part["text"] for part in output if part["type"] == "input_text")
    urls = [part["image_url"].removeprefix("data:") for part in output if part["type"] == "input_image"]
    media = tuple((url.partition(";")[0], b64decode(url.partition(",")[2])) for url in urls)
    return Reply(text, None, media)


async def converse(tools, name, arguments):
    model = scripted(name, arguments)
    await Runner.run(Agent("shop", model=model, tools=tools), "Go.", context=USER)
    definitions = {tool.name: Definition(tool.description, tool.params_json_schema) for tool in model.calls[0].tools}
    return Transcript(definitions, reply_to(model))
