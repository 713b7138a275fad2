import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassotrack import _native
from reference import local_features
from scenes import texture

seeds = st.integers(0, 999)


def portrait(seed, grain=4, side=24):
    return np.moveaxis(texture(seed, side, side, grain), 2, 0) / 255


def match(model, other):
    return _native.match_portraits(*(np.ravel(each).astype(np.float32) for each in (model, other)))


@given(seeds, st.integers(2, 9), st.floats(0, 1))
def test_both_measures_match_the_reference(seed, grain, share):
    model = portrait(seed)
    other = share * portrait(seed + 1, grain) + (1 - share) * np.roll(model, 2, axis=1)
    diversity, divergence = match(model, other)
    # Rounding may settle one near tie the other way.
    assert diversity == pytest.approx(local_features.diversity(model, other), abs=0.03)
    assert divergence == pytest.approx(local_features.divergence(model, other), abs=2e-3)


@given(seeds)
def test_a_thing_matches_itself_in_a_brighter_light(seed):
    model = 0.8 * portrait(seed)
    assert match(model, model + 0.1) == pytest.approx((1, 0), abs=5e-3)


@given(seeds)
def test_a_thing_whose_halves_have_slid_apart_beats_another_and_a_blank(seed):
    whole = portrait(seed, side=30)
    model, slid = whole[:, 3:27, 3:27], np.hstack([whole[:, 3:15, :24], whole[:, 15:27, 6:]])
    own, other, blank = (match(model, x) for x in (slid, portrait(seed + 1), 0 * model + 0.5))
    assert own[0] > max(other[0], blank[0])
    assert own[1] < blank[1] / 2
