"""What an author's text states that the code can contradict: defaults, bounds, lists of values and other tools."""
