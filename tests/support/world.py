"""Rows that most tests start from."""

from datetime import timedelta
from functools import cache

from django.test import Client
from django.utils import timezone
from django_scopes.state import state

from devices.models.nodes import Node, Placement
from farm.accounts.digests import digest, new_token
from farm.models.land import Field, Plot, Season
from farm.models.people import Member, User

PASSWORD = "paddy-under-rain"


def without_scope(function, *args, **kwargs):
    """Product code must open its own scope, not borrow the test's."""
    outer = state.set(None)
    try:
        return function(*args, **kwargs)
    finally:
        state.reset(outer)


class Visitor(Client):
    def request(self, **request):
        return without_scope(super().request, **request)


def make_member(cooperative, role, username=None):
    username = username or f"{cooperative.slug}-{role}"
    user = User.objects.create_user(username, f"{username}@example.org", PASSWORD, language="en")
    return Member.objects.create(cooperative=cooperative, user=user, role=role)


def logged_in(member):
    client = Visitor()
    client.force_login(member.user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def make_plot(cooperative, code="A1", longitude=105.70, latitude=20.90, sown_days_ago=50):
    """About a hectare around a point, in season unless `sown_days_ago` is None."""
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    ring = [[longitude + x * 0.00048, latitude + y * 0.00045] for x, y in corners]
    field, _ = Field.objects.get_or_create(cooperative=cooperative, name="North")
    plot = Plot.objects.create(
        cooperative=cooperative,
        field=field,
        code=code,
        boundary={"type": "Polygon", "coordinates": [ring]},
        hectares=1.0,
        longitude=longitude,
        latitude=latitude,
    )
    if sown_days_ago is not None:
        day = cooperative.today() - timedelta(days=sown_days_ago)
        Season.objects.create(cooperative=cooperative, plot=plot, started_on=day, sown_on=day)
    return plot


def make_node(plot, name="N1", **fields):
    """A node that has stood on the plot for 60 days. Its token is in `node.token`."""
    token = new_token()
    since = timezone.now() - timedelta(days=60)
    fields.setdefault("trusted", True)
    node = Node.objects.create(
        cooperative=plot.cooperative, name=name, token_digest=digest(token), created_at=since, **fields
    )
    Placement.objects.create(cooperative=plot.cooperative, node=node, plot=plot, started_at=since)
    node.token = token
    return node


@cache
def jobs():
    """By name. Each loading would run all of Django's system checks."""
    from paddywatch.celery import app

    app.loader.import_default_modules()
    return app.tasks


def run_jobs(*names):
    """Does in this process what a woken worker would, by default from photo to message."""
    for name in names or ("photos.analyse", "messages.assess", "messages.send"):
        without_scope(jobs()[name].run)
