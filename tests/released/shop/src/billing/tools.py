from schemagen import tool


@tool
def get_invoice(password: str):
    """Fetch the newest bill.

    Use for:
        - Questions about what is owed.

    Args:
        password: Opens the document.
    """
