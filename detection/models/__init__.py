from detection.models.photos import Analysis, Photo, Review
from detection.models.totals import DailyTotal
from detection.models.versions import Activation, Comparison, Features, Learning, ModelVersion, Reanalysis

__all__ = [
    "Activation",
    "Analysis",
    "Comparison",
    "DailyTotal",
    "Features",
    "Learning",
    "ModelVersion",
    "Photo",
    "Reanalysis",
    "Review",
]
