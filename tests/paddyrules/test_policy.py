from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest

from paddyrules.policy import Policy

HANOI = Policy("Asia/Ho_Chi_Minh")


def local(day, hour, minute=0):
    return datetime(2026, 12, day, hour, minute, tzinfo=ZoneInfo("Asia/Ho_Chi_Minh")).astimezone(UTC)


@pytest.mark.parametrize(
    ("moment", "allowed"),
    [
        (local(10, 20, 59), local(10, 20, 59)),
        (local(10, 21), local(11, 6)),
        (local(11, 0), local(11, 6)),
        (local(11, 6), local(11, 6)),
    ],
)
def test_quiet_hours_run_over_local_midnight(moment, allowed):
    assert HANOI.next_allowed(moment) == allowed
    assert HANOI.may_text(moment, sent_today=0) is (moment == allowed)


def test_quiet_hours_may_lie_within_a_day_or_be_off():
    siesta = Policy("Asia/Ho_Chi_Minh", quiet_from=time(12), quiet_until=time(14))
    assert siesta.next_allowed(local(10, 13)) == local(10, 14)
    assert not siesta.is_quiet(local(10, 23))
    assert not Policy("Asia/Ho_Chi_Minh", quiet_from=time(0), quiet_until=time(0)).is_quiet(local(10, 0))


def test_a_phone_at_its_cap_waits_for_the_next_morning():
    assert HANOI.may_text(local(10, 9), sent_today=2)
    assert not HANOI.may_text(local(10, 9), sent_today=3)
    assert HANOI.next_allowed(local(10, 9), sent_today=3) == local(11, 6)
    assert HANOI.day_start(local(10, 5)) == local(10, 0)


@pytest.mark.parametrize(
    ("moment", "allowed"),
    [
        (datetime(2026, 3, 29, 0, 30, tzinfo=UTC), datetime(2026, 3, 29, 1, 30, tzinfo=UTC)),
        (datetime(2026, 10, 25, 1, 10, tzinfo=UTC), datetime(2026, 10, 25, 1, 30, tzinfo=UTC)),
    ],
)
def test_quiet_hours_end_on_nights_when_clocks_change(moment, allowed):
    assert Policy("Europe/Rome", quiet_until=time(2, 30)).next_allowed(moment) == allowed
