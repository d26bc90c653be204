"""Recognise credentials by their names and by their forms, and keep them out of definitions."""

from schemagen.credentials.names import is_secret_name

__all__ = ["is_secret_name"]
