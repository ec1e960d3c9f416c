"""How a form's fields are drawn."""

from typing import Any

from django.db.models import BLANK_CHOICE_DASH
from django.forms import BoundField, ModelChoiceField
from django.utils.translation import gettext as _
from django_bootstrap5 import renderers


class FieldRenderer(renderers.FieldRenderer):
    """A list that nothing is chosen from says so, where Django draws a row of dashes."""

    def __init__(self, field: BoundField, **options: Any) -> None:
        box = field.field
        if isinstance(box, ModelChoiceField) and box.empty_label == BLANK_CHOICE_DASH[0][1]:
            box.empty_label = _("Choose…") if box.required else "–"
        super().__init__(field, **options)
