"""`lassotrack demo`."""

from pathlib import Path

import click

from lassotrack.cli.report import progress_bar
from lassotrack.demo import scene
from lassotrack.demo.run import run_demo
from lassotrack.trackers import DEFAULT_METHOD


@click.command()
@click.option("--out", default="lassotrack-demo", show_default=True, metavar="DIR")
@click.option("--method", default=DEFAULT_METHOD, show_default=True, help="The tracker.")
def demo(out: str, method: str) -> None:
    """Render a short scene with known truth, track it, and measure the result."""
    with progress_bar() as progress:
        score = run_demo(Path(out), method, progress)
    click.echo(
        f"Tracked {scene.LENGTH} frames of {scene.WIDTH}x{scene.HEIGHT} with {method}.\n"
        f"  overlap  {score.overlap:.2f} mean IoU with the truth, "
        f"on the {score.in_view} frames with the balloon in view\n"
        f"  hidden   reported lost on {score.lost} of the {score.gone} frames without it\n"
        f"  return   held on {score.found} of the {score.back} frames after it came back\n"
        f"  speed    {score.speed:.0f} frames a second on one thread, "
        "without video decoding and encoding\n"
        f"Watch {Path(out, 'overlay.mp4')}. Beside it are strip.png, boxes.csv and scene.mp4."
    )
