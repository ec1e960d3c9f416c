"""What the node tells the server about texts. All of it goes before any photo.

Otherwise a photo could open an outbreak, and the server would text farmers whom the node has already told.
"""

import json
import logging

from paddynode.clock import Clock
from paddynode.modem.inbox import Inbox
from paddynode.modem.ledger import Kind, Ledger, Reported, stamp_of
from paddynode.uplink.client import Rejected, Uplink

log = logging.getLogger(__name__)


def report_texts(uplink: Uplink, clock: Clock, inbox: Inbox, ledger: Ledger) -> None:
    """Every call can be repeated, so a lost reply only means saying it again."""
    for text in inbox.unreported():
        uuid = text.pop("id")
        inbox.mark(uuid, Reported.PERHAPS)
        _tell(uplink, "PUT", f"node/inbox/{uuid}", text)
        inbox.mark(uuid, Reported.YES)

    if alerts := ledger.unreported(Kind.ALERT):
        texts = [
            {name: row[name] for name in ("id", "phone", "body", "outcome")}
            | {"sent_at": clock.date(stamp_of(row)).isoformat()}
            | json.loads(row["about"])
            for row in alerts
        ]
        ledger.mark(Kind.ALERT, Reported.PERHAPS)
        _tell(uplink, "POST", "node/announcements", {"texts": texts})
        ledger.mark(Kind.ALERT, Reported.YES)

    for row in ledger.unreported(Kind.LEASED):
        outcome = {"outcome": row["outcome"], "permanent": bool(row["permanent"]), "detail": row["detail"]}
        _tell(uplink, "PUT", f"node/texts/{row['key']}", outcome)
    ledger.mark(Kind.LEASED, Reported.YES)


def _tell(uplink: Uplink, method: str, path: str, body: object) -> None:
    try:
        uplink.call(method, path, body)
    except Rejected:
        # Its reason is left out, as it may quote a phone number.
        log.error("The server refused a report to %s for good", path)
