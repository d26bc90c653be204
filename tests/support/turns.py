"""Each provider's reply with one call, by why the turn ended."""

import json

ARGUMENTS = {"pattern": "*.tmp"}
TEXT = json.dumps(ARGUMENTS)


def chat_message(**fields):
    call = {"id": "c1", "type": "function", "function": {"name": "delete_files", "arguments": TEXT}}
    return {"role": "assistant", "tool_calls": [call]} | fields


def chat(reason, **fields):
    return {"choices": [{"index": 0, "finish_reason": reason, "message": chat_message(**fields)}]}


def responses(status, /, **fields):
    item = {"type": "function_call", "call_id": "c1", "name": "delete_files", "arguments": TEXT}
    return {"status": status, "output": [item | fields]}


def realtime(status):
    return {"type": "response.done", "response": responses(status)}


def messages(reason, **fields):
    block = {"type": "tool_use", "id": "c1", "name": "delete_files", "input": ARGUMENTS}
    return {"role": "assistant", "stop_reason": reason, "content": [block | fields]}


def gemini(reason, *, key="functionCall", **fields):
    call = {"id": "c1", "name": "delete_files", "args": ARGUMENTS} | fields
    return {"candidates": [{"finishReason": reason, "content": {"role": "model", "parts": [{key: call}]}}]}


def interaction(status):
    step = {"type": "function_call", "id": "c1", "name": "delete_files", "arguments": ARGUMENTS}
    return {"status": status, "steps": [step]}


def bedrock(reason, **fields):
    use = {"toolUseId": "c1", "name": "delete_files", "input": ARGUMENTS} | fields
    return {"stopReason": reason, "output": {"message": {"role": "assistant", "content": [{"toolUse": use}]}}}


def cohere(reason):
    return {"finish_reason": reason, "message": chat_message()}


def ollama(reason):
    calls = [{"id": "c1", "function": {"name": "delete_files", "arguments": ARGUMENTS}}]
    return {"done": True, "done_reason": reason, "message": chat_message(tool_calls=calls)}


LIVE = {"toolCall": {"functionCalls": [{"id": "c1", "name": "delete_files", "args": ARGUMENTS}]}}
