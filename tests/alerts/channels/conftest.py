from contextlib import contextmanager

import pytest

from alerts.routes.wording import TEMPLATES
from tests.support import world
from tests.support.android import AndroidStandIn
from tests.support.esms import EsmsStandIn


class Desk:
    """An admin at the pages of the routes. This one also runs the site."""

    def __init__(self, member):
        member.user.is_superuser = True
        member.user.save()
        self.client = world.logged_in(member)
        self.root = f"/c/{member.cooperative.slug}/routes/"

    @property
    def page(self):
        return self.client.get(self.root).text

    def check(self):
        world.run_jobs("chores.check_routes")

    def save(self, channel, form, **changes):
        answer = self.client.post(f"{self.root}{channel}/", form | changes)
        assert answer.status_code == 302, answer.context["form"].errors
        self.check()

    def allow(self):
        for route, _, wanted in self.client.get("/addresses/").context["rows"]:
            if wanted:
                self.client.post("/addresses/", {"route": route.pk, "allow": wanted})
        self.check()

    def approve(self, channel, templates=TEMPLATES):
        ids = {f"vi-{template}": f"T-{template}" for template in templates}
        assert self.client.post(f"{self.root}{channel}/wording/", ids).status_code == 302

    def change(self, channel, **button):
        assert self.client.post(f"{self.root}{channel}/change/", button).status_code == 302


@pytest.fixture
def desk(admin):
    return Desk(admin)


@pytest.fixture
def desk_of():
    return Desk


@pytest.fixture
def phone():
    with AndroidStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def android(clock, phone, desk):
    """The phone, set up on the page."""
    desk.save("android", phone.form)
    desk.allow()
    return phone


@pytest.fixture
def esms(monkeypatch):
    with EsmsStandIn() as stand_in:
        monkeypatch.setenv("ESMS_BASE_URL", stand_in.url)
        yield stand_in


@pytest.fixture
def impatient(monkeypatch):
    """Returns a context in which a provider that hangs is soon given up on."""

    @contextmanager
    def briefly():
        with monkeypatch.context() as patch:
            patch.setattr("alerts.channels.web.TIMEOUT", 0.2)
            yield

    return briefly
