import pytest

from tests.support.outbox import clock, smtp, twilio  # noqa: F401


@pytest.fixture(autouse=True)
def _in_the_morning(clock):  # noqa: F811
    """Every test runs outside quiet hours, and its cooperative is made on that clock."""
