"""A camera's state, its troubles and its test shot, in words that say what to do."""

from typing import Any, NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from detection.models import Photo
from detection.names import FAILURES
from devices.fleet import IDLE, State, troubles_of
from devices.troubles import TROUBLES
from paddyrules.protocol.faults import Fault, split_report
from paddyrules.protocol.settings import PICTURE_WIDTH

LABELS: dict[str, StrOrPromise] = dict(State.choices) | {key: each.label for key, each in TROUBLES.items()}
REFUSALS: dict[str, StrOrPromise] = {
    **FAILURES,
    "disk_full": _("The server's disk is nearly full. The camera keeps its photos until there is room."),
}
# A report says "node", as the program does. The pages say "camera".
REWORDED: dict[str, StrOrPromise] = {
    Fault.NO_USB_PICTURE: _(
        "The camera gave no picture. Check its cable, and that the program's user is in the group video."
    ),
    Fault.BAD_MODEL: _("The active model does not work on this camera, which keeps its old one."),
    Fault.NO_PORT: _(
        "Cannot open the modem's port. Check its name, that the program's user is in the group dialout, "
        "and that nothing else is using it."
    ),
}


class Aim(NamedTuple):
    tone: str
    label: StrOrPromise
    advice: StrOrPromise


GOOD_AIM = Aim("good", _("Near and sharp enough"), _("A lesion would show in this view."))
SMALL = Aim("warning", _("Picture too small"), _("Small lesions will be missed. Fit a 1080p camera."))
BAD_AIMS = {
    "far": Aim("bad", _("Too far away"), _("Move it nearer the leaves, or fit a narrower lens.")),
    "blurred": Aim("bad", _("Not sharp"), _("Clean and focus the lens, and steady the pole.")),
    "dark": Aim("bad", _("Too dark"), _("Try in daylight, and take off the lens cap.")),
    "blank": Aim("bad", _("Nothing in view"), _("Something covers the lens, or it faces the sky.")),
    "not_crop": Aim("bad", _("No rice in view"), _("Aim it so that leaves fill the picture.")),
}


def aim_of(shot: Photo | None) -> Aim | None:
    """None until the shot has been read."""
    if shot is None or not hasattr(shot, "analysis"):
        return None
    if reason := shot.analysis.unusable_because:
        return BAD_AIMS[reason]
    return SMALL if max(shot.width or 0, shot.height or 0) < PICTURE_WIDTH else GOOD_AIM


def label(node: Any) -> None:
    """Gives a node from `with_state` its `label` and `tone`."""
    node.label = LABELS[node.trouble]
    if trouble := TROUBLES.get(node.trouble):
        node.tone = "bad" if trouble.stops_photos else "warning"
    else:
        node.tone = {State.WORKING: "good", State.WAITING: "waiting"}.get(node.state, "unknown")


def troubles(node: Any) -> list[tuple[StrOrPromise, StrOrPromise, list[tuple[Any, str]]]]:
    """Worst first: a label, advice, and what the node itself said of it."""
    if node.state in (State.RETIRED, State.WAITING):
        return []
    said = {report: _owner(report) for report in node.problems} | {node.modem_problem: "modem"}
    found: list[tuple[StrOrPromise, StrOrPromise, list[tuple[Any, str]]]] = []
    for key in troubles_of(node):
        trouble, faults = TROUBLES[key], translated([report for report in said if said[report] == key])
        # Whatever stops its photos explains why there are none, and the lens must not get the blame.
        explained = trouble.state == State.UNUSABLE and (found or node.state in IDLE)
        if explained or (key == "other" and not faults):
            continue
        if key == "uploads" and node.upload_refusal in REFUSALS:
            found.append((trouble.label, REFUSALS[node.upload_refusal], faults))
        elif key == "unusable":
            last = Photo.objects.filter(uuid=node.last_photo).select_related("analysis").first()
            aim = aim_of(last)
            faults = [(f"{aim.label}. {aim.advice}", "")] if aim and aim.tone == "bad" else []
            found.append((trouble.label, "" if faults else trouble.advice, faults))
        else:
            found.append((trouble.label, "" if faults else trouble.advice, faults))
    return found


def translated(reports: list[str]) -> list[tuple[Any, str]]:
    """Each report as its fault in the reader's language, and the rest in the node's own words."""
    parts = [split_report(report) for report in reports if report]
    return [(REWORDED.get(fault, gettext(fault.value)) if fault else "", detail) for fault, detail in parts]


def _owner(report: str) -> str:
    return next((key for key, trouble in TROUBLES.items() if report.startswith(trouble.faults)), "other")
