"""What each service answers, for calls given as (id, name, arguments). Without calls, the model says "Done."."""

import json


def chat_reply(calls):
    def text(arguments):
        return arguments if isinstance(arguments, str) else json.dumps(arguments)

    written = [
        {"id": key, "type": "function", "function": {"name": name, "arguments": text(sent)}}
        for key, name, sent in calls
    ]
    message = {"role": "assistant", "tool_calls": written} if calls else {"role": "assistant", "content": "Done."}
    return {"choices": [{"index": 0, "message": message}], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}


def responses_reply(calls):
    items = [
        {"type": "function_call", "id": f"fc_{key}", "call_id": key, "name": name, "arguments": json.dumps(sent)}
        for key, name, sent in calls
    ]
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    return {"output": items or [message], "usage": {"input_tokens": 10, "output_tokens": 2}}


def anthropic_reply(calls):
    blocks = [{"type": "tool_use", "id": key, "name": name, "input": sent} for key, name, sent in calls]
    content = blocks or [{"type": "text", "text": "Done."}]
    return {
        "type": "message",
        "role": "assistant",
        "content": content,
        "usage": {"input_tokens": 10, "output_tokens": 2},
    }


def gemini_reply(calls):
    parts = [
        {"functionCall": {"id": key, "name": name, "args": sent}, "thoughtSignature": "c2ln"}
        for key, name, sent in calls
    ]
    return {"candidates": [{"content": {"role": "model", "parts": parts or [{"text": "Done."}]}}]}
