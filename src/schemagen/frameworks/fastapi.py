"""FastAPI, which has no tools of its own. Its endpoints are often made into tools, markers and all."""

from schemagen.frameworks._base import Framework

FRAMEWORK = Framework("FastAPI", packages=("fastapi",), has_tools=False, injected_defaults=("Depends", "Security"))
