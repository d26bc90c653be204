import enum
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from schemagen import Injected, tool


class Speed(enum.Enum):
    POST = "post"
    COURIER = "courier"


class Address(BaseModel):
    """Where a parcel goes."""

    city: str = Field(description="In its own spelling.")
    postcode: str = Field("00000", pattern=r"^\d{5}$")


@dataclass
class Order:
    number: int
    placed: date


@tool(title="Find orders", read_only=True)
def find_orders(
    db: Injected[object],
    since: date,
    state: Literal["open", "shipped"] = "open",
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
) -> list[Order]:
    """List a customer's orders, newest first.

    Use for:
        - Questions about past purchases.

    Do not use:
        - To send a parcel; use `ship_order`.

    Args:
        since: The earliest day.
        state: "open" until the parcel has left.
        limit: How many at most.

    Returns:
        The orders.

    Examples:
        "What did I buy in 2024?" -> find_orders(since="2024-01-01", limit=50)
    """


@tool(name="ship_order", destructive=False)
async def ship(number: int, to: Address, speed: Speed = Speed.POST, labels: dict[str, int] = {}):
    """Send an order on its way.

    Use for:
        - An order that is paid.

    Do not use:
        - To look at orders; use `find_orders`.

    Args:
        number: As printed on the receipt.
        to: The recipient's address.
        speed: "courier" arrives the next day.
        labels: How many stickers of each kind.

    Examples:
        "Send 1042 to Huế" -> ship_order(1042, to={"city": "Huế"}, labels={"fragile": 2})
    """


@tool
def count_parcels() -> int:
    """Say how many boxes wait in the warehouse.

    Use for:
        - Planning the day's deliveries.

    Do not use:
        - For one customer's purchases; use `find_orders`.
    """
