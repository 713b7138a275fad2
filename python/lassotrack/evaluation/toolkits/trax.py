"""Our trackers under the VOT toolkit, which talks to a tracker's process in the TraX protocol."""

import importlib

from lassotrack.evaluation.running.methods import parse_method
from lassotrack.media import open_source


def serve(method: str, seed: int = 0) -> None:
    """Answer a TraX client until it quits. Frames come as paths, and regions as rectangles."""
    parsed = parse_method(method)
    tracker = parsed.create(seed)
    try:
        trax = importlib.import_module("trax")
    except ImportError:
        raise ValueError("TraX needs its library: pip install 'lassotrack[trax]'") from None
    try:
        server = trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH], tracker_name=parsed.name)
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            try:
                image = open_source([request.image["color"].path()]).frame(0).image
                if request.type == trax.TraxStatus.INITIALIZE:
                    box, confidence = request.objects[0][0].bounds(), 1.0
                    tracker.init(image, box)
                else:
                    result = tracker.update(image)
                    box, confidence = result.box, result.confidence
            except (ValueError, OSError) as error:
                server.quit(reason=str(error))
                raise
            server.status([(trax.Rectangle.create(*box), {"confidence": confidence})])
    except trax.TraxException as error:
        raise ValueError(f"no TraX client is talking to this process: {error}") from None
