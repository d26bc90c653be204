"""Find tools in source and read them without running any of it.

Real type objects are rebuilt from the syntax tree, from a list of what is understood, and go to the same schema
engine as imported ones. Anything else is a gap, never a guess.
"""
