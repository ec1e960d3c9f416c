"""Check-ins a second, which are most of what a large fleet sends. bench-load runs this on its site."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import click
import msgspec

from benchmarks.rig import Camera, call
from paddyrules.protocol.bodies import VERSION, Vitals
from paddyrules.protocol.calls import CHECK_IN
from paddyvision.modelfile import FORMAT


def per_second(port: int, cameras: list[Camera], senders: int, *, has_modem: bool) -> float:
    """Of the second round, since a node's first check-in is not a usual one. A modem's node gets the duty."""
    body = msgspec.json.encode(
        Vitals("bench", "0" * 64, 0, 9000, 0, has_modem=has_modem, protocol=VERSION, model_format=FORMAT)
    )
    line = f"{CHECK_IN.method} /api/v1/{CHECK_IN.path()}"

    def check_in(camera: Camera) -> None:
        status, answer = call(port, camera, line, "application/json", body)
        if status != 200 or bool(json.loads(answer)["duty"]) != has_modem:
            raise click.ClickException(f"A check-in got the wrong answer, with status {status}.")

    with ThreadPoolExecutor(senders) as pool:
        list(pool.map(check_in, cameras))
        started = time.perf_counter()
        list(pool.map(check_in, cameras))
        return round(len(cameras) / (time.perf_counter() - started), 1)
