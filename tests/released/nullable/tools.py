from typing import Literal

from pydantic import BaseModel

from schemagen import tool


class Note(BaseModel):
    text: str | None


@tool(require=())
def add_note(note: Note | None, colour: Literal["red", "blue"] | None = None, labels: dict[str, int] | None = None):
    """Pin a note to the order.

    Examples:
        add_note(None, colour="red")
    """
