"""Dialects of JSON Schema: the re-encodings, rewrites, limits and checks from which providers make theirs."""
