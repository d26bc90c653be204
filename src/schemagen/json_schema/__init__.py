"""JSON Schema alone: the walk, references, the canonical form and validation. It knows nothing of Python types."""
