"""How each framework registers a tool, and which of a docstring's lines it sends to the model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Delivery:
    """A framework sends a docstring until a line matches `stop`, and again from a line that matches `resume`."""

    stop: str
    resume: str | None = None

    def dropped_lines(self, lines: Sequence[str]) -> set[int]:
        stop = re.compile(self.stop)
        dropped = set()
        dropping = False
        for index, line in enumerate(lines):
            context = "\n".join(lines[index : index + 2])
            if stop.match(context):
                dropping = True
            elif self.resume and re.match(self.resume, line):
                dropping = False
            if dropping:
                dropped.add(index)
        return dropped


@dataclass(frozen=True)
class Framework:
    name: str
    packages: tuple[str, ...]
    functions: tuple[str, ...] = ()
    """The package's own decorators and registration functions, by the end of their dotted names."""
    methods: tuple[str, ...] = ()
    """The methods of a server or agent object that register a tool."""
    listers: tuple[str, ...] = ()
    """The package's callables that take plain functions as `tools=[...]`."""
    name_keywords: tuple[str, ...] = ("name",)
    description_keywords: tuple[str, ...] = ("description",)
    injected_names: tuple[str, ...] = ()
    injected_if_untyped: tuple[str, ...] = ()
    delivery: Delivery | None = None
    """None when the whole docstring is sent."""
    delivery_switch: tuple[str, bool] | None = None
    """The keyword that turns `delivery` on, and its default. With it off, the whole docstring is sent."""


_BLOCK = r":\n +\S"
_UNDERLINE = r"\n *-{3,}"
_SPHINX = r":(?:param|type|arg|key|returns?|rtype|raises?)\b"
_STANDARD = r"(?i:(?:keyword |other )?(?:args|arguments|params|parameters)|returns|yields|raises|attributes|examples)"
_REMARKS = r"(?i:example|notes?|warnings?|important|tip|hint|caution|attention|todo|see also|references|return|raise)"

SCHEMAGEN = Framework("schemagen", ("schemagen",), functions=("tool",), listers=("Toolset",))
CUSTOM = Framework("your decorator", ())
UNKNOWN_SERVER = Framework("your server", (), methods=("tool", "add_tool", "tool_plain"))

FRAMEWORKS = (
    SCHEMAGEN,
    Framework(
        "FastMCP",
        ("fastmcp",),
        functions=("tool", "Tool.from_function", "FunctionTool.from_function"),
        methods=("tool", "add_tool"),
        listers=("FastMCP",),
        delivery=Delivery(rf"(?:{_STANDARD}|{_REMARKS}){_BLOCK}|{_STANDARD}{_UNDERLINE}|{_SPHINX}", None),
    ),
    Framework("the MCP SDK", ("mcp",), functions=("Tool.from_function",), methods=("tool", "add_tool")),
    Framework(
        "LangChain",
        ("langchain", "langchain_core", "langgraph"),
        functions=("tool", "Tool.from_function", "StructuredTool.from_function", "Tool", "StructuredTool"),
        listers=("create_agent", "create_react_agent", "ToolNode"),
        name_keywords=("name", "name_or_callable"),
        injected_names=("callbacks", "run_manager"),
        delivery=Delivery(r"Args:|Returns:|Example:"),
        delivery_switch=("parse_docstring", False),
    ),
    Framework(
        "pydantic-ai",
        ("pydantic_ai",),
        functions=("Tool",),
        methods=("tool", "tool_plain", "add_function"),
        listers=("Agent", "FunctionToolset"),
        injected_if_untyped=("ctx", "context"),
        delivery=Delivery(rf"(?i:examples){_BLOCK}|Examples{_UNDERLINE}|{_SPHINX}", r"(?![-\s])(?:#|\*\*|.*:$)"),
    ),
    Framework(
        "OpenAI Agents",
        ("agents",),
        functions=("function_tool", "decorators.tool"),
        name_keywords=("name_override",),
        description_keywords=("description_override",),
        delivery=Delivery(rf"\w[\w -]*:(?: .*)?\n +\S|\w.*{_UNDERLINE}|{_SPHINX}"),
    ),
    Framework(
        "Strands",
        ("strands",),
        functions=("tool",),
        injected_names=("agent",),
        injected_if_untyped=("tool_context",),
        delivery=Delivery(
            r"(?i) *(?:args|arguments|parameters|params?):",
            r"(?i) *(?:returns?|yields?|raises?|except|exceptions|examples?|notes?|see ?also|references|ref):",
        ),
    ),
    Framework("smolagents", ("smolagents",), functions=("tool",), delivery=Delivery(r" *(?:Args|Returns|Raises):")),
    Framework(
        "the Anthropic SDK",
        ("anthropic",),
        functions=("beta_tool", "beta_async_tool"),
        delivery=Delivery(rf"(?:{_STANDARD}|Example|Notes?){_BLOCK}|{_STANDARD}{_UNDERLINE}|{_SPHINX}"),
    ),
)

FRAMEWORK_PACKAGES = {package: framework for framework in FRAMEWORKS for package in framework.packages} | {
    # FastMCP's dependency injection lives in these.
    "uncalled_for": FRAMEWORKS[1],
    "docket": FRAMEWORKS[1],
}
INJECTED_TYPES = frozenset(
    {
        *("Context", "RunContext", "RunContextWrapper", "ToolContext", "ToolRuntime", "RunnableConfig"),
        *("InjectedToolArg", "InjectedToolCallId", "InjectedState", "InjectedStore"),
        *("CallbackManagerForToolRun", "AsyncCallbackManagerForToolRun"),
    }
)
INJECTED_DEFAULTS = frozenset(
    {
        *("Depends", "Dependency", "Progress", "TokenClaim"),
        *("CurrentContext", "CurrentFastMCP", "CurrentRequest", "CurrentHeaders", "CurrentAccessToken"),
    }
)
