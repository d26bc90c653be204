from pydantic_ai import Agent, BinaryContent, ModelResponse, TextPart, Tool, ToolCallPart, models
from pydantic_ai.models.function import FunctionModel

from schemagen.adapters.pydantic_ai import adapt as adapt
from support.drivers import USER, Definition, Reply, Transcript

TITLE = "pydantic-ai"
CONTEXT = "from pydantic_ai import RunContext\nContext = RunContext[str]"
register = Tool
models.ALLOW_MODEL_REQUESTS = False


def user_of(context):
    return context.deps


def own_image(data):
    return BinaryContent(data, media_type="image/png")


def scripted(name, arguments, definitions=None):
    def respond(messages, info):
        if definitions is not None:
            for tool in info.function_tools:
                definitions[tool.name] = Definition(tool.description, tool.parameters_json_schema)
        if len(messages) == 1:
            return ModelResponse([ToolCallPart(name, arguments, "call_1")])
        return ModelResponse([TextPart("Done.")])

    return FunctionModel(respond)


def reply_in(result):
    part = result.all_messages()[-2].parts[0]
    if part.outcome != "success":
        return Reply(str(part.content), is_error=True)
    media = tuple((file.media_type, file.data) for file in part.files)
    return Reply(part.model_response_str(), False, media)


async def converse(tools, name, arguments):
    definitions = {}
    result = await Agent(scripted(name, arguments, definitions), tools=tools).run("Go.", deps=USER)
    return Transcript(definitions, reply_in(result))
