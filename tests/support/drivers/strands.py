import json

from strands import Agent, tool
from strands.models import Model

from schemagen.adapters.strands import adapt as adapt
from support.drivers import USER, Definition, Reply, Transcript

TITLE = "Strands"
CONTEXT = "from strands import ToolContext as Context"
register = tool


def user_of(context):
    """`inject` gets the invocation state, and a parameter a `ToolContext` that holds it."""
    return getattr(context, "invocation_state", context)["user"]


class ScriptedModel(Model):
    """Makes one call, and then stops."""

    def __init__(self, name, arguments):
        self.name = name
        self.arguments = arguments
        self.definitions = {}
        self.reply = None

    def get_config(self):
        return {}

    update_config = structured_output = None

    async def stream(self, messages, tool_specs=None, *_prompt, **_options):
        for spec in tool_specs:
            self.definitions[spec["name"]] = Definition(spec["description"], spec["inputSchema"]["json"])
        yield {"messageStart": {"role": "assistant"}}
        if len(messages) == 1:
            yield {"contentBlockStart": {"start": {"toolUse": {"toolUseId": "call_1", "name": self.name}}}}
            yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(self.arguments)}}}}
            stop_reason = "tool_use"
        else:
            self.reply = reply_of(messages[-1]["content"][0]["toolResult"])
            yield {"contentBlockDelta": {"delta": {"text": "Done."}}}
            stop_reason = "end_turn"
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": stop_reason}}


scripted = ScriptedModel


def reply_of(result):
    text = "\n".join(block["text"] for block in result["content"] if "text" in block)
    images = [block["image"] for block in result["content"] if "image" in block]
    media = tuple((f"image/{image['format']}", image["source"]["bytes"]) for image in images)
    return Reply(text, result["status"] == "error", media)


async def converse(tools, name, arguments):
    model = scripted(name, arguments)
    await Agent(model=model, tools=tools, callback_handler=None).invoke_async("Go.", invocation_state={"user": USER})
    return Transcript(model.definitions, model.reply)
