"""An entry of the list of what deserves a look."""

from dataclasses import dataclass, field


@dataclass
class Stretch:
    """Frames `first` to `last` of one object, on `lost` of which it was not visible.

    They depend on a jump if `jump` is set, and lie on another object's box if `other` is. If they
    are `unboxed`, the object is in view on them. Otherwise they are lost or doubtful. Stretches of
    different kinds may overlap.
    """

    id: str
    first: int
    last: int
    lost: int = 0
    #: How many pixels the box leapt, between frames `jump_at - 1` and `jump_at`.
    jump: float = 0.0
    jump_at: int | None = None
    #: The id of the object with which this one shares a box.
    other: str | None = None
    #: The frames at stake, each counted by how doubtful it is. It orders the list.
    suspicion: float = field(default=0.0, compare=False)
    #: It was given as gone, but tracking back from its next box is sure of it. Only a training set
    #: is checked for that.
    unboxed: bool = False

    def __len__(self) -> int:
        return self.last - self.first + 1
