"""A whole site on loopback, with a fleet of made-up nodes, for the load benchmark and the drill."""

import io
import multiprocessing
import os
import signal
import socket
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from datetime import time as clock
from pathlib import Path
from typing import Any
from uuid import UUID

import click
import numpy as np
from PIL import Image

from paddyvision.detector import Detector
from paddyvision.scenes import unalike
from paddyvision.sketches import sketch
from paddywatch.cli import start_django
from paddywatch.processes import end_with_parent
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
    s3: S3 | None = None


@dataclass(frozen=True)
class Camera:
    token: str
    phone: str


def in_fresh_process(work: Callable[..., Any], *arguments: Any) -> Any:
    """Django takes its settings once in a process. However this one ends, that one clears up after itself."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_work_until_stopped, args=(theirs, work, arguments))
    child.start()
    theirs.close()
    try:
        return ours.recv()
    except EOFError:
        raise click.ClickException("The run failed. The lines above say why.") from None
    finally:
        child.terminate()
        child.join()


def _work_until_stopped(link: Any, work: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)  # a second one must not cut the clearing up short
        sys.exit(1)

    os.setsid()  # Ctrl-C goes to the parent alone
    signal.signal(signal.SIGTERM, stop)
    end_with_parent()
    status = 1
    try:
        link.send(work(*arguments))
        status = 0
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(status)  # without waiting for threads that await a site that is gone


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
            found.s3 = stack.enter_context(S3()) if s3 else None
            found.env |= found.s3.env if found.s3 else {}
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
    """1920×1080 drawings with a sensor's grain, which both models read as that condition or clear."""
    quick, found = Detector(), []
    detectors, wanted = (quick, quick.with_second_opinion()), condition or "clear"
    for seed in range(20 * count):
        pixels = np.asarray(sketch(condition, seed).resize((1920, 1440)).crop((0, 180, 1920, 1260)))
        grain = np.random.default_rng(seed).integers(-7, 8, (1080, 1920, 1))
        Image.fromarray((pixels + grain).clip(0, 255).astype("uint8")).save(
            file := io.BytesIO(), "JPEG", quality=85
        )
        if all(detector.detect(file.getvalue()).answer == (wanted,) for detector in detectors):
            found.append(file.getvalue())
            found = list(unalike(found)) if condition else found
        if len(found) == count:
            return found
    raise RuntimeError(f"The model reads too few drawings of {condition}.")


def stamped(jpeg: bytes, uuid: UUID) -> bytes:
    """The same picture in other bytes, by a JPEG comment, since identical bytes count once."""
    return b"".join((jpeg[:2], b"\xff\xfe\x00\x12", uuid.bytes, memoryview(jpeg)[2:]))


def call(port: int, camera: Camera, line: str, kind: str, *body: bytes) -> tuple[int, bytes]:
    """The status, or 0 with no answer, and the body. On a bare socket, since the sender shares the cores."""
    head = (
        f"{line} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {camera.token}\r\nConnection: close\r\n"
        f"Content-Type: {kind}\r\nContent-Length: {sum(map(len, body))}\r\n\r\n"
    )
    answer = b""
    with suppress(OSError), socket.socket() as link:
        link.settimeout(60)
        link.connect(("127.0.0.1", port))
        link.sendall(b"".join((head.encode(), *body)))
        while more := link.recv(2**16):
            answer += more
    return int(answer[9:12] or 0), answer.partition(b"\r\n\r\n")[2]


def put(port: int, camera: Camera, uuid: UUID, jpeg: bytes, days_ago: float = 0) -> tuple[int, float]:
    """The status and the seconds taken."""
    taken_at = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    part = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
    head = f'{part}"taken_at"\r\n\r\n{taken_at}\r\n{part}"image"; filename="a.jpg"\r\n\r\n'
    body = head.encode(), stamped(jpeg, uuid), f"\r\n--{BOUNDARY}--\r\n".encode()
    started, kind = time.perf_counter(), f"multipart/form-data; boundary={BOUNDARY}"
    status, _ = call(port, camera, f"PUT /api/v1/photos/{uuid}", kind, *body)
    return status, time.perf_counter() - started
