from detection.models.photos import Analysis, Photo, Review
from detection.models.totals import DailyTotal
from detection.models.versions import Activation, Comparison, ModelVersion

__all__ = ["Activation", "Analysis", "Comparison", "DailyTotal", "ModelVersion", "Photo", "Review"]
