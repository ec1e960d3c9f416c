"""Tells farmers. Messages are queued in the caller's transaction, so they commit with the outbreak."""

from datetime import timedelta

from django.db.models import QuerySet, prefetch_related_objects

from alerts.farmers.consent import farmers_of
from alerts.models.farmers import Farmer
from alerts.models.messages import NEVER_WENT, Message, Purpose, State
from alerts.models.outbreaks import Event, Outbreak
from alerts.outbox.queueing import queue_for_farmer, set_aside
from alerts.outbreaks.letters import letter
from alerts.outbreaks.links import warning_link
from alerts.outbreaks.situation import Crop, Situation
from farm.land.locating import plots_near
from farm.models.cooperative import Cooperative
from paddyrules.keys import Topic
from paddyrules.wording import News, compose

# As a disease crosses a field, each confirmed plot would otherwise warn the same neighbours again.
ONE_NEARBY_WARNING_IN = timedelta(days=14)

_TOPICS = {"alert": Topic.ALERT, "found": Topic.ALERT, "nearby": Topic.NEARBY, "correction": Topic.CORRECTION}


def warn_farmers(situation: Situation, outbreak: Outbreak, *, try_again: bool = False) -> None:
    """Warns those of the plot's farmers who have no warning of this outbreak yet.

    One that failed or expired is repeated only with `try_again`: every new photo would otherwise repeat it.
    """
    lost = _warnings(outbreak).filter(state__in=NEVER_WENT if try_again else [State.CANCELLED])
    if lost.exists():
        unwarned = unwarned_farmers(outbreak)
        set_aside(lost.filter(address__in={address for f in unwarned for address in (f.phone, f.email)}))
    farmers = list(farmers_of([situation.plot]))
    kind = "found" if outbreak.vouched_for else "alert"
    queued = [tell(kind, situation, outbreak, farmer, situation.crop) for farmer in farmers]
    if any(queued):
        outbreak.record(Event.Kind.ANNOUNCED)
        outbreak.announced_at = outbreak.announced_at or situation.now
    elif not farmers and not outbreak.events.filter(kind=Event.Kind.NOBODY).exists():
        outbreak.record(Event.Kind.NOBODY)


def unwarned_farmers(outbreak: Outbreak) -> QuerySet[Farmer]:
    addresses = _warnings(outbreak).exclude(state__in=NEVER_WENT).values("address")
    return farmers_of([outbreak.plot]).exclude(phone__in=addresses).exclude(email__in=addresses)


def _warnings(outbreak: Outbreak) -> QuerySet[Message]:
    return outbreak.messages.filter(key=outbreak.key(Topic.ALERT)).exclude(address="")


def alike(outbreak: Outbreak) -> QuerySet[Outbreak]:
    """The cooperative's outbreaks of the same problem, this one included."""
    return Outbreak.objects.filter(condition=outbreak.condition, problem__iexact=outbreak.problem)


def neighbours(situation: Situation, outbreak: Outbreak) -> dict[Farmer, Crop]:
    """Those who should hear of it and have not heard of it lately, each with their nearest growing plot."""
    if not situation.policy.nearby_metres:
        return {}
    plots = plots_near(situation.plot, situation.policy.nearby_metres)
    prefetch_related_objects(plots, "seasons")
    warned = Message.objects.filter(
        outbreak__in=alike(outbreak).exclude(status=Outbreak.Status.DISMISSED),
        purpose=Purpose.ALERT,
        created_at__gte=situation.now - ONE_NEARBY_WARNING_IN,
    ).exclude(state__in=NEVER_WENT)
    known = set(warned.values_list("address", flat=True))
    known.update(address for own in farmers_of([situation.plot]) for address in (own.phone, own.email))
    announced = alike(outbreak).filter(closed_at=None).exclude(announced_at=None)
    stricken = set(announced.values_list("plot", flat=True))
    crops = [crop for crop in map(Crop, plots) if not crop.paused and crop.plot.pk not in stricken]
    return {
        farmer: next(crop for crop in crops if crop.plot in farmer.plots.all())
        for farmer in farmers_of([crop.plot for crop in crops])
        if farmer.address not in known
    }


def warn_neighbours(situation: Situation, outbreak: Outbreak) -> None:
    if outbreak.neighbours_warned_at:
        return
    # Two plots confirmed at the same moment must see each other's warnings.
    Cooperative.objects.select_for_update(no_key=True).get(pk=outbreak.cooperative_id)
    for farmer, crop in neighbours(situation, outbreak).items():
        tell("nearby", situation, outbreak, farmer, crop)
    outbreak.neighbours_warned_at = situation.now
    if outbreak.messages.filter(key=outbreak.key(Topic.NEARBY)).exists():
        outbreak.record(Event.Kind.NEIGHBOURS)


def tell(kind: str, situation: Situation, outbreak: Outbreak, farmer: Farmer, crop: Crop) -> list[Message]:
    topic = _TOPICS[kind]
    today = situation.rules.day_of(situation.now)
    news = News(crop.place(situation.sender), outbreak.condition, today, outbreak.problem)
    email = letter(kind, news, farmer.language, warning_link(outbreak, crop.plot, farmer.language))
    is_correction = topic is Topic.CORRECTION
    return queue_for_farmer(
        farmer,
        key=outbreak.key(topic),
        text=compose(kind, news, farmer.language, farmer.unaccented),
        subject=email.subject,
        body=email.body,
        outbreak=outbreak,
        photo=None if is_correction else outbreak.photo,
        purpose=Purpose.CORRECTION if is_correction else Purpose.ALERT,
    )
