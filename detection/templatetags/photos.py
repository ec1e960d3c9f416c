from django import template
from django_stubs_ext import StrOrPromise

from detection.names import CONDITION_LABELS, VERDICT_LABELS
from paddyrules.catalogue import condition_colour

register = template.Library()
register.filter("colour", condition_colour)


@register.filter
def label(name: str) -> StrOrPromise:
    """The name of a condition or a verdict."""
    return CONDITION_LABELS.get(name) or VERDICT_LABELS.get(name, name)
