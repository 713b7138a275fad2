"""K-SVD as a transformer."""

from typing import Any, Self

from numpy.typing import ArrayLike

from lassotrack.base.arrays import Reals
from lassotrack.base.checks import check_integer
from lassotrack.estimators.conventions import RandomState, draw_seed, validated
from lassotrack.estimators.transformer import DictionaryTransformer
from lassotrack.solvers.coding import omp
from lassotrack.solvers.ksvd import ksvd_atoms


class KSVD(DictionaryTransformer):
    """Learns unit atoms, `components_`, by :func:`lassotrack.ksvd`, and transforms to OMP codes.

    By default there are as many atoms as features, and a tenth as many non-zeros as features or
    atoms, whichever are fewer. With `sparse_output`, codes come as a SciPy ``csr_array``.
    """

    def __init__(
        self,
        n_atoms: int | None = None,
        n_nonzero: int | None = None,
        *,
        iterations: int = 10,
        sparse_output: bool = False,
        random_state: RandomState = None,
        threads: int = 1,
    ) -> None:
        self.n_atoms = n_atoms
        self.n_nonzero = n_nonzero
        self.iterations = iterations
        self.sparse_output = sparse_output
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the atoms afresh from the rows of `X`."""
        signals = validated(self, X)
        dim = signals.shape[1]
        atoms = dim if self.n_atoms is None else check_integer("n_atoms", self.n_atoms, 1)
        nonzeros = max(1, min(dim, atoms) // 10) if self.n_nonzero is None else self.n_nonzero
        seed = draw_seed(self.random_state)
        self.components_ = ksvd_atoms(signals, atoms, nonzeros, self.iterations, seed, self.threads)
        self.n_nonzero_ = nonzeros
        return self

    def _code(self, signals: Reals, sparse: bool) -> Any:
        return omp(signals, self.components_, self.n_nonzero_, self.threads, sparse=sparse)

    def _objective(self, squared_error: float, codes: Any) -> float:
        return squared_error
