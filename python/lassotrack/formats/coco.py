"""A training set as COCO lays it out, which is where Datumaro and CVAT look for it."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, Self

from lassotrack.formats.rows import Row
from lassotrack.formats.training import IMAGES, SIGNATURE, Changes, SetWriter, StoredSet, digest
from lassotrack.formats.writer import HeldDocument, Job

_FOLDER = "annotations"
_INDEX = f"{_FOLDER}/instances_default.json"
_HEAD = {"info": {"description": SIGNATURE}, "licenses": []}
_LISTS = "categories", "images", "annotations"

_Entry = dict[str, Any]


class CocoWriter(SetWriter):
    def __init__(self, folder: Path, job: Job) -> None:
        super().__init__(folder, job)
        self._file = (folder / _INDEX).open("xb", buffering=0)
        self._writer = _CocoFile(self._file, job)
        self._count = 0

    def add(self, name: str, frame: int, rows: Sequence[Row]) -> None:
        job = self._job
        # Ids count from 1, since pycocotools takes 0 for "no match".
        image = {"id": frame + 1, "file_name": f"{name}.jpg", "frame_id": frame}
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
                # CVAT makes a track of boxes that have both, and keeps only its key frames.
                "attributes": {"track_id": job.tracks[row.id], "keyframe": True},
            }
            for id, (row, box) in enumerate(self._clipped(rows), self._count + 1)
        ]
        self._writer.add({**image, "width": job.width, "height": job.height}, boxes)
        self._count += len(boxes)

    def finish(self) -> None:
        with self._file:
            self._writer.finish(None)


class _CocoFile(HeldDocument):
    def __init__(self, file: BinaryIO, job: Job) -> None:
        super().__init__(file)
        categories = [{"id": n + 1, "name": label} for label, n in job.classes.items()]
        self._head = json.dumps({**_HEAD, "categories": categories}).removesuffix("}").encode()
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


class CocoSet(StoredSet):
    FORMAT, WRITER, INDEX, FOLDERS = "coco", CocoWriter, _INDEX, (IMAGES, _FOLDER)
    HAS_TRACKS = True

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        path = folder / _INDEX
        empty: _Entry = {**_HEAD, **{name: [] for name in _LISTS}}
        try:
            self._root: _Entry = json.loads(path.read_bytes()) if path.exists() else empty
            ids = [entry["id"] for name in _LISTS for entry in self._root[name]]
            ids += (box["image_id"] for box in self._root["annotations"])
            if not all(isinstance(id, int) for id in ids):
                raise ValueError("an id is not a whole number")
            categories = sorted(self._root["categories"], key=lambda category: category["id"])
            self.classes = [str(category["name"]) for category in categories]
            self._numbers = {str(category["name"]): category["id"] for category in categories}
            images: list[_Entry] = self._root["images"]
            self._images = {image["file_name"].removesuffix(".jpg"): image for image in images}
            self._boxes: dict[int, list[_Entry]] = {image["id"]: [] for image in images}
            for box in self._root["annotations"]:
                self._boxes.setdefault(box["image_id"], []).append(box)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            problem = f"{error} is missing" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} is not readable as COCO: {problem}") from None

    def digest(self, name: str) -> str | None:
        """The ids of pictures and boxes do not count, nor how the file is formatted."""
        if (image := self._images.get(name)) is None:
            return None
        entries = [entry | {"id": 0, "image_id": 0} for entry in (image, *self._boxes[image["id"]])]
        return digest(json.dumps(entries, sort_keys=True).encode())

    def holds(self, video: str) -> bool:
        return any(name.startswith(f"{video}_") for name in self._images)

    def fit_into(self, other: Self, video: str, track_offset: int) -> int:
        """CVAT joins all boxes of one number into a track, whichever video they are from."""
        boxes = self._root["annotations"]
        foreign = (i for name, i in other._images.items() if not name.startswith(f"{video}_"))
        used = _tracks(box for image in foreign for box in other._boxes[image["id"]])
        offset = _offset(_tracks(boxes), used, track_offset)
        numbers, highest = {}, max(_ids(other._root["categories"]), default=0)
        for category in self._root["categories"]:
            highest += category["name"] not in other._numbers
            numbers[category["id"]] = other._numbers.get(category["name"], highest)
            category["id"] = numbers[category["id"]]
        for box in boxes:
            box["category_id"] = numbers[box["category_id"]]
            box["track_id"] = box["attributes"]["track_id"] = box["track_id"] + offset
        return offset

    def merged(self, new: Self, taken: Sequence[str], dropped: Collection[str]) -> Changes:
        if len(taken) == len(new._images) and not (self.folder / _INDEX).exists():
            return {_INDEX: new.folder / _INDEX}
        root = dict(self._root)
        going = _ids(self._images[name] for name in (*taken, *dropped) if name in self._images)
        old_images = [image for image in root["images"] if image["id"] not in going]
        old_boxes = [box for box in root["annotations"] if box["image_id"] not in going]
        images = [new._images[name] for name in taken]
        boxes = [box for image in images for box in new._boxes[image["id"]]]
        # A box whose picture the user took out of the list must not land on a new one.
        shift = _offset(_ids(images), _ids(old_images) | {box["image_id"] for box in old_boxes})
        box_shift = _offset(_ids(boxes), _ids(old_boxes))
        for image in images:
            image["id"] += shift
        for box in boxes:
            box.update(id=box["id"] + box_shift, image_id=box["image_id"] + shift)
        root["images"], root["annotations"] = old_images + images, old_boxes + boxes
        further = [each for each in new._root["categories"] if each["name"] not in self._numbers]
        root["categories"] = root["categories"] + further
        return {_INDEX: _text(root).encode()}


def _ids(entries: Iterable[_Entry]) -> set[int]:
    return {entry["id"] for entry in entries}


def _tracks(boxes: Iterable[_Entry]) -> set[int]:
    holders = (holder for box in boxes for holder in (box, box.get("attributes")))
    numbers = (holder.get("track_id") for holder in holders if isinstance(holder, dict))
    return {number for number in numbers if isinstance(number, int)}


def _offset(numbers: set[int], used: set[int], preferred: int = 0) -> int:
    """What to add to `numbers` so that none is among the `used`."""
    if used.isdisjoint(number + preferred for number in numbers):
        return preferred
    return max(used) + 1 - min(numbers)


def _text(root: _Entry) -> str:
    """With a line for each entry of the lists, so that the file can be edited and compared."""

    def value(key: str) -> str:
        if key not in _LISTS:
            return json.dumps(root[key])
        return "[" + ",".join(f"\n{json.dumps(entry)}" for entry in root[key]) + "]"

    return "{" + ",\n".join(f"{json.dumps(key)}: {value(key)}" for key in root) + "}\n"
