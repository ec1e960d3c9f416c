"""Takes back what farmers were told and no longer stands, and nothing that other outbreaks keep true.

A neighbour gets one warning however many plots are stricken nearby, so it stands for all of them.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import Q, prefetch_related_objects

from alerts.models.farmers import Farmer
from alerts.models.messages import MAY_HAVE_GONE, NEVER_WENT, Message, Purpose, State
from alerts.models.outbreaks import Decision, Outbreak
from alerts.models.policy import AlertPolicy
from alerts.models.sendings import Addressee
from alerts.outbox.gates import one_at_a_time
from alerts.outbox.queueing import recall, set_aside
from alerts.outbreaks.announcing import alike, at_risk, draft_warning, farmers_by_plot, write
from alerts.outbreaks.situation import Crop
from alerts.sending import errands, fates
from alerts.sending.drafts import Draft
from paddyrules.keys import Topic

DISMISSED = Outbreak.Status.DISMISSED


def anyone_told(outbreak: Outbreak) -> bool:
    rows = list(fates.standing().filter(outbreak=outbreak))
    return any(map(fates.Fates(row.sending_id for row in rows).may_have_gone, rows))


def drop_reminders(outbreaks: Sequence[Outbreak]) -> None:
    """Someone has seen to these. Texts that waited out the night must not then tell staff that nobody has."""
    keys = [outbreak.key(Topic.ESCALATION) for outbreak in outbreaks]
    keys += [outbreak.key(Topic.REVIEW) for outbreak in outbreaks if not outbreak.awaits_decision]
    with one_at_a_time(outbreaks[0].cooperative):
        recall(Message.objects.filter(key__in=keys, purpose=Purpose.STAFF, state=State.QUEUED))


def drop_overtaken(outbreaks: Sequence[Outbreak], warnings: Sequence[Draft]) -> None:
    """A text on a model's word that still waits would reach a farmer together with a person's warning."""
    told = {way for draft in warnings for way in draft.messages}
    keys = [outbreak.key(Topic.ALERT) for outbreak in outbreaks]
    waiting = Message.objects.filter(key__in=keys, sending__from_photos=True, state=State.QUEUED)
    overtaken = Message.objects.filter(pk__in=[m.pk for m in waiting if (m.kind, m.address) in told])
    recall(overtaken)
    set_aside(overtaken.filter(state__in=NEVER_WENT))


def settle(outbreaks: Sequence[Outbreak], decision: Decision | None = None) -> list[Draft]:
    """After these outbreaks have changed and been saved: cancels what waits, and drafts the corrections.

    Farmers who lose a warning in this way are also told of any confirmed outbreak that it stood in for.
    """
    by_id: dict[int | None, Outbreak] = {outbreak.pk: outbreak for outbreak in outbreaks}
    with one_at_a_time(outbreaks[0].cooperative):
        while twins := Outbreak.objects.filter(merged_into__in=by_id).exclude(pk__in=by_id).in_bulk():
            by_id.update(twins.items())
        told = Addressee.objects.filter(outbreak__in=by_id, left_out="", withdrawn=False)
        errands.expect(told.count)
        rows = list(
            told.exclude(sending__purpose=Purpose.CORRECTION)
            .select_related("sending__decision", "farmer", "plot")
            .order_by("pk")
        )
        before = fates.Fates(row.sending_id for row in rows)
        for row in rows:
            row.outbreak = by_id[row.outbreak_id]
        stale = [
            row
            for row in rows
            if not _stands(row) or (by_id[row.outbreak_id].closed_at and before.copies(row, [State.QUEUED]))
        ]
        # An outbreak that is over keeps true what was said, but is no reason to send what still waits.
        said = [row for row in stale if before.may_have_gone(row) and not _stands(row)]
        handed = _hand_over(said, outbreaks, or_ended=True)
        waiting = [row for row in stale if row.pk not in handed and before.copies(row, [State.QUEUED])]
        handed |= _hand_over(waiting, outbreaks, or_ended=False)
        stale = [row for row in stale if row.pk not in handed]
        if not stale:
            return []
        copies = Message.objects.filter(pk__in={copy.pk for row in stale for copy in before.copies(row)})
        recall(copies)
        # If a node turns out to have sent the same news, that is a message of its own, and owed a correction.
        set_aside(copies.filter(state__in=NEVER_WENT, key__endswith=f":{Topic.ALERT}"))
        void = [row for row in stale if not _stands(row)]
        Addressee.objects.filter(pk__in=[row.pk for row in void]).update(
            withdrawn=True, withdrawn_by=decision
        )
        return [*_corrections(void, decision), *_pass_on(stale, decision)]


def reprieve(outbreaks: Sequence[Outbreak]) -> list[Outbreak]:
    """Stops waiting corrections that these outbreaks may have made untrue. Settle what this returns.

    A farmer would otherwise get "it was wrong" and "it was found" together, in either order.
    """
    warned = [outbreak for outbreak in outbreaks if outbreak.neighbours_warned_at and not outbreak.closed_at]
    waiting = Message.objects.filter(
        purpose=Purpose.CORRECTION,
        state=State.QUEUED,
        sending__condition__in={outbreak.condition for outbreak in warned},
        sending__decision__isnull=False,
    )
    if not waiting.exists():
        return []
    near = at_risk(warned, AlertPolicy.of(warned[0].cooperative).nearby_metres)
    concerned = Farmer.objects.filter(plots__in=[*near, *(outbreak.plot for outbreak in warned)])
    hit = Message.objects.filter(pk__in=waiting.filter(Q(farmer__in=concerned) | Q(sharers__in=concerned)))
    readers: dict[int, set[int]] = defaultdict(set)
    for decision, *farmers in hit.values_list("sending__decision", "farmer", "sharers"):
        readers[decision].update(filter(None, farmers))
    return [
        o
        for decision in Decision.objects.filter(pk__in=readers)
        for o in revive(decision, readers[decision.pk])
    ]


def revive(decision: Decision, farmers: Collection[int] | None = None) -> list[Outbreak]:
    """Cancels its waiting messages, or only its corrections to `farmers`. Settle what this returns.

    The warnings that it withdrew count again, unless their correction has gone.
    """
    errands.expect(Addressee.objects.filter(withdrawn_by=decision).count)
    # Those that failed too, or they could still be sent again.
    unsent = Message.objects.filter(sending__decision=decision, state__in=[State.QUEUED, *NEVER_WENT])
    recall(unsent if farmers is None else unsent.filter(purpose=Purpose.CORRECTION, farmer__in=farmers))
    corrections = Addressee.objects.filter(sending__decision=decision, sending__purpose=Purpose.CORRECTION)
    known = fates.Fates(decision.sendings.values_list("pk", flat=True))
    corrected = {row.farmer_id for row in corrections if known.may_have_gone(row)}
    revived = Addressee.objects.filter(withdrawn_by=decision).exclude(farmer__in=corrected)
    revived = revived if farmers is None else revived.filter(farmer__in=farmers)
    rows = list(revived)
    known = fates.Fates(row.sending_id for row in rows)
    went = {copy.pk for row in rows for copy in known.copies(row, MAY_HAVE_GONE)}
    Message.objects.filter(pk__in=went).update(recalled=False)
    revived.update(withdrawn=False, withdrawn_by=None)
    return list(Outbreak.objects.filter(pk__in={row.outbreak_id for row in rows}).select_related("plot"))


def _stands(row: Addressee) -> bool:
    outbreak, sending = row.outbreak, row.sending
    if outbreak and sending.from_photos and not sending.condition:
        outbreak = outbreak.heir  # the damage is there, whatever it is called
    if (
        outbreak is None
        or outbreak.status == DISMISSED
        or (sending.condition and sending.name != outbreak.name)
    ):
        return False
    if sending.from_photos:
        return not (sending.decision and sending.decision.undone_at)
    return bool(outbreak.confirmed_at if sending.purpose == Purpose.ADVICE else outbreak.neighbours_warned_at)


def _by_name(rows: Sequence[Addressee]) -> list[tuple[Outbreak, list[Addressee]]]:
    """Each with a stand-in outbreak that bears the name which the farmers were told."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.sending.name].append(row)
    return [
        (Outbreak(condition=g[0].sending.condition, problem=g[0].sending.problem), g) for g in groups.values()
    ]


