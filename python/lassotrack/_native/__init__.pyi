# Made by .ci/stub from cpp/bindings. Do not edit.
# mypy: disable-error-code="misc, no-untyped-def, overload-overlap, type-arg"
from __future__ import annotations

import collections.abc
import enum
import typing

import numpy
import numpy.typing

__all__: list[str] = [
    "LEVEL",
    "MAX_ATOMS",
    "MAX_GRAM_ATOMS",
    "BoxModel",
    "BoxNetwork",
    "CameraMotion",
    "Candidate",
    "Coder32",
    "Coder64",
    "Correlator",
    "Describer",
    "Detector",
    "Fit",
    "FrameFeatures",
    "Gallery",
    "Identity",
    "Look",
    "Motion",
    "Observer",
    "Perceptron",
    "Pose",
    "Region",
    "ShapeFilter",
    "ShapeReading",
    "Template",
    "Verifier",
    "Window",
    "blob_span",
    "find_peaks",
    "fisher_distance",
    "fisher_learn",
    "hog",
    "inner_box",
    "inscribed",
    "joint_decision",
    "joint_lasso",
    "ksvd",
    "lasso",
    "lbp",
    "learn_online",
    "match_portraits",
    "mjdl_descend",
    "mjdl_regress",
    "normalise_rows",
    "omp",
    "pixel_patches",
    "read_around",
    "sample_patch",
    "signature_of",
    "window_cells",
]

class Pose:
    """
    cpp/image/pose.hpp
    """
    @staticmethod
    def of_box(
        box: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(4)"
        ],
    ) -> Pose: ...
    def __add__(self, change: Pose) -> Pose: ...
    def __init__(
        self,
        x: typing.SupportsFloat | typing.SupportsIndex = 0.0,
        y: typing.SupportsFloat | typing.SupportsIndex = 0.0,
        log_size: typing.SupportsFloat | typing.SupportsIndex = 0.0,
        log_aspect: typing.SupportsFloat | typing.SupportsIndex = 0.0,
        angle: typing.SupportsFloat | typing.SupportsIndex = 0.0,
        shear: typing.SupportsFloat | typing.SupportsIndex = 0.0,
    ) -> None: ...
    def __mul__(self, factor: typing.SupportsFloat | typing.SupportsIndex) -> Pose: ...
    def __sub__(self, other: Pose) -> Pose: ...
    def apart(self, other: Pose) -> bool: ...
    def at(
        self,
        x: typing.SupportsFloat | typing.SupportsIndex,
        y: typing.SupportsFloat | typing.SupportsIndex,
    ) -> Pose: ...
    def confined(
        self,
        first: Pose,
        height: typing.SupportsFloat | typing.SupportsIndex,
        width: typing.SupportsFloat | typing.SupportsIndex,
        outside: typing.SupportsFloat | typing.SupportsIndex,
    ) -> Pose: ...
    def distance(self, other: Pose) -> float: ...
    def stretched(
        self,
        across: typing.SupportsFloat | typing.SupportsIndex,
        down: typing.SupportsFloat | typing.SupportsIndex,
    ) -> Pose: ...
    @property
    def angle(self) -> float: ...
    @property
    def box(self) -> tuple[float, float, float, float]: ...
    @property
    def corners(self) -> numpy.typing.NDArray[numpy.float64]: ...
    @property
    def height(self) -> float: ...
    @property
    def log_aspect(self) -> float: ...
    @property
    def log_size(self) -> float: ...
    @property
    def shear(self) -> float: ...
    @property
    def size(self) -> float: ...
    @property
    def values(self) -> tuple[float, float, float, float, float, float]: ...
    @property
    def width(self) -> float: ...
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...

class Region:
    """
    cpp/image/region.hpp
    """

class Coder32:
    def __init__(self, D: numpy.typing.NDArray[numpy.float32]) -> None: ...

class Coder64:
    def __init__(self, D: numpy.typing.NDArray[numpy.float64]) -> None: ...

class Describer:
    """
    cpp/features/describer.hpp
    """
    def __init__(
        self,
        features: collections.abc.Sequence[str | collections.abc.Callable],
        options: typing.Any,
        patch_atoms: numpy.typing.NDArray[numpy.float32] | None,
    ) -> None: ...

class FrameFeatures:
    """
    cpp/features/describer.hpp
    """
    def __init__(
        self,
        describer: Describer,
        frame: numpy.ndarray,
        levels: tuple[
            typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex
        ],
        reference: Pose,
        threads: typing.SupportsInt | typing.SupportsIndex,
    ) -> None: ...
    def describe(
        self, poses: numpy.typing.NDArray[numpy.float64]
    ) -> list[numpy.typing.NDArray[numpy.float32]]: ...

