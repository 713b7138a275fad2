"""What the MJDL tracker learns, and what it refuses to."""

import numpy as np
import pytest

import lassotrack
from lassotrack.geometry import iou
from scenes import Scene, drifting, follow, texture

BOX = (120, 90, 48, 48)


def target_atoms(tracker):
    model = tracker.state.dictionaries
    return model.atoms[0][model.atom_labels == 0]


def test_the_targets_atoms_start_varied():
    tracker = lassotrack.create("mjdl")
    tracker.init(Scene().draw(BOX), BOX)
    energies = np.linalg.svd(target_atoms(tracker), compute_uv=False) ** 2
    assert energies[0] < 0.75 * energies.sum()


@pytest.mark.parametrize("method", ["mjdl", "cmf"])
def test_a_new_appearance_is_taken_into_the_atoms(method):
    def likeness(**options):
        scene, tracker = Scene(), lassotrack.create(method, **options)
        first, last = scene.target, texture(77, 96, 96, 10)
        tracker.init(scene.draw(BOX), BOX)
        for share in np.linspace(0, 1.4, 84).clip(0, 1):
            scene.target = first + np.float32(share) * (last - first)
            result = tracker.update(scene.draw(BOX))
        fresh = lassotrack.create(method)
        fresh.init(scene.draw(BOX), result.box)
        return (target_atoms(tracker) @ fresh.state.templates[0][0]).max(), iou(result.box, BOX)

    (learned, overlap), (frozen, _) = likeness(), likeness(new_atoms=0, steps=0)
    assert overlap > 0.7
    assert learned > 0.8 > 0.6 > frozen


@pytest.mark.parametrize(("options", "shut"), [({}, True), ({"max_error_rise": 9}, False)])
def test_the_gates_shut_on_an_occluder_and_open_after_it(options, shut):
    scene, truth = Scene(noise=2), drifting(50, BOX, (0.2, 0.1))
    frames, tracker = [scene.draw(box) for box in truth], lassotrack.create("mjdl", **options)
    for frame in frames[30:40]:
        frame[40:190, 70:230] = texture(5, 150, 160, 12)
    follow(tracker, frames[:30], truth[0])
    before = target_atoms(tracker)
    for frame in frames[30:40]:
        tracker.update(frame)
    assert np.array_equal(target_atoms(tracker), before) == shut
    if shut:
        results = [tracker.update(frame) for frame in frames[40:]]
        assert iou(results[-1].box, truth[-1]) > 0.7
        assert not np.array_equal(target_atoms(tracker), before)


def test_the_papers_preset_passes_over_the_first_samples_too(monkeypatch, clip):
    open_gates = {"max_reconstruction_error": 9, "max_classification_error": 9}
    tracker, steps = lassotrack.create("mjdl", preset="paper", **open_gates), []
    tracker.init(clip[0][0], clip[1][0])
    monkeypatch.setattr(
        tracker.state.dictionaries,
        "descend",
        lambda _, __, order, *rest: steps.append(sorted(order)),
    )
    for frame in clip[0][1:10]:
        tracker.update(frame)
    assert steps == [list(range(400 + 4 * 200))] * 30 + [list(range(5 * 200))] * 30
