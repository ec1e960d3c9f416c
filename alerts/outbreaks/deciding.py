"""What a person decides about outbreaks: one, or a whole epidemic at a time. Each decision can be undone.

These functions send nothing. They return drafts, which `alerts.sending.step.check_first` shows and then
sends in the same transaction. They raise `Refused` where an outbreak has meanwhile been closed.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from alerts.models.messages import Purpose
from alerts.models.outbreaks import Decision, Event, Outbreak, name_of
from alerts.outbox.gates import one_at_a_time
from alerts.outbreaks import asking, lifecycle, retracting
from alerts.outbreaks.announcing import draft_suspicion, draft_warning, would_warn
from alerts.outbreaks.situation import Crop
from alerts.overview.epidemics import group
from alerts.sending import errands
from alerts.sending.drafts import Draft
from alerts.sending.step import Refused
from detection.totals import lock_plots
from farm.changes import mark_changed
from farm.models.land import Plot
from farm.models.people import Member, User

Kind, Status = Decision.Kind, Outbreak.Status

_TIMES = ("confirmed_at", "neighbours_warned_at", "announced_at", "acknowledged_at", "closed_at")
_DECIDED = (
    "status",
    "condition",
    "problem",
    "suspected_as",
    "worsening",
    "known_signs",
    "awaits_warning",
    "vouched_for",
    "merged_into_id",
    *_TIMES,
)


def open_outbreak(plot: Plot, condition: str, problem: str = "", *, user: User | None = None) -> Outbreak:
    """The plot's open outbreak of this problem, opened if there is none. It waits for a decision."""
    with lifecycle.holding(plot.pk) as situation:
        if situation.crop.paused:
            raise Refused(
                gettext("This plot is harvested or archived. Start its season to open an outbreak.")
            )
        if outbreak := situation.open_outbreak(condition, problem):
            return outbreak
        mark_changed(plot.cooperative, [plot.pk])  # any photos of it become its evidence
        fields = {"origin": Outbreak.Origin.PERSON, "problem": problem}
        return lifecycle.begin(situation, condition, Event.Kind.REPORTED, user, **fields)


@transaction.atomic
def confirm(
    outbreaks: Iterable[Outbreak],
    user: User | None,
    note: str = "",
    *,
    name: tuple[str, str] | None = None,
    in_the_field: bool = True,
) -> list[Draft]:
    """It is real, and `name` is its condition and problem.

    Nobody is warned, but a wrong name is corrected. After a visit or survey, whether to warn is still to be
    decided. Otherwise this decides against it.
    """
    decision, held = _begin(Kind.CONFIRM, outbreaks, user, name)
    for outbreak in _confirm(decision, held, name, note):
        outbreak.vouched_for |= in_the_field
        outbreak.awaits_warning = in_the_field and not outbreak.neighbours_warned_at
    return _finish(decision, held)


@transaction.atomic
def warn(
    outbreaks: Iterable[Outbreak], user: User | None, note: str = "", *, name: tuple[str, str] | None = None
) -> list[Draft]:
    """Confirms them, and warns those of their farmers and neighbours who have not been told."""
    decision, held = _begin(Kind.WARN, outbreaks, user, name)
    by_name = defaultdict(list)
    for outbreak in _confirm(decision, held, name, note):
        outbreak.awaits_warning, outbreak.neighbours_warned_at = (
            False,
            outbreak.neighbours_warned_at or decision.at,
        )
        by_name[outbreak.name].append(outbreak)
    settled = _finish(decision, held)
    passed_on = [draft for draft in settled if draft.sending.purpose == Purpose.ALERT]
    corrections = [draft for draft in settled if draft not in passed_on]
    warnings = passed_on + [
        draft_warning(each, beside=passed_on, decision=decision) for each in by_name.values()
    ]
    lifecycle.note_warnings(warnings, user)
    retracting.drop_overtaken(held, warnings)
    return [*corrections, *warnings]


@transaction.atomic
def release(outbreaks: Iterable[Outbreak], user: User) -> list[Draft]:
    """Tells the plots' own farmers what the photos show, as "tell farmers at once" would have."""
    decision, held = _begin(Kind.RELEASE, outbreaks, user)
    sure = lifecycle.named_by_second_opinion(held)
    groups: dict[str, list[Outbreak]] = defaultdict(list)
    for epidemic in group(held):  # worded as one, or a farmer with two plots in it could get two texts
        is_named = all(outbreak.pk in sure for outbreak in epidemic.outbreaks)
        groups[epidemic.first.condition if is_named else ""] += epidemic.outbreaks
    drafts = [draft_suspicion(alike, named=bool(name), decision=decision) for name, alike in groups.items()]
    lifecycle.note_warnings(drafts, user)
    return drafts


