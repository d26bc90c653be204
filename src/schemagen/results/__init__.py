"""What a call ends in: the `Result`, its media, and its data as JSON."""
