"""K-SVD and the MJDL classifier as scikit-learn estimators. They need the ``sklearn`` extra."""

from lassotrack.estimators.ksvd import KSVD
from lassotrack.estimators.mjdl import MJDLClassifier

__all__ = ["KSVD", "MJDLClassifier"]
