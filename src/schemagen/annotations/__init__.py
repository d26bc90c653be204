"""A Python type to a JSON Schema."""
