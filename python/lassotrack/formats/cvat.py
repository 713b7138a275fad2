"""Writing "CVAT for video 1.1".

CVAT keeps only the boxes marked as key frames, so every box is one. It has no field for who drew a
box, and leaves attributes alone when one is dragged. The attribute `MARK` therefore holds, for a
box of ours, its place: a box that is no longer there has been corrected.
"""

from collections.abc import Iterator, Sequence
from html import escape
from typing import BinaryIO

from lassotrack.formats.rows import Row, number, numbers, written_box
from lassotrack.formats.writer import HeldWriter, Job

MARK = "lassotrack"
#: The first word of a mark. `ENTRY` is a given box before which the object is gone.
GIVEN, ENTRY, TRACKED, LOST = "given", "entry", "tracked", "lost"

# Room, for each track and once more, for what `finish` adds: a closing box, and longer numbers.
_SPARE_BYTES = 500


class CvatWriter(HeldWriter):
    """The format groups boxes by track."""

    def __init__(self, file: BinaryIO, job: Job) -> None:
        super().__init__(file, job)
        self._boxes = {name: bytearray() for name in job.ids}
        self._latest: dict[str, Row] = {}
        self._last_frame = -1

    def write(self, rows: Sequence[Row]) -> None:
        added = {row.id: self._change(row) for row in rows}
        self._claim(sum(map(len, added.values())))
        for row in rows:
            self._boxes[row.id] += added[row.id]
            self._latest[row.id] = row
        self._last_frame = rows[0].frame

    def notes(self) -> list[str]:
        advice = (
            f"In CVAT, first give each label a mutable text attribute named {MARK}: "
            "it tells your boxes from tracked ones in the next round."
        )
        return [*self._job.numbering(), advice]

    def _change(self, row: Row) -> bytes:
        # CVAT carries a track's last box on until a box says "outside".
        before = self._latest.get(row.id)
        if row.visible:
            given = ENTRY if before is not None and before.gone else GIVEN
            return _box(row, row.frame, given if row.keyframe else TRACKED, outside=False)
        if before is None or before.gone or not self._boxes[row.id]:
            return b""
        if row.gone:
            return _box(before, row.frame, GIVEN, outside=True)
        return _box(before, row.frame, LOST, outside=True) if before.visible else b""

    def _overhead(self) -> int:
        openings = sum(len(self._opening(name)) for name in self._boxes)
        return len(self._head(0)) + openings + _SPARE_BYTES * (len(self._boxes) + 1)

    def _document(self, length: int | None) -> Iterator[bytes | bytearray]:
        after = self._last_frame + 1
        length = after + 1 if length is None else max(length, after)
        yield self._head(length)
        for name, boxes in self._boxes.items():
            if boxes:
                yield self._opening(name)
                yield boxes
                if self._latest[name].visible and after < length:
                    yield _box(self._latest[name], after, LOST, outside=True)
                yield b"  </track>\n"
        yield b"</annotations>\n"

    def _head(self, length: int) -> bytes:
        job = self._job
        name = "".join(letter if letter.isprintable() else "?" for letter in job.source)
        mark = (
            f"<attribute><name>{MARK}</name><mutable>True</mutable><input_type>text</input_type>"
            "<default_value></default_value><values></values></attribute>"
        )
        declared = "".join(
            f"        <label><name>{escape(label, False)}</name>"
            f"<attributes>{mark}</attributes></label>\n"
            for label in job.classes
        )
        return f"""<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <name>{escape(name, False)}</name>
      <size>{length}</size>
      <mode>interpolation</mode>
      <start_frame>0</start_frame>
      <stop_frame>{length - 1}</stop_frame>
      <labels>
{declared}      </labels>
      <original_size><width>{job.width}</width><height>{job.height}</height></original_size>
    </task>
  </meta>
""".encode()

    def _opening(self, id: str) -> bytes:
        """CVAT ignores `name`, which keeps the id for as long as the file stays out of it."""
        track, label = self._job.tracks[id], escape(self._job.label(id))
        name = "" if id == str(track) else f' name="{escape(id)}"'
        return f'  <track id="{track}" label="{label}" source="semi-auto"{name}>\n'.encode()


def _box(row: Row, frame: int, mark: str, outside: bool) -> bytes:
    x, y, w, h = written_box(row)
    right, bottom = round(x + w, 12), round(y + h, 12)
    if mark in (TRACKED, LOST):
        mark += " " + numbers([round(edge, 2) for edge in (x, y, right, bottom)], " ")
    return (
        f'    <box frame="{frame}" outside="{outside:d}" occluded="0" keyframe="1"'
        f' xtl="{number(x)}" ytl="{number(y)}" xbr="{number(right)}" ybr="{number(bottom)}"'
        f' z_order="0"><attribute name="{MARK}">{mark}</attribute></box>\n'
    ).encode()
