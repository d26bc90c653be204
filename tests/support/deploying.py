"""A tool that leaves a trace of all that is done to a call."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel


class Receipt(BaseModel):
    env: str


def deployer(log, *, validates=True):
    """A function with a validator that changes a value and refuses another, and that fails on request."""

    def lower(env):
        log.append(f"validated {env}")
        if env == "mars":
            raise ValueError("too far")
        return env.lower()

    def deploy(env: Annotated[str, AfterValidator(lower)] if validates else str = "prod") -> dict[str, str]:
        """Deploy."""
        log.append(f"ran {env}")
        if env == "down":
            raise ConnectionError("no route")
        return {"env": env}

    return deploy