class Correlator:
    """
    cpp/filter/correlation.hpp
    """
    def __init__(
        self,
        rows: typing.SupportsInt | typing.SupportsIndex,
        columns: typing.SupportsInt | typing.SupportsIndex,
        channels: typing.SupportsInt | typing.SupportsIndex,
        sigma: typing.SupportsFloat | typing.SupportsIndex,
        support_rows: typing.SupportsInt | typing.SupportsIndex,
        support_columns: typing.SupportsInt | typing.SupportsIndex,
    ) -> None: ...
    def blend(
        self,
        mean: numpy.typing.NDArray[numpy.float32],
        spectrum: numpy.typing.NDArray[numpy.float32],
        x: typing.SupportsFloat | typing.SupportsIndex,
        y: typing.SupportsFloat | typing.SupportsIndex,
        rate: typing.SupportsFloat | typing.SupportsIndex,
    ) -> None: ...
    def respond(
        self,
        filter: numpy.typing.NDArray[numpy.float32],
        spectrum: numpy.typing.NDArray[numpy.float32],
    ) -> numpy.typing.NDArray[numpy.float32]: ...
    def solve(
        self,
        spectrum: numpy.typing.NDArray[numpy.float32],
        mask: numpy.typing.NDArray[numpy.float32],
        first_penalty: typing.SupportsFloat | typing.SupportsIndex,
        second_penalty: typing.SupportsFloat | typing.SupportsIndex,
    ) -> tuple[numpy.typing.NDArray[numpy.float32], numpy.typing.NDArray[numpy.float32]]: ...
    def transform(
        self, map: numpy.typing.NDArray[numpy.float32]
    ) -> numpy.typing.NDArray[numpy.float32]: ...

class Look(enum.Enum):
    ANYWHERE: typing.ClassVar[Look]
    CENTRE: typing.ClassVar[Look]
    NEAR: typing.ClassVar[Look]
    @classmethod
    def __new__(cls, value): ...

class Window:
    """
    cpp/tracking/window.hpp
    """
    @property
    def box_height(self) -> float: ...
    @property
    def box_width(self) -> float: ...
    @property
    def columns(self) -> int: ...
    @property
    def rows(self) -> int: ...

