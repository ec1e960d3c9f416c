"""What the node on duty is told, so that it can text while the server is out of reach."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count
from django.utils import timezone

from alerts.farmers.consent import farmers_of
from alerts.models.policy import AlertPolicy
from alerts.outbox import gates
from alerts.outbox.notices import MANAGERS
from alerts.outbreaks.situation import Situation
from detection.models import Photo
from farm.access import working_for
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.people import Member
from farm.models.site import Site
from paddyrules.evidence import WINDOW, Sighting
from paddyrules.protocol.watch import Standing, Watch
from paddyvision.labels import CONDITIONS


@dataclass(frozen=True)
class Recipient:
    phone: str
    language: str
    unaccented: bool
    texts_today: int = 0


def offline_recipients(plot: Plot) -> list[Recipient]:
    """One for each phone. Nobody while sending is paused: a restored site's consents may be out of date."""
    if Site.current().sending_paused:
        return []
    with working_for(plot.cooperative):
        by_phone = {farmer.phone: farmer for farmer in reversed(farmers_of([plot]).exclude(phone=""))}
        today = gates.warnings_since(AlertPolicy.of(plot.cooperative).rules().day_start(timezone.now()))
        texts = today.filter(address__in=by_phone).order_by().values_list("address")
        counts = dict(texts.annotate(Count("pk", distinct=True)))
    return [
        Recipient(phone, farmer.language, farmer.unaccented, counts.get(phone, 0))
        for phone, farmer in sorted(by_phone.items())
    ]


def manager_recipients(cooperative: Cooperative) -> list[Recipient]:
    if Site.current().sending_paused:
        return []
    with working_for(cooperative):
        managers = Member.objects.filter(role__in=MANAGERS, user__is_active=True)
        languages = dict(
            managers.exclude(user__phone="").order_by("id").values_list("user__phone", "user__language")
        )
        unaccented = AlertPolicy.of(cooperative).unaccented
    return [
        Recipient(phone, language or cooperative.language, unaccented)
        for phone, language in languages.items()
    ]


def export_watch(plot: Plot) -> dict[str, Any]:
    """A `Watch` as JSON. It holds no phone number of a farmer."""
    situation = Situation(plot)
    # Read first: an outbreak that opens meanwhile is then either seen, or has the number given here.
    episodes = situation.next_episodes()
    standings = {}
    sightings: list[Sighting] = []
    for condition in CONDITIONS:
        if outbreak := situation.open_outbreak(condition):
            standings[condition] = Standing(outbreak.episode, open=True)
        else:
            standings[condition] = Standing(episodes[condition], False, situation.closures(condition))
            sightings += situation.assess(condition).sightings
    reviewed = Photo.objects.filter(plot=plot, taken_at__gte=situation.now - WINDOW).exclude(reviewed_at=None)
    return Watch(
        plot=plot.pk,
        made_at=situation.now,
        policy=situation.rules,
        place=situation.crop.place(situation.sender),
        paused=situation.crop.paused,
        counts_from=situation.counts_from,
        standings=standings,
        sightings=tuple(sightings),
        reviewed=tuple(reviewed.values_list("sha256", flat=True)),
    ).to_json()
