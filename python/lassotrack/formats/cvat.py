"""Writing "CVAT for video 1.1".

CVAT keeps only the boxes marked as key frames, so every box is one. It has no field for who drew a
box, and leaves attributes alone when one is dragged. The attribute `MARK` therefore holds, for a
box of ours, its place: a box that is no longer there has been corrected. CVAT also numbers the
tracks anew, so the mark ends with the object's id.
"""

import bisect
from collections.abc import Iterator, Sequence
from html import escape
from typing import BinaryIO

from lassotrack.formats.rows import Row, number, numbers, written_box
from lassotrack.formats.wording import count
from lassotrack.formats.writer import HeldDocument, Job, Writer, numbering

MARK = "lassotrack"
#: The first word of a mark. `ENTRY` is a given box before which the object is gone.
GIVEN, ENTRY, TRACKED, LOST = "given", "entry", "tracked", "lost"
#: What comes before the id, and before the frame on which an object left if the task lacks that.
ID, SINCE = " id=", "since"

# Room, for each track and once more, for what `finish` adds: a closing box, and longer numbers.
_SPARE_BYTES = 500


class CvatWriter(HeldDocument, Writer):
    """The format groups boxes by track. CVAT refuses a file with a frame that the task lacks."""

    def __init__(self, file: BinaryIO, job: Job) -> None:
        HeldDocument.__init__(self, file)
        Writer.__init__(self, file, job)
        # Where the mark is not kept, tracks that count from 0 still get their numbers back.
        ids = sorted(job.ids, key=job.tracks.__getitem__) if "0" in job.ids else job.ids
        self._boxes = {id: bytearray() for id in ids}
        self._latest: dict[str, Row] = {}
        #: Since their latest rows, on frames that the task lacks: when objects were given as gone,
        #: and which were given a box.
        self._left: dict[str, int] = {}
        self._given: set[str] = set()
        self._skipped = 0
        self._last_frame = -1
        self._runs_on = False

    def write(self, rows: Sequence[Row]) -> None:
        added = {row.id: self._change(row) for row in rows}
        self._claim(sum(map(len, added.values())))
        for row in rows:
            self._boxes[row.id] += added[row.id]
            self._latest[row.id] = row
            self._left.pop(row.id, None)
            if row.sure:
                self._given.discard(row.id)
        self._last_frame = rows[0].frame

    def skip(self, rows: Sequence[Row]) -> None:
        for row in rows:
            if row.gone:
                self._left.setdefault(row.id, row.frame)
                self._given.discard(row.id)
            elif row.keyframe:
                self._given.add(row.id)
                self._skipped += 1

    def notes(self) -> list[str]:
        notes = numbering(self._job.tracks)
        notes.append(
            f"In CVAT, first give each label a mutable text attribute named {MARK}: "
            "it tells your boxes from tracked ones in the next round."
        )
        if self._runs_on:
            notes.append(
                f"The file is for a job or task that ends with frame {self._job.frames.stop - 1}. "
                "In a longer one the last boxes would stay on: for a task of the whole video, "
                "give --cvat-frames 0-"
            )
        if self._skipped:
            notes.append(
                f"Not in the file: {count(self._skipped, 'keyframe')} on frames that CVAT's task "
                "lacks. The next sure box counts as given instead."
            )
        return notes

    def _change(self, row: Row) -> bytes:
        # CVAT carries a track's last box on until a box says "outside".
        before, leaving = self._latest.get(row.id), self._leaving(row.id, row.frame)
        if row.visible:
            enters = row.id in self._left or (before is not None and before.gone)
            given = row.keyframe or (row.sure and row.id in self._given)
            mark = TRACKED if not given else ENTRY if enters else GIVEN
            return leaving + _box(row, row.frame, mark, outside=False)
        if leaving or before is None or before.gone or not self._boxes[row.id]:
            return leaving
        if row.gone:
            return _box(before, row.frame, GIVEN, outside=True)
        return _box(before, row.frame, LOST, outside=True) if before.visible else b""

    def _leaving(self, id: str, stop: int) -> bytes:
        """The box for a "gone" that the task lacks the frame of, if it has one before `stop`."""
        if id in self._left and self._boxes[id] and not self._latest[id].gone:
            frame = self._after(self._left[id])
            if frame is not None and frame < stop:
                mark = f"{GIVEN} {SINCE} {self._left[id]}"
                return _box(self._latest[id], frame, mark, outside=True)
        return b""

    def _after(self, frame: int) -> int | None:
        """The task's next frame."""
        frames = self._job.frames
        return next(iter(frames[bisect.bisect_right(frames, frame) :]), None)

    def _overhead(self) -> int:
        tracks = sum(len(self._opening(id)) + len(escape(id).encode()) for id in self._boxes)
        return len(self._head(1)) + tracks + _SPARE_BYTES * (len(self._boxes) + 1)

    def _document(self, length: int | None) -> Iterator[bytes | bytearray]:
        job, last = self._job, self._last_frame
        after = self._after(last)
        length = last + 1 + job.frames.step if length is None else max(length, last + 1)
        yield self._head(length)
        for id, boxes in self._boxes.items():
            if boxes:
                yield self._opening(id)
                yield boxes
                if leaving := self._leaving(id, length):
                    yield leaving
                elif self._latest[id].visible and after is not None and after < length:
                    yield _box(self._latest[id], after, LOST, outside=True)
                elif self._latest[id].visible:
                    self._runs_on = job.guessed and job.frames.stop < length
                yield b"  </track>\n"
        yield b"</annotations>\n"

    def _head(self, length: int) -> bytes:
        """Only a task that is known has a `frame_filter`, and so holds for the next round too."""
        job = self._job
        frames = range(length) if job.guessed else job.frames
        frames = frames[: max(bisect.bisect_left(frames, length), 1)]
        step = "" if job.guessed else f"<frame_filter>step={frames.step}</frame_filter>"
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
      <size>{len(frames)}</size>
      <mode>interpolation</mode>
      <start_frame>{frames[0]}</start_frame>
      <stop_frame>{frames[-1]}</stop_frame>{step}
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
        f' z_order="0"><attribute name="{MARK}">{mark}{ID}{escape(row.id, False)}</attribute>'
        "</box>\n"
    ).encode()
