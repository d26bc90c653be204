"""Read the logs of an agent, and find the lines of its tools to change."""
