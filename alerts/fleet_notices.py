"""Telling staff of nodes in trouble, in a few grouped notices rather than one a node."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from alerts.models.notices import Notice
from alerts.outbox.notices import MANAGERS, notify_staff
from devices.fleet import AWAITS_TRUST, IDLE, State, sim_trouble, with_state
from devices.models.duties import FleetWatch
from devices.models.nodes import Node
from devices.troubles import SILENT_AFTER, TROUBLES
from farm.access import working_for
from farm.accounts.digests import digest
from farm.background.wakeups import job
from farm.models.cooperative import Cooperative
from farm.models.people import Role
from paddyrules.protocol.daylight import is_daylight

EVERY = timedelta(minutes=5)
# The longest gap between two check-ins. Nodes that fail or return together are seen up to this far apart.
TOGETHER = timedelta(minutes=30)
MOST_NAMED = 30
ROLES = (*MANAGERS, Role.TECHNICIAN)


@job("chores.watch_fleet", every=EVERY.total_seconds(), irreversible=True)
def watch_fleets() -> None:
    for cooperative in Cooperative.objects.all():
        with working_for(cooperative), transaction.atomic():
            _watch(cooperative, timezone.now())


def _watch(cooperative: Cooperative, now: datetime) -> None:
    listening_for = now - _listening_since(cooperative, now)
    nodes = with_state(Node.objects.filter(retired_at=None))
    Node.objects.filter(pk__in=nodes.filter(state__in=IDLE).values("pk")).exclude(noticed_state="").update(
        noticed_state="", recovered_at=None
    )
    _ask_for_trust(cooperative, list(nodes.filter(AWAITS_TRUST).order_by("pk")), now)
    # Solar nodes may sleep through the night, so silence counts only once it has been light for as long.
    awake = [
        node
        for node in nodes.exclude(state__in=IDLE).exclude(plot_id=None)
        if all(is_daylight(node.latitude, node.longitude, at) for at in (now, now - SILENT_AFTER))
    ]
    if awake and listening_for >= SILENT_AFTER:
        _tell_trouble(cooperative, awake, now)
        _tell_recovery(cooperative, awake, now)
        _tell_sims(cooperative, list(nodes.filter(sim_trouble(cooperative), paused=False)))


def _listening_since(cooperative: Cooperative, now: datetime) -> datetime:
    """The row's lock also keeps two workers from telling the same news."""
    watch, _new = FleetWatch.objects.select_for_update().get_or_create(
        cooperative=cooperative, defaults={"since": now, "looked_at": now}
    )
    if now - watch.looked_at > 3 * EVERY:
        watch.since = now
    watch.looked_at = now
    watch.save()
    return watch.since


def _tell_trouble(cooperative: Cooperative, nodes: list[Any], now: datetime) -> None:
    fresh = [node for node in nodes if _is_news(node)]
    # Other nodes that are about to cross the line are waited for, but not for ever.
    nearly = any(
        node.state != State.SILENT and now - node.last_contact_at > SILENT_AFTER - TOGETHER
        for node in nodes
        if node.state != State.WAITING
    )
    overdue = any(now - node.last_contact_at > SILENT_AFTER + TOGETHER for node in fresh)
    if not fresh or (nearly and not overdue):
        return
    groups = {key: group for key in TROUBLES if (group := [node for node in fresh if node.trouble == key])}

    def body() -> str:
        return "\n\n".join(
            f"{TROUBLES[key].label}: {_names(group)}. {TROUBLES[key].advice}" for key, group in groups.items()
        )

    def subject() -> str:
        count = len(fresh)
        return ngettext("%(count)s camera needs a visit", "%(count)s cameras need a visit", count) % {
            "count": count
        }

    _notify(cooperative, f"trouble:{now.isoformat()}", subject, body)
    for key, group in groups.items():
        _rows(group).update(noticed_state=key, recovered_at=None)


def _stops_photos(node: Any) -> bool:
    return node.trouble in TROUBLES and TROUBLES[node.trouble].stops_photos


def _is_news(node: Any) -> bool:
    """Staff hear once of a node in trouble, and again only if something worse follows."""
    order = [*TROUBLES, ""]
    return _stops_photos(node) and order.index(node.trouble) < order.index(node.noticed_state)


def _tell_recovery(cooperative: Cooperative, nodes: list[Any], now: datetime) -> None:
    """A node must stay well for a while, which gathers those that return together and hides flapping."""
    noticed = [node for node in nodes if node.noticed_state]
    well = [node for node in noticed if _is_well(node, now)]
    _rows([node for node in noticed if node not in well and node.recovered_at]).update(recovered_at=None)
    _rows([node for node in well if not node.recovered_at]).update(recovered_at=now)
    if not any(node.recovered_at and now - node.recovered_at >= TOGETHER for node in well):
        return

    def subject() -> str:
        count = len(well)
        return ngettext("%(count)s camera works again", "%(count)s cameras work again", count) % {
            "count": count
        }

    _notify(
        cooperative,
        f"recovery:{now.isoformat()}",
        subject,
        lambda: _("Back at work: %(nodes)s.") % {"nodes": _names(well)},
    )
    _rows(well).update(noticed_state="", recovered_at=None)


def _is_well(node: Any, now: datetime) -> bool:
    can_see = now - (node.last_usable_at or node.created_at) <= timedelta(days=1)
    was_blind = TROUBLES[node.noticed_state].state == State.UNUSABLE
    return node.state != State.WAITING and not _stops_photos(node) and (can_see or not was_blind)


def _tell_sims(cooperative: Cooperative, nodes: Sequence[Any]) -> None:
    if nodes:
        _notify(
            cooperative,
            f"sims:{cooperative.today():%G-%V}",
            lambda: _("SIMs need attention"),
            lambda: (
                _("These SIMs are about to expire or failed their self-test: %(nodes)s.")
                % {"nodes": _names(nodes)}
            ),
        )


def _ask_for_trust(cooperative: Cooperative, nodes: Sequence[Any], now: datetime) -> None:
    """Once for each set of tokens, so that a manager who has decided against them is not asked again."""
    just_asked = Notice.objects.filter(key__startswith="trust:", created_at__gt=now - TOGETHER)
    if nodes and not just_asked.exists():
        notify_staff(
            cooperative,
            key=f"trust:{digest(' '.join(node.token_digest for node in nodes))}",
            subject=lambda: _("A modem is waiting for your permission to text farmers"),
            body=lambda: (
                _("These cameras send no texts until a manager allows it: %(nodes)s.")
                % {"nodes": _names(nodes)}
            ),
            url=reverse("fleet:nodes", args=[cooperative.slug]) + "?state=untrusted",
        )


def _notify(cooperative: Cooperative, key: str, subject: Callable[[], str], body: Callable[[], str]) -> None:
    url = reverse("fleet:nodes", args=[cooperative.slug])
    notify_staff(cooperative, key=f"fleet:{key}", subject=subject, body=body, roles=ROLES, url=url)


def _names(nodes: Sequence[Any]) -> str:
    named = ", ".join(f"{node.name} ({node.plot_code})" for node in nodes[:MOST_NAMED])
    if len(nodes) <= MOST_NAMED:
        return named
    return _("%(nodes)s and %(count)s more") % {"nodes": named, "count": len(nodes) - MOST_NAMED}


def _rows(nodes: Sequence[Node]) -> Any:
    return Node.objects.filter(pk__in=[node.pk for node in nodes])
