"""Edits that make a clip harder, and keep its truth known. Frames are edited as they are read."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from footage import Clip
from lassotrack.base.arrays import Doubles, Image, Indices

_FILL_SIDE = 48  # pixels; larger holes are filled at this resolution


class Edited(Sequence[Image]):
    def __init__(self, count: int, frame: Callable[[int], Image]) -> None:
        self._count, self._frame = count, frame

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Image:
        return self._frame(range(self._count)[index])


def during(
    clip: Clip, frames: range, edit: Callable[[Image, int], Image], truth: Doubles | None = None
) -> Clip:
    """`edit(frame, index)` replaces those frames."""
    edited = Edited(
        len(clip.truth), lambda i: edit(clip.frames[i], i) if i in frames else clip.frames[i]
    )
    return Clip(clip.name, edited, clip.truth if truth is None else truth)


def reordered(clip: Clip, order: Indices) -> Clip:
    return Clip(clip.name, Edited(len(order), lambda i: clip.frames[order[i]]), clip.truth[order])


def absent(clip: Clip, frames: range) -> Doubles:
    truth = clip.truth.copy()
    truth[frames.start : frames.stop] = np.nan
    return truth


def window(box: Doubles, growth: float, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of a frame under the box, grown by a share of its sides on each side."""
    low, high = box[:2] - growth * box[2:], box[:2] + (1 + growth) * box[2:]
    (left, top), (right, bottom) = np.clip([np.floor(low), np.ceil(high)], 0, shape[1::-1]).astype(
        int
    )
    return np.s_[top:bottom, left:right]


def painted_out(clip: Clip, frames: range) -> Clip:
    """In those frames the true box, grown by a fifth on each side, is filled from around it."""

    def paint(frame: Image, index: int) -> Image:
        box = clip.truth[index]
        if np.isnan(box).any():
            return frame
        frame, mask = frame.copy(), np.zeros(frame.shape[:2], np.uint8)
        mask[window(box, 0.2, frame.shape)] = 255
        around = window(box, 0.4, frame.shape)
        part, hole = frame[around], mask[around]
        if part.size:
            scale = min(_FILL_SIDE / np.sqrt(hole.size), 1)
            size = [max(round(scale * side), 2) for side in hole.shape[::-1]]
            small, gap = (cv2.resize(a, size, interpolation=cv2.INTER_AREA) for a in (part, hole))
            filled = cv2.inpaint(small, gap, 3, cv2.INPAINT_TELEA)
            cv2.copyTo(cv2.resize(filled, hole.shape[::-1]), hole, part)
        return frame

    return during(clip, frames, paint, absent(clip, frames))


def cut_away(clip: Clip, frames: range, other: Sequence[Image]) -> Clip:
    """Those frames show another video. The later ones are rolled sideways, by up to a third."""
    height, width = clip.frames[0].shape[:2]
    truth, later = absent(clip, frames), clip.truth[frames.stop :]
    left = np.nanmin(later[:, 0], initial=width)
    right = width - np.nanmax(later[:, 0] + later[:, 2], initial=0)
    shift = int(np.clip(max(left, right), 0, width // 3)) * (1 if right >= left else -1)
    truth[frames.stop :, 0] += shift

    def edit(frame: Image, index: int) -> Image:
        if index in frames:
            return cv2.resize(other[(index - frames.start) % len(other)], (width, height))
        return np.roll(frame, shift, axis=1)

    return during(clip, range(frames.start, len(truth)), edit, truth)
