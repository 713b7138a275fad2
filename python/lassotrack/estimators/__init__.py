"""The dictionary learners as scikit-learn estimators. They need the ``sklearn`` extra."""

from lassotrack.estimators.ksvd import KSVD
from lassotrack.estimators.mjdl import MJDLClassifier
from lassotrack.estimators.online import OnlineDictionary

__all__ = ["KSVD", "MJDLClassifier", "OnlineDictionary"]
