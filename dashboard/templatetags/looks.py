from django import template

from dashboard.legend import LOOKS, Look

register = template.Library()


@register.simple_tag
def striped_looks() -> list[Look]:
    return [look for look in LOOKS if look.stripes]