@transaction.atomic
def look(
    outbreaks: Iterable[Outbreak], user: User | None, note: str = "", *, scout: Member | None = None
) -> list[Draft]:
    decision, held = _begin(Kind.LOOK, outbreaks, user)
    for outbreak in held:
        lifecycle.mark_seen_to(outbreak)
    lifecycle.record(held, Event.Kind.LOOK, user, note)
    asking.ask_to_look(decision, held, scout, note)
    return _finish(decision, held)


@transaction.atomic
def dismiss(outbreaks: Iterable[Outbreak], user: User | None, note: str = "") -> list[Draft]:
    decision, held = _begin(Kind.DISMISS, outbreaks, user)
    lifecycle.close(held, Status.DISMISSED, Event.Kind.DISMISSED, user, note)
    return _finish(decision, held)


@transaction.atomic
def resolve(outbreaks: Iterable[Outbreak], user: User | None, note: str = "") -> list[Draft]:
    decision, held = _begin(Kind.RESOLVE, outbreaks, user)
    lifecycle.close(held, Status.RESOLVED, Event.Kind.RESOLVED, user, note)
    return _finish(decision, held)


def last_decision(outbreaks: Iterable[Outbreak]) -> Decision | None:
    """The one that an Undo button beside these outbreaks stands for."""
    standing = Decision.objects.filter(outbreaks__in=list(outbreaks), undone_at=None).exclude(kind=Kind.UNDO)
    decision = standing.select_related("user").order_by("pk").last()
    return decision if decision and not why_final(decision) else None


def why_final(decision: Decision) -> str:
    """Empty if it can be undone."""
    if decision.undone_at:
        return gettext("That decision has already been undone.")
    ids = decision.outbreaks.values("pk")
    later = Decision.objects.filter(outbreaks__in=ids, pk__gt=decision.pk, undone_at=None)
    if (later if decision.kind == Kind.UNDO else later.exclude(kind=Kind.UNDO)).exists():
        return gettext("Something else has been decided since. Undo that first.")
    outbreaks = list(
        decision.outbreaks.select_related("plot").prefetch_related("plot__seasons").defer("seen")
    )
    on_those_plots = Outbreak.objects.filter(plot__in=decision.outbreaks.values("plot"), closed_at=None)
    taken = set(on_those_plots.exclude(pk__in=ids).values_list("plot", "condition", "problem"))
    for outbreak in outbreaks:
        was = decision.before[str(outbreak.pk)]
        if Crop(outbreak.plot).paused or (outbreak.closed_at and outbreak.closed_at != decision.at):
            return gettext("The outbreak has been closed since, so this can no longer be undone.")
        if not was["closed_at"] and (outbreak.plot_id, was["condition"], was["problem"]) in taken:
            return gettext("The plot has another outbreak of this problem now. Decide on that one.")
    return ""


@transaction.atomic
def undo(decision: Decision, user: User | None) -> list[Draft]:
    """Puts its outbreaks back as they were, cancels what waits and corrects what went.

    That is a decision too, and cancelling its corrections undoes it.
    """
    held = _hold(list(decision.outbreaks.all()))
    decision.refresh_from_db()
    if why := why_final(decision):
        raise Refused(why)
    now = decision.undone_at = timezone.now()
    decision.save()
    if decision.undoes:
        undoing = None
        Decision.objects.filter(pk=decision.undoes.pk).update(undone_at=None)
    else:
        undoing = _remember(Kind.UNDO, held, user, undoes=decision, at=now)
    warned_of = {(outbreak.pk, outbreak.name) for outbreak in held if _is_warned_of(outbreak)}
    for outbreak in held:
        was = decision.before[str(outbreak.pk)]
        vars(outbreak).update(
            was, **{name: was[name] and datetime.fromisoformat(was[name]) for name in _TIMES}
        )
    _save(held)
    lifecycle.record(held, Event.Kind.UNDONE, user)
    asking.follow_undo(decision, held)
    drafts = retracting.settle([*retracting.revive(decision), *retracting.reprieve(held), *held], undoing)
    _ask_again([o for o in held if _is_warned_of(o) and (o.pk, o.name) not in warned_of])
    return drafts


def _is_warned_of(outbreak: Outbreak) -> bool:
    return bool(outbreak.neighbours_warned_at and not outbreak.closed_at)


def _ask_again(restored: list[Outbreak]) -> None:
    """Their warning stands again. Where farmers lost it meanwhile, a person must decide to send it."""
    for name in {outbreak.name for outbreak in restored}:
        alike = [outbreak for outbreak in restored if outbreak.name == name]
        if would_warn(alike).people:
            Outbreak.objects.filter(pk__in=[outbreak.pk for outbreak in alike]).update(awaits_warning=True)


