"""Read one registered function, class or literal into a `ToolSpec`."""
