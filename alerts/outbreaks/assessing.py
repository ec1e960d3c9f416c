"""Brings a changed plot's outbreaks into line with its photos, its reviews and its season."""

import logging
from datetime import timedelta

from django.db.models import Min

from alerts.models.outbreaks import Event, Outbreak
from alerts.outbreaks import announcing, lifecycle, retracting, staff
from alerts.outbreaks.situation import Situation
from detection.sightings import sightings
from farm.access import across_cooperatives, working_for
from farm.models.changes import ChangedPlot
from farm.models.cooperative import Cooperative
from paddyrules.catalogue import CATALOGUE
from paddyrules.evidence import CLOCK_SLACK, WINDOW, Assessment, Sighting, ever_enough, remember

logger = logging.getLogger(__name__)

# Photos that arrive together show how bad it is, not that it is getting worse.
SETTLING = timedelta(days=1)


def drain() -> None:
    """Assesses each changed plot. A mark is deleted only in the transaction that acts on it."""
    with across_cooperatives("one queue serves all"):
        marks = ChangedPlot.objects.values_list("cooperative", "plot").annotate(first=Min("pk"))
        changed = list(marks.order_by("first"))
    cooperatives = Cooperative.objects.in_bulk({cooperative_id for cooperative_id, *_ in changed})
    for cooperative_id, plot_id, _ in changed:
        try:
            with working_for(cooperatives[cooperative_id]), lifecycle.holding(plot_id) as situation:
                deleted, _ = ChangedPlot.objects.filter(plot=plot_id).delete()
                if deleted:
                    assess_plot(situation)
        except Exception:
            logger.exception("Plot %s could not be assessed, and will be tried again", plot_id)


def assess_plot(situation: Situation) -> None:
    for outbreak in situation.outbreaks:
        if outbreak.closed_at is None and (situation.crop.paused or _of_an_earlier_crop(situation, outbreak)):
            lifecycle.resolve(situation, outbreak, None, how=Event.Kind.HARVESTED)
        if outbreak.closed_at and outbreak.node_reported:
            outbreak.node_reported = False
            outbreak.save()
            retracting.retract(situation, outbreak)
    if situation.crop.paused:
        return
    for condition in CATALOGUE:
        assessment = situation.assess(condition)
        if current := situation.open_outbreak(condition):
            _follow(situation, current, assessment, is_new=False)
        elif assessment.enough:
            latest = assessment.sightings[-1].taken_at
            opened = lifecycle.begin(situation, condition, Event.Kind.OPENED, last_evidence_at=latest)
            _follow(situation, opened, assessment, is_new=True)


def _of_an_earlier_crop(situation: Situation, outbreak: Outbreak) -> bool:
    if outbreak.season_id:
        return situation.crop.season is None or situation.crop.season.pk != outbreak.season_id
    return situation.counts_from is not None and outbreak.opened_at < situation.counts_from


def _follow(situation: Situation, outbreak: Outbreak, assessment: Assessment, *, is_new: bool) -> None:
    has_new_photos = _gather(situation, outbreak, assessment)
    newly_confirmed = _follow_confirmation(situation, outbreak) and assessment.confirmed
    if _overturned(situation, outbreak):
        lifecycle.dismiss(situation, outbreak, None, how=Event.Kind.OVERTURNED)
        return

    reported = outbreak.node_reported and outbreak.opened_at > situation.now - WINDOW
    # Only news texts anybody: not a second look at the same photos, nor a photo from before the window.
    if has_new_photos or newly_confirmed or reported:
        if outbreak.confirmed_at or outbreak.announced_at or not situation.policy.review_first:
            announcing.warn_farmers(situation, outbreak)
        if assessment.confirmed:
            announcing.warn_neighbours(situation, outbreak)
    if is_new or outbreak.node_reported:
        staff.tell_opened(situation, outbreak)
    if has_new_photos:
        _follow_spread(situation, outbreak, assessment)
    outbreak.node_reported = False
    outbreak.save()


