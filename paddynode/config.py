"""What an installer sets on the Pi."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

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
