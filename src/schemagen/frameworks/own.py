"""schemagen itself: its marker, its sets and its adapters."""

from schemagen.frameworks._base import Framework, Registrar

FRAMEWORK = Framework(
    "schemagen",
    packages=("schemagen",),
    functions={"tool": Registrar()},
    listers={"Toolset": 0, "adapt": 0},
    list_keywords=("callables", "tools"),
)
