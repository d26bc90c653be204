"""Turn an expression into a value or a type object, without running the project's code."""
