"""Resident memory of `paddynode run` over many 1920×1080 frames, each analysed, spooled and uploaded.

The server is a stand-in that accepts everything, since only the node is measured.
"""

import argparse
import io
import json
import math
import statistics
import tempfile
import threading
import time
from dataclasses import asdict
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

from paddynode.simulation import SimulatedNode
from paddyrules.protocol.settings import Settings
from paddyvision.detector import Detector
from paddyvision.sketches import DRAWN, sketch

AHEAD = 150


class StandIn(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    model = {"sha256": Detector().checksum, "class_map": None}
    photos: set[str] = set()

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if "/photos/" in self.path:
            self.photos.add(self.path)
        settings, now = asdict(Settings(plot=1, heartbeat_seconds=5)), datetime.now(UTC).isoformat()
        orders = {"time": now, "settings": settings, "model": self.model, "duty": None}
        body = json.dumps(None if self.path.endswith("lease") else orders).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, format: str, *args: object) -> None:
        pass


def frame(condition: str | None, seed: int) -> bytes:
    jpeg = io.BytesIO()
    sketch(condition, seed).resize((1920, 1080)).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=2000)
    count = parser.parse_args().frames
    frames = [frame(condition, seed) for condition in (None, *DRAWN) for seed in range(2)]
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url, samples, fed = f"http://127.0.0.1:{server.server_port}", [], 0
    with tempfile.TemporaryDirectory() as folder, SimulatedNode(Path(folder), url, "token") as node:
        process = psutil.Process(node.start().process.pid)
        while (done := len(StandIn.photos)) < count:
            if node.process.poll() is not None:
                raise SystemExit(node.log.read_text())
            while fed < min(count, done + AHEAD):
                # Bytes after the end of a JPEG make each frame a new one.
                node.feed(frames[fed % len(frames)] + str(fed).encode())
                fed += 1
            samples.append((done, process.memory_info().rss / 1e6))
            time.sleep(0.2)
        peak = int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    running = [mb for done, mb in samples if done] or [samples[-1][1]]

    def median(start: float, end: float) -> float:
        """Of a part of the samples, since a short run uploads all its frames between two of them."""
        part = running[int(start * len(running)) : math.ceil(end * len(running))]
        return round(statistics.median(part), 1)

    early, late = median(0.1, 0.3), median(0.8, 1)
    figures = {"frames": count, "peak_mb": round(peak, 1), "early_mb": early, "late_mb": late}
    print(json.dumps(figures | {"late_to_early": round(late / early, 3)}))


if __name__ == "__main__":
    main()
