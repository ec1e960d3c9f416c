import pytest


@pytest.fixture(autouse=True)
def _in_the_morning(clock):
    """Every test runs outside quiet hours, and its cooperative is made on that clock."""
