"""How long 1,000 warnings take from being queued to a loopback Twilio, through real workers."""

import json
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from benchmarks import rig
from paddyrules.wording import Text
from tests.support.site import PADDYWATCH
from tests.support.twilio import TwilioStandIn

TARGET_SECONDS = 60
TEXT = "HTX Đồng Tâm: Thửa A1 nghi bị đạo ôn lá. Hãy tìm vết hình thoi trên lá. Hủy tin: báo HTX"


@click.command()
@click.option("--texts", default=1000, show_default=True, type=click.IntRange(1, 100_000))
@click.option("--workers", default=1, show_default=True, type=click.IntRange(1))
@click.option("--latency", default=0.25, show_default=True, help="Seconds that the stand-in takes to answer.")
def main(texts: int, workers: int, latency: float) -> None:
    with tempfile.TemporaryDirectory() as folder, rig.services("one-machine", Path(folder)) as services:
        twilio = services.twilio
        twilio.latency = latency
        processes = [subprocess.Popen([*PADDYWATCH, "run", "messages"]) for _ in range(workers)]
        try:
            queueing, sending = measure(twilio, texts)
        finally:
            for process in processes:
                process.kill()
                process.wait()

    arrivals = Counter(text.to for text in twilio.texts[1:])
    click.echo(f"{texts} texts were queued in {queueing:.1f} s and sent in {sending:.1f} s.")
    result = {
        "texts": texts,
        "workers": workers,
        "provider_latency_seconds": latency,
        "queueing_seconds": round(queueing, 1),
        "sending_seconds": round(sending, 1),
        "share_of_target": round((queueing + sending) / (TARGET_SECONDS * texts / 1000), 2),
        "lost": texts - len(arrivals),
        "sent_twice": arrivals.total() - len(arrivals),
    }
    click.echo(json.dumps(result))


def measure(twilio: TwilioStandIn, texts: int) -> tuple[float, float]:
    from django.db import transaction

    from alerts.farmers.consent import consenting
    from farm.access import working_for
    from tests.support.outbox import queue_for_farmer

    cooperative, _ = rig.make_fleet(texts + 1)
    with working_for(cooperative):
        first, *farmers = consenting().select_related("cooperative")
        queue_for_farmer(first, key="warm-up", text=Text(TEXT))
        twilio.wait_for(1, timeout=120)

        started = time.perf_counter()
        with transaction.atomic():
            for farmer in farmers:
                queue_for_farmer(farmer, key="alert", text=Text(TEXT))
            committing = time.perf_counter()
    twilio.wait_for(texts + 1, timeout=600)
    return committing - started, time.perf_counter() - committing


if __name__ == "__main__":
    main()
