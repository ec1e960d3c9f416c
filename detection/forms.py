from datetime import date
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from detection.analysis import queue
from detection.intake.ingest import EARLIEST, is_possible
from detection.models import Photo
from detection.models.photos import PhotoQuerySet
from detection.names import CONDITION_LABELS, VERDICT_LABELS
from farm.forms.plots import PlotSelect
from farm.models.land import Plot, by_code
from paddyrules.catalogue import CATALOGUE
from paddyrules.verdicts import Verdict

MAX_BOXES = 300


class DayField(forms.DateField):
    widget = forms.DateInput(format="%Y-%m-%d", attrs={"type": "date"})

    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and not EARLIEST.date() <= value <= timezone.localdate():
            raise ValidationError(_("Choose a day between 2005 and today."))


class PlotField(forms.ModelChoiceField):
    """A PlotForm fills in its choices, since no plot can be queried before the cooperative is known."""

    widget = PlotSelect

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(None, **kwargs)


class PlotForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        plots = self.plots().defer("boundary").order_by(*by_code())
        self.fields["plot"].queryset = plots  # type: ignore[attr-defined]

    def plots(self) -> QuerySet[Plot]:
        return Plot.objects.all()


class UploadForm(PlotForm):
    plot = PlotField(label=_("Plot"), required=False, empty_label=_("Find it from each photo's GPS position"))
    day = DayField(
        label=_("Day taken"),
        required=False,
        help_text=_("Needed for photos that carry no date, such as those from a chat app."),
    )

    def plots(self) -> QuerySet[Plot]:
        return Plot.objects.filter(archived_at=None)


class FilterForm(PlotForm):
    plot = PlotField(label=_("Plot"), required=False, empty_label=_("All"))
    condition = forms.ChoiceField(
        label=_("Problem"),
        required=False,
        choices=lambda: [("", _("All")), *CONDITION_LABELS.items()],
    )
    verdict = forms.ChoiceField(
        label=_("Result"),
        required=False,
        choices=[
            ("", _("All")),
            *VERDICT_LABELS.items(),
            ("reviewed", _("Reviewed")),
            ("pending", Photo.Status.PENDING.label),
            ("failed", Photo.Status.FAILED.label),
            ("impossible_time", _("Impossible date")),
        ],
    )
    day = DayField(label=_("Day"), required=False)
    node = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput)

    def narrow(self, photos: PhotoQuerySet) -> PhotoQuerySet:
        if not self.is_valid():
            return photos.none()
        chosen = {name: value for name, value in self.cleaned_data.items() if value}
        if condition := chosen.pop("condition", None):
            photos = photos.showing(condition)
        if verdict := chosen.pop("verdict", None):
            special = {
                "reviewed": Q(pk__in=Photo.objects.reviewed().values("pk")),
                "pending": Q(pk__in=queue.backlog().values("pk")),
                "failed": Q(status=verdict),
                "impossible_time": Q(impossible_time__gt=""),
            }
            photos = photos.filter(special.get(verdict, Q(verdict=verdict)))
        if day := chosen.get("day"):
            photos = photos.around(day, day)
        return photos.filter(**chosen)


class CorrectionForm(PlotForm):
    plot = PlotField(label=_("Plot"))
    taken_at = forms.DateTimeField(
        label=_("Taken"),
        widget=forms.DateTimeInput(format="%Y-%m-%dT%H:%M", attrs={"type": "datetime-local"}),
    )

    def clean_taken_at(self) -> Any:
        if not is_possible(self.cleaned_data["taken_at"]):
            raise ValidationError(_("Choose a time between 2005 and now."))
        return self.cleaned_data["taken_at"]


class ReviewForm(forms.Form):
    verdict = forms.ChoiceField(choices=list(VERDICT_LABELS.items()))
    conditions = forms.MultipleChoiceField(choices=lambda: list(CONDITION_LABELS.items()), required=False)
    boxes = forms.JSONField(required=False)
    boxes_checked = forms.BooleanField(required=False)

    def __init__(self, *args: Any, photo: Photo, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.photo = photo

    def clean_boxes(self) -> list[dict[str, Any]] | None:
        if not self.data.get("boxes"):  # the page's script has not run, which is not the same as no boxes
            return None
        boxes = self.cleaned_data["boxes"] or []
        if not isinstance(boxes, list) or len(boxes) > MAX_BOXES or not all(map(self._fits, boxes)):
            raise ValidationError(_("A box is malformed or lies outside the photo."))
        return boxes

    def _fits(self, found: object) -> bool:
        match found:
            case {"condition": str(condition), "box": [int(x0), int(y0), int(x1), int(y1)]}:
                inside = 0 <= x0 <= x1 <= self.photo.width and 0 <= y0 <= y1 <= self.photo.height
                return inside and condition in CATALOGUE
        return False

    def clean(self) -> None:
        if self.cleaned_data.get("verdict") == Verdict.SUSPECTED and not self.cleaned_data.get("conditions"):
            raise ValidationError(_("Tick the problem that you see, or choose another answer."))
