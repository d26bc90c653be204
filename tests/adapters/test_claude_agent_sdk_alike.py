"""A tool of the Claude Agent SDK behaves alike, bare and adapted, but for the text, the schemas and our guards."""

import asyncio
import dataclasses

import claude_agent_sdk as claude
import pytest
from support import lenient
from support.drivers import (
    alike,
    claude_agent_sdk,
)


@pytest.mark.parametrize("is_error", [False, True])
def test_claude_agent_sdk(is_error):
    def make(log):
        @claude.tool("deploy", "Deploy.", {"env": str})
        async def deploy(arguments):
            log.append(arguments)
            return {"content": [{"type": "text", "text": "Said."}], "is_error": is_error}

        return deploy

    async def observe(tool):
        return (await claude_agent_sdk.converse([tool], "deploy", {"env": "dev"})).reply

    assert alike(claude_agent_sdk, observe, make=make) == (("Said.", is_error, ()), [{"env": "dev"}])


def test_no_field_is_lost():
    hints = claude.ToolAnnotations(readOnlyHint=True, maxResultSizeChars=9)
    tool = claude.SdkMcpTool("wait", "Wait.", {}, asyncio.sleep, hints)
    (adapted,) = claude_agent_sdk.adapt(lenient(tool))
    changed = {
        field.name for field in dataclasses.fields(tool) if getattr(tool, field.name) != getattr(adapted, field.name)
    }
    assert changed == {"input_schema", "handler"}
