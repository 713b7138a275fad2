import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassotrack import _native
from lassotrack.geometry.poses import pose_of
from reference import features as reference
from reference.coding import unit_rows

seeds, cell_counts = st.integers(0, 2**32 - 1), st.integers(1, 5)


def images(seed, *shape):
    return np.random.default_rng(seed).random(shape, np.float32)


@given(seeds, st.sampled_from([1, 3]), st.sampled_from([3, 4, 8]), cell_counts, cell_counts)
def test_hog_matches_the_reference(seed, channels, cell, rows, columns):
    batch = images(seed, 2, channels, rows * cell, columns * cell)
    expected = [reference.hog(image, cell) for image in batch]
    np.testing.assert_allclose(_native.hog(batch, cell, 1), expected, atol=1e-4)


@pytest.mark.parametrize("orientation", range(18))
def test_hog_puts_a_ramp_in_its_orientations_bins(orientation):
    ys, xs = np.mgrid[:24, :24] / 100
    angle = orientation * np.pi / 9
    ramp = (xs * np.cos(angle) + ys * np.sin(angle)).astype(np.float32)
    cell = _native.hog(ramp[None, None], 8, 1)[0, 1, 1]
    assert (cell[:18].argmax(), cell[18:27].argmax()) == (orientation, orientation % 9)


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")
@given(seeds, st.sampled_from([4, 8, 16]), cell_counts, cell_counts)
def test_lbp_matches_scikit_image(seed, cell, rows, columns):
    feature = pytest.importorskip("skimage.feature")
    image = images(seed, rows * cell, columns * cell)
    patterns = feature.local_binary_pattern(image, 8, 1).astype(int)
    bits = [f"{pattern:08b}" for pattern in range(256)]
    uniform = [int(b, 2) for b in bits if (b + b[0]).count("01") <= 1]
    counts = np.zeros((rows, columns, 59))
    for (y, x), pattern in np.ndenumerate(patterns[1:-1, 1:-1]):
        slot = uniform.index(pattern) if pattern in uniform else 58
        counts[(y + 1) // cell, (x + 1) // cell, slot] += 1
    found = _native.lbp(image[None, None], cell, 1)[0] ** 2 * cell**2
    # A neighbour within rounding of its centre may move one pixel to another bin.
    assert np.abs(found - counts).sum() < 2.1


@pytest.mark.parametrize(("nonzeros", "power"), [(1, 0.5), (3, 0.25), (2, 1.0)])
def test_hsc_matches_the_reference(nonzeros, power):
    random = np.random.default_rng(0)
    gray, atoms = random.integers(0, 256, (44, 44), np.uint8), unit_rows(random, 6, 25, np.float32)
    # The first box puts the coded grid on the pixels; the second pools from between them.
    boxes = [(10.5, 8.5, 20, 20), (13.2, 11.9, 20, 20)]
    found = _native.hsc(
        gray, np.array([pose_of(box) for box in boxes]), atoms, 20, 4, nonzeros, power, 2
    )
    expected = [reference.hsc(gray / 255, box, atoms, 4, nonzeros, power) for box in boxes]
    np.testing.assert_allclose(found ** (1 / power), np.power(expected, 1 / power), atol=1e-4)


def test_colour_kernels_match_numpy():
    image, weights = images(0, 3, 12, 20), images(1, 2, 240)
    blue, green, red = image.reshape(3, 3, 4, 5, 4).mean(axis=(2, 4))
    expected = np.dstack([(red + green + blue) / 3, red - green, (red + green) / 2 - blue])
    np.testing.assert_allclose(_native.opponent_cells(image[None], 4)[0], expected, atol=1e-6)
    bins = np.ravel_multi_index(tuple((image * 4).astype(int)), (4, 4, 4))
    expected = [np.bincount(bins.ravel(), row, 64) for row in weights]
    np.testing.assert_allclose(_native.colour_histograms(image, weights, 4), expected, atol=1e-5)
    table = images(2, 64)
    expected = table[bins].reshape(3, 4, 5, 4).mean(axis=(1, 3))
    np.testing.assert_allclose(_native.back_project(image, 4, table, 4), expected, atol=1e-6)
