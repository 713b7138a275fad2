"""Revision 4 of the default tracker's cache, as revision 5: one function from data to data.

A tracker that came from version 1 may have no crops to learn from again, so the cache is kept.
"""

from lassotrack.trackers.storage.version1 import Tree


def upgraded(cache: Tree) -> Tree:
    """The maps and the filter of the aspect go. The box network learns the target when it is next
    sure of it."""
    models = dict(cache["state"]["models"])
    del models["outline"]
    size, _, angle = models["shapes"]
    models |= {"shapes": [size, angle], "boxes": [], "template": {}}
    return {"revision": 5, "state": cache["state"] | {"models": models}}
