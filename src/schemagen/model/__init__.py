"""Tools and findings as plain values: they compare, hash and go to JSON, and hold nothing of a running program."""

from schemagen.model.description import (
    ARGS,
    DO_NOT_USE,
    EXAMPLES,
    REQUIRABLE,
    SUMMARY,
    USE_FOR,
    Docstring,
    Entry,
    Example,
    Passage,
    Section,
    WrongExample,
    parse_require,
)
from schemagen.model.findings import DefinitionError, Finding, Severity, in_reading_order
from schemagen.model.places import Places, Span, Unresolved
from schemagen.model.problems import FileProblem, Problem, ToolProblem, UsageError, span_in
from schemagen.model.spec import Options, Origin, Output, Parameter, Schema, TextRefusal, ToolKey, ToolSpec
