"""What the cooperative says to a whole group, in the active language.

A post names fields and hamlets, never a farmer or a plot: a plot's code is as good as its farmer's name.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils.formats import date_format, number_format
from django.utils.text import capfirst
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from alerts.models.outbreaks import Outbreak
from alerts.models.sendings import Advice
from detection.models import Photo
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from paddyrules.catalogue import CATALOGUE, condition_colour
from paddyrules.catalogue.entries import Words
from paddyrules.languages import pack_of
from paddyrules.wording import standard_advice
from surveys.results import current_counts, standing_surveys

MOST_PLACES = 6
MOST_PROBLEMS = 6
WEEK = timedelta(days=6)

Problem = tuple[str, str]  # a condition, and a person's name for it where the catalogue has none


@dataclass(frozen=True)
class Post:
    sender: str
    day: date
    title: str
    lines: list[str]
    is_warning: bool = False
    photo: Photo | None = None
    bars: list[tuple[str, int, str]] = field(default_factory=list)  # name, plots, colour

    @property
    def byline(self) -> str:
        return f"{self.sender} · {date_format(self.day, 'SHORT_DATE_FORMAT')}"

    @property
    def text(self) -> str:
        return "\n\n".join([f"{self.title.upper()}\n{self.byline}", *self.lines])


def confirmed() -> QuerySet[Outbreak]:
    """No model's word alone goes to a group."""
    return Outbreak.objects.filter(closed_at=None, confirmed_at__isnull=False, plot__archived_at=None)


def about(cooperative: Cooperative, outbreak: Outbreak) -> Post | None:
    """A warning of every confirmed plot with that problem, or the correction of a false alarm."""
    problem = (outbreak.condition, outbreak.problem)
    name = {"problem": _words(problem).name}
    if outbreak.status == Outbreak.Status.DISMISSED:
        others = confirmed().filter(condition=outbreak.condition, problem=outbreak.problem)
        lines = [
            _("One report of %(problem)s in %(places)s was a false alarm. We are sorry for the trouble.")
        ]
        lines[0] %= name | {"places": _places(_land([outbreak.plot_id]))}
        if plots := set(others.values_list("plot", flat=True)):
            lines.append(_("It is still confirmed on %(extent)s.") % {"extent": _extent(_land(plots))})
        return Post(cooperative.name, cooperative.today(), _("Correction: %(problem)s") % name, lines)
    alike = confirmed().filter(condition=outbreak.condition, problem=outbreak.problem)
    if not alike.filter(pk=outbreak.pk).exists():
        return None
    extent = _extent(_land(alike.values_list("plot", flat=True)))
    lines = [_("The cooperative has confirmed %(problem)s on %(extent)s.") % (name | {"extent": extent})]
    lines += _what_to_do(problem)
    title = _("Warning: %(problem)s") % name
    return Post(cooperative.name, cooperative.today(), title, lines, is_warning=True, photo=_photo(alike))


def advice(cooperative: Cooperative, condition: str) -> Post:
    problem = (condition, "")
    title = _("Advice: %(problem)s") % {"problem": _words(problem).name}
    sure = Outbreak.objects.filter(condition=condition, confirmed_at__isnull=False)
    photo = _photo(sure.exclude(status=Outbreak.Status.DISMISSED))
    return Post(cooperative.name, cooperative.today(), title, _what_to_do(problem), photo=photo)


def week(cooperative: Cooperative) -> Post:
    today = cooperative.today()
    stricken: dict[Problem, set[int]] = defaultdict(set)
    for plot, condition, name in confirmed().values_list("plot", "condition", "problem"):
        stricken[condition, name].add(plot)
    for plot, counts in current_counts(today, more=["problem"]).items():
        for survey in (survey for survey in counts.values() if survey.is_over):
            stricken[survey.condition, survey.problem].add(plot)
    worst = sorted(stricken, key=lambda problem: (-len(stricken[problem]), problem))

    surveyed = standing_surveys().filter(day__range=(today - WEEK, today)).values("plot").distinct().count()
    lines = [_("Plots surveyed in the last 7 days: %(count)d.") % {"count": surveyed}]
    land = _land(plot for plots in stricken.values() for plot in plots)
    for problem in worst[:MOST_PROBLEMS]:
        words, extent = _words(problem), _extent([plot for plot in land if plot.id in stricken[problem]])
        lines.append(f"{capfirst(words.name)}: {extent}. {words.email}".strip())
    if rest := worst[MOST_PROBLEMS:]:
        lines.append(_("Also: %(problems)s.") % {"problems": ", ".join(_words(each).name for each in rest)})
    if worst:
        lines.append(pack_of(get_language()).advice["ask"])
    else:
        lines.append(
            _("No problem is confirmed or over its threshold. Not every plot was seen, so check yours.")
        )
    bars = [
        (str(capfirst(_words(problem).name)), len(stricken[problem]), condition_colour(problem[0]))
        for problem in worst[:MOST_PROBLEMS]
    ]
    return Post(cooperative.name, today, _("This week in the fields"), lines, bars=bars)


def _words(problem: Problem) -> Words:
    condition, name = problem
    return CATALOGUE[condition].say(get_language()) if condition in CATALOGUE else Words(name)


def _what_to_do(problem: Problem) -> list[str]:
    words, language = _words(problem), get_language()
    own = Advice.objects.filter(condition=problem[0], language=language).first()
    to_do = own.text if own else standard_advice(problem[0], language)
    # A group has crops of every age, so the caution for young rice always goes.
    lines = [words.email, to_do, words.young_email, pack_of(language).advice["ask"]]
    return [line for line in dict.fromkeys(lines) if line]


def _photo(outbreaks: QuerySet[Outbreak]) -> Photo | None:
    """One that shows the problem under the name that it has now."""
    for outbreak in outbreaks.exclude(photo=None).select_related("photo").order_by("-pk")[:10]:
        if outbreak.photo and outbreak.photo.has_pixels and outbreak.condition in outbreak.photo.conditions:
            return outbreak.photo
    return None


def _land(plots: Iterable[int]) -> list[Any]:
    found = Plot.objects.filter(pk__in=set(plots))
    return list(found.values_list("id", "hectares", "field__name", "hamlet__name", named=True))


def _extent(plots: list[Any]) -> str:
    hectares = sum(plot.hectares for plot in plots)
    values = {"count": len(plots), "area": number_format(round(hectares, 1), 1), "places": _places(plots)}
    return (
        ngettext(
            "%(count)d plot (%(area)s ha) in %(places)s",
            "%(count)d plots (%(area)s ha) in %(places)s",
            len(plots),
        )
        % values
    )


def _places(plots: list[Any]) -> str:
    pairs = ((plot.field__name, plot.hamlet__name) for plot in plots)
    names = sorted({f"{name} ({hamlet})" if hamlet and hamlet != name else name for name, hamlet in pairs})
    return ", ".join(names[:MOST_PLACES] + ["…"] * (len(names) > MOST_PLACES))
