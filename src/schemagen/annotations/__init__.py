"""A Python type to a JSON Schema.

`normalise` rewrites an annotation into a plain form. `table` gives the schema of the common types that name no class,
and `generator` asks pydantic for the rest. `build` puts a tool's schemas together.

pydantic is slow to import, so only `generator` and `stand_ins` import it at the top, and they are loaded when
a tool first needs them.
"""
