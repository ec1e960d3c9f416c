"""What the server sets on a node from afar."""

from dataclasses import dataclass, fields
from typing import Any, Self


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

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Names that this version does not know are left out, so the server can be upgraded first."""
        return cls(**{each.name: data[each.name] for each in fields(cls) if each.name in data})
