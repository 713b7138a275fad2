"""The annotations of a training set, for YOLO and COCO. Pictures are `images/<frame>.jpg`."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from lassotrack.formats.rows import Row
from lassotrack.formats.writer import HeldDocument, Job

IMAGES = "images"
#: In the first bytes of an index file, it says that the set is ours and may be replaced.
SIGNATURE = "Exported by lassotrack"


def stem(frame: int) -> str:
    return f"{frame:06d}"


class Annotations(ABC):
    """Writes into `folder`. Each picture is added whole or not at all."""

    #: The one file that is not of a single picture, and the folders.
    INDEX: str
    FOLDERS: tuple[str, ...] = (IMAGES,)

    def __init__(self, folder: Path, job: Job) -> None:
        self._folder, self._job = folder, job

    @abstractmethod
    def add(self, frame: int, rows: Sequence[Row]) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Complete the index."""

    def notes(self) -> list[str]:
        return []

    def _clipped(self, rows: Sequence[Row]) -> Iterator[tuple[Row, list[float]]]:
        """The visible rows of which a pixel or more lies in the picture, with that part."""
        for row in rows:
            x, y, w, h = row.box
            left, top = round(max(x, 0), 3), round(max(y, 0), 3)
            w = round(min(x + w, self._job.width) - left, 3)
            h = round(min(y + h, self._job.height) - top, 3)
            if row.visible and min(w, h) >= 1:
                yield row, [left, top, w, h]


class Yolo(Annotations):
    """Ultralytics' layout. Its rows have no room for a track id."""

    INDEX, FOLDERS = "data.yaml", (IMAGES, "labels")

    def __init__(self, folder: Path, job: Job) -> None:
        super().__init__(folder, job)
        names = "".join(f"  {n}: {_yaml_text(label)}\n" for label, n in job.classes.items())
        text = (
            f"# {SIGNATURE}. Frames of one video are too alike to validate on each other,\n"
            "# so point val at the pictures of another video.\n"
            f"train: {IMAGES}\nval: {IMAGES}\nnames:\n{names}"
        )
        (folder / self.INDEX).write_bytes(text.encode())

    def add(self, frame: int, rows: Sequence[Row]) -> None:
        job, lines = self._job, []
        for row, (x, y, w, h) in self._clipped(rows):
            # The sides are rounded down, so that no rounding takes an edge out of the picture.
            centre = f"{(x + w / 2) / job.width:.7f} {(y + h / 2) / job.height:.7f}"
            sides = f"{w / job.width - 2e-7:.7f} {h / job.height - 2e-7:.7f}"
            lines.append(f"{job.class_of(row.id)} {centre} {sides}\n")
        path = self._folder / "labels" / f"{stem(frame)}.txt"
        try:
            path.write_bytes("".join(lines).encode())
        except BaseException:
            path.unlink(missing_ok=True)
            raise


def _yaml_text(text: str) -> str:
    """Quoted, since YAML reads `no` as false and `a: b` as a mapping."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped) + '"'


class Coco(Annotations):
    INDEX = "annotations.json"

    def __init__(self, folder: Path, job: Job) -> None:
        super().__init__(folder, job)
        self._file = (folder / self.INDEX).open("xb", buffering=0)
        self._writer = _CocoFile(self._file, job)
        self._count = 0

    def add(self, frame: int, rows: Sequence[Row]) -> None:
        job = self._job
        # Ids count from 1, since pycocotools takes 0 for "no match".
        image = {"id": frame + 1, "file_name": f"{stem(frame)}.jpg", "frame_id": frame}
        boxes = [
            {
                "id": id,
                "image_id": frame + 1,
                "category_id": job.class_of(row.id) + 1,
                "bbox": box,
                "area": round(box[2] * box[3], 3),
                "iscrowd": 0,
                "segmentation": [],
                "track_id": job.tracks[row.id],
                "attributes": {"track_id": job.tracks[row.id]},  # where CVAT looks for it
            }
            for id, (row, box) in enumerate(self._clipped(rows), self._count + 1)
        ]
        self._writer.add({**image, "width": job.width, "height": job.height}, boxes)
        self._count += len(boxes)

    def finish(self) -> None:
        with self._file:
            self._writer.finish(None)

    def notes(self) -> list[str]:
        return self._job.numbering()


class _CocoFile(HeldDocument):
    def __init__(self, file: BinaryIO, job: Job) -> None:
        super().__init__(file)
        categories = [{"id": n + 1, "name": label} for label, n in job.classes.items()]
        head = {"info": {"description": SIGNATURE}, "licenses": [], "categories": categories}
        self._head = json.dumps(head).removesuffix("}").encode()
        self._images, self._boxes = bytearray(), bytearray()

    def add(self, image: object, boxes: Sequence[object]) -> None:
        image_text = f",\n{json.dumps(image)}".encode()
        boxes_text = "".join(f",\n{json.dumps(box)}" for box in boxes).encode()
        self._claim(len(image_text) + len(boxes_text))
        self._images += image_text
        self._boxes += boxes_text

    def _overhead(self) -> int:
        return len(self._head) + 100

    def _document(self, length: int | None) -> Iterator[bytes | bytearray]:
        yield self._head + b',\n"images": [' + self._images[1:]
        yield b'],\n"annotations": [' + self._boxes[1:] + b"]}\n"
