"""What the server sets on a node from afar."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The server's orders. The defaults serve a node that has had none yet, and new nodes on the server."""

    name: str = ""
    node: int | None = None
    plot: int | None = None
    active: bool = True
    latitude: float | None = None
    longitude: float | None = None
    time_zone: str = "UTC"
    sim_number: str = ""
    calling_code: str = ""
    # For replies to keywords while offline
    sender: str = ""
    plot_code: str = ""
    help_phone: str = ""
    capture_minutes: int = 60
    data_saver: bool = False
    spool_megabytes: int = 2000
    heartbeat_seconds: int = 300
    fallback_minutes: int = 120


# A node drops pictures rather than leave less than this on its card, and counts as full at twice as much.
KEEP_FREE_MEGABYTES = 200
# A Pi 4 slows itself down from here on.
TOO_HOT_CELSIUS = 80
# What a node asks its camera for. The mounting distances in the manual assume it.
PICTURE_WIDTH, PICTURE_HEIGHT = 1920, 1080
