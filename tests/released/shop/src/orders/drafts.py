from schemagen import tool


@tool
def get_draft(): ...
