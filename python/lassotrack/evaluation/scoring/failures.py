"""Where a tracker loses its target."""

from lassotrack.evaluation.running.runs import Values

LOST_BELOW = 0.1
LOST_FOR = 5
FOUND_AT = 0.3


def failure_starts(overlaps: Values) -> list[int]:
    """Where overlap falls under LOST_BELOW for LOST_FOR frames, or for the rest of the run.

    That failure lasts until overlap is back at FOUND_AT. Frames with no truth are passed over.
    """
    starts: list[int] = []
    low: list[int] = []
    lost = False
    for frame, overlap in enumerate(overlaps.tolist()):
        if lost:
            lost = not overlap >= FOUND_AT
        elif overlap >= LOST_BELOW:
            low = []
        elif overlap < LOST_BELOW:
            low.append(frame)
            if len(low) == LOST_FOR:
                starts.append(low[0])
                lost, low = True, []
    return starts + low[:1]
