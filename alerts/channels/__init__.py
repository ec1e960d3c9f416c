"""The providers that the server calls. A modem is not among them: its node comes and asks for texts."""

from alerts.channels.base import Channel
from alerts.channels.email import EmailChannel
from alerts.channels.twilio import TwilioChannel
from farm.models.site import Site

CHANNELS: dict[str, Channel] = {"twilio": TwilioChannel(), "email": EmailChannel()}


def configured(site: Site | None = None) -> dict[str, bool]:
    """Which providers may be used. A demo uses none, whatever its environment holds."""
    is_demo = (site or Site.current()).is_demo
    return {name: channel.is_configured() and not is_demo for name, channel in CHANNELS.items()}
