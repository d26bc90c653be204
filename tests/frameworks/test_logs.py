"""`trace` on the logs that LangChain and pydantic-ai write of one scripted conversation."""

import json
from typing import Literal

import pytest
from pydantic_core import to_jsonable_python
from support.logs import EXPECTED, REQUEST, SCRIPT, TOOLS, as_lines, outline


@pytest.fixture
def tracing(project, monkeypatch):
    """A provider of tracers, and a function that gives its spans as OTLP JSON, each in a batch of its own."""
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    project.write("tools.py", TOOLS)
    monkeypatch.delenv("OTEL_SDK_DISABLED")
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))

    def logs():
        spans = exporter.get_finished_spans()
        whole = json.dumps(MessageToDict(encode_spans(spans), use_integers_for_enums=True))
        return [whole, as_lines(MessageToDict(encode_spans([span])) for span in spans)]

    return provider, logs


def find_orders(customer: str, status: Literal["open", "shipped"] = "open") -> list[int]:
    """List one customer's orders."""
    return [1042]


def cancel_order(number: int) -> None:
    """Cancel an order."""


def outlines(project, logs):
    return [outline(project, project.write("agent.json", log)) for log in logs]


def test_pydantic_ai(project, tracing):
    from pydantic_ai import Agent, ModelResponse, ModelRetry, TextPart, ToolCallPart
    from pydantic_ai.capabilities import Instrumentation
    from pydantic_ai.models.function import FunctionModel
    from pydantic_ai.models.instrumented import InstrumentationSettings

    def get_order(number: int) -> str:
        raise ModelRetry("No such order.")

    provider, span_logs = tracing
    parts = iter([*(ToolCallPart(name, arguments) for name, arguments, _ in SCRIPT), TextPart("Order 1042.")])
    agent = Agent(
        FunctionModel(lambda _messages, _info: ModelResponse([next(parts)])),
        tools=[find_orders, get_order, cancel_order],
        retries=5,
        capabilities=[Instrumentation(InstrumentationSettings(tracer_provider=provider))],
    )
    saved = agent.run_sync(REQUEST).all_messages_json()
    assert outlines(project, [saved, *span_logs()]) == [EXPECTED] * 3


def test_langchain(project, tracing):
    from langchain.agents import create_agent
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.load import dumps
    from langchain_core.messages import AIMessage, messages_to_dict
    from langchain_core.tools import StructuredTool, ToolException
    from langchain_core.tracers import LangChainTracer
    from openinference.instrumentation.langchain import LangChainInstrumentor

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, _tools, **_options):
            return self

    def get_order(number: int) -> str:
        """Get one order."""
        raise ToolException("No such order.")

    class Uploads:
        """Keeps the runs that LangSmith's client would send."""

        def __init__(self):
            self.runs = {}

        def create_run(self, **run):
            self.runs[run["id"]] = run

        def update_run(self, run_id, **run):
            self.runs[run_id] |= {key: value for key, value in run.items() if value is not None}

    provider, span_logs = tracing
    uploads = Uploads()
    calls = [{"name": name, "args": sent, "id": f"call_{index}"} for index, (name, sent, _) in enumerate(SCRIPT)]
    model = Scripted(messages=iter([*(AIMessage("", tool_calls=[call]) for call in calls), AIMessage("Order 1042.")]))
    tools = [find_orders, StructuredTool.from_function(get_order, handle_tool_error=True), cancel_order]
    LangChainInstrumentor().instrument(tracer_provider=provider)
    try:
        config = {"callbacks": [LangChainTracer(client=uploads)]}
        messages = create_agent(model, tools).invoke({"messages": [("user", REQUEST)]}, config)["messages"]
    finally:
        LangChainInstrumentor().uninstrument()
    saved = [dumps(messages), json.dumps(messages_to_dict(messages)), as_lines(one.model_dump() for one in messages)]
    runs = [to_jsonable_python(run, fallback=str) for run in uploads.runs.values()]
    assert outlines(project, [*saved, *span_logs(), as_lines(runs), as_lines(runs[::-1])]) == [EXPECTED] * 7
