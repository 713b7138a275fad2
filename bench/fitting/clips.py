"""The clips that the networks are fitted on."""

from collections.abc import Iterator

import cv2
import numpy as np

from editing import cut_away, during, painted_out, reordered, window
from fitting.drawn import drawn_clip
from footage import Clip
from lassotrack.base.arrays import Image
from lassotrack.geometry import iou


def variants(clip: Clip, other: Clip, random: np.random.Generator) -> Iterator[Clip]:
    """Parts of a clip, backwards, at lower frame rates and with mishaps; and some drawn scenes."""
    for length in (90, 60, 40):
        yield _restyled(_part(clip, length, random), random)
    for cut in (False, False, True) if random.random() < 0.35 else (False, False):
        part = _part(clip, 60 if cut else 120, random)
        count = len(part.truth)
        start = int(random.integers(2, count // 3))
        frames = range(start, start + int(random.integers(3, 0.6 * count)))
        yield cut_away(part, frames, other.frames) if cut else painted_out(part, frames)
    # A target that has been away for long is the hardest to know again.
    part = _restyled(_part(clip, 120, random, most_stride=2), random)
    count = len(part.truth)
    yield painted_out(part, range(int(random.integers(2, count // 3)), int(0.75 * count)))
    yield _crossed(_part(clip, 50, random), random)
    for count, crowd in [(40, False)] * 4 + [(60, True)]:
        yield drawn_clip(random, clip.frames[random.integers(len(clip.frames))], count, crowd)


def _part(clip: Clip, length: int, random: np.random.Generator, most_stride: int = 4) -> Clip:
    total = len(clip.truth)
    most_stride = min(most_stride, 2 + (total > 120) + (total > 300))
    stride = max(int(random.integers(most_stride + 1)), 1)
    order = np.arange(total)[:: random.choice([1, -1])]
    starts = np.flatnonzero(clip.truth[order, 2:].min(axis=1) >= 4)
    start = random.choice(starts[starts <= max(total - length * stride, total // 3, starts[0])])
    return reordered(clip, order[start::stride][:length])


def _restyled(clip: Clip, random: np.random.Generator) -> Clip:
    """Sometimes boxed as another person might, and sometimes gray, pale or in another light."""
    if random.random() < 0.3:
        before, after = random.normal(0, 0.07, (2, 2)) + random.normal(0, 0.05)
        sides = clip.truth[:, 2:]
        clip = clip._replace(
            truth=clip.truth + np.hstack([-before * sides, (before + after) * sides])
        )
    count, kind, gains = (
        len(clip.truth),
        random.random(),
        random.uniform(0.3, 1.2) * random.uniform(0.7, 1.3, 3),
    )
    later = range(int(random.integers(count)), count)
    if kind < 0.2:
        return during(
            clip,
            range(count) if kind < 0.1 else later,
            lambda frame, _: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY),
        )
    if kind < 0.3:
        return during(clip, later, lambda frame, _: cv2.transform(frame, np.diag(gains)))
    if kind < 0.45:  # its colours mixed and paler, so that they tell less
        mixture = random.dirichlet(np.full(3, 0.5), 3) * random.uniform(0.4, 1)
        matrix = np.column_stack([mixture, random.uniform(0, 255 * (1 - mixture.sum(axis=1)))])
        return during(clip, range(count), lambda frame, _: cv2.transform(frame, matrix))
    return clip


def _crossed(clip: Clip, random: np.random.Generator) -> Clip:
    """A cut-out passes in front of the target: a copy of it, or some of the scene."""
    count, present = len(clip.truth), np.flatnonzero(np.isfinite(clip.truth[:, 0]))
    meeting, source = random.choice(present[len(present) // 3 :]), random.choice(present)
    photo, box, twin = clip.frames[source], clip.truth[source].copy(), random.random() < 0.4
    if not twin:
        box[2:] *= random.uniform(1, 1.8, 2)
        box[:2] = random.random(2) * np.maximum(photo.shape[1::-1] - box[2:], 0)
    sprite = photo[window(box, 0.1, photo.shape)]
    if min(sprite.shape[:2]) < 4:
        return clip
    sides = np.array(sprite.shape[1::-1])
    ys, xs = np.ogrid[-1 : 1 : sides[1] * 1j, -1 : 1 : sides[0] * 1j]
    share = np.clip(6 * (1 - (xs**4 + ys**4) ** 0.25), 0, 1).astype(np.float32)
    heading = random.normal(0, 1, 2) * (1, 0.4)
    velocity = heading / np.linalg.norm(heading) * sides * random.uniform(0.05, 0.3)
    centres = clip.truth[:, :2] + clip.truth[:, 2:] / 2
    corners = centres[meeting] - sides / 2 + random.normal(0, 0.2, 2) * sides
    corners = np.rint(corners + (np.arange(count) - meeting)[:, None] * velocity).astype(int)
    covers = np.hstack([corners + 0.08 * sides, np.tile(0.84 * sides, (count, 1))])
    overlap = iou(covers, clip.truth)
    if overlap[0] > 0:
        return clip

    def paste(frame: Image, index: int) -> Image:
        rows, columns = window(np.array([*corners[index], *sides]), 0, frame.shape)
        frame, (left, top) = frame.copy(), corners[index]
        if (under := frame[rows, columns]).size:
            own = np.s_[
                rows.start - top : rows.stop - top, columns.start - left : columns.stop - left
            ]
            under[:] = cv2.blendLinear(sprite[own], under, share[own], 1 - share[own])
        return frame

    areas = clip.truth[:, 2:].prod(axis=1)
    hidden = overlap / (1 + overlap) * (areas + covers[0, 2:].prod()) / areas > 0.85
    return during(clip, range(count), paste, np.where(hidden[:, None], np.nan, clip.truth))
