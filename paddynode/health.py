"""The Pi's vital signs."""

import os
import shutil
import socket
from contextlib import suppress
from pathlib import Path


def temperature() -> float | None:
    try:
        return int(Path("/sys/class/thermal/thermal_zone0/temp").read_text()) / 1000
    except (OSError, ValueError):
        return None


def free_megabytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free // 10**6


def tell_watchdog() -> None:
    """systemd restarts the service when this stops coming."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify:
            notify.sendto(b"WATCHDOG=1", address.replace("@", "\0", 1))


def lacks_memory_limits(root: Path = Path("/")) -> bool:
    """On Raspberry Pi OS the service's MemoryMax does nothing until the kernel is told to count memory."""
    controllers = root / "sys/fs/cgroup/cgroup.controllers"
    is_pi = (root / "boot/firmware/cmdline.txt").exists()
    return is_pi and controllers.exists() and "memory" not in controllers.read_text().split()


def is_running(program: str) -> bool:
    for name in Path("/proc").glob("[0-9]*/comm"):
        with suppress(OSError):
            if name.read_text().strip() == program:
                return True
    return False
