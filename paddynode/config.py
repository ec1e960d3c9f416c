"""What an installer sets on the Pi, and what the server sets from afar."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from paddynode.disk import write_durably

FILE_NAME = "config.json"


class NotEnrolled(Exception):
    pass


@dataclass
class Config:
    server: str
    token: str = field(repr=False)
    camera: str = "usb"
    modem: str = ""
    pin: str = field(default="", repr=False)
    baud: int = 115200
    ca_file: str = ""

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        try:
            return cls(**json.loads(path.read_text()))
        except FileNotFoundError:
            raise NotEnrolled(
                f"This node is not enrolled: there is no {path}. Run `paddynode enrol`."
            ) from None
        except (ValueError, TypeError) as error:
            raise NotEnrolled(f"{path} is damaged ({error}). Delete it and run `paddynode enrol`.") from error

    def save(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_durably(folder / FILE_NAME, [json.dumps(asdict(self), indent=2).encode()])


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
