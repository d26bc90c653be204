"""Follow a name to its definition, across modules and through base classes."""
