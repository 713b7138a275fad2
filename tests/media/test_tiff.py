"""A TIFF's axes, orientation and polarity."""

import numpy as np
import PIL.Image
import pytest
import tifffile

from clips import number_of, numbered_image, truncate
from lassotrack.media import DamagedSource, open_source

STACK = np.stack([numbered_image(index)[..., 0] for index in range(10)])
FLAVOURS = pytest.mark.parametrize("flavour", [{"imagej": True}, {"ome": True}], ids=str)


def write(path, data, axes=None, **options):
    metadata = {"axes": axes} if axes else {}
    photometric = options.pop("photometric", "minisblack")
    tifffile.imwrite(path, data, photometric=photometric, metadata=metadata, **options)
    return path


def images(path):
    source = open_source(path)
    found = np.array([frame.image for frame in source.frames()])
    assert np.array_equal([frame.image for frame in source.backwards(0, 99)], found[::-1])
    return found


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [2, 3])
@pytest.mark.parametrize(
    ("axes", "options"),
    [
        ("TCYX", {"imagej": True}),
        ("TCYX", {"imagej": True, "truncate": True}),
        ("TCYX", {"ome": True, "compression": "zlib"}),
        ("CTYX", {"ome": True}),
    ],
)
def test_a_time_point_is_a_frame_and_its_channels_are_colours(
    tmp_path, axes, options, channels, dtype
):
    planes = [STACK, STACK // 2, STACK // 3][:channels]
    data = np.stack(planes, axes.index("C")).astype(dtype)
    rgb = np.stack([*planes, 0 * STACK][:3], axis=-1)
    assert np.array_equal(images(write(tmp_path / "a.tif", data, axes, **options)), rgb[..., ::-1])


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2"])
@pytest.mark.parametrize(
    ("axes", "options"),
    [
        (None, {"truncate": True}),
        ("TYX", {"truncate": True, "imagej": True}),
        (None, {"volumetric": True}),
        (None, {"volumetric": True, "tile": (2, 16, 16), "compression": "zlib"}),
        ("ZYX", {"imagej": True}),
        (None, {"imagej": True}),
        (None, {"ome": True}),
    ],
)
def test_a_stack_with_one_axis_is_frames_however_it_is_stored(tmp_path, axes, options, dtype):
    path = write(tmp_path / "a.tif", STACK.astype(dtype), axes, **options)
    assert np.array_equal(images(path), STACK[..., None].repeat(3, axis=3))


@pytest.mark.parametrize("options", [{"truncate": True}, {"volumetric": True}])
def test_a_stack_on_one_page_may_have_colour(tmp_path, options):
    rgb = np.stack([STACK, STACK // 2, STACK // 3], axis=-1)
    path = write(tmp_path / "a.tif", rgb, photometric="rgb", **options)
    assert np.array_equal(images(path), rgb[..., ::-1])


@FLAVOURS
def test_a_folder_may_have_a_file_for_each_time_point(tmp_path, flavour):
    for index, plane in enumerate(STACK[:3]):
        write(tmp_path / f"{index}.tif", np.stack([plane] * 3), "CYX", **flavour)
    assert [number_of(image) for image in images(tmp_path)] == [0, 1, 2]
    write(tmp_path / "3.tif", STACK, "ZYX", **flavour)
    with pytest.raises(ValueError, match=r"3\.tif has the axes ZYX, with Z=10"):
        open_source(tmp_path)


@FLAVOURS
@pytest.mark.parametrize(
    ("axes", "sizes", "named"),
    [("TZYX", (5, 2), r"T=5 \(time\), Z=2 \(slices\)"), ("TCYX", (2, 5), r"C=5 \(channels\)")],
)
def test_axes_that_leave_a_choice_are_named(tmp_path, flavour, axes, sizes, named):
    path = write(tmp_path / "a.tif", STACK.reshape(*sizes, 64, 96), axes, **flavour)
    with pytest.raises(ValueError, match=f"{axes}.*{named}"):
        open_source(path)


def test_several_series_are_named(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif", ome=True) as file:
        for position in (STACK[:5], STACK[5:]):
            file.write(position, metadata={"axes": "TYX"})
    with pytest.raises(ValueError, match="2 series, with the axes TYX, TYX"):
        open_source(tmp_path / "a.tif")


def test_a_part_of_an_ome_set_is_named_if_it_has_channels(tmp_path):
    path = write(tmp_path / "a.tif", STACK.reshape(5, 2, 64, 96), "TCYX", ome=True)
    elsewhere = '><UUID FileName="b.tif">urn:uuid:1</UUID></TiffData>'
    xml = tifffile.tiffcomment(path).replace('PlaneCount="10"/>', f'PlaneCount="10"{elsewhere}')
    tifffile.tiffcomment(path, xml)
    with pytest.raises(ValueError, match="part of an OME set with the axes C=2"):
        open_source(path)


@pytest.mark.parametrize("share", [0.3, 0.7, 0.998])
@pytest.mark.parametrize(
    "options",
    [
        *({"imagej": True}, {"ome": True}, {"ome": True, "bigtiff": True, "byteorder": ">"}),
        *({"imagej": True, "truncate": True}, {"truncate": True}),
    ],
)
def test_a_cut_stack_is_neither_shorter_nor_alternating(tmp_path, options, share):
    data = np.stack([STACK] * 3, axis=1)
    path, frames = truncate(write(tmp_path / "a.tif", data, "TCYX", **options), share), []
    with pytest.raises(DamagedSource):
        frames.extend(open_source(path).frames())
    assert [number_of(frame.image) for frame in frames] == [*range(len(frames))]


def like_8_bits(tmp_path, dtype, **options):
    def shown(kind):
        full = {"u1": 255, "u2": 65535, "i2": 25500, "f4": 1}[kind]
        values = (STACK[5] * (full / 255)).astype(kind)
        image = open_source(write(tmp_path / f"{kind}.tif", values, **options)).frame(0).image
        return image / image.max()

    return np.allclose(shown(dtype), shown("u1"), atol=0.01)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("dtype", ["u2", "i2", "f4"])
def test_a_deep_picture_is_turned_as_at_8_bits(tmp_path, dtype, orientation):
    assert like_8_bits(tmp_path, dtype, extratags=[(274, "H", 1, orientation, False)])


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("dtype", ["u2", "i2", "f4"])
def test_white_may_be_zero_as_at_8_bits(tmp_path, dtype, byteorder):
    assert like_8_bits(tmp_path, dtype, photometric="miniswhite", byteorder=byteorder)


@pytest.mark.parametrize(("dtype", "full"), [(np.uint16, 65535), (np.float32, 1)])
def test_what_only_pillow_decodes_is_turned_and_inverted_once(tmp_path, dtype, full):
    picture = PIL.Image.fromarray((STACK[5] * (full / 255)).astype(dtype))
    picture.save(tmp_path / "a.tif", compression="tiff_lzw", tiffinfo={274: 6, 262: 0})
    image = open_source(tmp_path / "a.tif").frame(0).image
    assert np.allclose(np.rot90(image[..., 0]) / full, 1 - STACK[5] / 255, atol=0.01)
