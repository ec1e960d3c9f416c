"""What a new cooperative has still to set up."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from alerts.models.farmers import Farmer
from alerts.models.messages import WENT, Message
from detection.models import Photo
from farm.models.land import Plot, Season
from farm.models.people import Member, Right
from surveys.models import SamplePlot, Survey


class Step(NamedTuple):
    title: str
    why: str
    url: str
    done: bool


def checklist(member: Member) -> list[Step]:
    """Empty once there are plots in season, farmers, and a first look at the crop. The rest can wait."""
    if not member.may(Right.MANAGE):
        return []
    plots, seasons, farmers = (model.objects.exists() for model in (Plot, Season, Farmer))
    seen = Photo.objects.exists() or Survey.objects.exists()
    if plots and seasons and farmers and seen:
        return []
    steps = [
        (_("Add your plots"), _("Import a map file, or draw them."), "farm:plots", plots),
        (
            _("Start the season"),
            _("Sowing dates give crop stages and weather risk."),
            "farm:seasons",
            seasons,
        ),
        (_("Add the farmers"), _("Only those who agree get warnings."), "farmers:list", farmers),
        (
            _("Send a test"),
            _("See that a text reaches a phone."),
            "outbox:test",
            Message.objects.filter(state__in=WENT).exists(),
        ),
        (
            _("Choose the sample plots"),
            _("Scouts count them every week."),
            "surveys:samples",
            SamplePlot.objects.exists(),
        ),
        (_("Take the first photos"), _("The model says where to look."), "detection:upload", seen),
    ]
    if member.may(Right.ADMINISTER):
        invited = Member.objects.count() > 1
        steps.insert(3, (_("Invite your scouts"), _("Each gets a link to join."), "farm:invite", invited))
    return [
        Step(title, why, reverse(view, args=[member.cooperative.slug]), done)
        for title, why, view, done in steps
    ]
