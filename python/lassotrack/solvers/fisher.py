"""One-class dictionary learning with a Fisher term. cpp/learning/fisher.hpp has the objective."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lassotrack import _native
from lassotrack.base.arrays import Floats
from lassotrack.base.options import Options, option


@dataclass(frozen=True, kw_only=True)
class FisherLearnerOptions(Options):
    atoms: int = option(12, 1, 1000)
    lambda1: float = option(0.1, 1e-4, 2)
    lambda2: float = option(10.0, 0, 1e3)
    eta: float = option(0.002, 0, 1e3)
    rho: float = option(0.1, 0, 1e3)
    iterations: int = option(2, 0, 1000)
    candidate_scatter: bool = True


@dataclass
class FisherDictionary:
    """Atoms, and the codes of the samples that they were learned from."""

    atoms: Floats
    codes: Floats

    @classmethod
    def learn(cls, samples: Floats, options: FisherLearnerOptions) -> Self:
        """Divide the samples, of which there are at least as many as atoms, into equal runs. Each
        run's last sample starts as the atom that codes it. No iterations leave these templates."""
        runs = np.arange(len(samples)) * options.atoms // len(samples)
        last = np.searchsorted(runs, np.arange(options.atoms), side="right") - 1
        model = cls(samples[last], np.eye(options.atoms, dtype=np.float32)[runs])
        loss = options.lambda1, options.lambda2, options.eta
        _native.fisher_learn(samples, model.atoms, model.codes, *loss, options.iterations)
        return model

    def distances(self, candidates: Floats, options: FisherLearnerOptions, threads: int) -> Floats:
        """‖y − αD‖² + ρ‖α‖₁ for each candidate y, with α its lasso code. With `candidate_scatter`,
        the code and the distance also have the Fisher term, as a sample's do."""
        loss = options.lambda1, options.lambda2 * options.candidate_scatter, options.eta
        mean = self.codes.mean(axis=0)
        return _native.fisher_distance(candidates, self.atoms, mean, *loss, options.rho, threads)
