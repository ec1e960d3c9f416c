"""The demo's field work: two seasons of weekly surveys, a treatment with its recount, tasks and hamlets."""

import math
from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from alerts.models.farmers import Farmer
from farm.models.land import Hamlet, Plot, Season
from farm.models.people import Member, Role, User
from paddywatch.demo import story
from surveys import rota, tasks
from surveys.models import Bulletin, Routine, Survey, Task
from surveys.problems import Problems
from surveys.recording import save_surveys
from surveys.treatments import record_treatment

DAY = timedelta(days=1)
SEASON_BEFORE = 182 * DAY
SURVEYED_DAYS_AGO = 3
HAMLETS = {"Thôn Đông": "AB", "Thôn Giữa": "CD", "Thôn Tây": "EF"}

BLAST, HOPPERS = story.STORY[story.FIRST_ILL][0], "brown_planthopper"
# What is counted every week: its usual value at its peak, and the crop's age then.
WEEKLY = {BLAST: (2.4, 55), HOPPERS: (330, 70), "sheath_blight": (5, 75)}
# Counts that stand out, as the plot, the problem, days ago and the true value.
FINDS = [
    ("A20", BLAST, 10, 13),
    ("A20", BLAST, 2, 27),
    ("A21", BLAST, 2, 15),
    ("A26", BLAST, 1, 7),
    *((code, HOPPERS, 8, value) for code, value in zip(story.PLANTHOPPERS[:2], (3400, 2300), strict=True)),
    *(
        (code, HOPPERS, 1, value)
        for code, value in zip(story.PLANTHOPPERS, (420, 310, 2100, 1900, 1000), strict=True)
    ),
]
TREATED_DAYS_AGO = 6


def fill(admin: Member) -> None:
    cooperative, today = admin.cooperative, admin.cooperative.today()
    plots = {plot.code: plot for plot in Plot.objects.defer("boundary").order_by("pk")}
    user = User.objects.create_user("demo-scout", first_name="Sample scout")
    scout = Member.objects.create(cooperative=cooperative, user=user, role=Role.SCOUT)
    _make_hamlets(admin)
    _add_last_season()

    in_story = {*story.STORY, *story.PLANTHOPPERS, *story.WATCHED, story.SPARE_PLOT}
    samples = [plot for code, plot in plots.items() if code not in in_story][3::8]
    weekday = (today - SURVEYED_DAYS_AGO * DAY).weekday()
    Routine.objects.create(cooperative=cooperative, weekday=weekday, conditions=list(WEEKLY))
    rota.add_samples(cooperative, [plot.pk for plot in samples], scout)
    Task.objects.update(due_on=today - SURVEYED_DAYS_AGO * DAY)

    field = _Field()
    finds = [field.survey(plots[code], key, today - ago * DAY, value) for code, key, ago, value in FINDS]
    treated_on = today - TREATED_DAYS_AGO * DAY
    weekly = list(_weekly(field, samples, today))
    save_surveys(scout, weekly + [survey for survey in finds if survey.day < treated_on])
    record_treatment(
        admin,
        [plots[code] for code in story.PLANTHOPPERS[:2]],
        HOPPERS,
        treated_on,
        product="Sample product",
        ingredient="Sample ingredient",
        dose="0.3 kg/ha",
        operator="Sample operator",
        interval_days=14,
    )
    save_surveys(scout, [survey for survey in finds if survey.day > treated_on])
    tasks.ask(
        plots["B19"], "rats", reason=Task.Reason.ASKED, user=admin.user, note="Runs seen along the bund."
    )
    # Anybody's, so that the phone app lists them for the demo's own login too.
    tasks.open_tasks().filter(reason=Task.Reason.ROTA).update(assignee=None)
    Bulletin.objects.create(
        cooperative=cooperative,
        end=today,
        number="8/BC-HTX",
        forecast="Đạo ôn lá tiếp tục lây lan trên giống Bắc Thơm 7. Rầy nâu có thể tăng mật độ.",
        measures="Giữ nước, ngừng bón đạm ở ruộng có vết bệnh. Kiểm tra rầy 3 ngày một lần.",
    )


def _make_hamlets(admin: Member) -> None:
    for name, letters in HAMLETS.items():
        hamlet = Hamlet.objects.create(cooperative=admin.cooperative, name=name)
        Plot.objects.filter(code__regex=f"^[{letters}]").update(hamlet=hamlet)
        Farmer.objects.filter(hamlet=None, plots__hamlet=hamlet).update(hamlet=hamlet)


def _add_last_season() -> None:
    seasons = list(Season.objects.all())
    for season in seasons:
        season.pk = None
        season.started_on = season.sown_on = season.started_on - SEASON_BEFORE
        season.harvested_on = season.started_on + season.duration_days * DAY
    Season.objects.bulk_create(seasons)


def _weekly(field: "_Field", samples: list[Plot], today: date) -> Iterator[Survey]:
    """The last three plots have yet to be counted this week. Last season's rota was a third as large."""
    for number, plot in enumerate(samples):
        age_today = story.CROPS[plot.code[0]][0]
        # Light blast shows on the variety that has the outbreak, and light sheath blight here and there.
        lift = {
            BLAST: 3.2 if number in (1, 3) else 1,
            HOPPERS: 1,
            "sheath_blight": 4 if number % 12 == 6 else 1,
        }
        for weeks in range(number >= len(samples) - 3, (age_today - 14) // 7):
            ago = SURVEYED_DAYS_AGO + 7 * weeks
            for key in WEEKLY:
                yield field.survey(plot, key, today - ago * DAY, lift[key] * _usual(key, age_today - ago))
                if number % 3 == 0:
                    day = today - ago * DAY - SEASON_BEFORE
                    yield field.survey(plot, key, day, 1.5 * _usual(key, age_today - ago + 6))


def _usual(key: str, age: int) -> float:
    peak, peak_age = WEEKLY[key]
    return peak * math.exp(-(((age - peak_age) / 28) ** 2))


class _Field:
    """Draws the counts that ten points would give."""

    def __init__(self) -> None:
        self.chance, self.problems = np.random.default_rng(0), Problems()

    def survey(self, plot: Plot, key: str, day: date, value: float) -> Survey:
        count = self.problems.entries[key].counts[0]
        patches = value * self.chance.gamma(12, 1 / 12, 10)
        if count.unit == "per_m2":
            points = [
                {"count": found, "area_m2": 0.2} for found in self.chance.poisson(patches * 0.2).tolist()
            ]
        else:
            examined = count.sample or 40
            affected = self.chance.binomial(examined, np.minimum(patches / 100, 1)).tolist()
            points = [{"examined": examined, "grade1": n - n // 2, "grade3": n // 2} for n in affected]
        return Survey(plot=plot, condition=key, day=day, points=points, origin=Survey.Origin.PHONE)
