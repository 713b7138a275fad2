import pytest

from benchmarks import (
    write_text,
)
from lassotrack.evaluation.datasets.annotations import read_labels


@pytest.mark.parametrize(
    "text",
    [
        "0,8,1",
        "\ufeff0\r\n\r\n8\r\n1\r\n",
        '"0";"8";"1";;\n',
        "Clip 12\ncover\n0\n8\n1\n",
        "0.0\n8.000000000000000000e+00\n1.0\n",
    ],
)
def test_labels_as_people_save_them(tmp_path, text):
    assert read_labels(write_text(tmp_path / "labels", text), 3).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [("0\n0.5\n1", "line 2: '0.5'"), ("0\nyes\n1", "line 2: 'yes'"), ("no\n0\n1", "2 labels")],
)
def test_doubtful_labels_are_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_labels(write_text(tmp_path / "labels", text), 3)
