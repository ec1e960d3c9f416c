"""The design system's tags, which every template has without loading them."""

import re
import secrets
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from django import template
from django.contrib.staticfiles import finders
from django.forms import BaseForm
from django.template.defaultfilters import floatformat
from django.template.defaulttags import CsrfTokenNode
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince

from paddywatch import once

register = template.Library()
ICONS = "vendor/lucide-1.94.0/icons.svg"


@register.filter
def roughly_since(moment: datetime) -> str:
    return timesince(moment, depth=1)


@cache
def _icons() -> dict[str, SafeString]:
    names = re.findall(r'id="(.+?)"', Path(str(finders.find(ICONS))).read_text())
    markup = '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>'
    return {name: format_html(markup, static(ICONS), name) for name in names}


@register.simple_tag
def icon(name: str) -> SafeString:
    if name not in _icons():
        raise ValueError(f"There is no icon {name!r} in static/{ICONS}.")
    return _icons()[name]


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> SafeString:
    """Django's own tag, and the mark by which a form that is sent again is known."""
    mark = format_html('<input type="hidden" name="{}" value="{}">', once.FIELD, secrets.token_urlsafe(12))
    return format_html("{}{}", CsrfTokenNode().render(context), mark)


@register.inclusion_tag("components/figure.html")
def figure(
    label: str, value: Any, change: float | None = None, good: str = "down", places: int = 0, **options: Any
) -> dict[str, Any]:
    """A large number. `good` is the way in which it should change: "up", "down" or neither."""
    if isinstance(value, int | float):
        value = floatformat(value, f"{places}g")
    shown = {"label": label, "value": "–" if value is None else value}
    if change and round(change, places):
        shown["change"] = ("+" if change > 0 else "−") + floatformat(abs(change), f"{places}g")
        shown["trend"] = good and ("better" if (change > 0) == (good == "up") else "worse")
    elif change == 0 or change:
        shown["change"] = "±0"
    return shown | options


@register.inclusion_tag("components/errors.html")
def errors(form: BaseForm) -> dict[str, Any]:
    return {"form": form}


@register.inclusion_tag("components/progress.html")
def progress(label: str, done: int = 0, total: int = 0) -> dict[str, Any]:
    """How far a long job has got. With no total, only that it goes on."""
    return {"label": label, "done": done, "total": total}


@register.simple_block_tag
def heading(content: str, title: str, note: str = "") -> SafeString:
    return render_to_string("components/heading.html", {"content": content, "title": title, "note": note})


@register.simple_block_tag
def card(content: str, title: str, **options: Any) -> SafeString:
    return render_to_string("components/card.html", {"content": content, "title": title, **options})


@register.simple_block_tag
def emptystate(content: str, title: str, icon: str = "sprout") -> SafeString:
    return render_to_string("components/empty.html", {"content": content, "title": title, "icon": icon})


@register.simple_block_tag(takes_context=True)
def confirm(context: template.Context, content: str, action: str, back: str, **options: Any) -> SafeString:
    shown = {"content": content, "action": action, "back": back, "csrf_token": context.get("csrf_token")}
    return render_to_string("components/confirm.html", shown | options)
