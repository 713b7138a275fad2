"""`lassotrack trax`"""

import click

from lassotrack.trackers import DEFAULT_METHOD


@click.command()
@click.option(
    "--method",
    default=DEFAULT_METHOD,
    show_default=True,
    metavar="METHOD[:OPTION=VALUE,...]",
    help="The tracker, and its options.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
def trax(method: str, seed: int) -> None:
    """Serve a tracker to the VOT toolkit, which starts this command."""
    from lassotrack.evaluation.toolkits.trax import serve

    serve(method, seed)
