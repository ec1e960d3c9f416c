"""Outbreaks, what was decided about them, and the messages that followed."""

from collections import defaultdict
from datetime import timedelta
from uuid import uuid4

from alerts.models.messages import Attempt, Message
from alerts.models.notices import Notice
from alerts.models.outbreaks import Decision, Event, Outbreak
from alerts.models.sendings import Addressee, Sending
from benchmarks.cooperative.land import HISTORY_DAYS, SEASON_DAYS, Farm
from benchmarks.cooperative.photos import SEEN
from benchmarks.cooperative.writing import Row, Writer
from detection.models import Photo
from surveys.models import Task

NEIGHBOURS = 5  # plots on either side, whose farmers hear too
WORDS = "HTX: thửa của bà con nghi có sâu bệnh. Xin thăm ruộng hôm nay. Nhắn STOP để ngừng nhận tin."


def break_out(writer: Writer, farm: Farm) -> None:
    """Each plot with a camera has had one. Half of all are warned of, and every season opens with a text."""
    manager = farm.staff["manager"].user_id
    outbreaks = _outbreaks(writer, farm)
    warned = [outbreak for outbreak in outbreaks if outbreak["confirmed_at"]]
    decisions = writer.save(
        Decision,
        (
            {"kind": "warn", "user": manager, "at": o["confirmed_at"]}
            | {"before": {o["id"]: {"condition": o["condition"], "problem": "", "closed_at": None}}}
            for o in warned
        ),
    )
    decided = list(zip(decisions, warned, strict=True))
    writer.save(Decision.outbreaks.through, ({"decision": d["id"], "outbreak": o["id"]} for d, o in decided))
    news = [
        {"purpose": "alert", "decision": decision["id"], "condition": outbreak["condition"]}
        | {"created_at": decision["at"], "outbreak": outbreak, "plots": outbreak["around"]}
        for decision, outbreak in decided
    ]
    news += [
        {"purpose": "broadcast", "created_at": writer.moment(5 + back * SEASON_DAYS), "plots": farm.plots}
        for back in range(3)
    ]
    news.sort(key=lambda sending: sending["created_at"])
    _send(
        writer, farm, writer.save(Sending, (n | {"user": manager, "goes_at": n["created_at"]} for n in news))
    )
    writer.save(
        Notice,
        (
            {"user": farm.staff[role].user_id, "key": str(o["id"]), "subject": "An outbreak", "body": WORDS}
            | {"created_at": o["opened_at"], "read_at": o["closed_at"]}
            for o in outbreaks
            for role in ("admin", "manager")
        ),
    )


def _outbreaks(writer: Writer, farm: Farm) -> list[Row]:
    findings = defaultdict(list)
    suspected = Photo.objects.filter(invites_review=True, verdict="suspected")
    for pk, plot, keys in suspected.order_by("taken_at").values_list("pk", "plot", "condition_keys"):
        findings[plot, keys.strip()].append(pk)
    rows = []
    for n, plot in enumerate(farm.plots[::5]):
        is_open, is_false, is_confirmed = n % 5 == 0, n % 10 == 3, n % 2 == 0
        opened = writer.moment(writer.chance.uniform(*((1, 14) if is_open else (15, HISTORY_DAYS))))
        condition = writer.chance.choice(SEEN)
        photos = findings[plot["id"], condition]
        rows.append(
            dict.fromkeys(("opened_at", "logged_at", "last_evidence_at"), opened)
            | dict.fromkeys(
                ("confirmed_at", "acknowledged_at", "announced_at", "neighbours_warned_at"),
                opened + timedelta(hours=5) if is_confirmed else None,
            )
            | {"plot": plot["id"], "condition": condition, "opened_as": condition, "origin": "photos"}
            | {"status": "open" if is_open else "dismissed" if is_false else "resolved"}
            | {"closed_at": None if is_open else opened + timedelta(days=12)}
            | {"photo": photos[-1] if photos else None, "photos": photos}
            | {"around": farm.plots[max(0, 5 * n - NEIGHBOURS) : 5 * n + NEIGHBOURS + 1]}
        )
    outbreaks = writer.save(Outbreak, sorted(rows, key=lambda row: row["opened_at"]))
    links = ({"outbreak": o["id"], "photo": photo} for o in outbreaks for photo in o["photos"])
    writer.save(Outbreak.evidence.through, links)
    steps = (("opened", "opened_at"), ("confirmed", "confirmed_at"), ("resolved", "closed_at"))
    writer.save(
        Event,
        ({"outbreak": o["id"], "kind": kind, "at": o[at]} for o in outbreaks for kind, at in steps if o[at]),
    )
    due = {"reason": "outbreak", "from_day": writer.day(1), "due_on": writer.today}
    unchecked = [o for o in outbreaks if not (o["closed_at"] or o["confirmed_at"])]
    writer.save(Task, ({"plot": o["plot"], "condition": o["condition"], **due} for o in unchecked))
    return outbreaks


def _send(writer: Writer, farm: Farm, sendings: list[Row]) -> None:
    """Of the texts, 2 in 100 fail and the fate of 1 in 100 is unknown."""
    addressees, texts = [], []
    states = ["failed"] * 2 + ["unknown"] + ["sent"] * 17 + ["delivered"] * 80
    for sending in sendings:
        outbreak, at = sending.get("outbreak"), sending["created_at"]
        about = {"sending": sending["id"], "outbreak": outbreak and outbreak["id"]}
        text = about | {"key": f"sending:{sending['id']}", "kind": "sms", "purpose": sending["purpose"]}
        text |= {"body": WORDS, "segments": 2, "route": "twilio", "attempts": 1, "due_at": None}
        text |= {"created_at": at, "sent_at": at, "expires_at": at + timedelta(days=1)}
        for plot in sending["plots"]:
            place = about | {"plot": plot["id"], "nearby": bool(outbreak and outbreak["plot"] != plot["id"])}
            for farmer in farm.farmers[plot["id"]]:
                left_out = "" if farmer["consent_how"] else "no_consent"
                addressees.append(place | {"farmer": farmer["id"], "left_out": left_out})
                if not left_out:
                    state = writer.chance.choice(states)
                    texts.append(text | {"farmer": farmer["id"], "address": farmer["phone"], "state": state})
    writer.save(Addressee, addressees)
    writer.save(
        Attempt,
        (
            {"uuid": uuid4(), "message": text["id"], "route": "twilio", "segments": 2}
            | {"outcome": text["state"].replace("failed", "refused"), "started_at": text["sent_at"]}
            for text in writer.save(Message, texts)
        ),
    )
