"""The words with which people introduce each part of a docstring. A new spelling is a new row in one of these files."""
