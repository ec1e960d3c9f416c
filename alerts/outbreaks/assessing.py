"""Brings a changed plot's outbreaks into line with its surveys, its photos, its reviews and its season.

All that the photos decide is worked out afresh each time. That is why undoing a review restores an outbreak.
"""

import logging
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from alerts.models.notices import Notice
from alerts.models.outbreaks import Event, Outbreak, Visit
from alerts.outbreaks import asking, at_once, counts, lifecycle, retracting, staff
from alerts.outbreaks.situation import Situation
from alerts.sending.drafts import dispatch
from detection.models import Photo
from farm.access import across_cooperatives, working_for
from farm.models.changes import ChangedPlot
from farm.models.cooperative import Cooperative
from paddyrules.evidence import RULES, WINDOW, Assessment, Sensitivity, assess, first_enough
from paddyrules.sightings import Sighting, names, remember
from paddyrules.verdicts import Verdict

logger = logging.getLogger(__name__)
Origin, Status = Outbreak.Origin, Outbreak.Status

# Photos that arrive together show how bad it is, not that it is getting worse.
SETTLING = timedelta(days=1)
# How long an outbreak waits to open for photos of its plot that are still with the models.
PATIENCE = timedelta(minutes=10)


def drain() -> None:
    """Assesses each changed plot. A mark is deleted only in the transaction that acts on it."""
    with across_cooperatives("one queue serves all"):
        awaited = _awaited(now := timezone.now()).filter(
            plot=OuterRef("plot"), cooperative=OuterRef("cooperative")
        )
        ripe = ChangedPlot.objects.exclude(Exists(awaited), can_wait=True, at__gt=now - PATIENCE)
        marks = ripe.values_list("cooperative", "plot").annotate(first=Min("pk"))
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
    counts.follow_counts(situation)
    for outbreak in situation.outbreaks:
        if outbreak.node_reported:
            at_once.account_for_node(outbreak)
        if outbreak.closed_at is None and (situation.crop.paused or _of_an_earlier_crop(situation, outbreak)):
            lifecycle.end(outbreak, Event.Kind.HARVESTED)
        if outbreak.closed_at and outbreak.node_reported:
            outbreak.node_reported = False
            outbreak.save()
            dispatch(retracting.settle([outbreak]))
    if situation.crop.paused:
        return
    for outbreak in situation.open:
        case = Case(situation, outbreak)
        if case.has_lost_its_grounds():
            _lapse(case)
        else:
            _follow(case)
    if not situation.unnamed and not _reopen(situation):
        _open_if_enough(situation)


class Case:
    """One outbreak's photos, from the week before it opened."""

    def __init__(self, situation: Situation, outbreak: Outbreak) -> None:
        self.situation, self.outbreak = situation, outbreak
        evidence, (*closed, reviewers) = situation.evidence, situation.closures()

        def own(sightings: list[Sighting]) -> list[Sighting]:
            since = outbreak.opened_at - WINDOW
            share = (s for s in situation.share_of(outbreak, sightings) if s.taken_at > since)
            return [s for s in share if not any(closure.covers(s) for closure in closed)]

        self.ruled_out, unrefuted = own(evidence.ruled_out), own(evidence.sightings)
        self.shown = [*unrefuted, *self.ruled_out]
        self.sightings = [sighting for sighting in unrefuted if not reviewers.covers(sighting)]
        self.attached = set(outbreak.evidence.values_list("sha256", flat=True))

    def is_supported(self, sightings: list[Sighting] | None = None, **terms: Any) -> bool:
        sightings = self.sightings if sightings is None else sightings
        rule = self.situation.terms() | terms
        return assess(sightings, now=self.outbreak.opened_at, **rule).enough or bool(
            first_enough(sightings, **rule)
        )

    def is_in_doubt(self) -> bool:
        """Whether the photos as they are now would not have opened it."""
        outbreak = self.outbreak
        if outbreak.confirmed_at or outbreak.origin == Origin.PERSON:
            return False
        has_lost_photos = self.ruled_out or self.attached - {sighting.photo for sighting in self.shown}
        return bool(outbreak.origin or has_lost_photos) and not self.is_supported()

    def has_lost_its_grounds(self) -> bool:
        if not self.is_in_doubt() or self.outbreak.visits.filter(finding=Visit.Finding.PRESENT).exists():
            return False
        if not retracting.anyone_told(self.outbreak):
            return True
        # A review sends nothing, not even a correction. Nor do farmers get one for a slight change of odds.
        return not self.ruled_out and not self.is_supported(rule=RULES[Sensitivity.EARLY], clear=())


def _of_an_earlier_crop(situation: Situation, outbreak: Outbreak) -> bool:
    if outbreak.season_id:
        return situation.crop.season is None or situation.crop.season.pk != outbreak.season_id
    return situation.counts_from is not None and outbreak.opened_at < situation.counts_from


def _open_if_enough(situation: Situation) -> None:
    assessment = situation.assess()
    if not (assessment.enough and (assessment.confirmed or _is_another_problem(situation, assessment))):
        asking.ask_if_it_persists(situation)
    elif not assessment.confirmed and _awaited(situation.now).filter(plot=situation.plot).exists():
        ChangedPlot.objects.create(cooperative=situation.plot.cooperative, plot=situation.plot, can_wait=True)
    else:
        by_review = assessment.confirmed
        how, origin = (
            (Event.Kind.REVIEWED, Origin.REVIEW) if by_review else (Event.Kind.OPENED, Origin.PHOTOS)
        )
        outbreak = lifecycle.begin(situation, assessment.name, how, origin=origin)
        _follow(Case(situation, outbreak), is_new=True)


