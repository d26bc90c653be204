"""Give a function a docstring, and see what is read from it."""

from schemagen import DefinitionError, Toolset


def documented(text):
    def get_order(number: int, note: str = ""): ...

    get_order.__doc__ = text
    return get_order


def missing(text, *required):
    try:
        Toolset([documented(text)], require=required)
    except DefinitionError as error:
        return [finding.rule for finding in error.findings]
    return []


def texts_of(text, provider="openai", **options):
    function = Toolset([documented(text)], require=(), **options).definitions(provider)[0]["function"]
    properties = function["parameters"]["properties"]
    return function["description"], {name: node.get("description") for name, node in properties.items()}
