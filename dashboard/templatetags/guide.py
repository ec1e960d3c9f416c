from typing import Any

from django import template

from dashboard.guide.entries import drawing_of, entries
from paddyrules.catalogue import CATALOGUE

register = template.Library()


@register.inclusion_tag("guide/_stand_in.html")
def guide_stand_in(condition: str) -> dict[str, Any]:
    """Takes the place of a photo, for a problem that only a person has seen."""
    return {"drawing": condition in CATALOGUE and drawing_of(condition)}


@register.inclusion_tag("guide/_card.html", takes_context=True)
def guide_advice(context: template.Context, condition: str) -> dict[str, Any]:
    """The short advice for a condition, with a link to its page in the guide."""
    return {"entry": entries()[condition], "coop": context["coop"]}
