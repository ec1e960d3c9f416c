"""Conditions, verdicts and failures as a page names them."""

from collections.abc import Iterator, Mapping

from django.utils.functional import lazy
from django.utils.text import capfirst
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from paddyrules.catalogue import CATALOGUE
from paddyrules.verdicts import Verdict
from paddyvision.decoding import Cause


class _ConditionLabels(Mapping[str, StrOrPromise]):
    """The catalogue's names with a capital, in the language of whoever comes to read them."""

    def __getitem__(self, key: str) -> StrOrPromise:
        return _label(CATALOGUE[key])

    def __iter__(self) -> Iterator[str]:
        return iter(CATALOGUE)

    def __len__(self) -> int:
        return len(CATALOGUE)


_label = lazy(lambda entry: capfirst(entry.say(get_language()).name), str)
CONDITION_LABELS: Mapping[str, StrOrPromise] = _ConditionLabels()

VERDICT_LABELS: dict[str, StrOrPromise] = {
    Verdict.SUSPECTED: _("Suspected"),
    Verdict.OTHER: _("Damage, not named"),
    Verdict.CLEAR: _("Nothing seen"),
    Verdict.UNUSABLE: _("Unusable"),
}

UNUSABLE_REASONS: dict[str, StrOrPromise] = {
    "dark": _("It is too dark to judge."),
    "blurred": _("It is too blurred to judge."),
    "blank": _("It is blank. The lens may be covered or dazzled."),
    "not_crop": _("It does not seem to show rice."),
    "far": _("It is taken from too far away to show a lesion. Move closer."),
}

CRASHED = "crashed"
MODEL_FAILED = "model_failed"

FAILURES: dict[str, StrOrPromise] = {
    Cause.EMPTY: _("The file is empty."),
    Cause.NOT_AN_IMAGE: _("The file is not a JPEG, PNG, WebP or HEIC image."),
    Cause.TRUNCATED: _("The image is truncated or damaged."),
    Cause.TOO_LARGE: _("The file is too large: the limit is 30 MB."),
    Cause.TOO_MANY_PIXELS: _(
        "The image has too many pixels: the limit is 120 megapixels for an ordinary JPEG, "
        "and 25 to 50 for other kinds."
    ),
    Cause.UNREADABLE: _("The file is missing or cannot be read."),
    CRASHED: _("The analysis crashed or hung each time it tried this photo."),
    MODEL_FAILED: _("The model could not be run on this photo."),
}
