"""Pages and static files made light for a slow link, with no build step and no help from a proxy."""

import gzip
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

import brotli
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.utils.cache import patch_vary_headers
from whitenoise.middleware import WhiteNoiseMiddleware

_TEXT = re.compile(r"text/|image/svg|application/(\w+\+)?json")
_VERSIONED = re.compile(r"/assets/(\w+)/(.+)")
_PACKERS = {"br": brotli.compress, "gzip": gzip.compress}


@cache
def version() -> str:
    """One checksum for all static files, since scripts and styles name each other by relative addresses."""
    found = {
        name: storage.path(name) for finder in finders.get_finders() for name, storage in finder.list([])
    }
    digest = hashlib.sha256()
    for name, path in sorted(found.items()):
        digest.update(name.encode() + Path(path).read_bytes())
    return digest.hexdigest()[:10]


class VersionedStorage(StaticFilesStorage):
    """A browser keeps these addresses for good, and so asks nothing about them on its next page."""

    def url(self, name: str | None) -> str:
        return f"/assets/{version()}/{name}"


class Assets(WhiteNoiseMiddleware):
    def __call__(self, request: HttpRequest) -> Any:
        asked = _VERSIONED.fullmatch(request.path_info)
        # Any version is answered, for a page that was opened before an upgrade.
        if not asked or not (file := self.files.get(self.static_prefix + asked[2])):
            return super().__call__(request)
        response = self.serve(file, request)
        accepted = re.findall(r"\w+", request.headers.get("Accept-Encoding", ""))
        packing = next((name for name in _PACKERS if name in accepted), None)
        if packing and response.status_code == 200 and _TEXT.match(response["Content-Type"]):
            if response.file_to_stream:
                response.file_to_stream.close()
            body = _packed(asked[2], packing)
            headers = {"Content-Encoding": packing, "Content-Length": str(len(body))}
            response = HttpResponse(body, response["Content-Type"], headers=headers)
        patch_vary_headers(response, ["Accept-Encoding"])
        if asked[1] == version():
            response["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


@cache
def _packed(name: str, packing: str) -> bytes:
    return bytes(_PACKERS[packing](Path(str(finders.find(name))).read_bytes()))


class CompressText(GZipMiddleware):
    """Pictures and archives are packed already, and a download must keep its length to show progress."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.streaming or not _TEXT.match(response.get("Content-Type", "")):
            return response
        return super().process_response(request, response)
