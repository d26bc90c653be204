"""Recognise credentials by their names and by their forms, and keep them out of definitions."""
