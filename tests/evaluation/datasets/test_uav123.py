import pytest

from benchmarks import (
    BOX,
    FAR,
    NONE,
    only,
    rows,
    shown,
    write_boxes,
    write_numbered,
    write_text,
)
from lassotrack.evaluation import evaluate
from lassotrack.evaluation.datasets import open_dataset


def test_uav123_parts_need_the_toolkits_ranges(tmp_path):
    write_numbered(tmp_path / "data_seq/UAV123/car1", 1, 9)
    write_boxes(tmp_path / "anno/UAV123/car1_2.txt", rows(4, 5))
    write_text(tmp_path / "anno/UAV123/att/car1_2.txt", "1,0,0,0,0,0,0,0,0,0,0,1")
    write_boxes(tmp_path / "anno/UAV20L/car1.txt", rows(9))
    assert open_dataset(tmp_path).entries[0].attributes == ("SV", "SOB")
    with pytest.raises(ValueError, match=r"9 frames.* 4 rows.*configSeqs\.m"):
        only(tmp_path).clip()
    line = "struct('name','car1_2','path',[root '\\car1\\'],'startFrame',{},'endFrame',{}),...\n"
    config = "%" + line.format(1, 4) + line.format(2, 3) + line.format(5, 8)
    write_text(tmp_path / "configSeqs.m", config)
    assert shown(only(tmp_path)) == shown(only(tmp_path / "data_seq/UAV123/car1")) == [5, 6, 7, 8]
    assert shown(only(tmp_path / "anno/UAV20L")) == [*range(1, 10)]


@pytest.fixture
def part(tmp_path):
    write_numbered(tmp_path / "data_seq/UAV123/car1", 1, 9)
    write_boxes(tmp_path / "anno/UAV123/car1_2.txt", rows(4, 5))
    return tmp_path


@pytest.mark.parametrize(
    "code",
    [
        "struct('name','car1_2', ... it's in part\r\n 'startFrame', 5, ...\r\n 'endFrame', 8)",
        'struct ( "name", "Car1_2", "endFrame", 8, "startFrame", 5 )',
        "struct('name','car1_2','path','D:\\100%\\é\\','startFrame',5,'endFrame',8) % 1 to 4",
        "%{\nstruct('name','car1_2','startFrame',1,'endFrame',4)\n%}\n"
        "struct('name','car1_2','path',fullfile(root,'car1'),'startFrame',5,'endFrame',8)",
    ],
)
def test_the_config_as_people_edit_it(part, code):
    (part / "configSeqs.m").write_bytes(code.encode("cp1252"))
    assert shown(only(part)) == [5, 6, 7, 8]


def test_a_config_without_the_range_is_named(part):
    write_text(part / "configSeqs.m", "struct('name','car1_2','startFrame',5,'endFrame',8+1)")
    with pytest.raises(ValueError, match=r"configSeqs\.m gives it no startFrame and endFrame"):
        only(part).clip()


def test_an_absent_target_is_scored_as_in_otb(tmp_path):
    write_boxes(tmp_path / "data/anno/UAV123/s.txt", [BOX, NONE])
    write_boxes(tmp_path / "T/s.txt", [BOX, FAR])
    found = evaluate(tmp_path / "data", results=tmp_path / "T")["T"]
    assert (found["success_rate"], found["precision"]) == (0.5, 1)
