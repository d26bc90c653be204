"""A seeded, quick run of what `benchmarks/fuzz.py` runs at length."""

import random

import pytest
from support.fuzz_targets import TARGETS, check_changes


@pytest.mark.parametrize(("target", "runs"), [("docstring", 1000), ("example", 1000), ("fix", 100), ("source", 200)])
def test_fuzz(target, runs):
    seeded = random.Random(0)
    for _ in range(runs):
        TARGETS[target](seeded.randbytes(seeded.randint(1, 40)))


def test_source_agrees_with_import_whatever_is_changed():
    seeded = random.Random(0)
    compared = [run for run in range(100) if check_changes(seeded.randbytes(60))]
    assert len(compared) > 40
