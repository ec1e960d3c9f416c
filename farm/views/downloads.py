"""Files that are sent while they are written, so that a download starts at once however large it is."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from django.http import StreamingHttpResponse
from django.utils import translation
from django.utils.http import content_disposition_header

from farm.access import MemberRequest, working_for

PIECE_BYTES = 32_000
TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".geojson": "application/geo+json",
    ".kml": "application/vnd.google-earth.kml+xml",
    ".pdf": "application/pdf",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}
_SIGNATURES = {".pdf": b"%PDF-", ".xlsx": b"PK\x03\x04"}


def download(request: MemberRequest, name: str, pieces: Iterable[bytes]) -> StreamingHttpResponse:
    """The pieces are made after the view has returned, for its cooperative and in its language.

    If that fails, the answer breaks off, which browsers and scripts report as a failed download.
    """
    language, joined = translation.get_language(), _joined(pieces)

    def next_piece() -> bytes:
        with working_for(request.cooperative), translation.override(language):
            return next(joined, b"")

    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(iter(next_piece, b""), TYPES[PurePath(name).suffix], headers=headers)


def document(request: MemberRequest, name: str, write: Callable[[], bytes]) -> StreamingHttpResponse:
    """For a format that can only be written whole. The bytes with which all such files begin go ahead."""

    def pieces() -> Iterator[bytes]:
        yield (signature := _SIGNATURES[PurePath(name).suffix])
        yield write().removeprefix(signature)

    return download(request, name, pieces())


def _joined(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The first goes alone. After it, a write to the socket for every row would cost more than the rows."""
    waiting, wanted = bytearray(), 1
    for piece in pieces:
        waiting += piece
        if len(waiting) >= wanted:
            yield bytes(waiting)
            waiting, wanted = bytearray(), PIECE_BYTES
    yield bytes(waiting)
