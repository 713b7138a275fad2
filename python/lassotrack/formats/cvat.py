"""The output "CVAT for video 1.1"."""

from collections.abc import Sequence
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

from lassotrack.formats.rows import Job, Row, Writer, labels, number, numbered, written_box

# Room, for each track and once more, for what `finish` adds: a closing box, and longer numbers.
_SPARE_BYTES = 400


class CvatWriter(Writer):
    """The format groups boxes by track, so they are held until `finish`.

    Each frame claims its room on disk as it arrives. A full disk thus stops the run at that frame,
    and the document of the frames before it still fits.
    """

    def __init__(self, file: BinaryIO, job: Job) -> None:
        super().__init__(file, job)
        self._tracks = numbered(job.ids)
        self._boxes = {name: bytearray() for name in job.ids}
        self._showing: dict[str, Row] = {}
        self._last_frame = -1
        self._in_place = file.seekable() and "a" not in getattr(file, "mode", "")
        self._start = file.tell() if self._in_place else 0

    def write(self, rows: Sequence[Row]) -> None:
        # CVAT carries a track's last box on until a box says "outside".
        showing = {row.id: row for row in rows if row.visible}
        added = {name: _box(row, row.frame) for name, row in showing.items()}
        for name, row in self._showing.items():
            if name not in showing:
                added[name] = _box(row, row.frame + 1)
        if self._in_place:
            room = sum(map(len, added.values()))
            if self._last_frame < 0:
                room += len(self._head(0)) + sum(len(self._opening(name)) for name in self._tracks)
                room += _SPARE_BYTES * (len(self._tracks) + 1)
            self._append(b" " * room)
        for name, box in added.items():
            self._boxes[name] += box
        self._showing, self._last_frame = showing, rows[0].frame

    def finish(self, length: int | None) -> None:
        after = self._last_frame + 1
        length = after + 1 if length is None else max(length, after)
        if self._in_place:
            self._file.seek(self._start)
        self._append(self._head(length))
        for name, boxes in self._boxes.items():
            if name in self._showing and after < length:
                boxes += _box(self._showing[name], after)
            if boxes:
                self._append(self._opening(name) + boxes + b"  </track>\n")
        self._append(b"</annotations>\n")
        if self._in_place:
            self._file.truncate()

    def _head(self, length: int) -> bytes:
        job = self._job
        name = "".join(letter if letter.isprintable() else "?" for letter in job.source)
        declared = "".join(
            f"        <label><name>{escape(label)}</name><attributes/></label>\n"
            for label in labels(job.ids)
        )
        return f"""<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <name>{escape(name)}</name>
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

    def _opening(self, name: str) -> bytes:
        track, label = self._tracks[name]
        return f'  <track id="{track}" label={quoteattr(label)} source="semi-auto">\n'.encode()


def _box(row: Row, frame: int) -> bytes:
    """The row's box on its own frame, or on a later one as the mark that the object has gone."""
    x, y, w, h = written_box(row)
    right, bottom = round(x + w, 12), round(y + h, 12)
    return (
        f'    <box frame="{frame}" outside="{frame != row.frame:d}" occluded="0" keyframe="1"'
        f' xtl="{number(x)}" ytl="{number(y)}" xbr="{number(right)}" ybr="{number(bottom)}"'
        ' z_order="0"/>\n'
    ).encode()
