"""The failure that ends a command with status 2."""


class UsageError(ValueError):
    """The job cannot be done as asked. Each argument is one line, with its place and remedy."""

    def __str__(self) -> str:
        return "\n".join(self.args)
