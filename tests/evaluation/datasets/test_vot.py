import pytest

from benchmarks import (
    BOX,
    only,
    shown,
    write_boxes,
    write_numbered,
    write_text,
)
from lassotrack.evaluation import evaluate
from lassotrack.evaluation.datasets import open_dataset


def test_vot_follows_its_list(tmp_path):
    write_text(tmp_path / "list.txt", "ball\ngone\n")
    for name in ("ball", "unlisted"):
        write_text(tmp_path / name / "groundtruth.txt", "0,0,4,0,4,6,0,6\n0\n")
        write_numbered(tmp_path / name / "color", 1, 2)
    ball, gone = open_dataset(tmp_path).entries
    sequence = ball.load()
    assert sequence.truth[0].tolist() == [0, 0, 4, 6]
    assert (sequence.valid.tolist(), sequence.absent.tolist()) == ([True, False], [False, True])
    assert shown(sequence) == [1, 2]
    with pytest.raises(ValueError, match="missing"):
        gone.load()


ROW = "10,10,20,20\n"


@pytest.fixture
def workspace(tmp_path):
    """Scores the toolkit's files for `b`, beside a faultless run on `a`."""
    for name in "ab":
        write_text(tmp_path / "data" / name / "groundtruth.txt", ROW * 5)
    write_text(tmp_path / "T/a/a_001.txt", "1\n" + ROW * 4)

    def score(file, text):
        write_text(tmp_path / "T" / file, text)
        return evaluate(tmp_path / "data", results=tmp_path / "T")["T"]

    return score


def test_an_unsupervised_run_is_scored(workspace):
    found = workspace("b/b_001.txt", "1\n" + "m10,10,20,20,0,400\n" * 3 + "0\n")
    assert (found["success_rate"], found["failed"]) == (1, {})


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("b/b_001.txt", "1\n2\n0\n1\n" + ROW, r"b_001.txt, line 2: code 2 marks a restart"),
        ("b/b_001.txt", "1\n" + ROW * 3 + "2\n", "line 5: code 2 marks a restart"),
        ("b.txt", "1\n" + ROW + "1\n" + ROW * 2, "line 3: code 1 marks a restart"),
        ("b/b_00000000.txt", "1\n" + ROW * 4, "multi-start"),
        ("b/b_001.bin", "\x01\x00", r"b_001.bin is in the VOT toolkit's binary format"),
        ("b.bin", "\x01\x00", "binary format"),
    ],
)
def test_other_experiments_and_binary_files_are_refused_whole(workspace, file, text, cause):
    with pytest.raises(ValueError, match=cause):
        workspace(file, text)


def test_restarts_are_refused_on_other_datasets_too(tmp_path):
    write_boxes(tmp_path / "data/s/groundtruth_rect.txt", [BOX] * 3)
    write_text(tmp_path / "T/s/s_001.txt", "1\n2\n0\n")
    with pytest.raises(ValueError, match="restart"):
        evaluate(tmp_path / "data", results=tmp_path / "T")


def test_masks_give_their_boxes(tmp_path):
    write_text(tmp_path / "s/groundtruth.txt", "m5,7,4,3,5,2,2,1\nm0,0,0,0,0\n")
    sequence = only(tmp_path)
    assert (sequence.truth[0].tolist(), sequence.absent.tolist()) == ([6, 8, 2, 2], [False, True])
