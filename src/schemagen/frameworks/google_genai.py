"""Google's Gen AI SDK, which takes plain functions, and declarations that are written by hand."""

from schemagen.frameworks._base import Framework, Option, Registrar

FRAMEWORK = Framework(
    "the Google Gen AI SDK",
    packages=("google.genai", "google.generativeai"),
    functions={"FunctionDeclaration": Registrar()},
    list_keywords=("tools",),
    keywords={"parameters": Option.SCHEMA, "parameters_json_schema": Option.SCHEMA},
    records=("Schema",),
    drops_annotated_text=True,
)
