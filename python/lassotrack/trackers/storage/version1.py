"""Version 1 of the saved tracker, as version 2: one function from data to data.

Version 1 was each method's own objects, and held no pictures. So the track has no crops, and all
that was learned goes into the cache. When a method's revision rises, that cache must be
upgraded too, or a tracker that was saved while its target was lost could not find it again.
"""

from typing import Any

import numpy as np

from lassotrack.base.arrays import Doubles, Floats

Tree = dict[str, Any]

_CHANNELS, _KEPT_CHANNELS = 32, 16  # of the translation filter, which keeps the strongest mixtures


def upgraded(old: Tree) -> Tree:
    """All of the options count as set by the user, since the arrays have their shapes."""
    new = {name: old[name] for name in ("method", "options", "seed", "threads")}
    new["options"] = _later_options(old["method"], old["options"]) | old["options"]
    if (state := old["state"]) is None:
        return new | {"track": None}
    inset, (height, width) = state.get("inset", 0), old["frame_size"]
    track = {
        "frame_height": height,
        "frame_width": width,
        "black": 0,
        "white": 1,
        "first_pose": (state["first_pose"] + inset).tolist(),
        "pose": (state["pose"] + inset).tolist(),
        "momentum": {name: values.tolist() for name, values in state["momentum"].items()},
        "updates": old["updates"],
        "lost_for": state["presence"]["lost_for"] if "presence" in state else 0,
    }
    learned = {"guided": _guided, "fisher": _fisher}.get(old["method"], _mjdl)(state)
    revision = 4 if old["method"] == "guided" else 1
    return new | {"track": track, "cache": {"revision": revision, "state": learned}}


def _later_options(method: str, options: Tree) -> Tree:
    """Options that version 1 did not have, at the values that its arrays and sigmas assume."""
    if method == "guided":
        return {}
    features = {"later_weight": 1.0, "falloff": 0.0, "channel_centring": 0.0}
    search = {"partitioned": False, "motion_prior": 0.0, "leap_prior": 0.0}
    if method == "fisher":
        return features | search | {"samples": options["atoms"]}
    return features | search | {"joint": False, "first_share": 0.0}


def _mjdl(state: Tree) -> Tree:
    names = "patch_atoms", "dictionaries", "templates", "template_weights", "groups"
    return {name: state[name] for name in names}


def _fisher(state: Tree) -> Tree:
    kept = {name: state[name] for name in ("weights", "patch_atoms", "samples", "dictionary")}
    return kept | {"deviations": state["particles"] - state["pose"]}


def _guided(state: Tree) -> Tree:
    """The shape filters, the camera's motion and the outline start again on the next frame."""
    models, memory, presence = state["models"], state["memory"], state["presence"]
    verifier, last_seen = models["verifier"], _row(presence["last_seen"][:2])
    identity = {
        "last_seen": last_seen,
        "reckoned": last_seen,
        "deformation": _row(models["shape"]["deformation"]),
    }
    cells = _cells(models["proposer"]["spectrum"])
    if not (np.abs(cells) < 1e9).all():
        raise ValueError("the spectrum holds NaN or values out of all proportion")
    projection = np.ascontiguousarray(np.linalg.eigh(cells.T @ cells)[1][:, -_KEPT_CHANNELS:])
    policy = {
        "pose": state["pose"].tolist(),
        "inset": state["inset"].tolist(),
        "memory": {"pose": memory["pose"].tolist(), "age": memory["age"]},
        "presence": {"lost_for": presence["lost_for"]},
    }
    parts = {
        "first_pose": state["first_pose"].tolist(),
        "detector": _detector(models["proposer"], projection),
        "earlier": _detector(memory["models"]["proposer"], projection),
        "shapes": [{}, {}, {}],
        "camera": {},
        "outline": {},
        "gallery": {},
        "identity": identity,
        "earlier_identity": identity,
        "patch_atoms": verifier and verifier["patch_atoms"],
        "verifier": verifier and _verifier(verifier),
    }
    return {"models": parts, "policy": policy}


def _detector(proposer: Tree, projection: Floats) -> Tree:
    names = "usual_response", "usual_likeness", "youth"
    target, surround = proposer["colours"]["histograms"]
    arrays = {name: proposer[name] for name in names}
    arrays |= {"target_colours": target, "surround_colours": surround}
    arrays |= {name: _cells(proposer[name]) @ projection for name in ("spectrum", "filter")}
    return {name: _row(values) for name, values in arrays.items()} | {"projection": projection}


def _cells(spectrum: Floats) -> Floats:
    return spectrum.reshape(-1, _CHANNELS)


def _verifier(verifier: Tree) -> Tree:
    model = verifier["dictionaries"]
    lists = {
        "atoms": model["atoms"],
        "gram": model["grams"],
        "classifier": model["classifiers"],
        "samples": verifier["samples"],
    }
    return {
        f"{name}_{i}": array for name, arrays in lists.items() for i, array in enumerate(arrays)
    }


def _row(values: Floats | Doubles | float) -> Floats:
    return np.array(values, np.float32).reshape(1, -1)
