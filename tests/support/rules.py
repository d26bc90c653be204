"""Run one rule on a piece of source."""

from support import IMPORTS

SETTINGS = {
    "missing-section": "sections.Permissions.required = true",
    "provider-limit": 'providers = ["anthropic-strict"]',
    "schema-refused": 'providers = ["openai"]',
    "long-description": "max-description-length = 60",
    "too-many-tools": "max-tools = 2",
    "token-budget": "token-budget = 60",
}
PREAMBLE = f"{IMPORTS}from fastmcp import FastMCP\n"


def reported(project, rule, source):
    """One rule's findings on some source, each as "line:column message"."""
    project.write("tools.py", PREAMBLE + source)
    project.write("pyproject.toml", f"[tool.schemagen]\n{SETTINGS.get(rule, '')}")
    selection = [] if rule == "unused-ignore" else [f"--select={rule}"]
    findings = project.run("check", "--output-format=json", *selection).json()
    skipped_lines = PREAMBLE.count("\n")
    return [
        f"{finding['line'] - skipped_lines}:{finding['column']} {finding['message']}"
        for finding in findings
        if finding["rule"] == rule
    ]
