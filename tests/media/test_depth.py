import io

import cv2
import numpy as np
import pytest
import tifffile

from clips import numbered_image, write_video
from lassotrack.media import open_source
from lassotrack.media.depth import Display
from lassotrack.pipeline import track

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
    tint = [0, 0, 0] if pixels.startswith("gray") else [0, 9000, 20000]
    ramp = np.linspace(7000, 9000, 96)[:, None] + np.broadcast_to(tint, (64, 96, 3))
    ramp = ramp.astype(np.uint16)
    images = [ramp] * 3
    path = write_video(tmp_path / "a.mkv", images, codec="ffv1", options={}, pixels=pixels)
    image = next(open_source(path).backwards(0, 3)).image
    assert image.dtype == np.uint16
    assert len(np.unique(image[9, :, 1])) > 25  # 8 bits would leave 9 levels
    assert np.abs(image.astype(int) - ramp).mean() < 250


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
    assert difference(display(SCENE.astype(np.uint16) * 16), SCENE // 16) <= 1


def test_counts_that_spread_do_not_snap_dark():
    display = Display()
    means = [display(SCENE.astype(np.uint16) * gain).mean() for gain in range(40, 120, 5)]
    assert np.ptp(means) < 2


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("pixels", ["yuv420p10le", "yuv444p12le", "gbrp10le", "gray10le"])
def test_dim_deep_video_is_exported_like_its_8_bit_twin(tmp_path, pixels, piped):
    gray = SCENE[..., :1].repeat(3, axis=2)
    twins = [(gray * gain).astype(np.uint8) for gain in (0.13, 0.13, 0.5, 0.13)]
    deep = [image.astype(np.uint16) * 257 for image in twins]
    path = write_video(tmp_path / "a.mkv", deep, codec="ffv1", options={}, pixels=pixels)
    run = track(io.BytesIO(path.read_bytes()) if piped else path, (30, 20, 24, 24))
    run.save(tmp_path / "set", format="yolo", keep_doubtful=True)
    means = [cv2.imread(str(each)).mean() for each in sorted((tmp_path / "set").rglob("*.jpg"))]
    assert means == pytest.approx([image.mean() for image in twins], abs=2)


def test_deep_video_keeps_its_look_when_read_backwards_from_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("lassotrack.media.video._MEMORY_BLOCK_FRAMES", 1)
    monkeypatch.setattr("lassotrack.media.video._MAX_PASSES", 1)
    dim = SCENE.astype(np.uint16) * 32
    path = write_video(tmp_path / "a.mkv", [dim] * 6, pixels="yuv420p10le")
    images = [frame.image for frame in open_source(path).backwards(0, 6)]
    assert [Display()(image).mean() for image in images] == pytest.approx([15.5] * 6, abs=2)
    assert isinstance(images[0].mean(), float)


def test_a_sensor_recorded_as_video_is_stretched(tmp_path):
    counts = COUNTS[..., :1].repeat(3, axis=2)
    path = write_video(tmp_path / "a.mkv", [counts], codec="ffv1", options={}, pixels="gray16le")
    assert difference(Display()(open_source(path).frame(0).image), SCENE[..., :1]) <= 6
