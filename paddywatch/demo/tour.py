"""A guided tour of the whole loop. A cookie holds the step, so the visitor can wander and come back."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dashboard.today import decisions
from farm.models.land import Plot
from paddywatch.demo.story import FIRST_ILL, SLUG
from surveys.results import standing_treatments

COOKIE = "tour"


class Step(NamedTuple):
    title: StrOrPromise
    text: StrOrPromise
    url: Callable[[], str]


def _page(view: str) -> Callable[[], str]:
    return lambda: reverse(view, args=[SLUG])


def _first_ill() -> str:
    plot = Plot.objects.filter(code=FIRST_ILL).first()
    return reverse("dashboard:map", args=[SLUG], query={"plot": plot.pk} if plot else {})


def _decision() -> str:
    waiting = decisions.waiting()
    return waiting[0].url if waiting else _page("outbreaks:list")()


def _treated_plot() -> str:
    treated = standing_treatments().order_by("day", "pk").first()
    return reverse("dashboard:plot", args=[SLUG, treated.plot_id]) if treated else _page("farm:plots")()


STEPS = [
    Step(
        _("Start the day"), _("Four numbers, and the decisions that wait for you."), _page("dashboard:today")
    ),
    Step(
        _("See where"),
        _("Stripes are only a model's guess. Solid red was confirmed or counted by a person. Press a plot."),
        _first_ill,
    ),
    Step(
        _("Send someone to look"),
        _("Scouts get these tasks on their phones, and count with no signal."),
        _page("surveys:tasks"),
    ),
    Step(
        _("Count"),
        _("Each count is set against its threshold, and outranks any photo."),
        _page("surveys:list"),
    ),
    Step(
        _("Decide"),
        _("No farmer hears until you decide. Try a warning: you see the words and the people first."),
        _decision,
    ),
    Step(
        _("See who was told"),
        _("Every message is logged. In the demo none leaves the machine."),
        _page("outbox:log"),
    ),
    Step(_("Treat, and count again"), _("A plot's page tells its whole season."), _treated_plot),
    Step(
        _("Report to the district"), _("The week's counts become its 7-day report."), _page("surveys:report")
    ),
    Step(_("Lose the internet"), _("A camera with a modem still reaches your staff."), _page("demo-node")),
]


def step_number(text: str | None) -> int | None:
    return next((number for number in range(1, len(STEPS) + 1) if str(number) == text), None)


def current(request: HttpRequest) -> dict[str, Any] | None:
    """None in any other cooperative that a visitor has made. It has no number until it is started."""
    if not request.path.startswith(f"/c/{SLUG}/"):
        return None
    number = step_number(request.COOKIES.get(COOKIE))
    return {"number": number, "of": len(STEPS), "step": number and STEPS[number - 1]}
