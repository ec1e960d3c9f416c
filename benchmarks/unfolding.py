"""Small files that unfold: the peak memory and time of reading or refusing each, in a fresh process."""

import io
import json
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from PIL import Image

MEGABYTES, SECONDS = 400, 20


def zipped(members: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def empty_cells() -> bytes:
    import openpyxl

    openpyxl.Workbook().save(file := io.BytesIO())
    with zipfile.ZipFile(file) as book:
        members = {name: book.read(name) for name in book.namelist()}
    start = b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData><row>'
    sheet = start + b"<c/>" * 20_000_000 + b"</row></sheetData></worksheet>"
    return zipped(members | {"xl/worksheets/sheet1.xml": sheet})


def picture(mode: str, size: tuple[int, int], kind: str, **options: Any) -> bytes:
    if kind == "HEIF":
        import pillow_heif

        pillow_heif.register_heif_opener()
    Image.new(mode, size, "green").save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def many_tags() -> bytes:
    """Each of its EXIF tags claims the whole block."""
    tags = b"".join(struct.pack("<HHII", 1000 + n, 7, 500_000, 8) for n in range(5000))
    block = (b"II*\0" + struct.pack("<IH", 8, 5000) + tags).ljust(520_000, b"\0")
    parts = [b"Exif\0\0" + block[start : start + 65_000] for start in range(0, len(block), 65_000)]
    jpeg = picture("RGB", (64, 64), "JPEG")
    return jpeg[:2] + b"".join(b"\xff\xe1" + struct.pack(">H", len(p) + 2) + p for p in parts) + jpeg[2:]


def empty_nodes() -> bytes:
    graph = b"\x0a\x00" * 15_000_000
    length = bytes(len(graph) >> shift & 127 | (128 if shift < 21 else 0) for shift in (0, 7, 14, 21))
    return b"\x3a" + length + graph


FILES: dict[str, Callable[[], bytes]] = {
    "empty-cells.xlsx": empty_cells,
    "empty-tags.kmz": lambda: zipped({"doc.kml": b"<kml>" + b"<a/>" * 14_000_000 + b"</kml>"}),
    "empty-features.geojson": lambda: b'{"type":"x","features":[' + b"{}," * 10_000_000 + b"{}]}",
    "nested.geojson": lambda: b"[" * 100_000,
    "empty-nodes.onnx": empty_nodes,
    "many-tags.jpg": many_tags,
    "49mp.webp": lambda: picture("RGB", (7000, 7000), "WEBP", method=0),
    "24mp.webp": lambda: picture("RGB", (6000, 4000), "WEBP", method=0),
    "49mp.png": lambda: picture("RGBA", (7000, 7000), "PNG", compress_level=1),
    "thin-20mp.png": lambda: picture("RGB", (2, 10_000_000), "PNG", compress_level=1),
    "thin.png": lambda: picture("RGB", (1, 45_000_000), "PNG", compress_level=1),
    "wide.png": lambda: picture("RGBA", (45_000_000, 1), "PNG", compress_level=1),
    "50mp-progressive.jpg": lambda: picture("RGB", (8160, 6120), "JPEG", progressive=True),
    "108mp-progressive-cmyk.jpg": lambda: picture("CMYK", (12_000, 9000), "JPEG", progressive=True),
    "108mp-cmyk.jpg": lambda: picture("CMYK", (12_000, 9000), "JPEG"),
    "48mp.heic": lambda: picture(
        "RGB", (8064, 6048), "HEIF", enc_params={"preset": "ultrafast"}, tile_size=512
    ),
}


def read(path: Path) -> dict[str, Any]:
    import django
    from django.conf import settings

    settings.configure()
    django.setup()
    from farm.imports.plotfiles.readers import read_file
    from farm.imports.tables.grid import read_sheets
    from paddyvision import bounded, decoding, modelfile, vetting

    started, answer = time.monotonic(), "read"
    try:
        with path.open("rb") as file:
            if path.suffix == ".onnx":
                vetting.vet(path)
            elif path.suffix in decoding.SUFFIXES:
                decoding.inspect(path)
                decoding.decode(path, 1280)
            else:
                (read_sheets if path.suffix == ".xlsx" else read_file)(file, path.name)
    except (ValueError, decoding.PhotoError, modelfile.ModelError) as error:
        answer = str(error)
    seconds = round(time.monotonic() - started, 1)
    for reader in bounded._pool.idle:  # a child's peak is known only once it has ended
        reader.end()
    caller, child = (
        resource.getrusage(who).ru_maxrss // 1024 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return {"file": path.name, "seconds": seconds, "caller_mb": caller, "reader_mb": child, "answer": answer}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(FILES)))
@click.option("--step", nargs=2, hidden=True)
def main(names: tuple[str, ...], step: tuple[str, str] | None) -> None:
    if step:
        path = Path(step[1])
        print(json.dumps(read(path) if step[0] == "read" else path.write_bytes(FILES[path.name]())))
        return
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names or FILES:
            for what in ("write", "read"):
                command = [sys.executable, "-m", "benchmarks.unfolding", "--step", what, f"{folder}/{name}"]
                output = subprocess.check_output(command)
            rows.append(json.loads(output))
            print(*rows[-1].values(), sep="\t", file=sys.stderr)
    peaks = {key: max(row[key] for row in rows) for key in ("seconds", "caller_mb", "reader_mb")}
    print(json.dumps({"files": len(rows), **peaks}))
    sys.exit(peaks["seconds"] > SECONDS or max(peaks["caller_mb"], peaks["reader_mb"]) > MEGABYTES)


if __name__ == "__main__":
    main()
