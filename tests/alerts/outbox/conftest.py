from tests.support.outbox import clock, smtp, twilio  # noqa: F401
