"""The kinds of array that the package passes around, and the parts of a masked one."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Reals: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.int64]


def split_masked(values: Any) -> tuple[Any, Any]:
    """The array-like under a NumPy mask, and one that is true where it is masked, or None if it
    is so nowhere. `np.asarray` would drop the mask, also from a list of masked rows."""
    if type(values) is np.ndarray:  # the usual case, for which `np.ma` need not be imported
        return values, None
    if hasattr(values, "__array__"):
        values = np.asanyarray(values)
        if isinstance(values, np.ma.MaskedArray):
            return values.data, values.mask if np.count_nonzero(values.mask) else None
    elif isinstance(values, Sequence) and any(
        issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, values))
    ):
        masks = list(map(np.ma.getmaskarray, values))
        return list(map(np.ma.getdata, values)), masks if any(
            map(np.count_nonzero, masks)
        ) else None
    return values, None
