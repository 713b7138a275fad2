"""What a run has to say about its inputs."""

from lassotrack.media import Source
from lassotrack.media.images import ImageSource
from lassotrack.media.order import in_natural_order
from lassotrack.pipeline.plan import Plan

_MAX_NAMED = 10


def unused_keyframes(plan: Plan) -> list[str]:
    """Names the boxes outside the range, nearest first."""
    if not plan.unused:
        return []
    end = plan.start if plan.end is None else plan.end
    keys = sorted(plan.unused, key=lambda key: max(plan.start - key.frame, key.frame - end))
    named = [f"{key.id} on frame {key.frame}" for key in keys[:_MAX_NAMED]]
    more = f", and {len(keys) - len(named)} more" if len(keys) > len(named) else ""
    count = f"{len(keys)} keyframe{'s' * (len(keys) > 1)}"
    return [f"Not used: {count} outside that range: {', '.join(named)}{more}."]


def cvat_sorting(source: Source) -> list[str]:
    """CVAT numbers a task's images in the order of their names as text, unless told otherwise."""
    if not isinstance(source, ImageSource):
        return []
    images = list(source.images)
    if len(images) != source.length():
        return ["CVAT reads one page of each TIFF, so its frames will not match: split the stacks."]
    if images == sorted(images, key=lambda path: path.name):
        return []
    choice = "Natural" if images == in_natural_order(images) else "Predefined, in this run's order"
    return [
        f"In CVAT, create the task with the sorting method {choice}: its default sorts these "
        "images as text, and the boxes would land on other pictures."
    ]
