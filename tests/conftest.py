import os

import pytest
from django.core.cache import cache
from django.db import connection
from django.utils import translation

import paddywatch.celery  # noqa: F401  (wake-ups go through this app)
from farm.access import working_for
from farm.models.cooperative import Cooperative

pytest.register_assert_rewrite("tests.support")

from tests.support import browser, needs, quick, world  # noqa: E402
from tests.support.database import django_db_setup  # noqa: E402, F401
from tests.support.outbox import clock, smtp, twilio  # noqa: E402, F401
from tests.support.servers import Redis  # noqa: E402
from tests.support.site import RunningSite  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=quick.__doc__.partition(": ")[2])


def pytest_configure(config):
    if config.getoption("quick"):
        config.pluginmanager.register(quick.Quick(config))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks tests by what they use, so that `-m` can choose among them."""
    for item in items:
        fixtures = set(item.fixturenames)
        if fixtures & {"db", "transactional_db"} and not item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.django_db(transaction="transactional_db" in fixtures))
        if fixtures & {"site_env", "page"}:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def fresh_state(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "data" / "files"
    cache.clear()
    translation.deactivate()  # a request leaves its language active in the thread


@pytest.fixture
def coop(db):
    """The cooperative under test. The test's own queries are scoped to it."""
    cooperative = Cooperative.objects.create(name="HTX Đồng Tâm", slug="dong-tam")
    with working_for(cooperative):
        yield cooperative


@pytest.fixture
def other_coop(db):
    return Cooperative.objects.create(name="HTX Tân Lập", slug="tan-lap")


@pytest.fixture
def admin(coop):
    return world.make_member(coop, "admin")


@pytest.fixture
def manager(coop):
    return world.make_member(coop, "manager")


@pytest.fixture
def outsider(other_coop):
    return world.make_member(other_coop, "admin")


@pytest.fixture
def plot(coop):
    return world.make_plot(coop)


@pytest.fixture
def node(plot):
    return world.make_node(plot)


@pytest.fixture
def client():
    return world.Visitor()


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def site_env(transactional_db, tmp_path):
    """The environment that points a real command at the test's own database and files."""
    database = connection.settings_dict
    if connection.vendor == "sqlite":
        url = f"sqlite:///{database['NAME']}"
    else:
        url = "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format(**database)
    return {"PADDYWATCH_DATA": str(tmp_path / "data"), "DATABASE_URL": url}


@pytest.fixture
def start_site(site_env, tmp_path):
    """Starts `paddywatch serve` in that environment. Keywords add to it."""
    sites = []

    def start(*arguments, **env):
        sites.append(RunningSite(tmp_path / f"site-{len(sites)}.log", site_env | env, *arguments))
        return sites[-1].start()

    yield start
    for site in sites:
        site.stop()
        print(site.output)


@pytest.fixture
def page():
    """A Chromium page at desktop size. `page.errors` collects what its console complains of."""
    from playwright.sync_api import sync_playwright

    chromium = needs.program("chromium", "chromium-browser", "google-chrome")
    # Playwright keeps an event loop in this thread, which Django mistakes for an async view.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        instance = playwright.chromium.launch(executable_path=chromium, args=browser.FLAGS)
        page = instance.new_context(viewport=browser.DESKTOP).new_page()
        page.set_default_timeout(60_000)
        page.errors = []
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        yield page
        instance.close()
