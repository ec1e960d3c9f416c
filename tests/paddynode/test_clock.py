from datetime import UTC, datetime, timedelta

import pytest

from paddynode.clock import Clock
from paddynode.disk import Store
from tests.support.nodes import Pi

YEAR = 365 * 86400


@pytest.fixture
def store(tmp_path, traveller):
    store = Store(tmp_path)
    yield store
    store.close()


def now():
    return datetime.now(UTC)


def close_to(moment, expected):
    return abs(moment - expected) < timedelta(minutes=1)


def test_an_event_from_before_the_time_was_known_gets_its_true_date(store, traveller):
    clock = Clock(store, Pi(error=-9 * YEAR))
    stamp, when = clock.stamp(), now()
    traveller.shift(timedelta(days=2))
    assert not clock.known
    clock.set(now())
    assert close_to(clock.date(stamp), when)


def test_a_solar_node_that_dies_each_night_offline_keeps_its_days(store, traveller):
    stamps = []
    for day in range(5):
        clock = Clock(store, Pi(error=-YEAR))
        if day in (0, 4):
            clock.set(now())
        traveller.shift(timedelta(hours=11))
        stamps.append((clock.stamp(), now()))
        traveller.shift(timedelta(hours=13))
    assert all(close_to(clock.date(stamp), when) for stamp, when in stamps)


def test_a_restart_of_the_program_alone_keeps_the_time(store):
    pi = Pi(error=YEAR)
    Clock(store, pi).set(now())
    assert close_to(Clock(store, pi).now(), now())


@pytest.mark.parametrize(("years_off", "believed"), [(0, True), (-22, False), (54, False)])
def test_a_modems_factory_date_is_not_believed(store, traveller, years_off, believed):
    Clock(store, Pi()).set(now())
    traveller.shift(timedelta(days=1))
    clock = Clock(store, Pi(error=-YEAR))
    clock.hint(now().timestamp() + years_off * YEAR)
    assert clock.known is believed
