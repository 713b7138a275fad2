"""The tracker among many identical things: cells, insects and team-mates.

python bench/swarms.py
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from confidence import FOUND, WRONG
from footage import Clip
from lassotrack.base.arrays import Doubles, Image
from lassotrack.trackers import DEFAULT_METHOD, SURE
from tables import print_table
from variant import Variant

FRAME, FRAMES = np.array([400, 300]), 100
_FINE = 16  # OpenCV draws to this fraction of a pixel


def ellipse(frame: Image, centre: Doubles, radii: Doubles, angle: float, *colour: int) -> Doubles:
    """Draws one, and returns its outline."""
    outline = cv2.ellipse2Poly((0, 0), np.rint(_FINE * radii).astype(int), int(angle), 0, 360, 10)
    points = outline + np.rint(_FINE * (centre - 0.5)).astype(np.int32)
    cv2.fillConvexPoly(frame, points, colour, cv2.LINE_AA, 4)
    return np.asarray(points / _FINE + 0.5)


def cell(frame: Image, place: Doubles, heading: float, phase: float) -> Doubles:
    radii = 12 + np.sin(0.15 * phase) * np.array([1.5, -1.5])
    outline = ellipse(frame, place, radii, heading, 190, 190, 190)
    ellipse(frame, place, radii - 2, heading, 130, 130, 130)
    ellipse(frame, place, radii / 3, heading, 70, 70, 70)
    return outline


def insect(frame: Image, place: Doubles, heading: float, phase: float) -> Doubles:
    forwards = np.array([np.cos(np.radians(heading)), np.sin(np.radians(heading))])
    parts = (-4, (6, 4)), (3, (4, 2.5)), (8, (2.5, 2.5))
    return np.vstack(
        [ellipse(frame, place + at * forwards, np.array(r), heading, 20, 30, 50) for at, r in parts]
    )


def player(frame: Image, place: Doubles, heading: float, phase: float) -> Doubles:
    swing = np.sin(0.5 * phase)
    parts = [((3 * side, 13), (2.5, 10), -20 * side, (230, 230, 230)) for side in (swing, -swing)]
    parts += [((0, -4), (7, 11), 0, (40, 40, 200)), ((0, -18), (4, 4), 0, (120, 150, 200))]
    return np.vstack(
        [ellipse(frame, place + at, np.array(r), angle, *colour) for at, r, angle, colour in parts]
    )


class Swarm(NamedTuple):
    draw: Callable[[Image, Doubles, float, float], Doubles]
    ground: tuple[int, int, int]
    count: int
    speed: float  # pixels a frame
    turning: float  # the spread of a frame's change of heading, in degrees


SWARMS = {
    "20 cells": Swarm(cell, (90, 90, 90), 20, 1.5, 8),
    "15 insects": Swarm(insect, (150, 185, 200), 15, 3.5, 10),
    "8 team-mates": Swarm(player, (60, 140, 70), 8, 3, 5),
}


def swarm_clip(swarm: Swarm, seed: int) -> Clip:
    """The things pass over and under each other, and turn back at the edges. The target starts
    clear of the others."""
    random = np.random.default_rng(seed)
    places = random.uniform(30, FRAME - 30, (10 * swarm.count, 2))
    away = np.linalg.norm(places - places[0], axis=1)
    places = places[(away == 0) | (away > 45)][: swarm.count]
    headings, phases = random.uniform(0, 360, (2, swarm.count))
    speeds = swarm.speed * random.uniform(0.6, 1.4, (swarm.count, 1))
    ground = swarm.ground + cv2.resize(random.normal(0, 7, (30, 40)), FRAME)[..., None]
    frames, truth, order = [], [], random.permutation(swarm.count)
    for index in range(FRAMES):
        frame = ground.astype(np.uint8)
        outlines = {i: swarm.draw(frame, places[i], headings[i], phases[i] + index) for i in order}
        frames.append(cv2.add(frame, random.integers(0, 5, frame.shape, np.uint8)))
        truth.append([*outlines[0].min(axis=0), *np.ptp(outlines[0], axis=0)])
        inwards = np.degrees(np.arctan2(*(FRAME / 2 - places).T[::-1]))
        outside = (abs(places - FRAME / 2) > FRAME / 2 - 45).any(axis=1)
        headings += random.normal(0, swarm.turning, swarm.count)
        headings += 0.15 * outside * ((inwards - headings + 180) % 360 - 180)
        places += speeds * np.column_stack([f(np.radians(headings)) for f in (np.cos, np.sin)])
    return Clip("swarm", frames, np.array(truth))


def outcome(variant: Variant, swarm: Swarm, seed: int) -> list[float]:
    overlaps, confidences = variant.track(swarm_clip(swarm, seed), seed=0)
    right, sure = overlaps > FOUND, confidences >= SURE
    return [
        right[-10:].any(),
        right.mean(),
        (sure & (overlaps < WRONG)).mean(),
        (right & ~sure).sum() / right.sum(),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default=DEFAULT_METHOD, help="as for `lassotrack evaluate`")
    parser.add_argument("--scenes", type=int, default=30, help="of each kind")
    args = parser.parse_args()
    variant, rows = Variant(args.method, {}, None, 1, None), []
    with ProcessPoolExecutor() as pool:
        for name, swarm in SWARMS.items():
            outcomes = list(pool.map(partial(outcome, variant, swarm), range(args.scenes)))
            rows.append([name, *(f"{mean:.2f}" for mean in np.mean(outcomes, axis=0))])
    titles = "Kept to the end", "On the target", "Sure but wrong", "Right but doubted"
    print_table([f"{args.scenes} scenes of {FRAMES} frames", *titles], rows)


if __name__ == "__main__":
    main()
