"""The part of the app that is the same for everyone, which a phone keeps to work offline."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any, cast

from django.conf import settings
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils import translation
from django_stubs_ext import StrOrPromise

from dashboard.guide.entries import entries
from dashboard.scout.wording import FINDINGS, GRADE_WORDS, WORDS
from paddyrules.catalogue import CATALOGUE
from paddyrules.catalogue.entries import GRADES
from paddyrules.languages import LANGUAGES
from surveys.models import Stage

STATIC = Path(__file__).parents[1] / "static"
STYLES = [
    "vendor/bootstrap-5.3.9/bootstrap.min.css",
    "tokens.css",
    "site.css",
    "components.css",
    "guide/guide.css",
    "scout/scout.css",
]
LIBRARIES = [
    "vendor/exifreader-4.54.0/exif-reader.js",
    "vendor/idb-8.0.4/index.js",
    "vendor/onnxruntime-web-1.31.1/ort.wasm.bundle.min.mjs",
]
# Kept gzipped, at a quarter of its size, and unpacked by the phone. The page fetches it, to show progress.
# Named .gz, some servers would have the browser unpack it on the way, which spoils the checksum.
RUNTIME = "vendor/onnxruntime-web-1.31.1/ort-wasm-simd-threaded.wasm.gzip"


def page(language: str) -> str:
    app = reverse("scout:app")
    with translation.override(language):
        names = {f"name_{condition}": entry.name for condition, entry in entries().items()}
        setup = {
            "words": WORDS | names,
            "colours": {key: entry.colour for key, entry in CATALOGUE.items()},
            "runtime": _runtime(),
            "urls": {
                "login": reverse("farm:login", query={"next": app}),
                "logout": reverse("farm:logout"),
                "inference": reverse("scout:inference"),
                "serviceWorker": reverse("scout:service-worker"),
            },
        }
        context = {
            "page": setup,
            "entries": entries().values(),
            "styles": STYLES,
            "stages": Stage.choices,
            "findings": FINDINGS,
            "grades": _grades(),
        }
        return render_to_string("scout/app.html", context)


def _grades() -> dict[int, list[tuple[str, str, StrOrPromise]]]:
    return {
        grade: [
            (scale, f"guide/grades/{scale}-{grade}.svg", words[place]) for scale, words in GRADE_WORDS.items()
        ]
        for place, grade in enumerate(GRADES)
    }


def offline_urls() -> list[str]:
    app = reverse("scout:app")
    pages = [app, *(f"{app}?lang={language}" for language in LANGUAGES)]
    return [*pages, reverse("scout:manifest"), reverse("scout:inference"), *map(static, _static_files())]


@cache
def release() -> str:
    """A checksum of everything in `offline_urls`."""
    digest = hashlib.sha256("".join(map(page, LANGUAGES)).encode())
    for name in _static_files():
        digest.update(_read(name))
    return digest.hexdigest()[:16]


@cache
def _static_files() -> list[str]:
    own = [path for folder in ("scout", "guide") for path in (STATIC / folder).rglob("*") if path.is_file()]
    fonts = re.findall(r'url\("(.*?)"\)', _read("tokens.css").decode())
    return sorted(
        {"icon.svg", *STYLES, *fonts, *LIBRARIES, *(path.relative_to(STATIC).as_posix() for path in own)}
    )


@cache
def _runtime() -> dict[str, Any]:
    data = _read(RUNTIME)
    # A phone keeps it under this address, which must not change with the other static files.
    return {
        "url": f"{settings.STATIC_URL}{RUNTIME}",
        "size": len(data),
        "sha256": hashlib.sha256(data).hexdigest(),
    }


def _read(name: str) -> bytes:
    return Path(cast(str, finders.find(name))).read_bytes()
