"""One tool with everything that a framework might lose."""

import enum

from schemagen import Injected, tool

CALLS = []


class Status(enum.Enum):
    OPEN = "open"
    """Paid for, and not yet sent."""
    SENT = "sent"
    """With the carrier."""


@tool(read_only=True, destructive=False)
def find_orders(status: Status, user: Injected[str]) -> dict[str, str]:
    """List the customer's orders.

    Args:
        status: Which orders to list.

    Use for:
        - Questions about what was ordered.

    Do not use:
        - To cancel an order.

    Examples:
        "Which of my orders are on their way?" -> find_orders(status="sent")
    """
    CALLS.append(status)
    return {"user": user, "status": status.name}
