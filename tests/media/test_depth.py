import cv2
import numpy as np
import pytest
import tifffile

from clips import numbered_image, write_video
from lassotrack.media import open_source
from lassotrack.media.depth import Display

SCENE = numbered_image(5)
COUNTS = (7700 + SCENE.astype(np.uint16) * 200 // 255).astype(np.uint16)


def difference(shown, expected=SCENE):
    return np.abs(shown.astype(float) - expected).max()


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("channels", [slice(1), slice(3)])
def test_16_bit_images_keep_every_count(tmp_path, suffix, channels):
    cv2.imwrite(str(tmp_path / f"a{suffix}"), COUNTS[..., channels])
    image = open_source(tmp_path).frame(0).image
    assert (image.dtype, image.shape) == (np.uint16, COUNTS.shape)
    assert (image == COUNTS[..., channels]).all()


@pytest.mark.parametrize(
    "options", [{}, {"byteorder": ">"}, {"compression": "zlib"}, {"planarconfig": "separate"}]
)
def test_16_bit_colour_stacks_keep_every_count(tmp_path, options):
    pages = np.stack([COUNTS, COUNTS + 1])
    stored = np.moveaxis(pages[..., ::-1], -1, 1) if "planarconfig" in options else pages[..., ::-1]
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", **options)
    assert np.array_equal([frame.image for frame in open_source(tmp_path).frames()], pages)


@pytest.mark.parametrize("dtype", ["float32", ">f4", "float64", "float16", "int16", "int32"])
@pytest.mark.parametrize("channels", [0, slice(3)])
def test_other_tiffs_share_one_mapping_into_the_unit_range(tmp_path, dtype, channels):
    values = SCENE[..., channels].astype(int)
    for index in range(2):
        stored = values[..., ::-1] if channels else values
        stored = (stored + 255 * index - 40).astype(dtype)
        tifffile.imwrite(tmp_path / f"{index}.tif", stored, photometric="rgb" if channels else None)
    for index, _, image in open_source(tmp_path).backwards(0, 2):
        assert image.dtype == np.float32
        assert difference(510 * image, np.atleast_3d(values) + 255 * index) < 0.01


def test_gaps_and_hot_pixels_do_not_take_the_range(tmp_path):
    values = 290 + SCENE[..., 0].astype(np.float32) / 100
    values[20, :4] = np.nan, np.inf, -3.4e38, 1e9
    tifffile.imwrite(tmp_path / "a.tif", values)
    image = open_source(tmp_path).frame(0).image
    assert 0 <= image.min() < image.max() <= 1
    assert np.ptp(image[:8]) > 0.1


@pytest.mark.parametrize("pixels", ["gray16le", "gray12le", "gbrp10le", "yuv420p10le"])
def test_deep_video_keeps_its_depth(tmp_path, pixels):
    ramp = np.broadcast_to(np.linspace(7000, 9000, 96).astype(np.uint16)[:, None], (64, 96, 3))
    images = [ramp.copy()] * 3
    path = write_video(tmp_path / "a.mkv", images, codec="ffv1", options={}, pixels=pixels)
    image = next(open_source(path).backwards(0, 3)).image
    assert image.dtype == np.uint16
    assert len(np.unique(image[9, :, 1])) > 25  # 8 bits would leave 9 levels
    assert np.abs(image.astype(int) - ramp).mean() < 150


@pytest.mark.parametrize(
    "image",
    [
        COUNTS,
        SCENE.astype(np.uint16) * 4,
        SCENE.astype(np.uint16) * 257,
        SCENE / 255,
        0.4 + SCENE.astype(np.float32) / 25500,
    ],
)
def test_any_depth_is_shown_at_full_contrast(image):
    assert difference(Display()(image)) <= 2


def test_a_fade_from_black_does_not_fix_the_range_shown():
    display = Display()
    display(SCENE.astype(np.uint16) // 50)
    assert difference(display(SCENE.astype(np.uint16) * 257)) == 0
    assert difference(display(SCENE.astype(np.uint16) * 16), SCENE // 16) == 0
