"""A report's figures as people read them: on the page, in the PDF and in the weekly email."""

from datetime import date, datetime
from typing import Any, NamedTuple

from django.template.defaultfilters import floatformat
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from alerts.overview.figures import Figures, Wait
from surveys.models import OVER, Level

UNKNOWN = "–"


class Headline(NamedTuple):
    label: str
    value: str
    note: str


def shown(value: Any) -> str:
    if value is None:
        return UNKNOWN
    if isinstance(value, date):
        return date_format(
            value, "SHORT_DATETIME_FORMAT" if isinstance(value, datetime) else "SHORT_DATE_FORMAT"
        )
    if isinstance(value, int | float):
        places = next((places for places in (0, 1) if round(value, places) == round(value, 2)), 2)
        return floatformat(value, f"{places}g")
    return str(value)


def period(figures: Figures) -> str:
    return f"{date_format(figures.start)} – {date_format(figures.end)}"


def file_name(figures: Figures, ending: str) -> str:
    return f"{figures.cooperative.slug}-{figures.start}-{figures.end}{ending}"


def _area(hectares: float) -> str:
    return shown(round(hectares, 1 if hectares >= 1 else 2))


def _hours(hours: float | None) -> str:
    if hours is None:
        return UNKNOWN
    if hours < 1:
        return _("%(number)s min") % {"number": max(1, round(hours * 60))}
    return _("%(number)s h") % {"number": floatformat(hours, "-1g")}


def _median(wait: Wait) -> str:
    if not wait.of:
        return _("No outbreak to answer.")
    return _("Median. Done for %(answered)s of %(of)s outbreaks.") % wait._asdict()


def _outcomes(texts: dict[str, int]) -> str:
    sentences = {
        "delivered": _("Known to be delivered: %(delivered)s."),
        "failed": _("Failed: %(failed)s."),
        "unknown": _("Outcome unknown: %(unknown)s."),
        "waiting": _("Still waiting: %(waiting)s."),
    }
    said = [sentence % texts for outcome, sentence in sentences.items() if texts[outcome]]
    return " ".join(said) or _("None failed.")


def headlines(figures: Figures) -> list[Headline]:
    harm, waits, texts = figures.harm, figures.waits, figures.farmer_texts
    areas = {
        "all": _area(figures.hectares),
        "confirmed": _area(harm.confirmed_hectares),
        "seen": _area(figures.hectares_seen),
    }
    days, uptime = waits["days_to_visit"].median, figures.mean_uptime
    surveyed, over = figures.counted_as(*Level.values), figures.counted_as(*OVER)
    over_hectares = sum(area for plot_id, area in figures.areas.items() if plot_id in over)
    return [
        Headline(
            _("Hectares over threshold"),
            _area(over_hectares) if surveyed else UNKNOWN,
            _("%(over)s of %(all)s surveyed plots.") % {"over": len(over), "all": len(surveyed)},
        ),
        Headline(
            _("Hectares affected"),
            _area(harm.hectares),
            _("Of %(all)s ha. Confirmed: %(confirmed)s ha.") % areas,
        ),
        Headline(
            _("Outbreaks opened"),
            shown(figures.opened_count),
            _("One for each plot and problem. False alarms: %(count)s.") % {"count": figures.dismissed},
        ),
        Headline(_("Texts sent to farmers"), shown(texts["sent"]), _outcomes(texts)),
        Headline(
            _("Usable photos"),
            shown(figures.usable_photos),
            _("From plots that cover %(seen)s of %(all)s ha.") % areas,
        ),
        Headline(
            _("Camera uptime"),
            UNKNOWN if uptime is None else f"{floatformat(100 * uptime, -1)}%",
            _("Cameras in service: %(count)s.") % {"count": len(figures.uptimes)},
        ),
        Headline(
            _("Time to the first text"),
            _hours(waits["hours_to_text"].median),
            _median(waits["hours_to_text"]),
        ),
        Headline(
            _("Days to a visit"),
            UNKNOWN if days is None else floatformat(days, -1),
            _median(waits["days_to_visit"]),
        ),
    ]
