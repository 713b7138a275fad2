import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from lassotrack.formats import table
from lassotrack.formats.boxes import format_boxes, read_boxes

BOXES = [[10.5, 20, 30, 40], [1234.25, 200.125, 31, 41]]


def read(tmp_path, text, *args, **options):
    path = tmp_path / "boxes.txt"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return read_boxes(path, *args, **options)


@pytest.mark.parametrize(
    "text",
    [
        "10.5,20,30,40\n1234.25,200.125,31,41",
        "\ufeff10.5\t20\t30\t40\r\n\r\n1234.25\t200.125\t31\t41\r\n",
        "  10.5   20 30 40 \n1234.25, 200.125,\t31 41\n",
        "10,5;20;30;40;\n;;;;\n1.234,25;200,125;31;41;\n",
        "10,5 20 30 40\n1234,25 200,125 31 41\n",
        '"10,5",20,30,40\n"1234,25","200,125",31,41\n',
        "Clip 12\n\n10.5,20,30,40\n# a comment\n1.23425e3,200.125,31,41\n",
        "My boxes\nHeight;W;Frame;Y;X\n40;30;0;20;10,5\n41;31;1;200,125;1234,25\n",
    ],
)
def test_every_spelling_reads_as_the_clean_file(tmp_path, text):
    assert read(tmp_path, text).tolist() == BOXES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3,4\n\n1,2,3\n", "line 3: expected 4 numbers"),
        ("1,2x,3,4\n1,2,3,4\n", "line 1: expected 4 numbers"),
        ("1,,3,4\n1,2,3,4\n", "line 1: expected 4 numbers"),
        ("#DIV/0!,2,3,4\n1,2,3,4\n", "line 1: expected 4 numbers"),
        ("1,2,3,4\n#N/A,#N/A,#N/A,#N/A\n", "line 2: expected 4 numbers"),
        ("10,5,20,5,30,5,40,5\n", "line 1: expected 4 numbers"),
        ("x1,y1,x2,y2\n1,2,3,4\n", "line 1"),
        ("left,top,right,bottom\n1,2,3,4\n", "line 1: unknown column names"),
        ("1\t2\t3\t4\n1,234\t2\t3\t4\n", "line 2: '1,234' is ambiguous"),
        ("1,5;2;3;4\n1.234;2;3;4\n", "line 2: '1.234' is ambiguous"),
        ("1,2,3,4\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_doubtful_input_names_its_line(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_oversized_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_CHARACTERS", 20)
    with pytest.raises(ValueError, match="over the limit"):
        read(tmp_path, "1,2,3,4\n" * 3)


def test_vot_polygons_and_status_codes(tmp_path):
    boxes = read(tmp_path, "5,0,9,4,5,8,1,4\n0\n1,2,3,4\nnan,nan,nan,nan\n", vot=True)
    nothing = [np.nan] * 4
    np.testing.assert_equal(boxes, [[1, 0, 8, 8], nothing, [1, 2, 3, 4], nothing])


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=5)), st.sampled_from(",;\t"))
def test_a_vot_mask_gives_the_box_of_its_pixels(tmp_path_factory, mask, separator):
    changes = np.flatnonzero(np.diff(mask.ravel(), prepend=False))
    runs = np.diff([0, *changes, mask.size])
    row = "m" + separator.join(map(str, [-2, 7, *mask.shape[::-1], *runs]))
    ys, xs = np.nonzero(mask)
    box = [xs.min() - 2, ys.min() + 7, np.ptp(xs) + 1, np.ptp(ys) + 1] if len(xs) else [np.nan] * 4
    np.testing.assert_equal(read(tmp_path_factory.mktemp("boxes"), row, vot=True), [box])


@pytest.mark.parametrize(
    "row", ["m1,2,3", "m1,2,3,4", "m1,2,3,4,0,13", "m1,2,3,4,-1,2", "m1,2,3,4,x"]
)
def test_a_damaged_mask_names_its_line(tmp_path, row):
    with pytest.raises(ValueError, match=r"line 2: .* is not a mask"):
        read(tmp_path, f"1,2,3,4\n{row}\n", vot=True)


def test_a_vot_row_is_never_one_number_in_groups(tmp_path):
    assert read(tmp_path, "100,200,300,400\t\n", vot=True).tolist() == [[100, 200, 300, 400]]
    with pytest.raises(ValueError, match="line 2"):
        read(tmp_path, "1,2,3,4\n100,200,300\n", vot=True)


def test_blank_rows_are_frames_only_when_the_count_says_so(tmp_path):
    text = "1,2,3,4\n,,,\n5,6,7,8\n"
    assert len(read(tmp_path, text, frames=2)) == 2
    assert np.isnan(read(tmp_path, text, frames=3)[:, 0]).tolist() == [False, True, False]


@given(st.lists(st.tuples(*[st.floats(-2e4, 2e4) | st.just(np.nan)] * 4), min_size=1, max_size=5))
def test_written_boxes_read_back(tmp_path_factory, boxes):
    found = read(tmp_path_factory.mktemp("boxes"), format_boxes(boxes, 1), 1)
    np.testing.assert_allclose(found, boxes, atol=1e-4)
    titled = read(tmp_path_factory.mktemp("boxes"), "Boxes\n" + format_boxes(boxes, 1), 1)
    np.testing.assert_equal(titled, found)


def test_origin_moves_the_corner_only():
    assert format_boxes([[0, 1.5, 2, 3]], origin=1) == "1,2.5,2,3\n"
