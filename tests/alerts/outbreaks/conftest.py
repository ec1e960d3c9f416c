from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.smtp import SmtpStandIn
from tests.support.twilio import TwilioStandIn
from tests.support.world import run_jobs


@pytest.fixture(autouse=True)
def clock():
    """Ten in the morning in Hanoi, outside quiet hours."""
    with time_machine.travel(datetime(2026, 8, 20, 3, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def providers(settings):
    """The Twilio and SMTP stand-ins, with the site pointed at them."""
    with TwilioStandIn() as twilio, SmtpStandIn() as smtp:
        for name, value in (twilio.settings | smtp.settings).items():
            setattr(settings, name, value)
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        yield twilio, smtp


@pytest.fixture
def send(providers):
    return lambda: run_jobs("messages.send")
