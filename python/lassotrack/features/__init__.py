"""What the dictionaries see of a pose."""

from lassotrack.features.candidates import Candidates, Feature, FeatureOptions

__all__ = ["Candidates", "Feature", "FeatureOptions"]
