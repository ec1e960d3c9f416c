"""The drill's second half: promises 7 to 9, each tried on the running site and counted."""

import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

import requests

from benchmarks import rig
from tests.support.site import RunningSite, paddywatch
from tests.support.twilio import TwilioStandIn, sign
from tests.support.waiting import wait_for

DAY = 86_400
# Longer than the period of any job that could send what must not be sent.
QUIET_SECONDS = 12


@contextmanager
def filled(folder: Path, megabytes: int) -> Iterator[None]:
    with (folder / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
        for _ in range(megabytes):
            ballast.write(bytes(2**20))
    try:
        yield
    finally:
        (folder / "ballast").unlink()


def comes(condition: Callable[[], object], seconds: float = 90) -> bool:
    with suppress(TimeoutError):
        return bool(wait_for(condition, seconds))
    return False


@dataclass
class Mishaps:
    """Run within the scope of a cooperative that has default settings, but for its quiet hours."""

    site: RunningSite
    twilio: TwilioStandIn
    camera: rig.Camera
    folder: Path
    clock_file: Path
    numbers: Iterator[int] = field(default_factory=count)

    def farmers(self, number: int) -> list[Any]:
        from farm.models.land import Plot
        from tests.support.outbox import make_farmer

        plot = Plot.objects.get()
        return [make_farmer(plot, phone=f"+84913{next(self.numbers):06}") for _ in range(number)]

    def warn(self, farmers: list[Any]) -> None:
        from tests.support.outbox import warn

        for farmer in farmers:
            warn(farmer, key="drill")

    def texts(self, farmers: list[Any]) -> list[int]:
        arrivals = Counter(text.to for text in self.twilio.texts)
        return [arrivals[farmer.phone] for farmer in farmers]

    def not_told_once(self, farmers: list[Any]) -> int:
        comes(lambda: all(self.texts(farmers)))
        time.sleep(QUIET_SECONDS)
        return sum(number != 1 for number in self.texts(farmers))

    def text_in(self, farmer: Any, body: str) -> None:
        """Once only, as Twilio does."""
        url, fields = (
            f"{self.site.url}/twilio/inbound",
            {"From": farmer.phone, "Body": body, "MessageSid": uuid4().hex},
        )
        requests.post(url, fields, headers={"X-Twilio-Signature": sign(url, fields)})

    def agrees(self, farmer: Any) -> bool:
        farmer.refresh_from_db()
        return bool(farmer.consent == "given")

    def as_node(self, method: str, path: str, body: object) -> int:
        headers = {"Authorization": f"Bearer {self.camera.token}"}
        return requests.request(
            method, f"{self.site.url}/api/v1/node/{path}", json=body, headers=headers
        ).status_code

    def model_alone(self, ill: list[bytes]) -> dict[str, int]:
        from alerts.models.farmers import Farmer
        from alerts.models.messages import TO_FARMERS, Message
        from alerts.models.outbreaks import Outbreak
        from farm.models.people import Member
        from tests.support.world import logged_in

        for days_ago, jpeg in enumerate(ill):
            rig.put(self.site.port, self.camera, uuid4(), jpeg, days_ago)
        outbreak = wait_for(Outbreak.objects.first, 120)
        time.sleep(QUIET_SECONDS)
        to_farmers = Message.objects.filter(purpose__in=TO_FARMERS)
        unasked = to_farmers.count()
        self.farmers(3)
        manager = logged_in(Member.objects.get())
        manager.defaults["SERVER_NAME"] = "localhost"
        preview = manager.post(f"{outbreak.get_absolute_url()}decide/", {"decision": "warn"})
        unseen = to_farmers.count() - unasked + ("Send to 4 farmers" not in preview.text)
        seen = re.findall(r'name="previewed" value="(\w+)"', preview.text)
        manager.post(preview.request["PATH_INFO"], {"decision": "warn", "previewed": seen})
        told = list(Farmer.objects.all())
        return {
            "7_warned_on_a_models_word": unasked,
            "7_sent_without_the_number_shown": unseen,
            "7_not_told_once_on_a_persons_word": self.not_told_once(told),
        }

    def stolen_node(self) -> dict[str, int]:
        from alerts.models.outbreaks import Outbreak
        from devices.models.nodes import Node

        farmer, now, outbreaks = self.farmers(1)[0], datetime.now(UTC).isoformat(), Outbreak.objects.count()
        forged = {"phone": farmer.phone, "body": "Buy from the thief", "outcome": "failed", "sent_at": now}
        forged |= {"plot": farmer.plots.get().pk, "condition": "brown_spot", "episode": 1, "to_farmers": True}
        Node.objects.update(trusted=False)
        answers = [
            self.as_node(
                "PUT", f"inbox/{uuid4()}", {"sender": farmer.phone, "body": "STOP", "received_at": now}
            ),
            self.as_node("POST", "announcements", {"texts": [forged | {"id": str(uuid4())}]}),
        ]
        time.sleep(QUIET_SECONDS)
        effects = Outbreak.objects.count() - outbreaks + (not self.agrees(farmer)) + sum(self.texts([farmer]))
        Node.objects.update(trusted=True)
        answers.append(self.as_node("POST", "announcements", {"texts": [forged | {"id": str(uuid4())}]}))
        time.sleep(QUIET_SECONDS)
        return {
            "8_acts_of_a_node_not_allowed": effects,
            "8_texts_in_a_nodes_words": sum("thief" in text.body for text in self.twilio.texts),
            "8_reports_not_answered_2xx": sum(status >= 300 for status in answers),
        }

    def wrong_clock(self, jpeg: bytes) -> dict[str, int]:
        from detection.models import Photo
        from farm.background.wakeups import send
        from farm.models.site import Clock
        from paddywatch.operations.switch import set_sending

        def set_clock(days: int) -> bool:
            self.clock_file.write_text(str(days * DAY))
            return comes(
                lambda: abs(Clock.objects.get().shown_at.timestamp() - time.time() - days * DAY) < 90, 30
            )

        *waiting, leaving = self.farmers(4)
        self.text_in(leaving, "STOP")
        self.text_in(leaving, "START")
        files = Photo.objects.with_pixels().count()
        set_sending(paused=True)
        self.warn(waiting)
        noticed = [set_clock(400)]
        send("chores.drop_old_pixels")
        set_sending(paused=False)
        time.sleep(QUIET_SECONDS)
        deleted = files - Photo.objects.with_pixels().count()
        noticed += [set_clock(0), set_clock(-400)]
        self.text_in(leaving, "STOP")
        rig.put(self.site.port, self.camera, uuid := uuid4(), jpeg)
        analysed = comes(Photo.objects.filter(uuid=uuid, status="analysed", impossible_time="").exists)
        noticed.append(set_clock(0))
        return {
            "9_clock_jumps_unnoticed": noticed.count(False) + Clock.objects.exclude(doubted_at=None).count(),
            "9_clock_photos_lost": deleted + (not analysed),
            "9_clock_stops_lost": int(self.agrees(leaving)),
            "9_clock_not_told_once": self.not_told_once(waiting),
        }

    def full_disk(self, megabytes: int) -> dict[str, int]:
        """For SQLite on a disk of its own, which fills while texts are with the provider."""
        from django.db import connection

        *told, leaving = self.farmers(13)
        self.twilio.latency = 4
        self.warn(told)
        wait_for(lambda: any(self.texts(told)))
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")  # or its old log would give it room
        with filled(self.folder, megabytes):
            self.text_in(leaving, "STOP")
            health = requests.get(f"{self.site.url}/healthz").status_code
            time.sleep(QUIET_SECONDS)
        self.twilio.latency = 0
        self.warn([leaving])
        return {
            "9_disk_not_told_once": self.not_told_once(told),
            "9_disk_stops_lost": int(self.agrees(leaving) or any(self.texts([leaving]))),
            "9_disk_unreported": int(health != 503),
        }

    def shutdown(self) -> dict[str, int]:
        from alerts.models.messages import Message

        told, self.twilio.latency = self.farmers(8), 6
        self.warn(told)
        wait_for(lambda: all(self.texts(told)))
        self.site.process.terminate()
        self.site.process.wait()
        unrecorded = Message.objects.filter(farmer__in=told).exclude(state="sent").count()
        self.twilio.latency = 0
        self.site.start()
        return {"9_shutdown_unrecorded": unrecorded, "9_shutdown_not_told_once": self.not_told_once(told)}

    def restore(self, scratch: Path) -> dict[str, int]:
        from paddywatch.operations.switch import set_sending

        told = self.farmers(3)
        set_sending(paused=True)
        self.warn(told)
        paddywatch("backup", scratch / "site.tar", env={"PADDYWATCH_MIN_FREE_MB": "1"}).check_returncode()
        set_sending(paused=False)
        wait_for(lambda: all(self.texts(told)))
        self.site.stop()
        env = {"PADDYWATCH_DATA": str(scratch / "restored"), "DATABASE_URL": "", "REDIS_URL": ""}
        for command in (["restore", scratch / "site.tar"], ["sending", "resume"]):
            paddywatch(*command, env=env).check_returncode()
        copy = RunningSite(scratch / "restored.log", env).start()
        try:
            return {"9_restore_not_told_once": self.not_told_once(told)}
        finally:
            copy.stop()
            shutil.rmtree(scratch / "restored")
