import numpy as np

from lassotrack.formats.rows import Row
from lassotrack.geometry import box_corners
from lassotrack.pipeline.drawing import Painter


def row(id, box, visible):
    return Row(0, 0.0, id, box, 0.9 * visible, visible, box_corners(box))


def test_a_neighbour_does_not_cover_a_caption():
    image, ids = np.zeros((160, 240, 3), np.uint8), ["left", "right"]
    left, right = row("left", (40, 50, 20, 60), False), row("right", (70, 55, 20, 60), True)
    alone, together = Painter(ids)(image, 0, [left]), Painter(ids)(image, 0, [left, right])
    assert alone[:50].any()
    assert np.array_equal(alone[:50], together[:50])
    assert together[118:128, 72:100].any()
    assert not image.any()
