"""One-class dictionary learning with a Fisher term. cpp/learning/fisher.hpp has the objective."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Floats
from lassotrack.base.options import Options, option


@dataclass(frozen=True, kw_only=True)
class FisherLearnerOptions(Options):
    lambda1: float = option(0.01, 1e-4, 2)
    lambda2: float = option(0.005, 0, 1e3)
    eta: float = option(1.0, 0, 1e3)
    rho: float = option(0.0, 0, 1e3)
    iterations: int = option(2, 0, 1000)


@dataclass
class FisherDictionary:
    """As many atoms as there were training samples, and those samples' codes."""

    atoms: Floats
    codes: Floats

    @classmethod
    def learn(cls, samples: Floats, options: FisherLearnerOptions) -> Self:
        """Start from the samples as atoms, each its own code. No iterations leave raw templates."""
        model = cls(samples.copy(), np.eye(len(samples), dtype=np.float32))
        loss = options.lambda1, options.lambda2, options.eta
        _native.fisher_learn(samples, model.atoms, model.codes, *loss, options.iterations)
        return model

    def distances(self, candidates: Floats, options: FisherLearnerOptions, threads: int) -> Floats:
        """‖y − αD‖² + ρ‖α‖₁ for each candidate y, with α its lasso code."""
        lam = options.lambda1 / 2
        return _native.reconstruction_distance(candidates, self.atoms, lam, options.rho, threads)