def _gather(situation: Situation, outbreak: Outbreak, assessment: Assessment) -> bool:
    """Attaches the evidence, and says whether any of it is new."""
    if not assessment.pieces:
        return False
    best = max(assessment.pieces, key=lambda piece: (_has_pixels(situation, piece.sighting), piece.weight))
    outbreak.photo = situation.photos[best.sighting.photo]
    known = set(outbreak.evidence.values_list("sha256", flat=True))
    new = [sighting for sighting in assessment.sightings if sighting.photo not in known]
    if new:
        outbreak.evidence.add(*(situation.photos[sighting.photo] for sighting in new))
        outbreak.last_evidence_at = max(outbreak.last_evidence_at, new[-1].taken_at)
        outbreak.seen = [seen.to_json() for seen in remember(map(Sighting.from_json, outbreak.seen), new)]
    return bool(new)


def _has_pixels(situation: Situation, sighting: Sighting) -> bool:
    return situation.photos[sighting.photo].has_pixels


def _follow_confirmation(situation: Situation, outbreak: Outbreak) -> bool:
    """Keeps `confirmed_at` true to the reviews, and says whether one has just confirmed the outbreak."""
    if outbreak.vouched_for:
        return False
    showing = outbreak.evidence.filter(
        plot=outbreak.plot_id, condition_keys__contains=f" {outbreak.condition} "
    )
    photo = showing.exclude(reviewed_at=None).select_related("review__user").order_by("reviewed_at").first()
    if photo and not outbreak.confirmed_at:
        outbreak.confirmed_at = situation.now
        outbreak.record(Event.Kind.CONFIRMED, photo.review.user)
        lifecycle.mark_seen_to(situation, outbreak)
        return True
    if outbreak.confirmed_at and not photo:
        outbreak.confirmed_at = None
        outbreak.record(Event.Kind.UNCONFIRMED)
    return False


def _overturned(situation: Situation, outbreak: Outbreak) -> bool:
    """Whether people have ruled out too much of the evidence. Re-analysis alone never dismisses.

    Ruling out a frame rules out its scene. Once farmers have been told, every scene must go: a correction
    after the first rejection could be followed by a second warning after the next review.
    """
    lost = outbreak.evidence.exclude(
        plot=outbreak.plot_id, condition_keys__contains=f" {outbreak.condition} "
    )
    ruled_out = [photo for photo in lost if photo.reviewed_at or photo.plot_id != outbreak.plot_id]
    if outbreak.confirmed_at or not ruled_out:
        return False
    scenes = [
        Sighting(outbreak.condition, p.taken_at, 0, p.sha256, str(p.node_id) if p.node_id else None, p.scene)
        for p in ruled_out
    ]
    attached = set(outbreak.evidence.values_list("pk", flat=True))
    left = [
        sighting
        for photo, sighting in sightings(
            situation.plot, outbreak.opened_at - WINDOW, situation.now + CLOCK_SLACK
        )
        if photo.pk in attached
        and sighting.condition == outbreak.condition
        and not any(map(sighting.same_scene, scenes))
    ]
    outbreak.acknowledged_at = outbreak.acknowledged_at or situation.now
    enough = ever_enough(left, outbreak.condition, zone=situation.rules.zone, rule=situation.rules.rule)
    if not left or not (enough or retracting.anyone_told(outbreak)):
        return True
    if not outbreak.events.filter(kind=Event.Kind.WEAKENED).exists():
        outbreak.record(Event.Kind.WEAKENED)
    return False


def _follow_spread(situation: Situation, outbreak: Outbreak, assessment: Assessment) -> None:
    known = max(outbreak.known_signs, 2)
    if situation.now - outbreak.logged_at < SETTLING:
        outbreak.known_signs = max(outbreak.known_signs, assessment.signs)
    elif not outbreak.worsening and assessment.signs >= max(known + 2, known * 1.5):
        outbreak.worsening = True
        staff.tell_worse(outbreak, outbreak.record(Event.Kind.WORSENED))
