"""The drill's audit: promises 1 to 6 of docs/architecture.md, as counts of the times that each broke."""

import hashlib
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple
from uuid import UUID

import requests
from django.utils import timezone

from benchmarks import rig
from tests.support.site import RunningSite
from tests.support.twilio import TwilioStandIn
from tests.support.waiting import wait_for


class Sent(NamedTuple):
    camera: rig.Camera
    uuid: UUID
    jpeg: bytes
    sha256: str


def upset_consent(cameras: list[rig.Camera]) -> set[str]:
    """These farmers leave before their plots fall ill."""
    from alerts.models.farmers import Consent, Farmer

    phones = {camera.phone for camera in cameras}
    Farmer.objects.filter(phone__in=phones).update(consent=Consent.WITHDRAWN)
    return phones


def _stored_digest(photo: Any) -> str:
    with suppress(FileNotFoundError), photo.image.open() as file:
        return hashlib.sha256(file.read()).hexdigest()
    return ""


def _seen_by_an_outsider(site: RunningSite, sent: list[Sent]) -> int:
    from farm.access import working_for
    from farm.models.cooperative import Cooperative
    from tests.support.world import logged_in, make_member, make_node, make_plot

    other = Cooperative.objects.create(name="HTX Other", slug="other")
    with working_for(other):
        token = make_node(make_plot(other)).token
        cookies = {"sessionid": logged_in(make_member(other, "admin")).cookies["sessionid"].value}
    paths = ("api/v1/photos/{}", "c/bench/photos/{}/original", "c/other/photos/{}/original")
    answers = (
        requests.get(
            f"{site.url}/{path.format(each.uuid)}",
            headers={"Authorization": f"Bearer {token}"},
            cookies=cookies,
        )
        for each in sent
        for path in paths
    )
    return sum(answer.status_code != 404 for answer in answers)


def count_promises(
    site: RunningSite,
    twilio: TwilioStandIn,
    sent: list[Sent],
    crashing: UUID,
    left: set[str],
    ill: list[bytes],
    stale: rig.Camera,
) -> dict[str, Any]:
    from alerts.models.messages import Attempt, Kind, Message, Outcome, Purpose
    from alerts.models.outbreaks import Outbreak
    from detection.models import DailyTotal, Photo
    from farm.models.changes import ChangedPlot

    warnings = Message.objects.filter(kind=Kind.SMS, purpose=Purpose.ALERT)
    unfinished = [
        Photo.objects.filter(status="pending"),
        ChangedPlot.objects.all(),
        warnings.exclude(due_at=None),
    ]
    in_doubt: set[int] = set()

    def is_finished() -> bool:
        """Has each doubt looked up at once, since that is when a text could be doubled."""
        doubts = Attempt.objects.filter(message__in=warnings, outcome=Outcome.UNKNOWN)
        if new := set(doubts.values_list("pk", flat=True)) - in_doubt:
            doubts.update(ask_at=timezone.now())
            in_doubt.update(new)
        return not any(rows.exists() for rows in unfinished)

    with suppress(TimeoutError):  # what is left is counted below
        wait_for(is_finished, 240)

    repeats = [rig.put(site.port, each.camera, each.uuid, each.jpeg)[0] for each in sent[::10]]
    photos = {photo.uuid: photo for photo in Photo.objects.all()}
    intact = [
        each for each in sent if each.uuid in photos and _stored_digest(photos[each.uuid]) == each.sha256
    ]
    statuses = Counter(photo.status for photo in photos.values())
    diseased = {each.camera.phone for each in sent if each.jpeg in ill} - {stale.phone}
    arrivals = Counter(text.to for text in twilio.texts)
    return {
        "photos_accepted": len(sent),
        "photos": dict(statuses),
        "outbreaks": Outbreak.objects.count(),
        "texts": arrivals.total(),
        "texts_in_doubt": len(in_doubt),
        "broken": {
            "1_photos_lost_or_changed": len(sent) - len(intact),
            "1_photos_stored_twice": Photo.objects.count() - len(intact),
            "1_repeats_not_answered_200": sum(status != 200 for status in repeats),
            "2_photos_unfinished": statuses["pending"],
            "2_wrong_photos_failed": len(
                {u for u, photo in photos.items() if photo.status == "failed"} ^ {crashing}
            ),
            "2_totals_off_by": abs(
                sum(DailyTotal.objects.values_list("photos", flat=True)) - statuses["analysed"]
            ),
            "3_messages_unfinished": unfinished[2].count(),
            "3_farmers_not_warned": len(diseased - left - set(arrivals)),
            "3_warned_twice_without_doubt": sum(count > 1 for count in arrivals.values()),
            "4_texts_without_consent": len(left & set(arrivals)),
            "5_outbreaks_off_by": abs(Outbreak.objects.count() - len(diseased)),
            "5_texts_without_fresh_evidence": len(set(arrivals) - diseased),
            "6_photos_seen_by_an_outsider": _seen_by_an_outsider(site, sent[::10]),
        },
    }