def _hand_over(stale: list[Addressee], changed: Sequence[Outbreak], *, or_ended: bool) -> set[int]:
    """Hands each neighbour's warning to another outbreak that makes it true. Returns those that found one."""
    ended = Q(closed_at__gte=min(outbreak.logged_at for outbreak in changed)) if or_ended else Q()
    warned = Outbreak.objects.filter(Q(closed_at=None) | ended, neighbours_warned_at__isnull=False)
    warned = warned.exclude(status=DISMISSED).exclude(
        pk__in=[outbreak.pk for outbreak in changed if outbreak.closed_at]
    )
    moved = defaultdict(list)
    for named, rows in _by_name([row for row in stale if row.nearby]):
        if others := alike(named, warned):
            near = at_risk(others, AlertPolicy.of(changed[0].cooperative).nearby_metres)
            heirs = {plot.pk: other for plot, other in near.items()} | {
                other.plot_id: other for other in others
            }
            by_farmer = {farmer.pk: heirs[plot_id] for farmer, plot_id in farmers_by_plot(heirs)}
            for row in rows:
                if heir := heirs.get(row.plot_id or 0) or by_farmer.get(row.farmer_id):
                    moved[heir].append(row.pk)
    for heir, pks in moved.items():
        Addressee.objects.filter(pk__in=pks).update(outbreak=heir)
    return {pk for pks in moved.values() for pk in pks}


