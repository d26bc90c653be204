"""What code may write into a variable or an object, so that a changed value is never taken as known."""
