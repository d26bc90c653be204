"""A seeded, quick run of what `benchmarks/fuzz.py` runs at length."""

import random

import pytest
from fuzz_targets import TARGETS


@pytest.mark.parametrize(("target", "runs"), [("docstring", 1000), ("example", 1000), ("fix", 100), ("source", 200)])
def test_fuzz(target, runs):
    seeded = random.Random(0)
    for _ in range(runs):
        TARGETS[target](seeded.randbytes(seeded.randint(1, 40)))
