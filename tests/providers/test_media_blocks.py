"""Media in each provider's own block, held to that vendor's own types."""

import base64
import json

import botocore.validate
import cohere
import ollama
import pytest
from anthropic.types import ToolResultBlockParam
from google.genai import interactions
from google.genai import types as genai_types
from mcp import types as mcp_types
from mistralai.client.models import ToolMessage
from openai.types.chat import ChatCompletionToolMessageParam
from openai.types.realtime import RealtimeConversationItemFunctionCallOutput
from openai.types.responses.response_input_item import FunctionCallOutput
from pydantic import TypeAdapter
from support import lenient
from support.bedrock import converse_input
from support.turns import LIVE, bedrock, chat, gemini, interaction, messages, realtime, responses

from schemagen import Media

# Long enough that its Base64 could not be the name of a file, for which Ollama's client looks first.
PNG = Media(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 20, "image/png", name="chart.png")
PDF = Media(b"%PDF-1.7 \xff\xfe", "application/pdf", name="Q3  report.v2.pdf")
WAV = Media(b"RIFF\xfb\xff", "audio/wav")
CSV = Media("city\nHuế".encode(), "text/csv")
DATA = {"ok": True, "data": [{"count": 2}]}
NOTES = {
    PNG: "chart.png (image/png, 5,128 bytes)",
    PDF: "Q3  report.v2.pdf (application/pdf, 11 bytes)",
    WAV: "A file (audio/wav, 6 bytes)",
    CSV: "A file (text/csv, 10 bytes)",
}


def respond(provider, reply):
    def delete_files(pattern: str):
        return [{"count": 2}, PNG, PDF, WAV, CSV]

    (message,) = lenient(delete_files).respond(provider, reply)
    return message


def data_without(*left_out):
    notes = [f"{NOTES[media]} was left out: this API cannot show it to you." for media in left_out]
    return DATA | {"left_out": notes}


def encoded(media):
    return base64.b64encode(media.data).decode()


def url(media):
    return f"data:{media.media_type};base64,{encoded(media)}"


def test_anthropic():
    (block,) = respond("anthropic", messages("tool_use"))["content"]
    assert block["content"] == [
        {"type": "text", "text": json.dumps(data_without(WAV))},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": encoded(PNG)}},
        {
            "type": "document",
            "source": {"type": "base64", "media_type": "application/pdf", "data": encoded(PDF)},
            "title": PDF.name,
        },
        {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "city\nHuế"}},
    ]
    adapter = TypeAdapter(ToolResultBlockParam)
    assert list(adapter.validate_python(block)["content"]) == block["content"]


def test_openai_responses():
    item = respond("openai-responses", responses("completed"))
    assert item["output"] == [
        {"type": "input_text", "text": json.dumps(DATA)},
        {"type": "input_image", "image_url": url(PNG)},
        {"type": "input_file", "filename": PDF.name, "file_data": url(PDF)},
        {"type": "input_audio", "audio_url": url(WAV)},
        {"type": "input_file", "filename": "file.csv", "file_data": url(CSV)},
    ]
    assert FunctionCallOutput.model_validate(item).model_dump(exclude_none=True) == item


def test_gemini():
    content = genai_types.Content.model_validate(respond("gemini", gemini("STOP")))
    response = content.parts[0].function_response
    assert response.response == {"output": data_without(WAV)}
    assert [part.inline_data.data for part in response.parts] == [PNG.data, PDF.data, CSV.data]
    assert [part.inline_data.mime_type for part in response.parts] == ["image/png", "application/pdf", "text/plain"]


def test_gemini_live():
    response = genai_types.FunctionResponse.model_validate(respond("gemini-openapi", LIVE))
    assert response.response == {"output": data_without(*NOTES)}


def test_gemini_interactions():
    step = respond("gemini-interactions", interaction("requires_action"))
    kinds = {PNG: "image", PDF: "document", WAV: "audio", CSV: "document"}
    blocks = [{"type": kind, "mime_type": media.media_type, "data": encoded(media)} for media, kind in kinds.items()]
    assert step["result"] == [{"type": "text", "text": json.dumps(DATA)}, *blocks]
    parsed = interactions.FunctionResultStep.model_validate(step)
    names = ["TextContent", "ImageContent", "DocumentContent", "AudioContent", "DocumentContent"]
    assert [type(part).__name__ for part in parsed.result] == names


