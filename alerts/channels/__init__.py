"""The ways to send. Each is one folder here, and one line below. The order is the one tried by default."""

from alerts.channels.android import Android
from alerts.channels.base import Channel
from alerts.channels.email import Email
from alerts.channels.esms import Esms
from alerts.channels.modem import Modem
from alerts.channels.twilio import Twilio
from alerts.channels.zalo import Zalo

CHANNELS: dict[str, Channel] = {
    channel.name: channel
    for channel in (
        Zalo(),
        Android(),
        Esms(),
        Twilio(),
        Modem(),
        Email(),
    )
}


def label_of(name: str) -> str:
    """The log outlives a channel that is taken out."""
    return str(CHANNELS[name].label) if name in CHANNELS else name
