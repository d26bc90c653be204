"""One HTML page that shows what the other commands compute."""