class Detector:
    """
    cpp/tracking/detector.hpp
    """
    def __init__(self, target: Pose, options: typing.Any, tuning: typing.Any) -> None: ...
    def blobs(
        self,
        frame: numpy.ndarray,
        levels: tuple[
            typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex
        ],
        target: Pose,
        area: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(4)"
        ],
        count: typing.SupportsInt | typing.SupportsIndex,
    ) -> list[tuple[Pose, float]]: ...
    def copy(self) -> Detector: ...
    def insist(
        self, region: Region, pose: Pose, rate: typing.SupportsFloat | typing.SupportsIndex
    ) -> None: ...
    def restore(
        self, arrays: collections.abc.Mapping[str, numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def start(self, region: Region, pose: Pose) -> None: ...
    def state(self) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...
    @property
    def window(self) -> Window: ...

class ShapeReading:
    @property
    def change(self) -> Pose: ...
    @property
    def match(self) -> float: ...

class ShapeFilter:
    """
    cpp/tracking/shape_filter.hpp
    """
    def __init__(self, target: Pose, axis: typing.Any, tuning: typing.Any) -> None: ...
    def copy(self) -> ShapeFilter: ...
    def follow(
        self,
        region: Region,
        pose: Pose,
        weight: typing.SupportsFloat | typing.SupportsIndex,
        rate: typing.SupportsFloat | typing.SupportsIndex,
        lead: Pose,
    ) -> ShapeReading: ...
    def restore(
        self, arrays: collections.abc.Mapping[str, numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def state(self) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...

class Template:
    """
    cpp/tracking/template.hpp
    """
    def __init__(self, options: typing.Any, tuning: typing.Any) -> None: ...
    def align(
        self,
        frame: numpy.ndarray,
        levels: tuple[
            typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex
        ],
        guess: Pose,
        search: bool = False,
    ) -> Pose | None: ...
    def copy(self) -> Template: ...
    def learn(
        self,
        frame: numpy.ndarray,
        levels: tuple[
            typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex
        ],
        pose: Pose,
        given: Pose,
    ) -> None: ...
    def restore(
        self, arrays: collections.abc.Mapping[str, numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def state(self) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...

class Verifier:
    """
    cpp/tracking/verifier.hpp
    """
    def __init__(
        self,
        describer: Describer,
        dictionaries: collections.abc.Sequence[
            tuple[
                numpy.typing.NDArray[numpy.float32],
                numpy.typing.NDArray[numpy.float32],
                numpy.typing.NDArray[numpy.float32],
                numpy.typing.NDArray[numpy.float32],
            ]
        ],
        options: typing.Any,
        tuning: typing.Any,
    ) -> None: ...
    def copy(self) -> Verifier: ...
    def restore(
        self, arrays: collections.abc.Mapping[str, numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def state(self) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...

class Motion:
    """
    cpp/tracking/camera_motion.hpp
    """
    def carried(
        self,
        x: typing.SupportsFloat | typing.SupportsIndex,
        y: typing.SupportsFloat | typing.SupportsIndex,
    ) -> tuple[float, float]: ...
    def stirring(self, pose: Pose) -> float: ...
    @property
    def upheaval(self) -> float: ...

class CameraMotion:
    """
    cpp/tracking/camera_motion.hpp
    """
    def __init__(self) -> None: ...
    def advance(self, motion: Motion) -> None: ...
    def copy(self) -> CameraMotion: ...
    def forget(self) -> None: ...
    def measure(
        self,
        region: Region,
        expected: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(4)"
        ],
        last: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(4)"
        ],
    ) -> Motion: ...
    def restore(
        self, arrays: collections.abc.Mapping[str, numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def state(self) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...

class Perceptron:
    """
    cpp/network/perceptron.hpp
    """
    def __init__(
        self, layers: collections.abc.Sequence[numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def apply(
        self,
        rows: collections.abc.Sequence[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex]
        ],
    ) -> list[list[float]]: ...
    def recur(
        self,
        values: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        memory: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
    ) -> tuple[float, list[float]]: ...

class BoxNetwork:
    """
    cpp/network/box_network.hpp
    """
    def __init__(
        self, layers: collections.abc.Mapping[str, numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def compare(
        self,
        first: numpy.typing.NDArray[numpy.float32],
        edges: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(4)"
        ],
        view: numpy.typing.NDArray[numpy.float32],
    ) -> tuple[
        typing.Annotated[list[float], "FixedSize(4)"],
        typing.Annotated[list[float], "FixedSize(4)"],
        float,
    ]: ...

class Fit:
    """
    cpp/tracking/box_model.hpp
    """
    @property
    def presence(self) -> float: ...
    @property
    def spreads(self) -> typing.Annotated[list[float], "FixedSize(4)"]: ...
    @property
    def steps(self) -> typing.Annotated[list[float], "FixedSize(4)"]: ...

class BoxModel:
    """
    cpp/tracking/box_model.hpp
    """
    def __init__(self) -> None: ...
    def copy(self) -> BoxModel: ...
    def fit(
        self,
        network: BoxNetwork,
        region: Region,
        box: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(4)"
        ],
    ) -> Fit: ...
    def learn(
        self,
        network: BoxNetwork,
        region: Region,
        box: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(4)"
        ],
    ) -> None: ...
    def restore(
        self, arrays: collections.abc.Mapping[str, numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def state(self) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...

class Candidate:
    """
    cpp/tracking/observer.hpp
    """
    def teach(
        self,
        others: collections.abc.Sequence[Candidate],
        verifier: Verifier | None,
        seed: typing.SupportsInt | typing.SupportsIndex,
        detector: Detector,
        trust: typing.SupportsFloat | typing.SupportsIndex,
        lead: Pose,
        exact: bool,
        shapes: collections.abc.Sequence[
            tuple[ShapeFilter, typing.SupportsFloat | typing.SupportsIndex, bool]
        ],
    ) -> tuple[Pose, list[float]]: ...
    @property
    def core(self) -> float: ...
    @property
    def evidence(self) -> list[float]: ...
    @property
    def first_look(self) -> float: ...
    @property
    def is_near(self) -> bool: ...
    @property
    def is_placed(self) -> bool: ...
    @property
    def likeness(self) -> float: ...
    @property
    def odds(self) -> float: ...
    @property
    def offset(self) -> float: ...
    @property
    def pose(self) -> Pose: ...
    @property
    def recalled_response(self) -> float: ...
    @property
    def region(self) -> Region: ...
    @property
    def response(self) -> float: ...

class Observer:
    """
    cpp/tracking/observer.hpp
    """
    def __init__(
        self,
        frame: numpy.ndarray,
        levels: tuple[
            typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex
        ],
        models: typing.Any,
        network: typing.Any,
        expected: Pose,
        last: Pose,
        first: Pose,
        lost_for: typing.SupportsInt | typing.SupportsIndex,
        shake: typing.SupportsFloat | typing.SupportsIndex,
        threads: typing.SupportsInt | typing.SupportsIndex,
    ) -> None: ...
    def look(self, pose: Pose, look: Look) -> list[Candidate]: ...
    def near(self) -> list[Candidate]: ...
    def recalled_odds(self, candidate: Candidate) -> float: ...
    def recalling(
        self, identity: typing.Any, pose: Pose, lost_for: typing.SupportsInt | typing.SupportsIndex
    ) -> Observer: ...
    def rivals(
        self,
        resemblance: typing.SupportsFloat | typing.SupportsIndex,
        unseen: typing.SupportsFloat | typing.SupportsIndex,
    ) -> list[Pose]: ...
    @property
    def expected(self) -> Pose: ...
    @property
    def last_seen(self) -> Pose: ...
    @property
    def motion(self) -> Motion: ...
    @property
    def reckoned(self) -> Pose: ...

class Gallery:
    """
    cpp/tracking/gallery.hpp
    """
    def __init__(self, tuning: typing.Any) -> None: ...
    def copy(self) -> Gallery: ...
    def disown(self, mistaken: Candidate) -> None: ...
    def learn(
        self, best: Candidate, others: collections.abc.Sequence[Candidate], sure: bool
    ) -> None: ...
    def place(self, region: Region, pose: Pose) -> None: ...
    def restore(
        self, arrays: collections.abc.Mapping[str, numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def retract(self) -> None: ...
    def state(self) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...

class Identity:
    """
    cpp/tracking/identity.hpp
    """
    def __init__(self, options: typing.Any, tuning: typing.Any) -> None: ...
    def copy(self) -> Identity: ...
    def hold(
        self,
        observer: Observer,
        target: Candidate,
        pose: Pose,
        match: typing.SupportsFloat | typing.SupportsIndex,
        jump: bool,
    ) -> None: ...
    def lose(self, observer: Observer) -> None: ...
    def move(self, pose: Pose) -> None: ...
    def place(self, region: Region, pose: Pose, far: bool) -> None: ...
    def restore(
        self, arrays: collections.abc.Mapping[str, numpy.typing.NDArray[numpy.float32]]
    ) -> None: ...
    def see_others(
        self, others: collections.abc.Sequence[Candidate], beside_target: bool
    ) -> None: ...
    def state(self) -> dict[str, numpy.typing.NDArray[numpy.float32]]: ...
    @property
    def deformation(self) -> float: ...

def blob_span(target: Pose) -> float:
    """
    The side of the largest square that one search for blobs reads closely enough.
    """

def find_peaks(
    map: numpy.typing.NDArray[numpy.float32],
    count: typing.SupportsInt | typing.SupportsIndex,
    spacing: typing.SupportsFloat | typing.SupportsIndex,
) -> list[tuple[float, float, float]]: ...
def fisher_distance(
    candidates: numpy.typing.NDArray[numpy.float32],
    atoms: numpy.typing.NDArray[numpy.float32],
    mean: numpy.typing.NDArray[numpy.float32],
    l1: typing.SupportsFloat | typing.SupportsIndex,
    fisher: typing.SupportsFloat | typing.SupportsIndex,
    eta: typing.SupportsFloat | typing.SupportsIndex,
    rho: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float32]: ...
def fisher_learn(
    samples: numpy.typing.NDArray[numpy.float32],
    atoms: numpy.typing.NDArray[numpy.float32],
    codes: numpy.typing.NDArray[numpy.float32],
    l1: typing.SupportsFloat | typing.SupportsIndex,
    fisher: typing.SupportsFloat | typing.SupportsIndex,
    eta: typing.SupportsFloat | typing.SupportsIndex,
    iterations: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
def hog(
    images: numpy.typing.NDArray[numpy.float32],
    cell: typing.SupportsInt | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float32]: ...
def inner_box(pose: Pose) -> tuple[float, float, float, float]: ...
def inscribed(
    box: typing.Annotated[
        collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(4)"
    ],
    like: Pose,
) -> Pose: ...
def joint_decision(
    modalities: collections.abc.Sequence[
        tuple[
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
        ]
    ],
    lam: typing.SupportsFloat | typing.SupportsIndex,
    joint: bool,
    alpha: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float32]: ...
@typing.overload
def joint_lasso(
    Xs: collections.abc.Sequence[numpy.typing.NDArray[numpy.float32]],
    Ds: collections.abc.Sequence[numpy.typing.NDArray[numpy.float32]],
    lam: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> list[numpy.typing.NDArray[numpy.float32]]: ...
@typing.overload
def joint_lasso(
    Xs: collections.abc.Sequence[numpy.typing.NDArray[numpy.float64]],
    Ds: collections.abc.Sequence[numpy.typing.NDArray[numpy.float64]],
    lam: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> list[numpy.typing.NDArray[numpy.float64]]: ...
@typing.overload
def ksvd(
    X: numpy.typing.NDArray[numpy.float32],
    D: numpy.typing.NDArray[numpy.float32],
    mask: numpy.typing.NDArray[numpy.uint8] | None,
    n_nonzero: typing.SupportsInt | typing.SupportsIndex,
    sweeps: typing.SupportsInt | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
@typing.overload
def ksvd(
    X: numpy.typing.NDArray[numpy.float64],
    D: numpy.typing.NDArray[numpy.float64],
    mask: numpy.typing.NDArray[numpy.uint8] | None,
    n_nonzero: typing.SupportsInt | typing.SupportsIndex,
    sweeps: typing.SupportsInt | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
@typing.overload
def lasso(
    X: numpy.typing.NDArray[numpy.float32],
    D: Coder32,
    mask: numpy.typing.NDArray[numpy.uint8] | None,
    sparse: bool,
    lam: typing.SupportsFloat | typing.SupportsIndex,
    positive: bool,
    l2: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> (
    numpy.typing.NDArray[numpy.float32]
    | tuple[
        numpy.typing.NDArray[numpy.float32],
        numpy.typing.NDArray[numpy.int32],
        numpy.typing.NDArray[numpy.int64],
    ]
): ...
@typing.overload
def lasso(
    X: numpy.typing.NDArray[numpy.float64],
    D: Coder64,
    mask: numpy.typing.NDArray[numpy.uint8] | None,
    sparse: bool,
    lam: typing.SupportsFloat | typing.SupportsIndex,
    positive: bool,
    l2: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> (
    numpy.typing.NDArray[numpy.float64]
    | tuple[
        numpy.typing.NDArray[numpy.float64],
        numpy.typing.NDArray[numpy.int32],
        numpy.typing.NDArray[numpy.int64],
    ]
): ...
def lbp(
    images: numpy.typing.NDArray[numpy.float32],
    cell: typing.SupportsInt | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float32]: ...
@typing.overload
def learn_online(
    X: numpy.typing.NDArray[numpy.float32],
    order: numpy.typing.NDArray[numpy.int64],
    D: numpy.typing.NDArray[numpy.float32],
    code_sums: numpy.typing.NDArray[numpy.float32],
    signal_sums: numpy.typing.NDArray[numpy.float32],
    idle: numpy.typing.NDArray[numpy.float64],
    seen: typing.SupportsFloat | typing.SupportsIndex,
    lam: typing.SupportsFloat | typing.SupportsIndex,
    batch_size: typing.SupportsInt | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
@typing.overload
def learn_online(
    X: numpy.typing.NDArray[numpy.float64],
    order: numpy.typing.NDArray[numpy.int64],
    D: numpy.typing.NDArray[numpy.float64],
    code_sums: numpy.typing.NDArray[numpy.float64],
    signal_sums: numpy.typing.NDArray[numpy.float64],
    idle: numpy.typing.NDArray[numpy.float64],
    seen: typing.SupportsFloat | typing.SupportsIndex,
    lam: typing.SupportsFloat | typing.SupportsIndex,
    batch_size: typing.SupportsInt | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
def match_portraits(
    model: numpy.typing.NDArray[numpy.float32], other: numpy.typing.NDArray[numpy.float32]
) -> tuple[float, float]:
    """
    The diversity and the divergence of cpp/tracking/local_features.hpp.
    """

@typing.overload
def mjdl_descend(
    tasks: collections.abc.Sequence[
        tuple[
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
        ]
    ],
    atom_labels: numpy.typing.NDArray[numpy.int64],
    labels: numpy.typing.NDArray[numpy.int64],
    order: numpy.typing.NDArray[numpy.int64],
    rates: numpy.typing.NDArray[numpy.float64],
    lam: typing.SupportsFloat | typing.SupportsIndex,
    joint: bool,
    mu: typing.SupportsFloat | typing.SupportsIndex,
    decay: typing.SupportsFloat | typing.SupportsIndex,
    damping: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
@typing.overload
def mjdl_descend(
    tasks: collections.abc.Sequence[
        tuple[
            numpy.typing.NDArray[numpy.float64],
            numpy.typing.NDArray[numpy.float64],
            numpy.typing.NDArray[numpy.float64],
            numpy.typing.NDArray[numpy.float64],
        ]
    ],
    atom_labels: numpy.typing.NDArray[numpy.int64],
    labels: numpy.typing.NDArray[numpy.int64],
    order: numpy.typing.NDArray[numpy.int64],
    rates: numpy.typing.NDArray[numpy.float64],
    lam: typing.SupportsFloat | typing.SupportsIndex,
    joint: bool,
    mu: typing.SupportsFloat | typing.SupportsIndex,
    decay: typing.SupportsFloat | typing.SupportsIndex,
    damping: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
@typing.overload
def mjdl_regress(
    tasks: collections.abc.Sequence[
        tuple[
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
            numpy.typing.NDArray[numpy.float32],
        ]
    ],
    labels: numpy.typing.NDArray[numpy.int64],
    lam: typing.SupportsFloat | typing.SupportsIndex,
    joint: bool,
    ridge: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
@typing.overload
def mjdl_regress(
    tasks: collections.abc.Sequence[
        tuple[
            numpy.typing.NDArray[numpy.float64],
            numpy.typing.NDArray[numpy.float64],
            numpy.typing.NDArray[numpy.float64],
            numpy.typing.NDArray[numpy.float64],
        ]
    ],
    labels: numpy.typing.NDArray[numpy.int64],
    lam: typing.SupportsFloat | typing.SupportsIndex,
    joint: bool,
    ridge: typing.SupportsFloat | typing.SupportsIndex,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
def normalise_rows(
    rows: numpy.typing.NDArray[numpy.float32],
    centre: bool,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> None: ...
@typing.overload
def omp(
    X: numpy.typing.NDArray[numpy.float32],
    D: Coder32,
    mask: numpy.typing.NDArray[numpy.uint8] | None,
    sparse: bool,
    n_nonzero: typing.SupportsInt | typing.SupportsIndex,
    tol: typing.SupportsFloat | typing.SupportsIndex | None,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> (
    numpy.typing.NDArray[numpy.float32]
    | tuple[
        numpy.typing.NDArray[numpy.float32],
        numpy.typing.NDArray[numpy.int32],
        numpy.typing.NDArray[numpy.int64],
    ]
): ...
@typing.overload
def omp(
    X: numpy.typing.NDArray[numpy.float64],
    D: Coder64,
    mask: numpy.typing.NDArray[numpy.uint8] | None,
    sparse: bool,
    n_nonzero: typing.SupportsInt | typing.SupportsIndex,
    tol: typing.SupportsFloat | typing.SupportsIndex | None,
    threads: typing.SupportsInt | typing.SupportsIndex,
) -> (
    numpy.typing.NDArray[numpy.float64]
    | tuple[
        numpy.typing.NDArray[numpy.float64],
        numpy.typing.NDArray[numpy.int32],
        numpy.typing.NDArray[numpy.int64],
    ]
): ...
def pixel_patches(
    image: numpy.typing.NDArray[numpy.float32],
) -> numpy.typing.NDArray[numpy.float32]: ...
def read_around(
    frame: numpy.ndarray,
    levels: tuple[
        typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex
    ],
    detector: Detector,
    pose: Pose,
) -> Region: ...
def sample_patch(
    frame: numpy.ndarray,
    levels: tuple[
        typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex
    ],
    pose: Pose,
    channels: typing.SupportsInt | typing.SupportsIndex,
    height: typing.SupportsInt | typing.SupportsIndex,
    width: typing.SupportsInt | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float32]: ...
def signature_of(
    portrait: numpy.typing.NDArray[numpy.float32],
) -> numpy.typing.NDArray[numpy.float32]:
    """
    cpp/tracking/signature.hpp
    """

def window_cells(
    image: numpy.typing.NDArray[numpy.float32],
    taper: numpy.typing.NDArray[numpy.float32],
    colour: typing.SupportsFloat | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float32]: ...

MAX_ATOMS: int = 4194304
MAX_GRAM_ATOMS: int = 16384
LEVEL: str
