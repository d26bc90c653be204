"""A language server: findings in unsaved text, quick fixes, and a hover on tools. It never runs the user's code."""
