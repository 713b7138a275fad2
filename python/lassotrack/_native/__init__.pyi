# Arrays are C-contiguous and of exactly the dtype given; only frames may have any strides. The
# headers under cpp/ state each function's contract. Functions that return None work in place.
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

_Real = TypeVar("_Real", bound=np.floating[Any])
_Floats: TypeAlias = NDArray[np.float32]
_Doubles: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.int64]
# Atoms, Gram matrix, classifier, samples.
_Task: TypeAlias = tuple[NDArray[_Real], NDArray[_Real], NDArray[_Real], NDArray[_Real]]

LEVEL: str

def sample_patches(
    frame: NDArray[Any], poses: _Doubles, channels: int, height: int, width: int, threads: int, /
) -> _Floats: ...
def pose_corners(pose: _Doubles, /) -> _Doubles: ...

MAX_ATOMS: int
MAX_GRAM_ATOMS: int

class Coder32:
    def __init__(self, D: _Floats) -> None: ...

class Coder64:
    def __init__(self, D: _Doubles) -> None: ...

def lasso(
    X: NDArray[_Real],
    D: Coder32 | Coder64,
    mask: NDArray[np.uint8] | None,
    sparse: bool,
    lam: float,
    positive: bool,
    l2: float,
    threads: int,
) -> NDArray[_Real] | tuple[NDArray[_Real], NDArray[np.int32], _Indices]: ...
def omp(
    X: NDArray[_Real],
    D: Coder32 | Coder64,
    mask: NDArray[np.uint8] | None,
    sparse: bool,
    n_nonzero: int,
    tol: float | None,
    threads: int,
) -> NDArray[_Real] | tuple[NDArray[_Real], NDArray[np.int32], _Indices]: ...
def joint_lasso(
    Xs: Sequence[NDArray[_Real]], Ds: Sequence[NDArray[_Real]], lam: float, threads: int
) -> list[NDArray[_Real]]: ...
def hog(images: _Floats, cell: int, threads: int, /) -> _Floats: ...
def lbp(images: _Floats, cell: int, threads: int, /) -> _Floats: ...
def opponent_cells(images: _Floats, cell: int, /) -> _Floats: ...
def pixel_patches(image: _Floats, /) -> _Floats: ...
def hsc(
    frame: NDArray[Any],
    poses: _Doubles,
    atoms: _Floats,
    size: int,
    cells: int,
    nonzeros: int,
    power: float,
    threads: int,
    /,
) -> _Floats: ...
def normalise_rows(rows: _Floats, centre: bool, threads: int, /) -> None: ...
def colour_histograms(image: _Floats, weights: _Floats, levels: int, /) -> _Floats: ...
def back_project(image: _Floats, cell: int, table: _Floats, levels: int, /) -> _Floats: ...
def ksvd(
    X: NDArray[_Real],
    D: NDArray[_Real],
    mask: NDArray[np.uint8] | None,
    n_nonzero: int,
    sweeps: int,
    threads: int,
) -> None: ...
def learn_online(
    X: NDArray[_Real],
    order: _Indices,
    D: NDArray[_Real],
    code_sums: NDArray[_Real],
    signal_sums: NDArray[_Real],
    idle: _Doubles,
    seen: float,
    lam: float,
    batch_size: int,
    threads: int,
) -> None: ...
def mjdl_initialise(
    task: _Task[_Real], labels: _Indices, lam: float, ridge: float, threads: int, /
) -> None: ...
def mjdl_descend(
    tasks: Sequence[_Task[_Real]],
    atom_labels: _Indices,
    labels: _Indices,
    order: _Indices,
    rates: _Doubles,
    lam: float,
    mu: float,
    decay: float,
    damping: float,
    threads: int,
    /,
) -> None: ...
def fisher_learn(
    samples: _Floats,
    atoms: _Floats,
    codes: _Floats,
    l1: float,
    fisher: float,
    eta: float,
    iterations: int,
    /,
) -> None: ...
def joint_decision(
    modalities: Sequence[tuple[_Floats, _Floats, _Floats, _Floats, _Floats]],
    lam: float,
    alpha: float,
    threads: int,
    /,
) -> _Floats: ...
def reconstruction_distance(
    candidates: _Floats, atoms: _Floats, lam: float, rho: float, threads: int, /
) -> _Floats: ...
def window_cells(image: _Floats, taper: _Floats, colour: float, /) -> _Floats: ...
def spectrum(cells: _Floats, /) -> _Floats: ...
def blend_spectrum(
    mean: _Floats, spectrum: _Floats, x: float, y: float, rate: float, /
) -> None: ...
def solve_filter(
    spectrum: _Floats, mask: _Floats, sigma: float, penalties: Sequence[float], /
) -> _Floats: ...
def filter_response(filter: _Floats, spectrum: _Floats, /) -> _Floats: ...
def find_peaks(values: _Floats, count: int, spacing: float, /) -> _Doubles: ...
def refine_peak(values: _Floats, x: float, y: float, /) -> tuple[float, float, float]: ...
