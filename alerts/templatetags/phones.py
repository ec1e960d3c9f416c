from django import template
from django.utils.html import format_html

from farm.accounts.phone_numbers import as_dialled
from farm.models.cooperative import Cooperative
from paddyrules.keywords import is_personal_number

register = template.Library()


@register.filter
def dialled(phone: str, cooperative: Cooperative) -> str:
    return as_dialled(phone, cooperative.phone_region)


@register.filter
def phone_link(phone: str, cooperative: Cooperative) -> str:
    if not is_personal_number(phone):
        return phone
    return format_html('<a class="text-nowrap" href="tel:{}">{}</a>', phone, dialled(phone, cooperative))
