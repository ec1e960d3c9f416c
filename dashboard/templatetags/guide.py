from typing import Any

from django import template

from dashboard.guide.entries import entries

register = template.Library()


@register.inclusion_tag("guide/_card.html", takes_context=True)
def guide_advice(context: template.Context, condition: str) -> dict[str, Any]:
    """The short advice for a condition, with a link to its page in the guide."""
    return {"entry": entries()[condition], "coop": context["coop"]}
