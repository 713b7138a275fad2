import numpy as np

from lassotrack.formats.rows import Row
from lassotrack.geometry import box_corners
from lassotrack.pipeline.drawing import Painter


def row(id, box, visible):
    return Row(0, 0.0, id, box, 0.9 * visible, visible, box_corners(box))


def test_the_line_is_centred_on_the_exported_box():
    image = np.zeros((160, 240, 3), np.uint8)
    green = Painter(["a"])(image, 0, [row("a", (40.3, 50, 60.5, 60), True)])[90, :, 1]
    centres = np.arange(240) + 0.5
    for edge, part in ((40.3, np.s_[:70]), (100.8, np.s_[70:])):
        assert abs(np.average(centres[part], weights=green[part]) - edge) < 0.05


def test_names_in_other_scripts_are_told_apart():
    image = np.zeros((160, 240, 3), np.uint8)
    first, second = (Painter([id])(image, 0, [row(id, (40, 50, 20, 60), True)]) for id in "яж")
    assert not np.array_equal(first, second)


def test_a_neighbour_does_not_cover_a_caption():
    image, ids = np.zeros((160, 240, 3), np.uint8), ["left", "right"]
    left, right = row("left", (40, 50, 20, 60), False), row("right", (70, 55, 20, 60), True)
    alone, together = Painter(ids)(image, 0, [left]), Painter(ids)(image, 0, [left, right])
    assert alone[:50].any()
    assert np.array_equal(alone[:50], together[:50])
    assert together[118:128, 72:100].any()
    assert not image.any()
