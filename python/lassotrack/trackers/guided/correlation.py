"""The correlation filter and the colour model, which together propose where the target is."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Doubles, Floats, Image
from lassotrack.trackers.guided.colour import ColourModel, histograms_at
from lassotrack.trackers.guided.options import GuidedOptions
from lassotrack.trackers.guided.window import Window

Point = tuple[float, float]

_PENALTIES = (10.0, 200.0)  # of the two ADMM steps
_PEAK_SPACING = 2.0  # cells
_COLOUR_WEIGHT = 0.85  # beside the response, whose usual height counts as 1
_USUAL_RATE = 0.05
# No later frame matches the model as well as the first frame, which is all that it holds.
_FIRST_RESPONSE, _FIRST_LIKENESS = 0.75, 0.95
# A young model cannot tell the target from the background in its box. So it trusts the box's middle
# more than its edge, and learns faster. Youth falls from 1 by this share a frame.
_AGEING, _YOUNG_FADING, _YOUNG_RATE = 0.025, 0.5, 2.0


class View(NamedTuple):
    """The window around `pose` in one frame. The last three fields have a value for each cell."""

    pose: Doubles
    image: Floats
    spectrum: Floats
    probability: Floats  # that the cell's colours are the target's
    response: Floats  # the filter's
    merit: Floats  # the response, and the probability in a box at the cell, together

    def peaks(self, count: int) -> Doubles:
        """Rows of x, y and merit, the best first."""
        peaks = _native.find_peaks(self.merit, count, _PEAK_SPACING)
        return np.asarray(peaks[np.argsort(-peaks[:, 2], kind="stable")])


class Proposal(NamedTuple):
    view: View
    point: Point
    pose: Doubles
    histograms: Floats
    #: The filter's response and the likeness of the colours, each as a share of the usual.
    response: float
    likeness: float


@dataclass
class Proposer:
    window: Window
    colours: ColourModel
    #: The running mean of the window's spectrum, with the target at its centre.
    spectrum: Floats
    filter: Floats
    usual_response: float
    usual_likeness: float
    youth: float

    @classmethod
    def start(cls, frame: Image, pose: Doubles, options: GuidedOptions, threads: int) -> Self:
        window = Window.around(pose, options.padding, options.cells)
        image = window.sample(frame, pose, threads)
        colours = ColourModel.of(histograms_at(window, image, 0, 0))
        spectrum = _native.spectrum(_native.window_cells(image, window.taper, options.colour))
        weights = _solve(window, spectrum, 1, options)
        response = _FIRST_RESPONSE * float(_native.filter_response(weights, spectrum).max())
        return cls(window, colours, spectrum, weights, max(response, 1e-3), _FIRST_LIKENESS, 1.0)

    def look(
        self, frame: Image, pose: Doubles, options: GuidedOptions, threads: int, flat: bool = False
    ) -> View:
        """With `flat`, every place in the window is equally likely; otherwise its middle is."""
        window = self.window
        image = window.sample(frame, pose, threads)
        taper = window.flat_taper if flat else window.taper
        spectrum = _native.spectrum(_native.window_cells(image, taper, options.colour))
        probability = self.colours.probability(image)
        response = _native.filter_response(self.filter, spectrum)
        merit = response / self.usual_response
        if options.colour:
            merit += _COLOUR_WEIGHT * window.box_means(probability)
        if not flat:
            merit *= window.prior
        return View(pose, image, spectrum, probability, response, merit)

    def propose(self, view: View, x: float, y: float, deformation: float) -> Proposal:
        """The target at the peak of merit at (x, y).

        The filter places a rigid target exactly, while colour keeps a deforming one centred, so
        `deformation`, from 0 to 1, moves the point from the filter's peak to that of both.
        """
        exact_x, exact_y, response = _native.refine_peak(view.response, x, y)
        # Even the model's own mean peaks a little off centre, which would make the box creep.
        own = _native.filter_response(self.filter, self.spectrum)
        bias_x, bias_y, _ = _native.refine_peak(own, 0, 0)
        if math.hypot(bias_x, bias_y) > 0.5:  # the model is featureless
            bias_x = bias_y = 0
        x = exact_x + deformation * (x - exact_x) - bias_x
        y = exact_y + deformation * (y - exact_y) - bias_y
        histograms = histograms_at(self.window, view.image, x, y)
        likeness = self.colours.likeness(histograms) / self.usual_likeness
        pose = self.window.moved(view.pose, x, y)
        return Proposal(view, (x, y), pose, histograms, response / self.usual_response, likeness)

    def learn(self, proposal: Proposal, trust: float, options: GuidedOptions) -> None:
        """Take in a proposal, at `trust` times the usual rates."""
        rate = min(trust * options.filter_rate * (1 + _YOUNG_RATE * self.youth), 1)
        _native.blend_spectrum(self.spectrum, proposal.view.spectrum, *proposal.point, rate)
        self.youth *= 1 - trust * _AGEING
        self.filter = _solve(self.window, self.spectrum, self.youth, options)
        self.colours = self.colours.blended(proposal.histograms, trust * options.colour_rate)
        rate = trust * _USUAL_RATE
        self.usual_response = max(self.usual_response * (1 + rate * (proposal.response - 1)), 1e-3)
        self.usual_likeness = max(self.usual_likeness * (1 + rate * (proposal.likeness - 1)), 1e-3)


def _solve(window: Window, spectrum: Floats, youth: float, options: GuidedOptions) -> Floats:
    mask, sigma = window.mask(_YOUNG_FADING * youth), options.label_sigma * window.box_size
    return _native.solve_filter(spectrum, mask, sigma, _PENALTIES)
