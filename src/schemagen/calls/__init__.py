"""Validate a model's arguments, run the tool, and wrap what happens in a `Result`."""
