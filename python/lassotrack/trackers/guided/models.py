"""What the tracker has learned about how the target and its surroundings look."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lassotrack import _native
from lassotrack._native import (
    BoxModel,
    BoxNetwork,
    CameraMotion,
    Detector,
    Fit,
    Gallery,
    Identity,
    Region,
    ShapeFilter,
    Template,
    Verifier,
)
from lassotrack.base.arrays import Floats
from lassotrack.base.frames import Frame
from lassotrack.features import FrameFeatures, describer, feature_lengths, learn_patch_atoms
from lassotrack.geometry import Box
from lassotrack.geometry.poses import Pose
from lassotrack.solvers.mjdl import JointDictionaries
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.tuning import TUNING
from lassotrack.trackers.motion import around, class_labels, near
from lassotrack.trackers.storage.tree import rebuild


@dataclass
class Models:
    #: The pose that gave the window and the patches their proportions.
    first_pose: Pose
    detector: Detector
    #: A copy of it from when the track was last beyond doubt, in case it has learned an occluder.
    earlier: Detector
    #: For the size and the angle.
    shapes: list[ShapeFilter]
    camera: CameraMotion
    #: The target in its first box, and in the latest correction.
    boxes: list[BoxModel]
    template: Template
    gallery: Gallery
    identity: Identity
    #: A copy of that from the last frame that was beyond doubt.
    earlier_identity: Identity
    verifier: Verifier | None = None
    patch_atoms: Floats | None = None

    @classmethod
    def blank(cls, pose: Pose, options: GuidedOptions) -> Self:
        detector = Detector(pose, options, TUNING)
        identity = Identity(options, TUNING)
        shapes = [ShapeFilter(pose, axis, TUNING) for axis in TUNING.shape_axes]
        return cls(
            pose,
            detector,
            detector,
            shapes,
            CameraMotion(),
            [],
            Template(options, TUNING),
            Gallery(TUNING),
            identity,
            identity.copy(),
        )

    @classmethod
    def start(
        cls,
        frame: Frame,
        pose: Pose,
        given: Pose,
        options: GuidedOptions,
        network: BoxNetwork,
        random: np.random.Generator,
        threads: int,
    ) -> Self:
        models = cls.blank(pose, options)
        region = models.read(frame, pose)
        models.detector.start(region, pose)
        models.earlier = models.detector.copy() if options.memory else models.detector
        for shape in models.shapes:
            shape.follow(region, pose, 0, 1, Pose())
        models.place(region, pose, far=True)
        models.learn_box(network, region, pose.box)
        models.template.learn(*frame, pose, given)
        if options.dictionaries:
            models.patch_atoms = learn_patch_atoms(frame, pose, options, random, threads)
            models.verifier = _learn_verifier(
                frame, pose, options, models.patch_atoms, random, threads
            )
        return models

    @classmethod
    def restore(cls, tree: Mapping[str, Any], options: GuidedOptions) -> Self:
        """A part that the tree leaves out starts to learn when the target is next held."""
        models = cls.blank(rebuild(Pose, tree["first_pose"]), options)
        models.detector.restore(tree["detector"])
        if options.memory:
            models.earlier = models.detector.copy()
            models.earlier.restore(tree["earlier"])
        for shape, arrays in zip(models.shapes, tree["shapes"], strict=True):
            shape.restore(arrays)
        models.camera.restore(tree["camera"])
        for arrays in tree["boxes"][:2]:
            models.boxes.append(box := BoxModel())
            box.restore(arrays)
        models.template.restore(tree["template"])
        models.gallery.restore(tree["gallery"])
        models.identity.restore(tree["identity"])
        models.earlier_identity.restore(tree["earlier_identity"])
        if options.dictionaries:
            models.patch_atoms = patch_atoms = rebuild(Floats | None, tree["patch_atoms"])
            atoms, samples = options.atoms, len(tree["verifier"]["samples_0"])
            shapes = [
                ((atoms, n), (atoms, atoms), (2, atoms), (samples, n))
                for n in feature_lengths(options, patch_atoms)
            ]
            zeros: Any = [[np.zeros(shape, np.float32) for shape in four] for four in shapes]
            models.verifier = Verifier(describer(options, patch_atoms), zeros, options, TUNING)
            models.verifier.restore(tree["verifier"])
        return models

    def read(self, frame: Frame, pose: Pose) -> Region:
        return _native.read_around(*frame, self.detector, pose)

    def place(self, region: Region, pose: Pose, far: bool) -> None:
        """Say that the filter is at `pose`, which may be `far` from where it was."""
        self.camera.forget()
        box = _native.inner_box(pose)
        self.camera.advance(self.camera.measure(region, box, box))
        self.gallery.place(region, pose)
        self.identity.place(region, pose, far)
        self.earlier_identity = self.identity.copy()

    def learn_box(self, network: BoxNetwork, region: Region, box: Box) -> None:
        self.boxes[1:] = [model := BoxModel()]
        model.learn(network, region, box)

    def fit_box(self, network: BoxNetwork, region: Region, prior: Box) -> Fit:
        """A correction may have shown an occluder, so where the network does not see what that
        showed, it is asked about the first box too."""
        fit = self.boxes[-1].fit(network, region, prior)
        if fit.presence > 0 or len(self.boxes) == 1:
            return fit
        return max(fit, self.boxes[0].fit(network, region, prior), key=lambda each: each.presence)

    def shape_turns(
        self, options: GuidedOptions, size: bool, angle: bool
    ) -> list[tuple[ShapeFilter, float, bool]]:
        """The filters that read a frame, with the size last; their rates; and whether their changes
        are taken."""
        rate = options.shape_rate * options.fit_interval
        turns = [(self.shapes[1], min(2 * rate, 1), True)] * (angle and options.rotation)
        return turns + [(self.shapes[0], min(rate, 1), options.scale)] * size


def _learn_verifier(
    frame: Frame,
    pose: Pose,
    options: GuidedOptions,
    patch_atoms: Floats | None,
    random: np.random.Generator,
    threads: int,
) -> Verifier:
    kept, reach = TUNING.kept_samples, (TUNING.nearest_background, TUNING.farthest_background)
    poses = np.vstack([near(pose, kept, TUNING.jitter, random), around(pose, kept, *reach, random)])
    samples = FrameFeatures(frame, pose, options, patch_atoms, threads).of(poses)
    labels = class_labels(kept, kept)
    model = JointDictionaries.initialise(samples, labels, options, random, threads)
    # `learn` lowers its rate step by step, to a third on average.
    start = replace(options, learning_rate=min(3 * options.learning_rate, 10))
    model.learn(samples, labels, TUNING.first_steps, start, random, threads)
    arrays: Any = list(zip(model.atoms, model.grams, model.classifiers, samples, strict=True))
    return Verifier(describer(options, patch_atoms), arrays, options, TUNING)
