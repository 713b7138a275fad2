"""The correlation filter's kernels, against NumPy's FFT."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassotrack import _native
from scenes import texture

odd = st.integers(0, 7).map(lambda half: 2 * half + 1)
maps = st.builds(
    lambda rows, columns, channels, seed: np.random.default_rng(seed).standard_normal(
        (rows, columns, channels), np.float32
    ),
    odd,
    odd,
    st.sampled_from([16, 48]),
    st.integers(0, 99),
)


def dft(cells):
    return np.fft.fft2(np.fft.ifftshift(cells, (0, 1)), axes=(0, 1))


def idft(spectrum):
    return np.fft.fftshift(np.fft.ifft2(spectrum, axes=(0, 1)), (0, 1)).real


def assert_spectrum(found, expected):
    half = expected[: len(expected) // 2 + 1]
    tolerance = 2e-4 * abs(half).max()
    np.testing.assert_allclose(found[:, 0] + 1j * found[:, 1], half, atol=tolerance)


def offsets(rows, columns):
    return np.arange(columns) - columns // 2, np.arange(rows)[:, None] - rows // 2


def plan_for(cells, support=(1, 1)):
    return _native.Correlator(*cells.shape, 0.8, *support)


@given(maps)
def test_spectrum(cells):
    assert_spectrum(plan_for(cells).transform(cells), dft(cells))


@pytest.mark.parametrize("shape", [(4, 5, 32), (5, 5, 8), (5, 5, 40)])
def test_a_shape_that_a_product_would_overrun_is_refused(shape):
    with pytest.raises(ValueError, match="x".join(map(str, shape))):
        _native.Correlator(*shape, 0.8, 1, 1)


@given(maps, st.integers(-3, 3), st.integers(-3, 3))
def test_blending_moves_the_point_to_the_centre(cells, x, y):
    plan = plan_for(cells)
    mean = plan.transform(np.ones_like(cells))
    plan.blend(mean, plan.transform(cells), x, y, 0.25)
    assert_spectrum(mean, dft(0.75 + 0.25 * np.roll(cells, (-y, -x), (0, 1))))


@given(maps)
def test_response_is_circular_correlation(cells):
    plan, other = plan_for(cells), np.ascontiguousarray(cells[::-1] ** 2)
    found = plan.respond(plan.transform(cells), plan.transform(other))
    xs, ys = offsets(*cells.shape[:2])
    expected = [[np.sum(cells * np.roll(other, (-y, -x), (0, 1))) for x in xs] for y in ys[:, 0]]
    np.testing.assert_allclose(found, expected, atol=1e-4 * cells.size)


@given(maps, st.sampled_from([(10.0, 400.0), (1.0, 3.0)]))
def test_filter_follows_the_admm_equations(cells, penalties):
    xs, ys = offsets(*cells.shape[:2])
    mask = (np.exp(-0.1 * (xs - 1) ** 2 + 0.3 * ys) * (abs(xs) <= 2) * (abs(ys) <= 1)).astype(
        np.float32
    )
    X, y = dft(cells), dft(np.exp(-(xs**2 + ys**2) / (2 * 0.8**2)))[..., None]
    g = h = 0
    for gamma in penalties:
        q = (X * y / mask.size + gamma * g - h) / gamma
        energy = (abs(X) ** 2).sum(axis=2, keepdims=True)
        f = q - X * (X.conj() * q).sum(axis=2, keepdims=True) / (energy + mask.size * gamma)
        g = dft(mask[..., None] * idft(f + h / gamma))
        h = h + gamma * (f - g)
    support = mask[np.ix_(mask.any(axis=1), mask.any(axis=0))]
    plan = plan_for(cells, support.shape)
    found, response = plan.solve(plan.transform(cells), support, *penalties)
    assert_spectrum(found, f)
    np.testing.assert_allclose(response, idft((f.conj() * X).sum(axis=2)), atol=1e-4)


@given(st.floats(-4, 4), st.floats(-2, 2))
def test_peaks_are_placed_to_a_hundredth_of_a_cell(x, y):
    xs, ys = offsets(21, 31)
    bumps = [(x, y, 1), (x + 8, y - 5, 0.6)]
    values = sum(top * np.exp(-((xs - a) ** 2 + (ys - b) ** 2) / 3) for a, b, top in bumps)
    found = _native.find_peaks(values.astype(np.float32), 2, 2)
    np.testing.assert_allclose(found, bumps, atol=0.01)


def test_a_flat_map_peaks_at_its_centre():
    assert _native.find_peaks(np.zeros((5, 7), np.float32), 3, 2) == [(0, 0, 0)]


class TestWindowCells:
    image = np.ascontiguousarray(texture(0, 44, 60, 5).transpose(2, 0, 1) / 255)
    flat = np.ones((11, 15), np.float32)

    def test_orientations_are_hogs_at_a_fixed_level(self):
        hog = _native.hog(self.image[None], 4, 1)[0]
        expected = hog[..., :18] + (3**0.5 - 1) / 2 * np.tile(hog[..., 18:27], 2)
        expected *= 1.31 / np.sqrt(np.mean(expected**2))
        found = _native.window_cells(self.image, self.flat, 1)[..., :18]
        np.testing.assert_allclose(found, expected, atol=1e-3)

    def test_colours_are_centred_weighted_and_tapered(self):
        cells = _native.window_cells(self.image, self.flat, 1)
        np.testing.assert_allclose(cells[..., 18:].mean(axis=(0, 1)), 0, atol=1e-5)
        assert np.sqrt(np.mean(cells[..., 21:] ** 2)) == pytest.approx(0.7, rel=0.05)
        taper = np.random.default_rng(0).random((11, 15), np.float32)
        cells[..., 18:] *= 0.5
        found = _native.window_cells(self.image, taper, 0.5)
        np.testing.assert_allclose(found, cells * taper[..., None], atol=1e-5)

    @pytest.mark.parametrize(("bgr", "hue"), [((0.3, 0.1, 0.5), 0), ((0.1, 0.5, 0.5), 2)])
    def test_a_colour_belongs_to_its_hue_in_light_and_shade(self, bgr, hue):
        image = np.full((3, 44, 60), 0.4, np.float32)
        image[:, :4, :4] = np.reshape(bgr, (3, 1, 1))
        image[:, -4:, -4:] = 0.6 * image[:, :4, :4]
        names = _native.window_cells(image, self.flat, 1)[..., 21:]
        assert names[0, 0].argmax() == hue
        assert names[-1, -1, hue] == pytest.approx(names[0, 0, hue], rel=0.05)


def test_an_empty_map_is_refused():
    with pytest.raises(ValueError, match="empty map"):
        _native.find_peaks(np.zeros((0, 5), np.float32), 1, 2.0)