def test_bedrock():
    message = respond("bedrock", bedrock("tool_use"))
    assert message["content"][0]["toolResult"]["content"] == [
        {"text": json.dumps(data_without(WAV))},
        {"image": {"format": "png", "source": {"bytes": PNG.data}}},
        {"document": {"name": "Q3 report v2 pdf (c1-1)", "format": "pdf", "source": {"bytes": PDF.data}}},
        {"document": {"name": "document (c1-2)", "format": "csv", "source": {"bytes": CSV.data}}},
    ]
    request = {"modelId": "m", "messages": [message]}
    assert botocore.validate.ParamValidator().validate(request, converse_input()).generate_report() == ""


def test_mcp():
    request = {"id": 1, "method": "tools/call", "params": {"name": "delete_files", "arguments": {"pattern": "*"}}}
    result = respond("mcp", request)["result"]
    pdf = {"uri": "attachment:///Q3%20%20report.v2.pdf", "mimeType": "application/pdf", "blob": encoded(PDF)}
    assert result["content"] == [
        {"type": "text", "text": json.dumps(DATA)},
        {"type": "image", "data": encoded(PNG), "mimeType": "image/png"},
        {"type": "resource", "resource": pdf},
        {"type": "audio", "data": encoded(WAV), "mimeType": "audio/wav"},
        {
            "type": "resource",
            "resource": {"uri": "attachment:///file.csv", "mimeType": "text/csv", "text": CSV.data.decode()},
        },
    ]
    assert mcp_types.CallToolResult.model_validate(result).model_dump(by_alias=True, exclude_none=True) == result


def test_mistral():
    message = respond("mistral", chat("tool_calls"))
    assert message["content"] == [
        {"type": "text", "text": json.dumps(data_without(WAV, CSV))},
        {"type": "image_url", "image_url": url(PNG)},
        {"type": "document_url", "document_url": url(PDF), "document_name": PDF.name},
    ]
    chunks = ToolMessage.model_validate(message).content
    assert [type(chunk).__name__ for chunk in chunks] == ["TextChunk", "ImageURLChunk", "DocumentURLChunk"]


def test_ollama():
    message = respond("ollama", chat("stop"))
    assert json.loads(message["content"]) == data_without(PDF, WAV, CSV)
    assert [ollama.Image(value=image).model_dump() for image in message["images"]] == [encoded(PNG)]


@pytest.mark.parametrize(
    ("provider", "reply", "key", "vendor_type"),
    [
        ("openai", chat("tool_calls"), "content", ChatCompletionToolMessageParam),
        ("openai-realtime", realtime("completed"), "output", RealtimeConversationItemFunctionCallOutput),
        ("cohere", chat("tool_calls"), "content", cohere.ToolChatMessageV2),
        ("huggingface", chat("tool_calls"), "content", dict[str, str]),
    ],
)
def test_where_there_is_no_block_the_model_is_told(provider, reply, key, vendor_type):
    message = respond(provider, reply)
    assert json.loads(message[key]) == data_without(*NOTES)
    TypeAdapter(vendor_type).validate_python(message)


def test_a_jpeg_may_be_named_by_its_suffix():
    assert Media(b"", "image/JPG").media_type == "image/jpeg"


@pytest.mark.parametrize(
    ("provider", "reply", "media_types"),
    [
        ("gemini", gemini("STOP"), "video/mp4 application/zip image/gif image/svg+xml"),
        ("gemini-interactions", interaction("requires_action"), "application/zip image/svg+xml audio/midi"),
        ("openai-responses", responses("completed"), "audio/flac video/mp4 application/zip image/tiff"),
    ],
)
def test_a_type_that_the_provider_does_not_take_is_said_to_be_left_out(provider, reply, media_types):
    def delete_files(pattern: str):
        return [Media(b"bytes", media_type) for media_type in media_types.split()]

    sent = json.dumps(lenient(delete_files).respond(provider, reply))
    assert base64.b64encode(b"bytes").decode() not in sent
    for media_type in media_types.split():
        assert f"A file ({media_type}, 5 bytes) was left out" in sent
