"""What the names of one file are bound to, by its own statements alone."""
