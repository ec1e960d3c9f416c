"""Where pictures come from: a USB camera, a Pi camera, or a folder that something else fills."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from paddyrules.protocol.faults import Fault
from paddyrules.protocol.settings import PICTURE_HEIGHT, PICTURE_WIDTH
from paddyvision.decoding import SUFFIXES

# A camera's first frames are too dark or too bright, until its exposure and white balance settle.
SETTLING_FRAMES, SETTLING_MS = 30, 3000
CAPTURE_SECONDS = 60
FORMS = "usb, usb:DEVICE, pi or folder:PATH"


class CameraError(Exception):
    pass


@dataclass(frozen=True)
class Camera:
    """Each shot is a process of its own, so a hung driver costs one frame and leaks nothing."""

    command: tuple[str, ...]
    package: str
    no_picture: Fault

    def capture(self) -> bytes:
        if not shutil.which(self.command[0]):
            raise CameraError(Fault.NO_CAMERA_PROGRAM.detailed(f"sudo apt install {self.package}"))
        with tempfile.TemporaryDirectory() as folder:
            shot = Path(folder, "shot.jpg")
            try:
                done = subprocess.run(
                    [*self.command, shot], capture_output=True, timeout=CAPTURE_SECONDS, errors="replace"
                )
            except subprocess.TimeoutExpired as error:
                raise CameraError(self.no_picture.detailed(f"none in {CAPTURE_SECONDS} s")) from error
            # fswebcam exits with 0 even when it finds no camera.
            if done.returncode or not shot.exists() or not shot.stat().st_size:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise CameraError(self.no_picture.detailed(cause))
            return shot.read_bytes()


class Folder:
    """Pictures put here are moved into the spool, dated by their modification time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen: dict[Path, tuple[int, int]] = {}

    def finished_files(self) -> list[Path]:
        """The pictures that have not changed since the last look, newest first."""
        if not self.path.is_dir():
            raise CameraError(Fault.NO_FOLDER.detailed(self.path))
        before, self._seen = self._seen, {}
        for file in self.path.iterdir():
            if file.suffix.lower() in SUFFIXES and not file.name.startswith(".") and file.is_file():
                status = file.stat()
                self._seen[file] = (status.st_mtime_ns, status.st_size)
        finished = [file for file, state in self._seen.items() if state[1] and before.get(file) == state]
        return sorted(finished, key=self._seen.__getitem__, reverse=True)


def size_fault(size: tuple[int, int]) -> str:
    """fswebcam takes a lower resolution, without a word, when the camera lacks the one asked for."""
    return Fault.SMALL_PICTURE.detailed(f"{size[0]}×{size[1]}") if max(size) < PICTURE_WIDTH else ""


def open_camera(spec: str) -> Camera | Folder:
    frame: tuple[str, ...]
    kind, _, place = spec.partition(":")
    if kind == "folder" and place:
        return Folder(Path(place))
    if kind == "usb":
        frame = (
            "-r",
            f"{PICTURE_WIDTH}x{PICTURE_HEIGHT}",
            "-S",
            str(SETTLING_FRAMES),
            "--no-banner",
            "--jpeg",
            "85",
        )
        return Camera(("fswebcam", "-d", place or "/dev/video0", *frame), "fswebcam", Fault.NO_USB_PICTURE)
    if spec == "pi":
        frame = ("--width", str(PICTURE_WIDTH), "--height", str(PICTURE_HEIGHT), "--quality", "85")
        command = ("rpicam-still", "--nopreview", "--timeout", str(SETTLING_MS), *frame, "--output")
        return Camera(command, "rpicam-apps-lite", Fault.NO_PI_PICTURE)
    raise CameraError(f"The camera must be {FORMS}, not {spec!r}.")
