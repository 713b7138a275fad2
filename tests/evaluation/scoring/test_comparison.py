import numpy as np
import pytest

from lassotrack.evaluation import paired_bootstrap


def test_bootstrap_pairs_sequences():
    random = np.random.default_rng(0)
    difficulty, gain = random.uniform(0, 0.8, 100), random.normal(0.02, 0.01, 100)
    found = paired_bootstrap(difficulty + gain, difficulty)
    margin = 1.96 * gain.std() / 10
    assert (found.low, found.high) == pytest.approx(gain.mean() + np.r_[-margin, margin], abs=2e-4)
    assert paired_bootstrap([1, 1], [0, 0.5]).low is None
    with pytest.raises(ValueError, match="equally long"):
        paired_bootstrap([1, 2], [1])


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_the_difference_is_the_mean_however_few_the_sequences(count):
    first, second = [0.5] + [0.1] * (count - 1), [0.4] * count
    assert paired_bootstrap(first, second).mean == pytest.approx((0.4 - 0.3 * count) / count)
