"""Which of a TIFF's pictures make each frame, by the axes that tifffile finds."""

import json
import logging
import math
import re
import struct
from pathlib import Path
from typing import Any, NamedTuple

import tifffile

from lassotrack.media.stills import Plane, Planes, Unsupported

# Damage is raised as an error. Without a handler, Python would print tifffile's log as well.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

#: A frame that no file has, and that is therefore reported as damaged.
UNREADABLE = (Plane(1 << 40),)

_DESCRIPTION = 270
_COLOURS = 3
# ImageJ shows at most seven channels. tifffile calls a stack's axis C unless it is told otherwise.
_MAX_CHANNELS = 7
_NAMES = {"T": "time", "Z": "slices", "C": "channels"}


class _Axis(NamedTuple):
    code: str
    size: int

    def __str__(self) -> str:
        return f"{self.code}={self.size} ({_NAMES.get(self.code, 'unnamed')})"


def list_frames(path: Path, alone: bool) -> list[Planes]:
    """A frame for each time point. If the file is cut, the last is unreadable.

    `alone` says that no other file has frames of the same source.
    """
    # An OME file may name others, which tifffile would open.
    with tifffile.TiffFile(path, _multifile=False) as opened:
        file: Any = opened
        if _has_lost_its_description(file):
            return [UNREADABLE]
        pages, is_cut = _pages(file)
        series = [] if _is_plain(file, pages) else file.series
        if file.is_ome and not any(each.kind == "ome" for each in series):
            _check_part(path, file.ome_metadata)
        found = [(each, _axes(each)) for each in series if not each.keyframe.is_reduced]
        if _are_pages(found):
            promised = (file.imagej_metadata or {}).get("images", 0)
            is_cut |= promised > len(pages)
            if is_cut and (file.imagej_metadata or {}).get("hyperstack") and len(pages) < promised:
                return [UNREADABLE]  # tifffile has given up its axes
            frames: list[Planes] = [(Plane(page),) for page in pages]
        elif len(found) > 1 and any(_is_named(each, axes) for each, axes in found):
            listed = ", ".join(each.axes for each, _ in found[:4]) + ", ..." * (len(found) > 4)
            raise Unsupported(
                f"{path} holds {len(found)} series, with the axes {listed}: save the one to track "
                "as a file of its own"
            )
        else:
            frames = [frame for each, axes in found for frame in _frames(path, each, axes, alone)]
        return [*frames, UNREADABLE] if is_cut or not frames else frames


def _pages(file: Any) -> tuple[list[int], bool]:
    """The pages that are no thumbnail or mask, and whether their chain is cut."""
    pages: list[int] = []
    for index in range(len(file.pages)):
        try:
            page = file.pages[index].keyframe
        except (tifffile.TiffFileError, struct.error, IndexError):
            return pages, True
        if not (page.is_reduced or page.is_mask):
            pages.append(index)
    file.filehandle.seek(file.pages.next_page_offset)
    return pages or [0], file.filehandle.read(file.tiff.offsetsize) != bytes(file.tiff.offsetsize)


def _is_plain(file: Any, pages: list[int]) -> bool:
    """Whether the pages were saved one by one. Finding their series would take longer than them."""
    first = file.pages.first
    if first.flags - {"shaped"}:
        return False
    if not first.is_shaped:
        return True
    shape = json.dumps(first.shape)
    ends = first, file.pages[pages[-1]].aspage()
    return all(page.description == f'{{"shape": {shape}}}' for page in ends)


def _has_lost_its_description(file: Any) -> bool:
    """OME writes the axes at the end of the file, and tifffile drops a tag that points past it."""
    page, layout = file.pages.first, file.tiff
    if _DESCRIPTION in page.tags:
        return False
    file.filehandle.seek(page.offset)
    (count,) = struct.unpack(layout.tagnoformat, file.filehandle.read(layout.tagnosize))
    tag = f"{file.byteorder}HH{'Q8s' if file.is_bigtiff else 'I4s'}"  # code, type, length, value
    tags = struct.iter_unpack(tag, file.filehandle.read(count * layout.tagsize))
    return any(code == _DESCRIPTION and length > 4 for code, _, length, _ in tags)


def _check_part(path: Path, xml: str) -> None:
    """A part of an OME set is read page by page, which is right only if each is a time point."""
    pixels = xml.partition("</Pixels>")[0]
    slices = re.search(r'SizeZ="(\d+)"', pixels)
    axes = _Axis("Z", int(slices[1]) if slices else 1), _Axis("C", pixels.count("<Channel "))
    if named := ", ".join(str(axis) for axis in axes if axis.size > 1):
        raise Unsupported(
            f"{path} is part of an OME set with the axes {named}: save its time points as one file"
        )


def _axes(series: Any) -> list[_Axis]:
    """Those that run across pictures, and not within one."""
    axes = [_Axis(*axis) for axis in zip(series.axes, series.shape, strict=True) if axis[1] > 1]
    count = math.prod(series.shape) // (series.keyframe.size // series.keyframe.imagedepth)
    axes = [axis for axis in axes if axis.code not in "YXS"]
    while axes and math.prod(axis.size for axis in axes) > count:
        axes.pop()
    return axes


def _is_named(series: Any, axes: list[_Axis]) -> bool:
    is_volume = series.keyframe.imagedepth > 1
    return series.kind == "ome" or any(axis.code in _NAMES and not is_volume for axis in axes)


def _are_pages(found: list[tuple[Any, list[_Axis]]]) -> bool:
    """Whether the file says nothing but that it has pages, which are then taken in their order."""
    return not any(
        _is_named(series, axes)
        or len(axes) > 1
        or series.is_truncated
        or series.keyframe.imagedepth > 1
        for series, axes in found
    )


def _frames(path: Path, series: Any, axes: list[_Axis], alone: bool) -> list[Planes]:
    page = series.keyframe
    count = math.prod(axis.size for axis in axes)
    channels = math.prod(axis.size for axis in axes if axis.code == "C")
    others = [axis for axis in axes if axis.code != "C"]
    if not others and channels > _MAX_CHANNELS and alone:
        channels = 1
    # In a folder, each stack of slices may well be one time point.
    is_volume_in_time = not alone and [axis.code for axis in others] == ["Z"]
    if len(others) > 1 or is_volume_in_time or channels > max(_COLOURS // page.samplesperpixel, 1):
        raise Unsupported(
            f"{path} has the axes {series.axes}, with {', '.join(map(str, axes))}, so it is not "
            "clear what a frame is: save one slice or a projection, with at most 3 channels, as a "
            "stack in time"
        )
    if series.is_truncated:
        # The count is a claim. One picture more than the file holds is enough to show a cut.
        count = min(count, path.stat().st_size // max(page.nbytes, 1) + channels)
        planes = [Plane(page.index, layer) for layer in range(count)]
    else:
        layers = range(page.imagedepth) if page.imagedepth > 1 else [None]
        indices = [UNREADABLE[0].page if each is None else each.index for each in series]
        planes = [Plane(index, layer) for index in indices for layer in layers]
    if channels > 1 and axes[0].code == "C":
        times = math.prod(axis.size for axis in others)
        frames = [tuple(planes[time::times]) for time in range(times)]
    else:
        frames = [tuple(planes[at : at + channels]) for at in range(0, len(planes), channels)]
    return [frame if len(frame) == channels else UNREADABLE for frame in frames]
