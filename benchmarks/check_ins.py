"""Check-ins a second, which are most of what a large fleet sends. bench-load runs this on its site."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import click
import msgspec
from msgspec.structs import replace

from benchmarks.rig import Camera, call
from paddyrules.protocol.bodies import VERSION, Vitals
from paddyrules.protocol.calls import CHECK_IN
from paddyvision.modelfile import FORMAT

ON_DUTY = 400  # enough to time, and their first check-ins are slow


def figures(port: int, cameras: list[Camera], senders: int) -> dict[str, float]:
    """A node's first check-in is not a usual one, so it is not timed."""
    usual = Vitals("bench", "0" * 64, 0, 9000, 0, protocol=VERSION, model_format=FORMAT)
    # A real node always has news, if only the time. The same news within a minute is not written again.
    warmer, with_modem = replace(usual, temperature=41), replace(usual, has_modem=True)
    _per_second(port, cameras, senders, usual)
    found = {
        "check_ins_per_second": _per_second(port, cameras, senders, warmer),
        "repeated_check_ins_per_second": _per_second(port, cameras, senders, warmer),
    }
    _per_second(port, cameras[:ON_DUTY], senders, with_modem)
    on_duty = _per_second(port, cameras[:ON_DUTY], senders, replace(with_modem, temperature=42))
    return found | {"duty_check_ins_per_second": on_duty}


def _per_second(port: int, cameras: list[Camera], senders: int, vitals: Vitals) -> float:
    line, body = f"{CHECK_IN.method} /api/v1/{CHECK_IN.path()}", msgspec.json.encode(vitals)

    def check_in(camera: Camera) -> None:
        status, answer = call(port, camera, line, "application/json", body)
        if status != 200 or bool(json.loads(answer)["duty"]) != vitals.has_modem:
            raise click.ClickException(f"A check-in got the wrong answer, with status {status}.")

    with ThreadPoolExecutor(senders) as pool:
        started = time.perf_counter()
        list(pool.map(check_in, cameras))
        return round(len(cameras) / (time.perf_counter() - started), 1)
