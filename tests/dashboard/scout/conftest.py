import pytest

from tests.support import colour_models, phones, world


@pytest.fixture(scope="module")
def chromium():
    with phones.chromium() as instance:
        yield instance


@pytest.fixture
def mast(transactional_db):
    with phones.Mast() as mast:
        yield mast


@pytest.fixture
def scout(transactional_db, coop):
    return world.make_member(coop, "scout")


@pytest.fixture
def neighbour(coop):
    """About 100 m east of `plot`, edge to edge."""
    return world.make_plot(coop, "Đồng 2", longitude=105.702)


@pytest.fixture
def phone(chromium, mast):
    phone = phones.Phone(chromium)
    yield phone
    phone.context.close()


@pytest.fixture
def app(phone, mast, scout, plot, neighbour):
    """The app after one visit, in `plot`, with a model that sees blast in red."""
    colour_models.activate(scout, colour_models.paddy_model())
    phone.stand_in(plot)
    phone.open(mast, scout)
    phone.shows("#plot-name", "Plot A1")
    return phone
