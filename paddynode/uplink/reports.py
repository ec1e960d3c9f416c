"""What the node tells the server about texts. All of it goes before any photo.

Otherwise a photo could open an outbreak, and the server would text farmers whom the node has already told.
"""

import json
import logging

import msgspec

from paddynode.clock import Clock
from paddynode.modem.inbox import Inbox
from paddynode.modem.ledger import Kind, Ledger, Reported, stamp_of
from paddynode.uplink.client import Rejected, Uplink
from paddyrules.protocol import calls
from paddyrules.protocol.bodies import FallbackReport, FallbackText, LeaseOutcome

log = logging.getLogger(__name__)


def report_texts(uplink: Uplink, clock: Clock, inbox: Inbox, ledger: Ledger) -> None:
    """Every call can be repeated, so a lost reply only means saying it again."""
    for uuid, text in inbox.unreported().items():
        inbox.mark(uuid, Reported.PERHAPS)
        _tell(uplink, calls.INBOX, uuid, body=text)
        inbox.mark(uuid, Reported.YES)

    if rows := ledger.unreported(Kind.FALLBACK):
        texts = [
            dict(row) | json.loads(row["about"]) | {"sent_at": clock.date(stamp_of(row))} for row in rows
        ]
        ledger.mark(Kind.FALLBACK, Reported.PERHAPS)
        _tell(uplink, calls.FALLBACK, body=FallbackReport(msgspec.convert(texts, list[FallbackText])))
        ledger.mark(Kind.FALLBACK, Reported.YES)

    for row in ledger.unreported(Kind.LEASED):
        outcome = LeaseOutcome(row["outcome"], bool(row["permanent"]), row["detail"])
        _tell(uplink, calls.OUTCOME, row["key"], body=outcome)
    ledger.mark(Kind.LEASED, Reported.YES)


def _tell(uplink: Uplink, call: calls.Call[None], name: str = "", *, body: object) -> None:
    try:
        uplink.ask(call, name, body=body)
    except Rejected:
        # Its reason is left out, as it may quote a phone number.
        log.error("The server refused a report to %s for good", call.path(name))
