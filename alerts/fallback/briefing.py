"""What the node on duty is told, so that it can text while the server is out of reach."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db.models import Count, QuerySet

from alerts.fallback import handouts
from alerts.fallback.signals import server_number, signal_back, signal_text, wait_for_server_until
from alerts.farmers.consent import consenting
from alerts.outbox import gates
from alerts.outbox.notices import MANAGERS
from alerts.outbreaks.situation import Situation
from detection.models import Photo
from devices.models.nodes import Node
from farm.models.land import Plot
from farm.models.people import Member
from farm.models.site import Site
from farm.prepared import prepared
from paddyrules.catalogue import CATALOGUE
from paddyrules.evidence import WINDOW
from paddyrules.protocol.bodies import Duty, Recipient
from paddyrules.protocol.watch import Standing, Watch, fallback_text
from paddyrules.wording import News, Text


def brief(node: Node, plot: Plot, until: datetime, *, protocol: int) -> Duty:
    """Only the numbers that the node may need go to a card that stands in a field."""
    situation = Situation(plot)
    watch = watch_of(situation)
    # Before version 2 a node would name the condition, on its small model's word alone.
    may_warn_farmers = not watch.policy.review_first and protocol >= 2
    watch = replace(watch, policy=replace(watch.policy, review_first=not may_warn_farmers))
    if protocol < 2:  # it would refuse a field that it does not know
        watch = replace(watch, sightings=tuple(replace(each, texture="") for each in watch.sightings))
    # Nobody while sending is paused: a restored site's consents may be out of date.
    may_text = not Site.current().sending_paused
    duty = Duty(
        until=until,
        watch=watch.to_json(),
        wait_until=wait_for_server_until(node),
        signals={name: signal_text(plot.pk, name, each.episode) for name, each in watch.standings.items()},
        farmers=_farmers(situation) if may_text and may_warn_farmers else [],
        managers=_managers(situation) if may_text else [],
        may_warn_farmers=may_warn_farmers,
    )
    if duty.farmers and (number := server_number(node)):
        closed = {name: each.episode for name, each in watch.standings.items() if not each.open}
        duty.server_number = number
        duty.signals_back = {name: signal_back(node, plot.pk, name, closed[name]) for name in closed}
    handouts.note(node, plot, duty)
    return duty


def text_of(
    situation: Situation, condition: str, at: datetime, language: str, unaccented: bool, *, to_farmers: bool
) -> Text:
    """What a node that keeps to its duty sends."""
    news = News(situation.crop.place(situation.sender), condition, situation.rules.day_of(at))
    return fallback_text(news, language, unaccented, to_farmers=to_farmers)


def _farmers(situation: Situation) -> list[Recipient]:
    """One for each phone."""
    by_phone = {phone: wording for phone, *wording in _phones_of(situation.plot.pk)}
    today = gates.warnings_since(situation.rules.day_start(situation.now))
    texts = today.filter(address__in=by_phone).order_by().values_list("address")
    counts = dict(texts.annotate(Count("pk", distinct=True)))
    return [
        Recipient(phone, language, unaccented, counts.get(phone, 0))
        for phone, (language, unaccented) in sorted(by_phone.items())
    ]


@prepared
def _phones_of(plot_id: int) -> QuerySet[Any]:
    """The first farmer to have had a number comes last."""
    farmers = consenting().filter(plots=plot_id).exclude(phone="").order_by("-id")
    return farmers.values_list("phone", "language", "unaccented")


@prepared
def _managers_phones() -> QuerySet[Any]:
    managers = Member.objects.filter(role__in=MANAGERS, user__is_active=True).exclude(user__phone="")
    return managers.order_by("id").values_list("user__phone", "user__language")


@prepared
def _reviewed(plot_id: int, since: datetime) -> QuerySet[Any]:
    photos = Photo.objects.filter(plot=plot_id, taken_at__gte=since).exclude(reviewed_at=None)
    return photos.values_list("sha256")


def _managers(situation: Situation) -> list[Recipient]:
    return [
        Recipient(phone, language or situation.plot.cooperative.language, situation.policy.unaccented)
        for phone, language in dict(_managers_phones()).items()
    ]


def watch_of(situation: Situation) -> Watch:
    """It holds no phone number of a farmer."""
    plot = situation.plot
    # Read first: an outbreak that opens meanwhile is then either seen, or has the number given here.
    episodes = situation.next_episodes()
    closures, assessment = situation.closures(), situation.assess()
    standings = {}
    for condition in CATALOGUE:
        by_name = (o for o in situation.open if condition in (o.condition, o.suspected_as))
        if outbreak := next(by_name, situation.unnamed):
            standings[condition] = Standing(outbreak.episode, open=True)
        else:
            own = (replace(c, seen=tuple(s for s in c.seen if s.condition == condition)) for c in closures)
            standings[condition] = Standing(episodes[condition], False, tuple(c for c in own if c.seen))
    # The node is not given people's clear photos, so nor is it given the suspected ones that those cancel.
    counted = {piece.sighting for piece in assessment.pieces}
    sightings = [] if situation.unnamed else [s for s in assessment.sightings if s.node or s in counted]
    sightings = situation.evidence.without_hearsay(sightings)
    return Watch(
        plot=plot.pk,
        made_at=situation.now,
        policy=situation.rules,
        place=situation.crop.place(situation.sender),
        paused=situation.crop.paused,
        counts_from=situation.counts_from,
        standings=standings,
        sightings=tuple(sightings),
        reviewed=tuple(digest for (digest,) in _reviewed(plot.pk, situation.now - WINDOW)),
    )
