"""A whole site on loopback, with a fleet of made-up nodes, for the load benchmark and the drill."""

import http.client
import io
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from datetime import time as clock
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
from PIL import Image

from paddyvision.detector import Detector
from paddyvision.sketches import sketch
from paddywatch.cli import start_django
from tests.support.servers import S3, Postgres, Redis
from tests.support.site import paddywatch
from tests.support.twilio import TwilioStandIn

SETUPS = ("one-machine", "many-machines")
BOUNDARY = "paddywatch-benchmark"


@dataclass
class Services:
    env: dict[str, str]
    twilio: TwilioStandIn
    postgres: Postgres | None = None
    redis: Redis | None = None


@dataclass(frozen=True)
class Camera:
    token: str
    phone: str


@contextmanager
def services(setup: str, folder: Path, *, s3: bool = True) -> Iterator[Services]:
    """Starts what the set-up needs, and points this process's Django at the same database and store."""
    with ExitStack() as stack:
        twilio = stack.enter_context(TwilioStandIn())
        unset = dict.fromkeys(("DATABASE_URL", "REDIS_URL", "S3_BUCKET", "EMAIL_URL", "PADDYWATCH_URL"), "")
        found = Services(unset | twilio.env | {"PADDYWATCH_DATA": str(folder)}, twilio)
        if setup == "many-machines":
            found.postgres, found.redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            found.env |= {"DATABASE_URL": found.postgres.url, "REDIS_URL": found.redis.url}
            found.env |= stack.enter_context(S3()).env if s3 else {}
        os.environ.update(found.env)
        paddywatch("migrate", env={}).check_returncode()
        start_django()
        yield found


def make_fleet(
    count: int, slug: str = "bench", first_phone: int = 0, **policy: Any
) -> tuple[Any, list[Camera]]:
    """A cooperative with one node and one farmer on each plot, and no quiet hours."""
    from django.db import transaction

    from alerts.farmers.consent import add_farmer
    from alerts.models.policy import AlertPolicy
    from farm.access import working_for
    from farm.models.cooperative import Cooperative
    from tests.support.world import make_member, make_node, make_plot

    cooperative, cameras = Cooperative.objects.create(name="HTX Bench", slug=slug), []
    with working_for(cooperative), transaction.atomic():
        make_member(cooperative, "admin")
        AlertPolicy.objects.create(
            cooperative=cooperative, quiet_from=clock(0), quiet_until=clock(0), **policy
        )
        for number in range(count):
            plot = make_plot(
                cooperative, f"P{number}", 105.7 + number % 40 / 1000, 20.9 + number // 40 / 1000
            )
            phone = f"+84912{first_phone + number:06}"
            add_farmer(cooperative, name="", phone=phone, plots=[plot])
            cameras.append(Camera(make_node(plot, f"N{number}").token, phone))
    return cooperative, cameras


def frames(condition: str | None, count: int) -> list[bytes]:
    """1920×1080 drawings with a sensor's grain, which the shipped model reads as that condition or clear."""
    detector, found = Detector(), []
    for seed in range(20 * count):
        pixels = np.asarray(sketch(condition, seed).resize((1920, 1440)).crop((0, 180, 1920, 1260)))
        grain = np.random.default_rng(seed).integers(-7, 8, (1080, 1920, 1))
        Image.fromarray((pixels + grain).clip(0, 255).astype("uint8")).save(
            file := io.BytesIO(), "JPEG", quality=85
        )
        if list(detector.detect(file.getvalue()).conditions) == ([condition] if condition else []):
            found.append(file.getvalue())
        if len(found) == count:
            return found
    raise RuntimeError(f"The model reads too few drawings of {condition}.")


def stamped(jpeg: bytes, uuid: UUID) -> bytes:
    """The same picture in other bytes, by a JPEG comment, since identical bytes count once."""
    return jpeg[:2] + b"\xff\xfe\x00\x12" + uuid.bytes + jpeg[2:]


def put(port: int, camera: Camera, uuid: UUID, jpeg: bytes, days_ago: float = 0) -> tuple[int, float]:
    """The status, or 0 with no answer, and the seconds taken. Lighter than requests: it shares the cores."""
    taken_at = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    part = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
    head = f'{part}"taken_at"\r\n\r\n{taken_at}\r\n{part}"image"; filename="a.jpg"\r\n\r\n'
    body = head.encode() + stamped(jpeg, uuid) + f"\r\n--{BOUNDARY}--\r\n".encode()
    headers = {
        "Authorization": f"Bearer {camera.token}",
        "Content-Type": f"multipart/form-data; boundary={BOUNDARY}",
    }
    link, started = http.client.HTTPConnection("127.0.0.1", port, timeout=60), time.perf_counter()
    try:
        link.request("PUT", f"/api/v1/photos/{uuid}", body, headers)
        status = link.getresponse().status
    except (OSError, http.client.HTTPException):
        status = 0
    finally:
        link.close()
    return status, time.perf_counter() - started
