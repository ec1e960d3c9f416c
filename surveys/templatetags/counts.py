from django import template

from surveys.models.counts import figure

register = template.Library()


@register.filter
def counted(number: float | None) -> str:
    return figure(number) if isinstance(number, int | float) else "–"
