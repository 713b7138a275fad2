import cv2
import numpy as np
import pytest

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


def test_gray_and_deep_images_become_bgr8(tmp_path):
    path = save(tmp_path / "deep.png", np.full((5, 7), 100 << 8, np.uint16))
    assert np.array_equal(open_source(path).frame(0).image, np.full((5, 7, 3), 100, np.uint8))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_damaged_image_is_named(tmp_path, suffix, share):
    for index in range(3):
        path = save(tmp_path / f"{index}{suffix}", numbered_image(index))
    truncate(path, share)
    with pytest.raises(DamagedSource, match=rf"2\{suffix} \(frame 2\)"):
        list(open_source(tmp_path).frames())


def test_a_stack_is_not_taken_for_its_first_picture(tmp_path):
    pages = [numbered_image(index) for index in range(3)]
    cv2.imwritemulti(str(tmp_path / "stack.tif"), pages)
    with pytest.raises(ValueError, match="holds several pictures"):
        open_source(tmp_path / "stack.tif")
    assert open_source(save(tmp_path / "one.tif", pages[0])).length() == 1


def test_a_folder_without_images(tmp_path):
    with pytest.raises(ValueError, match="holds no images"):
        open_source(tmp_path)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_an_oversized_image_is_refused_before_it_is_decoded(tmp_path, monkeypatch, suffix):
    path = save(tmp_path / f"wide{suffix}", np.zeros((3, 16400), np.uint8))
    monkeypatch.setattr(cv2, "imdecode", lambda *_: pytest.fail("it was decoded"))
    with pytest.raises(ValueError, match=r"16400x3.*16384"):
        open_source(path).frame(0)
