"""The roles of sections, beside the five that a tool can be required to have."""

from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, USE_FOR

ATTRIBUTES = "attributes"
REFERENCE = "reference"
"""A standard section that guides nobody, such as Returns. It ends the section before it."""
REMARK = "remark"
"""A section whose sentences may hold guidance, such as Notes."""

GUIDANCE = (USE_FOR, DO_NOT_USE, EXAMPLES)
TITLES = {USE_FOR: "Use for", DO_NOT_USE: "Do not use", EXAMPLES: "Examples", ARGS: "Args"}
"""The headings that messages and placeholders use."""
