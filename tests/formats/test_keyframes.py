import pytest

from lassotrack.formats.keyframes import MAX_OBJECTS, Keyframe, read_keyframes

HEADER = "frame,id,x,y,w,h\n"


def read(tmp_path, text):
    path = tmp_path / "keys.csv"
    path.write_bytes(text.encode())
    return read_keyframes(path)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "0,007,10.5,20,30,40\n12,Zoë B,1,2,3,4",
        "\ufeffKeys;;\r\n\r\nID;Frame;H;W;Y;X\r\n007;0;40;30;20;10,5\r\n"
        ";;;\r\nZoë B;12,0;4;3;2;1\r\n",
        'frame id  x y w h\n0   007 10.5 20 30 40\n12 "Zoë B" 1 2 3 4\n',
        "frame\tid\tx\ty\twidth\theight\tnote\n0\t007\t10.5\t20\t30\t40\n"
        "12\tZoë B\t1\t2\t3\t4\ta,b",
        "frame,time,id,x,y,w,h,confidence,visible\n0,0,007,10.5,20,30,40,1,1\n"
        "12,0.4,Zoë B,1,2,3,4,1,1\n12,0.4,Zoë B,1,2,3,4,1.0,1\n",
        'frame,id,x,y,w,h,note\n0,007,10.5,20,30,40,"two\nlines, 5"" apart"\n'
        '12,Zoë B,1,2,3,4,"b" c',
    ],
)
def test_every_spelling_reads_as_the_clean_file(tmp_path, text):
    expected = [Keyframe(0, "007", (10.5, 20, 30, 40)), Keyframe(12, "Zoë B", (1, 2, 3, 4))]
    assert read(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("cell", "name"),
    [("'=1+1", "=1+1"), ("''=1", "'=1"), ("'tis", "'tis"), ("<b>", "<b>"), ('"a,""b"', 'a,"b')],
)
def test_ids_stay_text(tmp_path, cell, name):
    assert read(tmp_path, f"{HEADER}0,{cell},1,2,3,4\n")[0].id == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nframe,x,y,w,h\n0,1,2,3,4\n", "line 2: expected a header"),
        (HEADER, "no keyframes"),
        ("frame,id,x,X,y,w,h\n", "two columns are called 'x'"),
        (HEADER + "0,a,10,5,20,30,40\n", "line 2: 7 cells under a header of 6"),
        (HEADER + "\n1.5,a,1,2,3,4\n", "line 3: frame '1.5' must be a whole number"),
        (HEADER + "-1,a,1,2,3,4\n", "line 2: frame '-1'"),
        (HEADER + "nan,a,1,2,3,4\n", "line 2: frame 'nan'"),
        (HEADER + "0,,1,2,3,4\n", "line 2: the id is empty"),
        (HEADER + "0,a,1,2,0,4\n", "line 2: box .* too small"),
        (HEADER + "0,a,1,two,3,4\n", "line 2: 'two' is not a number"),
        (HEADER + "0,a,1,2,3,4\n0,a,2,2,3,4\n", "line 3: 'a' already has .* at line 2"),
        (HEADER + "0,a,,,,\n", "line 2: the box is empty: .* set visible to 0"),
        ("frame,id,x,y,w,h,visible\n0,a,1,2,3,4,perhaps\n", "line 2: visible must be 1 or 0"),
        ("frame,id,x,y,w,h,visible\n0,a,1,2,3\n", "line 2: 5 cells"),
    ],
)
def test_bad_input_names_its_line(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("closing", ["", '"'])
@pytest.mark.parametrize("rows", [2, 9000])
def test_an_unclosed_quote_does_not_swallow_rows(tmp_path, closing, rows):
    later = "".join(f"{frame},a,1,2,3,4,a note\n" for frame in range(2, rows + 2))
    text = f'frame,id,x,y,w,h,note\n0,a,1,2,3,4,\n1,a,1,2,3,4,"blurred\n{later[:-1]}{closing}\n'
    with pytest.raises(ValueError, match=r"line 3: a quote .* is not closed"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "frame,id,x,y,w,h,label,visible\n0,a,1,2,3,4,=car,\n5,a,,,,,,0\n",
        "Visible;Label;Frame;ID;X;Y;W;H\nTRUE;'=car;0;a;1;2;3;4\nFALSE;;5;a;;;;\n",
        "frame id x y w h visible label\n0 a 1 2 3 4 yes =car\n5 a - - - - no\n",
        "frame,id,x,y,w,h,visible,label\n0,a,1,2,3,4,1.0,=car\n5,a,0,0,0,0,0.0,\n",
        "frame,id,x,y,w,h,visible,label\n0,a,1,2,3,4,1,=car\n5,a,NaN,NaN,NaN,NaN,0,\n",
    ],
)
def test_labels_and_gone_rows(tmp_path, text):
    assert read(tmp_path, text) == [Keyframe(0, "a", (1, 2, 3, 4), "=car"), Keyframe(5, "a", None)]


@pytest.mark.parametrize(
    ("visible", "confidence", "gone", "given"),
    [
        ("1", "0.93", False, True),
        ("1", "0,55", False, False),
        ("TRUE", "55%", False, False),
        ("0", "0.2", False, False),
        ("0", "0", True, True),
        ("0", "", True, True),
        ("0", "0.93", True, True),
        ("", "0.55", False, True),
        ("1", "high", False, True),
    ],
)
def test_confidence_tells_tracked_rows_from_given_ones(tmp_path, visible, confidence, gone, given):
    text = (
        f"frame;id;x;y;w;h;visible;confidence\n0;a;1;2;3;4;1;1\n1;a;2;2;3;4;{visible};{confidence}"
    )
    key = read(tmp_path, text)[1]
    assert (key.gone, key.given) == (gone, given)


def test_reading_stops_at_one_object_too_many(tmp_path):
    rows = "".join(f"0,{number},1,2,3,4\n" for number in range(MAX_OBJECTS + 1))
    (tmp_path / "keys.csv").write_text(f"frame,id,x,y,w,h\n{rows}a row that is never reached\n")
    with pytest.raises(ValueError, match=f"line {MAX_OBJECTS + 2}: too many objects"):
        read_keyframes(tmp_path / "keys.csv")
