"""The server's half of a node's fallback: what the node is told, and what is made of its report."""

from datetime import datetime
from typing import Any

from alerts.models.outbreaks import Event, Outbreak
from alerts.outbreaks import lifecycle
from alerts.outbreaks.situation import Situation
from detection.models import Photo
from farm.changes import mark_changed
from farm.models.land import Plot
from paddyrules.conditions import CONDITIONS
from paddyrules.evidence import WINDOW, Sighting
from paddyrules.watch import Standing, Watch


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


def adopt(plot: Plot, condition: str, episode: int, at: datetime, to_farmers: bool) -> Outbreak:
    """The outbreak that a node announced while offline, which the server may know already, or have closed.

    Record the node's texts in the same transaction. The next assessment then warns only those whom the node
    did not reach, or corrects those whom it did, if the outbreak was dismissed meanwhile.
    """
    with lifecycle.holding(plot.pk) as situation:
        at = min(at, situation.now)
        outbreak = plot.outbreaks.filter(condition=condition, episode=episode).first()
        # The numbers differ only after the server was restored from a backup.
        outbreak = outbreak or situation.open_outbreak(condition)
        if outbreak is None:
            outbreak = lifecycle.begin(
                situation, condition, Event.Kind.ADOPTED, episode=episode, opened_at=at, last_evidence_at=at
            )
            if situation.counts_from and at < situation.counts_from:
                outbreak.season = None  # it was of the last crop, and the next assessment closes it
        outbreak.node_reported = True
        if to_farmers:
            outbreak.announced_at = min(at, outbreak.announced_at or at)
        outbreak.save()
        mark_changed(plot.cooperative, [plot.pk])
        return outbreak
