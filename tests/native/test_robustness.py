"""No argument may crash or hang a native function, or make it read memory that it does not own.

CI runs these under AddressSanitizer and UBSan, which catch what a plain run would survive.
"""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lassotrack import _native
from native_calls import ENTRY_POINTS, Repeats, valid_calls

REALS = [0.0, -1.0, 1e-300, 1e-42, 1e-20, 1e6, 1e18, 3e38, 1e150, -1e308, np.inf, -np.inf, np.nan]
INTEGERS = [-(2**63), -1, 0, 1, 2, 3, 7, 64, 2**31 - 1, 2**32, 2**63 - 1]
DTYPES = [bool, np.uint8, np.int32, np.int64, np.float16, np.float32, np.float64, ">f4", object]


def pick(random, values):
    return values[random.integers(len(values))]


def extreme(random, array):
    return np.array(pick(random, REALS if array.dtype.kind == "f" else INTEGERS)).astype(
        array.dtype
    )


def resized(random, array):
    shape, axis = list(array.shape), random.integers(array.ndim)
    shape[axis] = pick(random, [0, 1, 2, shape[axis] + 1, abs(shape[axis] - 1), 2 * shape[axis]])
    return np.resize(array, shape)


def misaligned(random, array):
    return np.ndarray(array.shape, array.dtype, bytearray(b"\0" + array.tobytes()), offset=1)


ARRAY_DAMAGE = [
    resized,
    misaligned,
    lambda random, a: pick(random, [a.ravel(), a[None], a[..., None], a.sum(), a.tolist(), None]),
    lambda random, a: a.astype(pick(random, DTYPES)),
    lambda random, a: pick(random, [np.asfortranarray(a), np.flip(a), a.repeat(2, 0)[::2]]),
    lambda random, a: np.broadcast_to(pick(random, [a, a[:1]]), a.shape),  # read-only
    lambda random, a: np.full_like(a, extreme(random, a)),
    lambda random, a: a * extreme(random, a),
    lambda random, a: np.where(random.random(a.shape) < 2 / a.size, extreme(random, a), a),
    lambda random, a: a[random.integers(0, min(2, len(a)), len(a))],  # repeated rows
    lambda random, a: (2 * random.standard_normal(a.shape)).round().astype(a.dtype),  # ties
]


def damaged(random, value):
    if isinstance(value, list) and value and random.random() < 0.95:
        at = random.integers(len(value))
        return [*value[:at], damaged(random, value[at]), *value[at + 1 :]]
    if isinstance(value, np.ndarray) and value.size and value.dtype != object:
        with np.errstate(all="ignore"):
            return pick(random, ARRAY_DAMAGE)(random, value)
    if isinstance(value, Repeats):
        return Repeats(pick(random, INTEGERS[:6]))
    if isinstance(value, int | float):
        return pick(random, REALS if isinstance(value, float) else INTEGERS)
    return []


def arrays_in(value):
    if isinstance(value, list | tuple):
        return [array for part in value for array in arrays_in(part)]
    return [np.array(value)] if isinstance(value, np.ndarray | float) else []


def outcome(name, seed, faults):
    """The result and the arguments afterwards, or the error's message."""
    random = np.random.default_rng(seed)
    arguments = copy.deepcopy(valid_calls(random)[name])
    for _ in range(faults):
        at = random.integers(len(arguments))
        arguments[at] = damaged(random, arguments[at])
    try:
        return arrays_in([ENTRY_POINTS[name](*arguments), arguments])
    except (TypeError, ValueError) as error:
        return str(error).partition("\n")[0]


entry_points = pytest.mark.parametrize("name", ENTRY_POINTS)
seeds = st.integers(0, 2**32 - 1)


@entry_points
@given(seeds)
def test_a_valid_call_of_any_size_gives_finite_values(name, seed):
    arrays = outcome(name, seed, faults=0)
    assert isinstance(arrays, list), arrays
    assert all(np.isfinite(array).all() for array in arrays)


# A result that differs between two calls has read memory that nothing wrote.
@entry_points
@settings(max_examples=150)
@given(seeds, st.integers(1, 3))
def test_a_damaged_call_is_refused_or_answered_the_same_each_time(name, seed, faults):
    first, second = outcome(name, seed, faults), outcome(name, seed, faults)
    if isinstance(first, str):
        assert first
        assert isinstance(second, str)
    else:
        np.testing.assert_equal(first, second)


def test_the_joint_solver_ends_on_a_gram_matrix_of_repeated_rows():
    """These draws give one over which its objective never stops falling."""
    random = np.random.default_rng(264085)
    evidence, *others = valid_calls(random)["joint_decision"]
    random.integers(1 + len(others))
    assert _native.joint_decision(damaged(random, evidence), 0.05, True, 0.5, 1).shape == (4, 2, 17)
