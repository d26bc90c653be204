"""A module for each framework, whose `adapt` makes that framework's own tools. Importing this package imports none."""
