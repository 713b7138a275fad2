import cv2
import numpy as np
import PIL.Image
import PIL.ImageFile
import pytest
import tifffile

from clips import number_of, numbered_image, truncate
from lassotrack.media import DamagedSource, list_images, open_source


def save(path, image):
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())
    return path


def test_natural_order_and_images_only(tmp_path):
    folder = tmp_path / "кадры 映像"
    (folder / "3.png").mkdir(parents=True)
    names = ["1.png", "2.jpg", "10.JPG", "a2.bmp", "A10.jpeg"]
    for index, name in enumerate(names):
        save(folder / name, numbered_image(index))
    for name in ("Thumbs.db", "._2.jpg", "groundtruth.txt"):
        (folder / name).write_text("no image")
    assert [path.name for path in list_images(folder)] == names
    source = open_source(folder)
    assert [number_of(frame.image) for frame in source.frames()] == [0, 1, 2, 3, 4]
    assert [number_of(frame.image) for frame in source.backwards(1, 4)] == [3, 2, 1]
    assert number_of(open_source([folder / "10.JPG", folder / "1.png"]).frame(0).image) == 2


@pytest.mark.parametrize(
    "names",
    [
        "1700000000.04 1700000000.08 1700000000.2 1700000001 1700000001.04",
        "t0.0 t0.25 t0.5 t0.75 t1.0 t10.0",
        "cam2_9.95_left cam2_10.1_left cam10_0.5_left",
        "take1.1 take1.2 take1.9 take1.10 take1.11 take2.1",
        "2024.1.2 2024.1.15 2024.2.1",
        "frame.2 frame.15",
    ],
)
def test_numbers_in_names_are_ordered_by_value(tmp_path, names):
    for name in names.split():
        (tmp_path / f"{name}.png").touch()
    assert [path.stem for path in list_images(tmp_path)] == names.split()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif", ".webp", ".pnm"])
@pytest.mark.parametrize("channels", [0, slice(None)])
def test_pixels_are_those_of_opencv(tmp_path, suffix, channels):
    path = save(tmp_path / f"a{suffix}", numbered_image(5)[..., channels])
    image = open_source(path).frame(0).image
    assert np.array_equal(image, cv2.imread(str(path)))
    assert (image.dtype, image.flags.writeable) == (np.uint8, True)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_a_picture_is_turned_as_its_exif_data_says(tmp_path, suffix):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(numbered_image(5)).save(tmp_path / f"a{suffix}", exif=exif)
    assert number_of(np.rot90(open_source(tmp_path).frame(0).image)) == 5


def test_the_rate_can_be_given(tmp_path):
    for index in range(3):
        save(tmp_path / f"{index}.png", numbered_image(index))
    assert [frame.time for frame in open_source(tmp_path, fps=8).frames()] == [0, 0.125, 0.25]


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_damaged_image_is_named(tmp_path, suffix, share):
    for index in range(3):
        path = save(tmp_path / f"{index}{suffix}", numbered_image(index))
    truncate(path, share)
    with pytest.raises(DamagedSource, match=rf"2\{suffix} \(frame 2\)"):
        list(open_source(tmp_path).frames())


def test_every_page_of_a_tiff_is_a_frame(tmp_path):
    pages = [numbered_image(index) for index in range(7)]
    cv2.imwritemulti(str(tmp_path / "1.tif"), pages[:3])
    save(tmp_path / "2.png", pages[3])
    with tifffile.TiffWriter(tmp_path / "3.TIFF", bigtiff=True) as stack:
        for page in pages[4:]:
            stack.write(page)
            stack.write(page[::4, ::4], subfiletype=1)  # a thumbnail
    assert open_source(tmp_path / "1.tif").length() == 3
    source = open_source(tmp_path)
    assert [number_of(frame.image) for frame in source.frames()] == list(range(7))
    assert [number_of(frame.image) for frame in source.backwards(0, 7)] == list(range(7))[::-1]


@pytest.mark.parametrize("share", [0.3, 0.6, 0.99])
@pytest.mark.parametrize("writer", [cv2.imwritemulti, tifffile.imwrite])
def test_a_truncated_stack_is_not_a_shorter_one(tmp_path, writer, share):
    writer(str(tmp_path / "a.tif"), np.stack([numbered_image(index) for index in range(9)]))
    frames = []
    with pytest.raises(DamagedSource) as caught:
        frames.extend(open_source(truncate(tmp_path / "a.tif", share)).frames())
    assert [number_of(frame.image) for frame in frames] == list(range(caught.value.frame))


@pytest.mark.parametrize("suffix", [".png", ".webp"])
def test_an_animation_is_not_taken_for_its_first_picture(tmp_path, suffix):
    first, *others = (PIL.Image.fromarray(numbered_image(index)) for index in range(3))
    first.save(tmp_path / f"a{suffix}", save_all=True, append_images=others)
    with pytest.raises(ValueError, match="holds several pictures"):
        open_source(tmp_path).frame(0)


def test_a_folder_without_images(tmp_path):
    with pytest.raises(ValueError, match="holds no images"):
        open_source(tmp_path)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_an_oversized_image_is_refused_before_it_is_decoded(tmp_path, monkeypatch, suffix):
    path = save(tmp_path / f"wide{suffix}", np.zeros((3, 16400), np.uint8))
    monkeypatch.setattr(PIL.ImageFile.ImageFile, "load", lambda *_: pytest.fail("it was decoded"))
    with pytest.raises(ValueError, match=r"16400x3.*16384"):
        open_source(path).frame(0)
