"""An order service on SQLite, with the tools that a support agent needs.

    python examples/order_service.py

plays a short conversation. A script stands in for the model, so no API key is needed. It asks you before it cancels.
"""

import json
import sqlite3
import struct
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from schemagen import Call, Injected, Media, Result, ToolError, Toolset, tool

Status = Literal["open", "shipped", "cancelled"]


class OrderNotFound(LookupError):
    """The service's own exception, which knows nothing of tools."""


@dataclass
class Order:
    number: int
    item: str
    cents: int
    status: Status


@tool(read_only=True)
def find_orders(status: Status | None = None, *, db: Injected[sqlite3.Connection], user: Injected[str]) -> list[Order]:
    """List the customer's orders, oldest first.

    Use for:
        - Finding an order's number, or seeing how far an order has got.

    Do not use:
        - For proof of payment. Use get_receipt.

    Args:
        status: Only the orders at this stage. Leave it out for all of them.

    Examples:
        "What haven't you sent me yet?" -> find_orders(status="open")
    """
    query = "SELECT number, item, cents, status FROM orders WHERE user = ? AND status = coalesce(?, status)"
    return [Order(*row) for row in db.execute(f"{query} ORDER BY number", (user, status))]


@tool(destructive=True, idempotent=True)
def cancel_order(number: int, *, db: Injected[sqlite3.Connection], user: Injected[str]) -> Order:
    """Cancel an order that has not been shipped. This cannot be undone.

    Use for:
        - A customer who asks to cancel, once you know which order they mean.

    Do not use:
        - To look at an order. Use find_orders.

    Args:
        number: The order's number, as find_orders gives it.

    Examples:
        "Cancel order 1002." -> cancel_order(1002)
    """
    if load_order(db, user, number).status == "shipped":
        raise ToolError("ALREADY_SHIPPED", hint="It is too late to cancel. Offer a return.")
    db.execute("UPDATE orders SET status = 'cancelled' WHERE number = ?", (number,))
    return load_order(db, user, number)


@tool(read_only=True)
def get_receipt(number: int, *, db: Injected[sqlite3.Connection], user: Injected[str]) -> Media:
    """Get the receipt of one order as an image, with its number and total.

    Use for:
        - A customer who wants proof of payment.

    Do not use:
        - To learn an order's price or stage. Use find_orders.

    Args:
        number: The order's number, as find_orders gives it.

    Examples:
        "Can I have the receipt for 1001?" -> get_receipt(1001)
    """
    order = load_order(db, user, number)
    image = draw_png([f"#{order.number}", f"{order.cents / 100:.2f}"])
    return Media(image, "image/png", name=f"receipt-{number}.png")


tools = Toolset([find_orders, cancel_order, get_receipt], errors={OrderNotFound: "NOT_FOUND"}, timeout=30)


def load_order(db: sqlite3.Connection, user: str, number: int) -> Order:
    # As text, since a model may send a number that is too large for SQLite's integers.
    query = "SELECT number, item, cents, status FROM orders WHERE user = ? AND number = ?"
    row = db.execute(query, (user, str(number))).fetchone()
    if row is None:
        raise OrderNotFound(f"This customer has no order {number}.")
    return Order(*row)


@contextmanager
def request_values(database: Path, user: str) -> Iterator[dict[str, Any]]:
    """A connection and a user for one request. The work is committed, or rolled back on an exception."""
    with closing(sqlite3.connect(database)) as db, db:
        yield {"db": db, "user": user}


def answer_turn(response: Any, database: Path, user: str, approve: Callable[[Call], bool]) -> list[Any]:
    """Run the calls in one of Anthropic's responses, asking before each that destroys something."""
    calls = tools.calls("anthropic", response)
    results = []
    for call in calls:
        if call.refusal is None and tools[call.name].destructive and not approve(call):
            results.append(Result(False, error="DENIED", hint="The customer said no."))
            continue
        with request_values(database, user) as values:
            results.append(call.run(inject=values))
    return tools.reply("anthropic", calls, results)


def make_server(database: Path, users_by_token: dict[str, str]) -> Any:
    """The same tools over MCP, where the client asks for approval and a bearer token says who is calling."""

    def values_for(context: Any) -> Any:
        token = context.request.headers.get("authorization", "").removeprefix("Bearer ")
        if token not in users_by_token:
            raise ToolError("UNAUTHORIZED", hint="Ask the customer to sign in.")
        return request_values(database, users_by_token[token])

    return tools.mcp_server(name="orders", version="1.0", inject=values_for)


def create_database(path: Path) -> None:
    orders = [
        (1001, "customer-1", "Desk lamp", 3490, "shipped"),
        (1002, "customer-1", "Kettle", 2750, "open"),
        (1003, "customer-2", "Bicycle bell", 899, "open"),
    ]
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE orders (number INTEGER PRIMARY KEY, user TEXT, item TEXT, cents INTEGER, status TEXT)")
        db.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", orders)


# Each octal digit is one row of three dots.
GLYPHS = dict(
    zip("0123456789.#", "75557 26227 71747 71717 55711 74717 74757 71111 75757 75717 00002 57575".split(), strict=True)
)
DOT_PIXELS = 8


def draw_png(lines: list[str]) -> bytes:
    """Draw lines of digits, so that the example needs no imaging package."""
    columns = max(map(len, lines))
    blank = "0" * (4 * columns + 1)
    dot_rows = [blank]
    for line in lines:
        for row in range(5):
            dots = "".join(f"{int(GLYPHS[character][row]):04b}" for character in line)
            dot_rows.append(dots.ljust(len(blank), "0"))
        dot_rows.append(blank)

    shades = {"0": b"\xff" * DOT_PIXELS, "1": b"\x00" * DOT_PIXELS}
    pixels = b""
    for dots in dot_rows:
        pixels += (b"\x00" + b"".join(shades[dot] for dot in dots)) * DOT_PIXELS
    header = struct.pack(">IIBBBBB", len(blank) * DOT_PIXELS, len(dot_rows) * DOT_PIXELS, 8, 0, 0, 0, 0)
    image = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(pixels), b"IEND"):
        image += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return image


SCRIPT = [
    ("find_orders", {"status": "open"}),
    ("cancel_order", {"number": 1002}),
    ("get_receipt", {"number": 1003}),  # It is another customer's.
    ("get_receipt", {"number": 1001}),
]


def ask_at_terminal(call: Call) -> bool:
    question = f"  Allow {call.name}({call.arguments})? [y/N] "
    if not sys.stdin.isatty():
        print(f"{question}no, as nobody is there to ask")
        return False
    return input(question).strip().lower() in ("y", "yes")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder) / "orders.db"
        create_database(database)
        for number, (name, arguments) in enumerate(SCRIPT):
            print(f"model: {name}({json.dumps(arguments)})")
            block = {"type": "tool_use", "id": f"call_{number}", "name": name, "input": arguments}
            response = {"role": "assistant", "stop_reason": "tool_use", "content": [block]}
            (message,) = answer_turn(response, database, "customer-1", ask_at_terminal)
            content = message["content"][0]["content"]
            if isinstance(content, list):
                content = " and ".join(part.get("text") or part["source"]["media_type"] for part in content)
            print(f"  {content}")


if __name__ == "__main__":
    main()
