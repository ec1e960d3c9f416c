"""Checks of everything a node needs. Each failure says how to mend it."""

import os
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from paddynode import health
from paddynode.camera.sources import CameraError, Folder, open_camera, size_fault
from paddynode.config import Config
from paddynode.disk import write_durably
from paddynode.modem.errors import ModemError
from paddynode.modem.radio import open_modem
from paddynode.spool.photos import KEEP_FREE_BYTES
from paddynode.uplink.client import Unauthorised, Uplink, UplinkError
from paddyrules.protocol import calls
from paddyrules.protocol.faults import Fault
from paddyrules.protocol.settings import TOO_HOT_CELSIUS
from paddyvision.decoding import PhotoError
from paddyvision.detector import Detector

WEAK_SIGNAL_DBM = -100
MOST_SKEW_SECONDS = 300
MODEM_MANAGER = "ModemManager is running, and may have taken the port: docs/nodes.md says how to keep it off."
UNUSABLE = {
    "dark": "Try in daylight, and take off the lens cap.",
    "blurred": "Clean and focus the lens, and steady the pole.",
    "blank": "Something covers the lens, or it faces the sky.",
    "far": "Move it nearer the leaves, or fit a narrower lens.",
    "not_crop": "Aim it so that leaves fill the picture.",
}


class Finding(NamedTuple):
    part: str
    level: str  # ok, note or FAIL
    text: str


def examine(config: Config, folder: Path) -> Iterator[Finding]:
    yield Finding("camera", *_camera(config))
    yield Finding("disk", *_disk(folder))
    server_time = None
    try:
        answer = Uplink(config).ask(calls.GREET)
        server_time = answer.time
        yield Finding("server", "ok", f"{config.server} knows this node as {answer.settings.name}.")
    except Unauthorised:
        yield Finding("server", "FAIL", "The token is refused. Get a new code and run `paddynode enrol`.")
    except UplinkError as error:
        yield Finding(
            "server", "FAIL", f"{error} Check the link, its data plan and the address {config.server}."
        )
    yield Finding("clock", *_clock(server_time))
    yield Finding("modem", *_modem(config, folder))
    yield from _system()


def _camera(config: Config) -> tuple[str, str]:
    try:
        camera = open_camera(config.camera)
        if isinstance(camera, Folder):
            camera.finished_files()
            if not os.access(camera.path, os.W_OK):
                return "FAIL", f"Pictures cannot be moved out of {camera.path}. Let this user write there."
            return "ok", f"Watching {camera.path}."
        result = Detector().detect(camera.capture())
    except (CameraError, OSError) as error:
        return "FAIL", str(error)
    except PhotoError as error:
        return "FAIL", Fault.BROKEN_PICTURE.detailed(error.cause)
    if result.reason:
        return (
            "FAIL",
            f"The camera works, but its picture is unusable ({result.reason}). {UNUSABLE[result.reason]}",
        )
    if small := size_fault(result.size):
        return "note", small
    return "ok", f"A usable picture of {result.size[0]}×{result.size[1]} pixels."


def _disk(folder: Path) -> tuple[str, str]:
    try:
        write_durably(folder / "probe", [b"probe"])
        (folder / "probe").unlink()
    except OSError as error:
        return (
            "FAIL",
            f"Cannot write in {folder} ({error.strerror}). A worn card turns read-only: replace it.",
        )
    free = health.free_megabytes(folder)
    if free * 10**6 < 2 * KEEP_FREE_BYTES:
        return (
            "FAIL",
            f"Only {free} MB are free, so pictures will be dropped. Delete files or fit a larger card.",
        )
    return "ok", f"{free} MB free."


def _clock(server_time: datetime | None) -> tuple[str, str]:
    if server_time is None:
        return "note", "It cannot be checked without the server. Photos get their dates once that answers."
    skew = round(time.time() - server_time.timestamp())
    if abs(skew) > MOST_SKEW_SECONDS:
        advice = "Run `sudo timedatectl set-ntp true`, or fit a DS3231."
        return "note", f"It is off by {skew:+} s. Photos are dated by the server all the same. {advice}"
    return "ok", "It agrees with the server."


def _modem(config: Config, folder: Path) -> tuple[str, str]:
    if not config.modem:
        return "note", "None is set, so this node sends no texts. Add one with `paddynode configure --modem`."
    try:
        with open_modem(config, folder) as modem:
            modem.await_network()
            signal, supply_faults = modem.signal_dbm(), modem.supply_faults()
    except ModemError as error:
        return "FAIL", f"{error} {MODEM_MANAGER}" if health.is_running("ModemManager") else str(error)
    if supply_faults:
        return "FAIL", " ".join(sorted(supply_faults))
    if signal is None or signal < WEAK_SIGNAL_DBM:
        return "note", "It is registered, but its signal is weak. Raise the antenna, outside the box."
    return "ok", f"Registered, with a signal of {signal} dBm."


def _system() -> Iterator[Finding]:
    """Only what is amiss."""
    if (degrees := health.temperature() or 0) >= TOO_HOT_CELSIUS:
        yield Finding("heat", "FAIL", f"The Pi is at {degrees:.0f} °C. Shade the box and open its vents.")
    if health.lacks_memory_limits():
        advice = "Run install.sh, which turns them on, and restart the Pi."
        yield Finding("memory", "note", f"The kernel's memory limits are off. {advice}")
