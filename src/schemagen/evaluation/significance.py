"""What paired cases can show. Each function takes their gains: 1 for a case that was won, -1 for one that was lost."""

import math
from collections.abc import Sequence
from statistics import NormalDist

SIGNIFICANCE = 0.05
MIN_CHANGED_CASES = 6
"""With fewer, the sign test cannot reach that significance even if all go one way."""
WORTHWHILE_GAIN = 0.1
_Z_OF_SIGNIFICANCE = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)
_Z_OF_POWER = NormalDist().inv_cdf(0.8)


def sign_test(gains: Sequence[float]) -> float:
    """The exact two-sided p-value: how often tossing a coin for each changed case gives so uneven a split."""
    won, lost = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    as_uneven = sum(math.comb(won + lost, fewer) for fewer in range(min(won, lost) + 1))
    return float(min(1.0, 2 * as_uneven / 2 ** (won + lost)))


def gain_interval(gains: Sequence[float]) -> tuple[float, float]:
    """The mean gain's 95% interval, by Agresti and Min (2005), which adds half a case of each of the four kinds."""
    size = len(gains) + 2
    mean = sum(gains) / size
    margin = _Z_OF_SIGNIFICANCE * math.sqrt((_share_changed(gains) - mean**2) / size)
    low, high = max(mean - margin, -1.0), min(mean + margin, 1.0)
    if sign_test(gains) >= SIGNIFICANCE:  # With few changes the approximation would claim more than the exact test.
        return min(low, 0.0), max(high, 0.0)
    return low, high


def cases_needed(gains: Sequence[float]) -> int:
    """How many cases detect a worthwhile gain four times in five, if as many change as here (Connor, 1987)."""
    changed = max(_share_changed(gains), WORTHWHILE_GAIN)
    spread = _Z_OF_SIGNIFICANCE * math.sqrt(changed) + _Z_OF_POWER * math.sqrt(changed - WORTHWHILE_GAIN**2)
    return math.ceil((spread / WORTHWHILE_GAIN) ** 2)


def _share_changed(gains: Sequence[float]) -> float:
    return (sum(gain**2 for gain in gains) + 1) / (len(gains) + 2)