def _is_another_problem(situation: Situation, assessment: Assessment) -> bool:
    """Beside a known outbreak, a few photos under another name are more likely that one, misnamed."""
    loose = {sighting.photo for sighting in assessment.sightings}
    since = assessment.sightings[0].taken_at
    known = {
        sighting.photo
        for outbreak in situation.open
        for sighting in situation.share_of(outbreak, situation.evidence.sightings)
        if sighting.taken_at >= since
    }
    return 2 * len(loose) >= len(known)


def _awaited(now: datetime) -> QuerySet[Photo]:
    """The rest of a scout's walk, or a second opinion, may yet explain what has been seen."""
    recent = Photo.objects.filter(taken_at__gt=now - WINDOW, received_at__gt=now - PATIENCE)
    return recent.filter(
        Q(node=None) | Q(verdict__in=[Verdict.SUSPECTED, Verdict.OTHER]), due_at__isnull=False
    )


def _follow(case: Case, *, is_new: bool = False, is_back: bool = False) -> None:
    situation, outbreak = case.situation, case.outbreak
    by_models = [sighting for sighting in case.sightings if not sighting.confirmed]
    has_new_photos = any(sighting.photo not in case.attached for sighting in by_models)
    _gather(case)
    # Only news texts anybody: not a review, a second look at the same photos, or a photo from before the
    # window.
    is_news = has_new_photos and not (is_new and outbreak.origin == Origin.REVIEW)
    is_fresh = outbreak.last_evidence_at > situation.now - WINDOW
    is_owed = is_fresh and (is_news or outbreak.node_reported or (is_back and outbreak.announced_at))
    awaits_pictures = False
    if is_owed and not situation.policy.review_first:
        believed = situation.evidence.without_hearsay(by_models)
        if not outbreak.origin or case.is_supported(believed):
            at_once.tell_farmers(outbreak)
        else:
            awaits_pictures = len(believed) < len(by_models)
    if is_new or outbreak.node_reported:
        staff.tell_opened(outbreak)
    if has_new_photos:
        _follow_spread(situation, outbreak)
    outbreak.node_reported = awaits_pictures
    outbreak.save()


def _gather(case: Case) -> None:
    situation, outbreak, photos = case.situation, case.outbreak, case.situation.evidence.photos
    if case.attached != {sighting.photo for sighting in case.shown}:
        outbreak.evidence.set({photos[sighting.photo].pk for sighting in case.shown})
    outbreak.seen = [sighting.to_json() for sighting in remember(case.shown)]
    likeliest = next(iter(names(case.sightings)), "")
    if (
        likeliest
        and outbreak == situation.unnamed
        and not (outbreak.announced_at or situation.open_outbreak(likeliest))
    ):
        outbreak.condition = likeliest

    def merit(s: Sighting) -> tuple[bool, bool, bool, float]:
        return photos[s.photo].has_pixels, s.condition == outbreak.condition, s.confirmed, s.strength

    best = max(case.sightings, key=merit, default=None)
    outbreak.photo_id = photos[best.photo].pk if best else None
    # Where no photo opened it, something else was seen at that moment.
    times = [sighting.taken_at for sighting in case.sightings]
    is_from_photos = times and outbreak.origin != Origin.PERSON
    outbreak.last_evidence_at = max(times if is_from_photos else [*times, outbreak.opened_at])


def _lapse(case: Case) -> None:
    outbreak = case.outbreak
    lifecycle.close([outbreak], Status.DISMISSED, Event.Kind.OVERTURNED)
    retracting.drop_reminders([outbreak])
    has_a_past = any(rows.exists() for rows in (outbreak.decisions, outbreak.visits, outbreak.addressees))
    if outbreak.origin == Origin.REVIEW and not (case.ruled_out or has_a_past):
        # The review that opened it is undone, and before that review there was nothing.
        Notice.objects.filter(url=outbreak.get_absolute_url()).delete()
        case.situation.outbreaks.remove(outbreak)
        outbreak.delete()
        return
    outbreak.lapsed = True
    outbreak.save(update_fields=["status", "closed_at", "lapsed"])
    drafts = retracting.settle([outbreak])
    if not case.ruled_out:
        dispatch(drafts)


def _reopen(situation: Situation) -> bool:
    """Brings back a lapsed outbreak if its own photos count again. New photos make a new one."""
    outbreak = situation.lapsed
    if outbreak is None or situation.open_outbreak(outbreak.condition):
        return False
    case = Case(situation, outbreak)
    if not case.is_supported([sighting for sighting in case.sightings if sighting.photo in case.attached]):
        return False
    outbreak.events.filter(kind=Event.Kind.OVERTURNED).delete()
    outbreak.status = Status.ACKNOWLEDGED if outbreak.acknowledged_at else Status.OPEN
    outbreak.closed_at, outbreak.lapsed = None, False
    _follow(case, is_back=True)
    return True


def _follow_spread(situation: Situation, outbreak: Outbreak) -> None:
    known, outbreak.signs = max(outbreak.known_signs, 2), situation.assess(outbreak).signs
    if situation.now - outbreak.logged_at < SETTLING:
        outbreak.known_signs = max(outbreak.known_signs, outbreak.signs)
    elif not outbreak.worsening and outbreak.signs >= max(known + 2, known * 1.5):
        outbreak.worsening = True
        staff.tell_worse(outbreak, outbreak.record(Event.Kind.WORSENED))
