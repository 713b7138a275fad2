"""The numbers of the classes: as the caller lists them, and as a training set has them."""

from collections.abc import Iterable, Sequence

from lassotrack.pipeline.names import check_name, check_unlike


def check_classes(classes: Iterable[str], labels: Iterable[str]) -> list[str]:
    """The caller's list, which must hold each of the objects' `labels`."""
    if isinstance(classes, str | bytes | set | frozenset):
        raise TypeError(f"classes must be a list of names in their order, not {classes!r}")
    listed = [check_name(name, "class") for name in classes]
    if len(set(listed)) < len(listed):
        raise ValueError(f"a class is listed twice: {_shown(listed)}")
    check_unlike(listed, "classes")
    for label in labels:
        if label not in listed:
            raise ValueError(
                f"an object has the class {label!r}, which is not among the classes "
                f"({_shown(listed)}): add it, or give the object one of them as its label"
            )
    return listed


def extended(known: Sequence[str], listed: Sequence[str], place: object) -> list[str]:
    """The longer list, if the two agree on every number. The set in `place` has those `known`."""
    for number, (one, other) in enumerate(zip(known, listed, strict=False)):
        if one != other:
            raise ValueError(
                f"the set in {place} has {one!r} where this run has {other!r}, as its class "
                f"{number}: list the classes in its order ({_shown(known)}), "
                "or choose another folder"
            )
    return [*known, *listed[len(known) :]]


def _shown(classes: Sequence[str]) -> str:
    return ",".join(classes[:20]) + ",..." * (len(classes) > 20)
