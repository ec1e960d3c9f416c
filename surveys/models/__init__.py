from farm.land.growth import Stage
from surveys.models.counts import OVER, Level, OwnProblem, Survey, Threshold
from surveys.models.work import Bulletin, Routine, SamplePlot, Task, Treatment

__all__ = [
    "OVER",
    "Bulletin",
    "Level",
    "OwnProblem",
    "Routine",
    "SamplePlot",
    "Stage",
    "Survey",
    "Task",
    "Threshold",
    "Treatment",
]
