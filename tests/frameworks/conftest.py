"""These tests need the real frameworks. Their pins conflict, so CI picks each environment's tests with `-k`."""

import os

os.environ.update(
    AGNO_TELEMETRY="false",
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_TRACING_ENABLED="false",
    HF_HUB_OFFLINE="1",
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OTEL_SDK_DISABLED="true",
)
