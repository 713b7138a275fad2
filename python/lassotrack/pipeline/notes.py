"""What a run has to say about its inputs."""

from lassotrack.formats.wording import count, some
from lassotrack.formats.writer import Job
from lassotrack.media import Source
from lassotrack.media.images import ImageSource
from lassotrack.media.order import in_natural_order
from lassotrack.pipeline.plan import Plan


def unused_keyframes(plan: Plan) -> list[str]:
    """Names the boxes outside the range, nearest first."""
    if not plan.unused:
        return []
    end = plan.start if plan.end is None else plan.end
    keys = sorted(plan.unused, key=lambda key: max(plan.start - key.frame, key.frame - end))
    named = some([f"{key.id} on frame {key.frame}" for key in keys])
    return [f"Not used: {count(len(keys), 'keyframe')} outside that range: {named}."]


def mot_counting(job: Job, written: range) -> list[str]:
    """MOT's frames are right in only one task, and the file cannot say in which."""
    frames = job.frames
    if not job.guessed:
        step = f", with a step of {frames.step}" * (frames.step > 1)
        return [f"MOT's frames are for the job or task that begins at frame {frames.start}{step}."]
    whole = (
        "MOT's frames are for a task of the whole video. For a job, or a task with a range or a "
        "step, give --cvat-frames."
    )
    return [whole] if written.start or written.step > 1 else []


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