def _hold(outbreaks: Sequence[Outbreak]) -> list[Outbreak]:
    """Fresh copies, which nobody else can change or send about until the transaction ends."""
    errands.expect(outbreaks.__len__)
    lock_plots(outbreak.plot_id for outbreak in outbreaks)
    with one_at_a_time(outbreaks[0].cooperative):
        rows = Outbreak.objects.filter(pk__in=[outbreak.pk for outbreak in outbreaks]).defer("seen")
        return list(
            rows.select_related("plot", "cooperative").prefetch_related("plot__seasons").order_by("pk")
        )


def _begin(
    kind: Decision.Kind, outbreaks: Iterable[Outbreak], user: User | None, name: tuple[str, str] | None = None
) -> tuple[Decision, list[Outbreak]]:
    chosen = list(outbreaks)
    if chosen and name:
        wanted = name_of(*name)
        namesakes = Outbreak.objects.filter(
            plot__in=[o.plot_id for o in chosen], condition=name[0], closed_at=None
        )
        chosen += [other for other in namesakes if other.name == wanted]
    held = [o for o in (_hold(chosen) if chosen else []) if o.closed_at is None and not Crop(o.plot).paused]
    if not held:
        raise Refused(gettext("This outbreak was closed meanwhile, so nothing was changed."))
    return _remember(kind, held, user), held


def _remember(kind: Decision.Kind, outbreaks: list[Outbreak], user: User | None, **fields: Any) -> Decision:
    def as_it_is(outbreak: Outbreak) -> dict[str, Any]:
        values = {name: getattr(outbreak, name) for name in _DECIDED}
        return values | {name: values[name] and values[name].isoformat() for name in _TIMES}

    before = {str(outbreak.pk): as_it_is(outbreak) for outbreak in outbreaks}
    decision = Decision.objects.create(
        cooperative=outbreaks[0].cooperative, kind=kind, user=user, before=before, **fields
    )
    decision.outbreaks.add(*outbreaks)
    return decision


def _confirm(
    decision: Decision, held: list[Outbreak], name: tuple[str, str] | None, note: str
) -> list[Outbreak]:
    """Returns those that stay open: a plot has one outbreak of a problem, so a second one gives way."""
    kept: dict[object, Outbreak] = {}
    twins, news = [], []
    wanted = name and name_of(*name)
    for outbreak in sorted(held, key=lambda outbreak: outbreak.name != wanted):
        if (heir := kept.setdefault((outbreak.plot_id, wanted or outbreak.name), outbreak)) != outbreak:
            outbreak.merged_into_id = heir.pk
            twins.append(outbreak)
            continue
        is_renamed = name is not None and outbreak.name != wanted
        if is_renamed or note or not outbreak.confirmed_at:
            news.append(outbreak)
        if name and is_renamed:
            outbreak.suspected_as = outbreak.suspected_as or outbreak.condition
            outbreak.condition, outbreak.problem = name
            outbreak.neighbours_warned_at = outbreak.announced_at = None  # whatever was said, it was not this
        outbreak.confirmed_at = outbreak.confirmed_at or decision.at
        lifecycle.mark_seen_to(outbreak)
    lifecycle.close(twins, Status.DISMISSED, Event.Kind.MERGED, decision.user)
    lifecycle.record(news, Event.Kind.CONFIRMED, decision.user, note)
    return list(kept.values())


def _finish(decision: Decision, held: list[Outbreak]) -> list[Draft]:
    for outbreak in held:
        outbreak.closed_at = outbreak.closed_at and decision.at  # by which an undo knows who closed it
    _save(held)
    retracting.drop_reminders(held)
    asking.stop_asking([outbreak for outbreak in held if outbreak.closed_at])
    reprieved = retracting.reprieve(held) if decision.kind == Kind.WARN else []
    return retracting.settle([*reprieved, *held], decision)


def _save(outbreaks: list[Outbreak]) -> None:
    """Only the fields that have changed, since a bulk update is slow for each one."""
    by_id = {outbreak.pk: outbreak for outbreak in outbreaks}
    stored = Outbreak.objects.filter(pk__in=by_id).values("pk", *_DECIDED)
    changed = {name for row in stored for name in _DECIDED if row[name] != getattr(by_id[row["pk"]], name)}
    Outbreak.objects.bulk_update(outbreaks, sorted(changed | {"status"}), batch_size=100)
    mark_changed(outbreaks[0].cooperative, [outbreak.plot_id for outbreak in outbreaks])
