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
    with_modem = replace(usual, has_modem=True)
    _per_second(port, cameras, senders, usual)
    found = {
        "check_ins_per_second": _per_second(port, cameras, senders, usual),
        # The same news within a minute is not written again. A real node's is, since it comes less often.
        "written_check_ins_per_second": _per_second(port, cameras, senders, replace(usual, temperature=41)),
    }
    _per_second(port, cameras[:ON_DUTY], senders, with_modem)
    return found | {"duty_check_ins_per_second": _per_second(port, cameras[:ON_DUTY], senders, with_modem)}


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
