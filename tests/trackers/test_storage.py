"""Saving a tracker, and going on from the file."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import lassotrack
from lassotrack.geometry import iou
from lassotrack.trackers import METHODS
from scenes import Scene, boxes_of, drifting, follow


@pytest.fixture
def saved(tmp_path, clip):
    tracker = lassotrack.create()
    follow(tracker, clip[0][:3], clip[1][0])
    tracker.save(tmp_path / "saved.tracker")
    return tmp_path / "saved.tracker"


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, change(data) if name == member else data)


def test_saving_on_every_frame_changes_nothing(method, clip, tmp_path):
    frames, truth = clip
    frames = [*frames[:8], *[Scene(5).draw()] * 3, *frames[8:]]  # through a loss, too
    expected = follow(lassotrack.create(method, seed=3, atoms=30), frames, truth[0])
    tracker, path = lassotrack.create(method, seed=3, atoms=30), tmp_path / "ü.tracker"
    tracker.init(frames[0], truth[0])
    for frame, result in zip(frames[1:], expected, strict=True):
        tracker.save(path)
        tracker = lassotrack.load(path)
        assert tracker.update(frame) == result
    assert list(tmp_path.iterdir()) == [path]


def test_a_tracker_that_has_not_started_keeps_its_options(method, tmp_path):
    tracker = lassotrack.create(method, atoms=30, features=["gray"])
    tracker.save(tmp_path / "new")
    loaded = lassotrack.load(tmp_path / "new")
    assert (type(loaded), loaded.options) == (type(tracker), tracker.options)


def test_files_of_version_1_open(method, clip):
    """Each was saved after the clip's third frame, and must never be written again."""
    tracker = lassotrack.load(Path(__file__).parent / "version1" / f"{method}.tracker")
    assert (tracker.method, tracker.updates, tracker.options.colour_cell) == (method, 2, 6)
    results = [tracker.update(frame) for frame in clip[0][3:]]
    assert iou(results[-1].box, clip[1][-1]) > 0.7


EVERY_METHOD = [f"{method}-held" for method in METHODS] + ["guided-lost", "guided-just-started"]


@pytest.mark.parametrize(
    ("folder", "count", "name"),
    [("version1/defaults", 25, name) for name in EVERY_METHOD]
    + [("version2", 45, name) for name in [*EVERY_METHOD, "fast-held", "fast-lost"]],
)
def test_files_of_earlier_releases_keep_their_target(folder, count, name):
    """Saved on Scene(3) after `drifting(count)`; the lost ones ten empty frames later."""
    tracker = lassotrack.load(Path(__file__).parent / folder / f"{name}.tracker")
    scene, truth = Scene(3), drifting(count + 30)[1 if name.endswith("started") else count :]
    if name.endswith("lost"):
        assert not any(tracker.update(scene.draw()).visible for _ in range(20))
        truth = drifting(30, (230, 160, 44.5, 36), (-1, -0.5))
    results = [tracker.update(scene.draw(box)) for box in truth][-15:]
    assert all(result.visible for result in results)
    assert iou(boxes_of(results), truth[-15:]).min() > 0.7


def test_a_file_of_version_1_that_had_not_started_starts(clip):
    path = Path(__file__).parent / "version1" / "defaults" / "guided-not-started.tracker"
    assert iou(follow(lassotrack.load(path), clip[0], clip[1][0])[-1].box, clip[1][-1]) > 0.85


def test_a_lost_tracker_of_version_1_survives_being_saved_again(tmp_path):
    lassotrack.load(Path(__file__).parent / "version1/defaults/guided-lost.tracker").save(
        tmp_path / "2"
    )
    tracker, scene, box = lassotrack.load(tmp_path / "2"), Scene(3), (200, 150, 44.5, 36)
    assert iou([tracker.update(scene.draw(box)) for _ in range(15)][-1].box, box) > 0.7


def edit_tree(path, change):
    def edited(data):
        change(tree := json.loads(data))
        return json.dumps(tree)

    rewrite(path, "tracker.json", edited)


@pytest.mark.parametrize("lost", [False, True])
def test_a_model_of_another_revision_is_learned_again_from_the_crops(method, lost, tmp_path):
    scene, tracker = Scene(), lassotrack.create(method)
    truth = [(60 + i, 60 + i / 2, 44 + i / 4, 36 + i / 5) for i in range(70)]
    lost &= method == "guided"
    follow(tracker, map(scene.draw, truth[:50] + [None] * 5 * lost), truth[0])
    tracker.save(tmp_path / "old")
    edit_tree(tmp_path / "old", lambda tree: tree.update(cache={"revision": 0, "state": "unknown"}))
    tracker = lassotrack.load(tmp_path / "old")
    assert not any(tracker.update(scene.draw()).visible for _ in range(10 * lost))
    results = [tracker.update(scene.draw(box)) for box in truth[50:]]
    assert results[-1].visible
    assert iou(results[-1].box, truth[-1]) > 0.75


