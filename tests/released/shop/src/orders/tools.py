from database import Session
from kit import action

from schemagen import tool


@action
def get_order(db: Session, number: int, *rest):
    """Fetch one order with its items, its payments, the parcels that it was packed in and every note on it.

    Use for:
        - Questions about an order whose number the customer has given.

    Args:
        number: As printed on the receipt.

    Raises:
        LookupError: There is none.

    Examples:
        "Where is order 1042?" -> get_order(1042)
    """


@tool
def list_reviews(product: str, language: str, days: int = 30, stars: int = 5):
    """Show the public comments that buyers wrote about a product.

    Args:
        product: Its code in the catalogue.
        language: A two-letter code.
        days: How far back to look.
        stars: The lowest rating to show.
    """


@tool
def read_feedback():
    """Show the public comments that buyers wrote about a product.

    Use for:
        - The mood of this week.
    """