def _corrections(void: list[Addressee], decision: Decision | None) -> list[Draft]:
    """To those whom the warning reached, or may have, and by the same ways."""
    known = fates.Fates(row.sending_id for row in void)
    reached = [row for row in void if known.may_have_gone(row)]
    prefetch_related_objects([row.plot for row in reached if row.plot], "seasons")
    kinds: dict[int, set[str]] = defaultdict(set)
    for row in reached:
        kinds[row.farmer_id].update(copy.kind for copy in known.copies(row, MAY_HAVE_GONE))
    # One correction does for a text about damage and the later one that named it, on the same plot.
    named = {(row.farmer.address, row.plot_id) for row in reached if row.sending.condition}
    reached = [
        row for row in reached if row.sending.condition or (row.farmer.address, row.plot_id) not in named
    ]
    drafts = []
    for told, rows in _by_name(reached):
        about: dict[str, Any] = {"condition": told.condition, "problem": told.problem, "decision": decision}
        draft = Draft(rows[0].sending.cooperative, Purpose.CORRECTION, **about)
        once = {(row.farmer_id, row.outbreak_id): row for row in rows}.values()
        owed = (Addressee(farmer=r.farmer, outbreak=r.outbreak, plot=r.plot, nearby=r.nearby) for r in once)
        for readers in draft.readers(owed):
            ways = set().union(*(kinds[reader.farmer_id] for reader in readers))
            write(
                draft, "correction", readers, [r for r in readers if not r.nearby] or readers[:1], kinds=ways
            )
        drafts.append(draft)
    return drafts


def _pass_on(stale: list[Addressee], decision: Decision | None) -> list[Draft]:
    warned = Outbreak.objects.filter(closed_at=None, neighbours_warned_at__isnull=False).prefetch_related(
        "plot__seasons"
    )
    drafts = []
    for named, rows in _by_name([row for row in stale if row.sending.purpose == Purpose.ALERT]):
        if others := [other for other in alike(named, warned) if not Crop(other.plot).paused]:
            # Whoever shares a phone with them has lost the same message.
            phones = {row.farmer.phone for row in rows} - {""}
            sharing = Addressee.objects.filter(farmer__phone__in=phones).values_list("farmer", flat=True)
            only = {row.farmer_id for row in rows}.union(sharing)
            drafts.append(draft_warning(others, only, decision=decision))
    return drafts