def test_only_the_options_that_were_set_are_saved(tmp_path):
    lassotrack.create("mjdl", preset="paper", atoms=np.int64(30)).save(tmp_path / "new")
    with zipfile.ZipFile(tmp_path / "new") as archive:
        options = json.loads(archive.read("tracker.json"))["options"]
    assert options == {"preset": "paper", "atoms": 30}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    "spoil",
    [lambda a: a[..., :-1], lambda a: np.full(a.shape, np.nan, np.float32)],
    ids=["shape", "NaN"],
)
def test_an_array_of_the_wrong_shape_or_with_nan_is_refused(method, version, spoil, clip, tmp_path):
    path = tmp_path / "saved"
    if version == 1:
        whole = (Path(__file__).parent / "version1" / f"{method}.tracker").read_bytes()
    else:
        tracker = lassotrack.create(method, atoms=10, **{"cells": 21} if method == "guided" else {})
        follow(tracker, clip[0][:3], clip[1][0])
        tracker.save(path)
        whole = path.read_bytes()
    path.write_bytes(whole)
    expected, refused = lassotrack.load(path).update(clip[0][3]), []

    def spoilt(data):
        np.save(file := io.BytesIO(), spoil(np.load(io.BytesIO(data))))
        return file.getvalue()

    for member in zipfile.ZipFile(io.BytesIO(whole)).namelist()[:-1]:
        path.write_bytes(whole)
        rewrite(path, member, spoilt)
        try:
            tracker = lassotrack.load(path)
        except ValueError as error:
            refused.append("is damaged" in str(error))
        else:  # only version 1 has arrays that are no longer used
            assert (version, tracker.update(clip[0][3])) == (1, expected), member
    assert len(refused) > 5
    assert all(refused)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("pose", [1, 2, 3]),
        ("pose", [0, 0, 99, 0, 0, 0]),
        ("updates", -1),
        ("white", 0),
        ("lost_for", float("nan")),
    ],
)
def test_an_impossible_track_is_refused(saved, field, value):
    edit_tree(saved, lambda tree: tree["track"].update({field: value}))
    with pytest.raises(ValueError, match="is damaged"):
        lassotrack.load(saved)


def test_own_features_must_be_given_again(clip, tmp_path):
    frames, truth = clip
    features = ["hog", lambda patches: patches[:, ::4, ::4]]
    tracker = lassotrack.create(features=features)
    follow(tracker, frames[:3], truth[0])
    tracker.save(tmp_path / "own")
    for wrong in (None, features[::-1]):
        with pytest.raises(ValueError, match=r"features=\('hog', your function\)"):
            lassotrack.load(tmp_path / "own", features=wrong)
    loaded = lassotrack.load(tmp_path / "own", features=features)
    assert loaded.update(frames[3]) == tracker.update(frames[3])


def test_damage_is_reported_or_harmless(saved, clip):
    whole, random = saved.read_bytes(), np.random.default_rng(0)
    expected = lassotrack.load(saved).update(clip[0][3])
    for length in (0, 3, len(whole) // 2, len(whole) - 1):
        saved.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"saved\.tracker is damaged"):
            lassotrack.load(saved)
    outcomes = []
    for at in [*random.integers(0, len(whole), 20), *-random.integers(1, 6000, 40)]:
        damaged = bytearray(whole)
        damaged[at] ^= 0x10
        saved.write_bytes(damaged)
        try:
            outcomes.append(lassotrack.load(saved).update(clip[0][3]) == expected)
        except ValueError as error:
            outcomes.append("is damaged" in str(error))
    assert all(outcomes)


def test_a_later_version_asks_for_an_upgrade(saved):
    rewrite(saved, "tracker.json", lambda data: json.dumps(json.loads(data) | {"version": 3}))
    with pytest.raises(ValueError, match=r"version 3.*upgrade"):
        lassotrack.load(saved)


def test_nothing_is_unpickled(saved, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    pickled = io.BytesIO()
    np.save(pickled, np.array([Marker()]), allow_pickle=True)
    rewrite(saved, "0.npy", lambda data: pickled.getvalue())
    with pytest.raises(ValueError, match="damaged"):
        lassotrack.load(saved)
    assert not (tmp_path / "ran").exists()


def test_a_failed_save_keeps_the_earlier_file(saved, monkeypatch):
    def full_disk(*arguments, **keywords):
        raise OSError(28, "No space left on device")

    before, tracker = saved.read_bytes(), lassotrack.load(saved)
    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(OSError, match=r"No space.*saved\.tracker"):
        tracker.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
