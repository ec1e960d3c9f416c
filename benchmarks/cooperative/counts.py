"""Three seasons of surveys, tasks, treatments and visits."""

from functools import cache
from uuid import uuid4

from alerts.models.outbreaks import Visit
from benchmarks.cooperative.land import HISTORY_DAYS, SEASON_DAYS, Farm
from benchmarks.cooperative.writing import Row, Writer
from paddyrules.catalogue import CATALOGUE
from surveys import sums
from surveys.models import Routine, SamplePlot, Stage, Survey, Task, Treatment
from surveys.problems import Problems

COUNTED = list(CATALOGUE)[:3]
PLOTS_A_TREATMENT = 25


def survey(writer: Writer, farm: Farm) -> None:
    """One plot in ten is counted for three problems every week."""
    samples, scout = farm.plots[3::10], farm.staff["scout"]
    Routine.objects.create(cooperative=writer.cooperative, conditions=COUNTED)
    writer.save(SamplePlot, ({"plot": plot["id"], "assignee": scout.pk} for plot in samples))
    rounds = [(ago, plot["id"]) for ago in range(HISTORY_DAYS - 3, 0, -7) for plot in samples]
    common = {"user": scout.user_id, "origin": "phone", "is_sample": True}
    surveys = writer.save(
        Survey,
        (
            _count(condition, _stage(ago), int(writer.chance.expovariate(0.7)) % 30)
            | {"plot": plot, "day": writer.day(ago), "uuid": uuid4(), **common}
            for ago, plot in rounds
            for condition in COUNTED
        ),
    )
    answered = [
        {"plot": plot, "state": "done", "survey": answer["id"], "closed_at": writer.moment(ago), "ago": ago}
        for (ago, plot), answer in zip(rounds, surveys[:: len(COUNTED)], strict=True)
    ]
    waiting = [{"plot": plot["id"], "ago": writer.chance.randint(-2, 1)} for plot in samples]
    writer.save(
        Task,
        (
            {"from_day": writer.day(ago + 2), "due_on": writer.day(ago), "created_at": writer.moment(ago + 2)}
            | {"reason": "rota", "assignee": scout.pk, **task}
            for task in (*answered, *waiting)
            for ago in [task["ago"]]
        ),
    )
    _treat(writer, farm)
    visited = sorted((writer.day(writer.chance.randrange(HISTORY_DAYS)), p["id"]) for p in farm.plots * 2)
    found = {"finding": "absent", "user": scout.user_id}
    writer.save(Visit, ({"on": day, "plot": plot, **found} for day, plot in visited))


def _stage(ago: int) -> str:
    return Stage.values[(80 - ago) % SEASON_DAYS * len(Stage) // SEASON_DAYS]


@cache
def _count(condition: str, stage: str, affected: int) -> Row:
    points = [{"examined": 30, "affected": max(0, affected + point % 3 - 1)} for point in range(10)]
    pooled = sums.pool(sums.clean_points(points))
    threshold = Problems().threshold(condition, pooled.unit, stage)
    level = sums.level_of(pooled.value, threshold)
    return vars(pooled) | {
        "condition": condition,
        "stage": stage,
        "points": points,
        "threshold": threshold,
        "level": level,
    }


def _treat(writer: Writer, farm: Farm) -> None:
    """Every plot, once a season."""
    rows = []
    for back in (2, 1, 0):
        for first in range(0, len(farm.plots), PLOTS_A_TREATMENT):
            batch = {
                "batch": uuid4(),
                "day": writer.day(back * SEASON_DAYS + writer.chance.randint(1, 60)),
                "condition": writer.chance.choice(COUNTED),
                "product": "Product A",
                "interval_days": writer.chance.choice([7, 14, 14, 28]),
                "user": farm.staff["manager"].user_id,
            }
            plots = farm.plots[first : first + PLOTS_A_TREATMENT]
            rows += [batch | {"plot": plot["id"], "hectares": plot["hectares"]} for plot in plots]
    writer.save(Treatment, sorted(rows, key=lambda row: row["day"]))
