"""Checks on callers' arguments. Each error names the argument, its value and the bound."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lassotrack.base.arrays import Image, Reals, split_masked

MAX_FRAME_SIDE = 16384
MAX_OBJECTS = 2000
MAX_THREADS = 4096


def check_integer(name: str, value: Any, low: float, high: float = 2**63 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not low <= int(value) <= high:
        bound = f"at least {low}" if int(value) < low else f"at most {high}"
        raise ValueError(f"{name} must be {bound}, not {value}")
    return int(value)


def check_real(name: str, value: Any, low: float = 0.0, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not (low <= float(value) <= high and math.isfinite(value)):
        bound = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be finite and {bound}, not {value}")
    return float(value)


def check_threads(threads: Any) -> int:
    return check_integer("threads", threads, 1, MAX_THREADS)


def check_unmasked(name: str, values: Any) -> Any:
    """`values` as a plain array-like, for an argument in which no entry may be missing."""
    plain, masked = split_masked(values)
    if masked is not None:
        raise ValueError(
            f"{name} is a masked array with masked entries, which this call cannot leave out: "
            "fill or remove them"
        )
    return plain


def check_reals(name: str, values: ArrayLike) -> Reals:
    """`values` as float32 if they are float32 or narrower floats, and otherwise as float64."""
    plain = check_unmasked(name, values)
    try:
        array = np.asarray(plain)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a dense array of real numbers, not of {array.dtype}")
    single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    return array.astype(np.float32 if single else np.float64, copy=False)


def check_shape(name: str, array: Any, *shape: int, dtype: type = np.float32) -> None:
    """For an array that was loaded from a file."""
    if not isinstance(array, np.ndarray) or array.shape != shape or array.dtype != dtype:
        found = f"{array.dtype} of shape {array.shape}" if isinstance(array, np.ndarray) else array
        raise ValueError(f"{name} must be {np.dtype(dtype)} of shape {shape}, not {found}")
    if not (np.abs(array) < 1e9).all():
        raise ValueError(f"{name} holds NaN or values out of all proportion")


def check_frame(frame: Any) -> Image:
    """`frame` as the core reads it. Only float16 and byte-swapped frames are copied."""
    if not isinstance(frame, np.ndarray):
        raise ValueError(f"a frame must be a NumPy array, not {type(frame).__name__}")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,), (4,)) or frame.size == 0:
        raise ValueError(f"a frame must be H×W gray or H×W×3 BGR, not of shape {frame.shape}")
    if max(frame.shape) > MAX_FRAME_SIDE:
        raise ValueError(
            f"the frame is {frame.shape[1]}x{frame.shape[0]}; "
            f"the longest side allowed is {MAX_FRAME_SIDE} px"
        )
    if frame.dtype.char in "BHfd":
        return frame if frame.dtype.isnative else frame.astype(frame.dtype.char)
    if frame.dtype.kind != "f":
        raise ValueError(f"a frame must be uint8, uint16 or float, not {frame.dtype}")
    return frame.astype(np.float32)
