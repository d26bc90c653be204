"""What an author's text states that the code can contradict: defaults, bounds and lists of values."""
