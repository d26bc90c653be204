"""A live callable, or a definition found in source, to a `ToolSpec`."""
