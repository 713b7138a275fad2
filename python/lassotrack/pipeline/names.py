"""What an id, a label or a class may be called."""

import unicodedata
from collections.abc import Iterable

MAX_ID_LENGTH = 256


def check_name(value: object, kind: str) -> str:
    name = str(value)
    if not name.strip() or len(name) > MAX_ID_LENGTH:
        raise ValueError(f"{kind} {name[:40]!r} must have 1 to {MAX_ID_LENGTH} characters")
    # XML cannot hold these, and they would break a line of MOT's labels.txt.
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in name):
        raise ValueError(f"{kind} {name!r} holds a line break or another control character")
    return name


def check_unlike(names: Iterable[str], kind: str, known: Iterable[str] = ()) -> None:
    """Refuse a name that differs from an earlier or a `known` one only as Car does from car."""
    exact = set(known)
    seen = {plain(name): name for name in exact}
    for name in names:
        if name not in exact and (alike := seen.setdefault(plain(name), name)) != name:
            raise ValueError(f"the {kind} {alike!r} and {name!r} look alike: choose one")


def plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")
