"""`--select`: a window in which to drag boxes."""

from collections.abc import Sequence
from typing import Any

import click

from lassotrack.geometry import Box
from lassotrack.media import Frame, Source
from lassotrack.media.depth import Display

_INSTEAD = "read the box off the frame in any image viewer, and pass --box X,Y,W,H --at FRAME"
_HELP = "Drag a box around each object.  Enter: track   Backspace: undo   Esc: cancel"
_MIN_DRAG = 2
_COLOUR = "#46eb6e"


def select_boxes(source: Source, index: int, names: Sequence[str]) -> list[Box]:
    """Show frame `index`, and return the boxes drawn on it, in whole pixels."""
    try:
        from matplotlib import pyplot
    except ImportError:
        raise click.UsageError(
            f"--select needs matplotlib: pip install matplotlib, or {_INSTEAD}"
        ) from None
    frame = source.frame(index)
    try:
        figure = pyplot.figure(f"lassotrack: frame {index}", figsize=(10, 7))
    except (ImportError, RuntimeError):  # MPLBACKEND names a toolkit that cannot start
        figure = None
    if figure is None or figure.canvas.required_interactive_framework is None:
        pyplot.close("all")
        raise click.UsageError(
            f"--select cannot open a window: it needs a display, and Tk or Qt. Instead, {_INSTEAD}"
        )
    picker = _Picker(figure, frame, float(source.pixel_aspect), names)
    pyplot.show(block=True)
    if not picker.boxes:
        raise click.UsageError("no box was selected")
    return picker.boxes


class _Picker:
    def __init__(self, figure: Any, frame: Frame, aspect: float, names: Sequence[str]) -> None:
        from matplotlib.widgets import RectangleSelector

        self.boxes: list[Box] = []
        self._figure, self._names = figure, names
        self._marks: list[tuple[Any, Any]] = []
        self._axes = axes = figure.add_axes((0.02, 0.02, 0.96, 0.91))
        height, width = frame.image.shape[:2]
        # This extent puts pixel edges, not centres, on whole numbers, as boxes have them.
        axes.imshow(
            Display()(frame.image)[..., ::-1], extent=(0, width, height, 0), aspect=1 / aspect
        )
        axes.set_autoscale_on(False)
        axes.set_axis_off()
        axes.set_title(_HELP)
        style = {"edgecolor": _COLOUR, "fill": False, "linewidth": 1.5}
        self._selector = RectangleSelector(axes, self._dragged, useblit=True, props=style)
        figure.canvas.mpl_connect("key_press_event", self._pressed)

    def _dragged(self, press: object, release: object) -> None:
        from matplotlib.patches import Rectangle

        left, right, top, bottom = (float(round(edge)) for edge in self._selector.extents)
        w, h, count = right - left, bottom - top, len(self.boxes)
        if min(w, h) < _MIN_DRAG or (self._names and count == len(self._names)):
            return
        self.boxes.append((left, top, w, h))
        outline = Rectangle((left, top), w, h, edgecolor=_COLOUR, fill=False, linewidth=2)
        name = self._names[count] if self._names else str(count + 1)
        paper = {"facecolor": _COLOUR, "edgecolor": "none", "pad": 2}
        tag = self._axes.text(left, top, name, va="bottom", bbox=paper, parse_math=False)
        self._marks.append((self._axes.add_patch(outline), tag))
        self._figure.canvas.draw_idle()

    def _pressed(self, event: Any) -> None:
        from matplotlib import pyplot

        if event.key in ("backspace", "delete") and self.boxes:
            self.boxes.pop()
            for mark in self._marks.pop():
                mark.remove()
            self._figure.canvas.draw_idle()
        elif event.key in ("enter", "escape"):
            if event.key == "escape":
                self.boxes.clear()
            pyplot.close(self._figure)
