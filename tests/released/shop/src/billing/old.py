from schemagen import tool


@tool
def get_old_invoice():
    """Fetch a bill from the archive.

    Use for:
        - Years that are closed.
    """
