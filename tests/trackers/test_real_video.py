import lassotrack
from lassotrack.formats.boxes import read_boxes
from lassotrack.geometry import iou


def test_the_pedestrian_is_followed_across_the_road(method, data_dir):
    folder = data_dir / "otb" / "Crossing"
    truth = read_boxes(folder / "groundtruth_rect.txt", origin=1)
    rows = list(lassotrack.track(folder / "video.mp4", box=(204, 150, 17, 50), method=method))
    assert len(rows) == 120
    assert iou([row.box for row in rows], truth).mean() > 0.6
