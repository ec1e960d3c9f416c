"""Takes back the warnings of a closed outbreak, without taking back what other outbreaks keep true.

A neighbour gets one warning however many plots are stricken nearby, so it stands for all of them.
"""

from django.db.models import Q

from alerts.models.farmers import Farmer
from alerts.models.messages import Message, Purpose, State
from alerts.models.outbreaks import Event, Outbreak
from alerts.outbox.gates import one_at_a_time
from alerts.outbox.queueing import cancel_unsent, told
from alerts.outbreaks.announcing import alike, neighbours, tell
from alerts.outbreaks.situation import Crop, Situation
from farm.land.locating import plots_near
from paddyrules.keys import Topic

DISMISSED = Outbreak.Status.DISMISSED


def anyone_told(outbreak: Outbreak) -> bool:
    return any(told(outbreak.cooperative, outbreak.key(topic)) for topic in (Topic.ALERT, Topic.NEARBY))


def drop_reminders(outbreak: Outbreak) -> None:
    """Someone has looked. Texts that waited out the night must not then tell staff that nobody has."""
    with one_at_a_time(outbreak.cooperative):
        cancel_unsent(outbreak.cooperative, outbreak.key(Topic.ESCALATION))
        if outbreak.confirmed_at or outbreak.announced_at:
            cancel_unsent(outbreak.cooperative, outbreak.key(Topic.REVIEW))


def retract(situation: Situation, outbreak: Outbreak) -> None:
    """Cancels what is waiting and, after a dismissal, corrects what has gone."""
    with one_at_a_time(outbreak.cooperative):
        for topic in (Topic.ALERT, Topic.NEARBY, Topic.OPENED, Topic.REVIEW, Topic.ESCALATION):
            cancel_unsent(outbreak.cooperative, outbreak.key(topic))
        void = outbreak.messages.filter(purpose=Purpose.ALERT)
        if outbreak.status != DISMISSED:
            _pass_on(outbreak, set(void.filter(state=State.CANCELLED).values_list("address", flat=True)))
            return
        spared = _correct(situation, outbreak)
        # Their corrections may have been held back for this one's sake.
        earlier = alike(outbreak).filter(status=DISMISSED, closed_at__gte=outbreak.logged_at)
        for other in earlier.exclude(pk=outbreak.pk).exclude(neighbours_warned_at=None):
            _correct(Situation(other.plot), other)
        _pass_on(outbreak, set(void.values_list("address", flat=True)) - {f.address for f in spared})


def _correct(situation: Situation, outbreak: Outbreak) -> list[Farmer]:
    """Tells those who got the warning, or may have. Returns the neighbours for whom it is still true."""
    readers = dict.fromkeys(told(outbreak.cooperative, outbreak.key(Topic.ALERT)), situation.crop)
    spared = []
    if warned_nearby := told(outbreak.cooperative, outbreak.key(Topic.NEARBY)):
        nearest_first = plots_near(situation.plot, situation.policy.nearby_metres)
        at_risk = _still_at_risk(outbreak, situation.policy.nearby_metres)
        corrections = Message.objects.filter(
            outbreak__in=alike(outbreak), purpose=Purpose.CORRECTION, created_at__gte=outbreak.closed_at
        )
        corrected = set(corrections.values_list("address", flat=True))
        for farmer in warned_nearby:
            own = list(farmer.plots.all())
            plot = next((plot for plot in [*nearest_first, *own] if plot in own), situation.plot)
            if plot.pk in at_risk:
                spared.append(farmer)
            elif farmer.address not in corrected:
                readers.setdefault(farmer, Crop(plot))
    queued = [tell("correction", situation, outbreak, farmer, crop) for farmer, crop in readers.items()]
    if any(queued):
        outbreak.record(Event.Kind.CORRECTED)
    return spared


def _still_at_risk(dismissed: Outbreak, metres: int) -> set[int]:
    """The plots that had a warning of their own, or a confirmed outbreak nearby, when this one fell."""
    outlasting = Q(closed_at=None) | Q(closed_at__gte=dismissed.closed_at)
    plots = set()
    for other in alike(dismissed).filter(outlasting).exclude(status=DISMISSED):
        if other.announced_at:
            plots.add(other.plot_id)
        if other.confirmed_at:
            plots.update(plot.pk for plot in plots_near(other.plot, metres))
    return plots


def _pass_on(closed: Outbreak, addresses: set[str]) -> None:
    """Other confirmed outbreaks passed over these addresses, for the sake of a warning that is now void."""
    if not addresses:
        return
    for other in alike(closed).filter(closed_at=None).exclude(neighbours_warned_at=None):
        situation = Situation(other.plot)
        if situation.crop.paused or not other.confirmed_at:
            continue
        queued = [
            tell("nearby", situation, other, farmer, crop)
            for farmer, crop in neighbours(situation, other).items()
            if farmer.address in addresses
        ]
        if any(queued):
            other.record(Event.Kind.NEIGHBOURS)
