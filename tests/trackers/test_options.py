"""Options, presets, and features of the user's own."""

import dataclasses
import re
from pathlib import Path

import numpy as np
import pytest

import lassotrack
from lassotrack.geometry import iou
from lassotrack.trackers import METHODS, parse_options
from scenes import follow


def test_a_misspelt_option_is_an_error_with_a_hint(method):
    with pytest.raises(TypeError, match="'atom'; did you mean 'atoms'"):
        lassotrack.create(method, atom=10)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"atoms": 0}, "atoms must be at least"),
        ({"atoms": 10**9}, "atoms must be at most"),
        ({"atoms": 2.5}, "atoms must be an integer"),
        ({"lambda1": np.nan}, "lambda1 must be finite"),
        ({"features": ()}, "features must be"),
        ({"features": "sift"}, "sift"),
        ({"features": "hog", "patch_size": 25}, "multiple of hog_cell"),
        ({"preset": "best"}, "unknown preset"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_options_are_named(method, option, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        lassotrack.create(method, **option)


def test_options_are_frozen(method):
    with pytest.raises(dataclasses.FrozenInstanceError):
        lassotrack.create(method).options.atoms = 3


def test_options_as_typed_in_a_shell():
    typed = {"features": "hog+gray", "colour": "off", "padding": "3", "cells": "31"}
    parsed = {"features": ("hog", "gray"), "colour": False, "padding": 3.0, "cells": 31}
    assert parse_options("guided", typed) == parsed


def test_every_option_is_documented(method):
    docs = Path(__file__).parents[2] / "docs"
    pages = {"cmf": ["mjdl"], "guided": ["guided", "mjdl"]}.get(method, [method])
    text = "".join((docs / f"{page}.md").read_text("utf-8") for page in [*pages, "trackers"])
    names = {field.name for field in dataclasses.fields(METHODS[method].Options)}
    assert names - set(re.findall(r"`(\w+)`", text)) == set()


@pytest.mark.parametrize("method", ["mjdl", "cmf", "fisher"])
def test_the_papers_values_track(method, clip):
    frames, truth = clip
    results = follow(lassotrack.create(method, preset="paper"), frames, truth[0])
    assert iou(results[-1].box, truth[-1]) > 0.5


def coarse_colours(patches):
    return patches[:, 1::3, 1::3] - patches.mean(axis=(1, 2), keepdims=True)


@pytest.mark.parametrize("features", [[coarse_colours], ["hsc", "gray", coarse_colours]])
def test_a_function_is_a_modality(method, clip, features):
    frames, truth = clip
    results = follow(lassotrack.create(method, features=features), frames, truth[0])
    assert iou(results[-1].box, truth[-1]) > 0.7


@pytest.mark.parametrize(
    ("feature", "cause"),
    [
        (lambda patches: patches[0], "a row .* for each"),
        (lambda patches: patches * np.nan, "NaN"),
        (lambda patches: patches[:, :0], "a row"),
    ],
)
def test_a_faulty_function_is_named(method, clip, feature, cause):
    with pytest.raises(ValueError, match=f"<lambda> .*{cause}"):
        lassotrack.create(method, features=["hog", feature]).init(clip[0][0], clip[1][0])
