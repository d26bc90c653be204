"""Google's Gen AI SDK, which takes plain functions, and declarations that are written by hand."""

from schemagen.frameworks._base import Framework, Option, Registrar, is_instance

FRAMEWORK = Framework(
    "the Google Gen AI SDK",
    packages=("google.genai", "google.generativeai"),
    functions={"FunctionDeclaration": Registrar()},
    list_keywords=("tools",),
    keywords={"parameters": Option.SCHEMA, "parameters_json_schema": Option.SCHEMA},
    records=("Schema",),
    read_schema=lambda given: given.to_json_dict() if is_instance(given, "google.genai.Schema") else given,
    drops_annotated_text=True,
)
