"""These tests need all seven frameworks, so they run only when asked for: `pytest tests/adapters`."""

import importlib
import os

import pytest

# Set before any framework is imported, so that none reports to its maker or looks for updates.
os.environ |= {
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_SHOW_SERVER_BANNER": "false",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "PYDANTIC_AI_NO_BANNER": "1",
}

FRAMEWORKS = ["fastmcp", "langchain", "pydantic_ai", "openai_agents", "strands", "google_adk", "claude_agent_sdk"]


@pytest.fixture(params=FRAMEWORKS)
def framework(request):
    """The module of `support.drivers` for one framework."""
    return importlib.import_module(f"support.drivers.{request.param}")


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def refuse(_socket, address):
        pytest.fail(f"a test tried to connect to {address}")

    monkeypatch.setattr("socket.socket.connect", refuse)
    monkeypatch.setattr("socket.socket.connect_ex", refuse)
