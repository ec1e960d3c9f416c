"""Changes to a cooperative's routes. Each wakes what was waiting for one."""

from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from alerts.channels import CHANNELS
from alerts.channels.fields import AccountForm
from alerts.models.routes import Route, new_token
from alerts.routes import faults
from alerts.routes.accounts import Way
from farm.background.wakeups import wake
from farm.changes import log
from farm.models.people import Member


def row_of(way: Way) -> Route:
    return Route.objects.get_or_create(cooperative=way.route.cooperative, channel=way.name)[0]


@transaction.atomic
def save(member: Member, way: Way, values: dict[str, Any]) -> None:
    route = row_of(way)
    before, harmless = route.unseal() or {}, (way.channel.form or AccountForm).preferences
    if any(before.get(name) != values[name] for name in values if name not in harmless):
        route.changed_at, route.heard_at, route.facts = timezone.now(), None, {}
        _with_borrowers(way.name).update(changed_at=route.changed_at)
    route.seal(values)
    route.save()
    log(member, gettext_noop("Changed the route %(route)s."), route=way.channel.label)
    check_now(way.name)


@transaction.atomic
def set_price(member: Member, way: Way, price: Decimal | None) -> None:
    Route.objects.filter(pk=row_of(way).pk).update(price=price)
    log(member, gettext_noop("Changed the route %(route)s."), route=way.channel.label)


@transaction.atomic
def remove(member: Member, way: Way) -> None:
    """Forgets the keys. Its old webhook addresses stop working."""
    route = row_of(way)
    route.approvals.all().delete()
    never = dict.fromkeys(("heard_at", "checked_at", "check_at"))
    Route.objects.filter(pk=route.pk).update(
        sealed="", allowed="", facts={}, token=new_token(), **never, **faults.WELL
    )
    _with_borrowers(way.name).update(changed_at=timezone.now())
    log(member, gettext_noop("Removed the keys of the route %(route)s."), route=way.channel.label)
    faults.reconsider()


@transaction.atomic
def switch(member: Member, way: Way, *, on: bool) -> None:
    Route.objects.filter(pk=row_of(way).pk).update(enabled=on)
    if on:
        log(member, gettext_noop("Switched on the route %(route)s."), route=way.channel.label)
        check_now(way.name)
    else:
        log(member, gettext_noop("Switched off the route %(route)s."), route=way.channel.label)
        faults.reconsider()


@transaction.atomic
def put_before(member: Member, ways: list[Way], way: Way, other: Way) -> None:
    order = [each for each in ways if each is not way]
    order.insert(order.index(other), way)
    for position, each in enumerate(order):
        Route.objects.filter(pk=row_of(each).pk).update(position=position)
    sentence = gettext_noop("Put the route %(route)s before %(other)s.")
    log(member, sentence, route=way.channel.label, other=other.channel.label)
    faults.reconsider()


def check_now(name: str) -> None:
    """Someone believes it mended, so it rests no longer. Neither does a route that borrows from it."""
    routes = _with_borrowers(name)
    routes.update(**faults.WELL)
    routes.exclude(sealed="").update(check_at=timezone.now(), checked_at=None)
    faults.reconsider()
    wake("chores.check_routes")


def _with_borrowers(name: str) -> QuerySet[Route]:
    names = [channel.name for channel in CHANNELS.values() if name in (channel.name, channel.borrows)]
    return Route.objects.filter(channel__in=names)
