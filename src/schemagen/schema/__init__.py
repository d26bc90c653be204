"""Annotations to JSON Schema, through pydantic."""
