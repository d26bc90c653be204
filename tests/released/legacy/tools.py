import enum
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from warehouse import Shelf

from schemagen import tool


@dataclass
class Category:
    name: str
    children: "list[Category]"


class Mode(enum.Enum):
    A = "m1"
    B = "m2"


@tool
def handle(data, then: Callable[[], None], *rest, **more): ...


@tool(name="get order!")
def get_order(number: int):
    """Get order.

    Args:
        number: The number.
        colour: Of the box.

    Examples:
        get_order("seven")
    """


@tool
def get_user(api_key: str, status: Annotated[str, "One of 'open', 'closed'."], mode: Mode, a: int, b: int):
    """Look up the account that belongs to a customer."""


@tool
def fetch_user_info():
    """Look up the account that belongs to a customer."""
    if os.environ:
        return "None found."
    return {"name": "Kim"}


@tool
def delete_category(category: Category):
    """Handle a branch of the catalogue. This was added for the spring sale, and was later found to be handy for the
    autumn sale as well, which is why it is still here, and why it has been kept just as simple as it was then."""


@tool
def get_forecast(shelf: Shelf, days: int = int(os.environ["DAYS"])):
    """Predict what will run out."""


@tool  # schemagen: ignore[vague-name]
def count_parcels():  # schemagen: ignore[no-such-rule]
    """Say how many boxes wait."""


@tool(name="count_parcels")
def count_again(größe: int):
    """Measure the pile by the door."""
