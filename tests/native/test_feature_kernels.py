import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassotrack import _native
from lassotrack.base.frames import Frame
from lassotrack.features import FeatureOptions, FrameFeatures
from lassotrack.features.describer import BUILT_IN
from lassotrack.geometry.poses import Pose
from reference import features as reference
from reference.coding import unit_rows

seeds, cell_counts = st.integers(0, 2**32 - 1), st.integers(1, 5)


def images(seed, *shape):
    return np.random.default_rng(seed).random(shape, np.float32)


def unit(features):
    rows = np.reshape(features, (len(features), -1))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def described(image, boxes, feature, atoms=None, **settings):
    poses = np.array([Pose.of_box(box).values for box in boxes])
    options = FeatureOptions(features=feature, centre_features=False, **settings)
    return FrameFeatures(Frame(image), Pose.of_box(boxes[0]), options, atoms, 2).of(poses)[0]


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
    settings = {"patch_size": 20, "hsc_cells": 4, "hsc_nonzeros": nonzeros, "hsc_power": power}
    found = described(gray, boxes, "hsc", atoms, hsc_falloff=0, **settings)
    expected = unit([reference.hsc(gray / 255, box, atoms, 4, nonzeros, power) for box in boxes])
    np.testing.assert_allclose(found ** (1 / power), expected ** (1 / power), atol=2e-5)


def test_colour_matches_numpy():
    image = images(0, 12, 12, 3)
    blue, green, red = np.moveaxis(image.reshape(3, 4, 3, 4, 3).mean(axis=(1, 3)), 2, 0)
    expected = np.dstack([(red + green + blue) / 3 - 0.5, red - green, (red + green) / 2 - blue])
    found = described(image, [(0, 0, 12, 12)], "colour", patch_size=12)
    np.testing.assert_allclose(found, unit([expected]), atol=1e-4)


def test_colour_names_tell_hues_apart_in_any_shade():
    def strongest(*bgr):
        rows = described(np.full((40, 40, 3), bgr, np.uint8), [(8, 8, 24, 24)], "names")
        cells = rows.reshape(36, 11)
        np.testing.assert_allclose(cells, cells[[0] * 36], atol=1e-5)
        return cells[0].argmax()

    colours = [(0, 0, 1), (0, 1, 0), (1, 0, 0), (0, 1, 1)]
    bright, dim = ([strongest(*np.multiply(bgr, level)) for bgr in colours] for level in (250, 90))
    assert bright == dim
    assert len({*bright, strongest(20, 20, 20), strongest(180, 180, 180)}) == 6


def test_centring_and_falloff_match_numpy():
    image, box = images(0, 24, 24, 3), [(0, 0, 24, 24)]
    plain = described(image, box, "hog").reshape(4, 4, 31)
    places = np.array([-0.75, -0.25, 0.25, 0.75]) ** 2
    weights = np.exp(-0.7 * (places[:, None] + places))[..., None]
    found = described(image, box, "hog", channel_centring=0.6, falloff=0.7)
    expected = unit([(plain - 0.6 * plain.mean(axis=(0, 1))) * weights])
    np.testing.assert_allclose(found, expected, atol=1e-5)


def edges(patches):
    return np.diff(patches, axis=1)


@pytest.mark.parametrize("feature", [*BUILT_IN, edges])
@pytest.mark.parametrize("side", [18, 37, 90])
class TestOnAPhotograph:
    @pytest.fixture
    def features(self, feature, side):
        photo = pytest.importorskip("sklearn.datasets").load_sample_image("china.jpg")
        atoms = unit_rows(np.random.default_rng(0), 16, 25, np.float32)

        def of(poses, reference):
            batch, options = (
                np.array([pose.values for pose in poses]),
                FeatureOptions(features=feature),
            )
            return FrameFeatures(Frame(photo), reference, options, atoms, 1).of(batch)[0]

        return of

    def test_a_pose_has_the_same_features_anywhere_in_any_batch(self, features, side):
        pose = Pose.of_box((160.3, 200.6, side, side))
        spread = [side / 3, side / 3, 0.1, 0.1, 0.1, 0]
        others = [pose + Pose(*row) for row in np.random.default_rng(0).normal(0, spread, (40, 6))]
        (alone,) = features([pose], pose)
        for place in (0, 7, 40):
            found = features([*others[:place], pose, *others[place:]], pose)[place]
            assert found @ alone > 0.9999

    def test_a_later_batch_may_lie_beyond_the_first(self, feature, side, features):
        photo = Frame(pytest.importorskip("sklearn.datasets").load_sample_image("china.jpg"))
        pose, far = (Pose.of_box((x, 200.6, side, side)) for x in (160.3, 330.1))
        atoms = unit_rows(np.random.default_rng(0), 16, 25, np.float32)
        frame = FrameFeatures(photo, pose, FeatureOptions(features=feature), atoms, 1)
        frame.of(np.array([pose.values]))
        assert frame.of(np.array([far.values]))[0][0] @ features([far], pose)[0] > 0.9999

    def test_a_pose_is_as_sharp_between_the_samples_as_on_them(self, features, feature, side):
        """A slightly other reference moves the region's grid by every phase under this pose."""
        if feature in ("hsc", "names"):
            pytest.skip("poses pool from one grid of votes, and no patch is interpolated")
        pose = Pose.of_box((160.3, 200.6, side, side))
        rows = np.array([features([pose], pose + Pose(log_size=d))[0] for d in np.arange(6) / 500])
        assert (rows @ rows.T).min() > 0.85
