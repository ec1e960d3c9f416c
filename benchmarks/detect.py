"""1920x1080 JPEGs a second on one core, from file to verdict, beside two peers in Ultralytics:
YOLO26n as ONNX at 384x640, which is its fastest, and YOLOv8n at 640 px in PyTorch.

Ultralytics is AGPL and no dependency of ours. It is installed under build/, for this comparison only.
Its network has random weights, which cost the same time as trained ones and leave it no boxes to sort.
"""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import click
import numpy as np
import onnxruntime
from PIL import Image

from benchmarks import lacking
from paddyvision.datasets import photos_under
from paddyvision.decoding import decode
from paddyvision.detector import SHIPPED_MODEL, Detector
from paddyvision.sketches import DRAWN, sketch

PEER = "ultralytics==8.4.190"
ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
SIZE = (1920, 1080)
PEER_SIZE = (384, 640)


def write_photos(folder: Path, count: int) -> list[Path]:
    """Real photos if they are here, else drawings. Sensor noise makes the enlargements slow to decode."""
    real = photos_under(DATA / "canopy" / "val")[::11] if (DATA / "canopy").exists() else []
    chance = np.random.default_rng(0)
    for number in range(count):
        small = decode(real[number % len(real)], 1920).image if real else sketch(DRAWN[number % 4], number)
        pixels = np.asarray(small.resize(SIZE)) + chance.integers(-5, 6, (SIZE[1], SIZE[0], 1), np.int16)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"{number}.jpg", quality=85)
    return photos_under(folder)


def peak_megabytes(folder: Path) -> float:
    """Call it before PyTorch has swollen this process, whose size a child inherits."""
    command = [sys.executable, "-m", "paddywatch", "detect", folder]
    _pid, status, used = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise click.ClickException("`paddywatch detect` failed.")
    return used.ru_maxrss / 1024


def install_peer(folder: Path) -> None:
    command = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder, PEER]
    if not (folder / "ultralytics").exists() and subprocess.call(command):
        raise click.ClickException(f"This benchmark cannot run: pip could not fetch {PEER}.")


def load_peers(folder: Path, scratch: Path) -> dict[str, Callable[[Path], object]]:
    sys.path.append(str(folder))
    os.environ.update(
        YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false", YOLO_CONFIG_DIR=str(scratch)
    )
    try:
        import cv2
        import torch
        from ultralytics import YOLO
    except ModuleNotFoundError as error:
        raise click.ClickException(f"The peer needs {error.name}: make install-train") from error
    with contextlib.chdir(scratch):
        exported = scratch / YOLO("yolo26n.yaml").export(format="onnx", imgsz=PEER_SIZE, simplify=False)
    models = {"yolov8n": (YOLO("yolov8n.yaml"), 640), "yolo26n": (YOLO(exported, task="detect"), PEER_SIZE)}
    peers = {
        name: partial(model.predict, imgsz=size, device="cpu", verbose=False)
        for name, (model, size) in models.items()
    }
    # Left to itself, its runtime starts a spinning thread for each core, all of them on our one.
    one_thread, session = onnxruntime.SessionOptions(), onnxruntime.InferenceSession
    one_thread.intra_op_num_threads = 1
    with mock.patch("onnxruntime.InferenceSession", lambda path, *_, **__: session(path, one_thread)):
        for peer in peers.values():
            peer(np.zeros((64, 64, 3), np.uint8))  # loads the model, and sets its own thread count
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    return peers


@click.command()
@click.option("--photos", default=20)
@click.option("--rounds", default=4)
@click.option("--peer", type=click.Path(path_type=Path), default=ROOT / "build" / "peer")
def main(photos: int, rounds: int, peer: Path) -> None:
    lacking.say(*lacking.TRAINING)
    lacking.mention("Drawings stand in for photos", *lacking.data("canopy"))
    install_peer(peer)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as name:
        files = write_photos(Path(name), photos)
        memory = peak_megabytes(Path(name))
        detector = Detector(threads=1)
        readers = {"paddywatch": detector.detect, "both_models": detector.with_second_opinion().detect}
        readers |= load_peers(peer, Path(name))
        seconds: dict[str, list[float]] = {reader: [] for reader in (*readers, "tiled")}
        for _ in range(rounds):  # in turns, so that a busy moment slows both
            for reader, read in readers.items():
                seconds[reader] += [timed(read, file) for file in files]
        seconds["tiled"] = [timed(lambda path: detector.detect(path, tiled=True), file) for file in files[:5]]
    rates = {reader: 1 / statistics.median(times) for reader, times in seconds.items()}
    figures = {
        **{f"{reader}_per_second": round(rate, 1) for reader, rate in rates.items()},
        "ratio": round(rates["paddywatch"] / max(rates["yolov8n"], rates["yolo26n"]), 2),
        "model_megabytes": round(SHIPPED_MODEL.stat().st_size / 1e6, 1),
        "detect_peak_megabytes": round(memory),
    }
    print(json.dumps(figures))


def timed(read: Callable[[Path], object], file: Path) -> float:
    """Processor time, so that other programs on the core do not count."""
    start = time.process_time()
    read(file)
    return time.process_time() - start


if __name__ == "__main__":
    main()
