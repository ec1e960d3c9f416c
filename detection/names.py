"""Conditions, verdicts and failures as a page names them."""

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from paddyrules.conditions import BACTERIAL_BLIGHT, BROWN_SPOT, LEAF_BLAST, LEAF_FOLDER, Verdict
from paddyvision.decoding import Cause

CONDITION_LABELS: dict[str, StrOrPromise] = {
    LEAF_BLAST: _("Leaf blast"),
    BROWN_SPOT: _("Brown spot"),
    BACTERIAL_BLIGHT: _("Bacterial blight"),
    LEAF_FOLDER: _("Leaf folder"),
}

VERDICT_LABELS: dict[str, StrOrPromise] = {
    Verdict.SUSPECTED: _("Suspected"),
    Verdict.OTHER: _("Other damage"),
    Verdict.CLEAR: _("Nothing seen"),
    Verdict.UNUSABLE: _("Unusable"),
}

UNUSABLE_REASONS: dict[str, StrOrPromise] = {
    "dark": _("It is too dark to judge."),
    "blurred": _("It is too blurred to judge."),
    "blank": _("It is blank. The lens may be covered or dazzled."),
    "not_crop": _("It does not seem to show rice."),
}

CRASHED = "crashed"
MODEL_FAILED = "model_failed"

FAILURES: dict[str, StrOrPromise] = {
    Cause.EMPTY: _("The file is empty."),
    Cause.NOT_AN_IMAGE: _("The file is not a JPEG, PNG, WebP or HEIC image."),
    Cause.TRUNCATED: _("The image is truncated or damaged."),
    Cause.TOO_LARGE: _("The file is too large: the limit is 30 MB."),
    Cause.TOO_MANY_PIXELS: _(
        "The image has too many pixels: the limit is 120 megapixels for JPEG, 50 for other formats."
    ),
    Cause.UNREADABLE: _("The file is missing or cannot be read."),
    CRASHED: _("The worker crashed or hung each time it tried this photo."),
    MODEL_FAILED: _("The model could not be run on this photo."),
}
