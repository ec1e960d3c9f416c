"""Photos for tests: files, uploads, and analysed photos whose result the test chooses."""

import hashlib
import io
import itertools
import random
from uuid import uuid4

import requests
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone
from PIL import Image

from detection.analysis.recording import record
from detection.intake.ingest import store_photo
from detection.models import Photo
from detection.models.photos import SPOT_CHECKED_BELOW
from farm.access import working_for
from paddyrules.verdicts import Verdict
from paddyvision.labels import CONDITIONS, FINDINGS
from paddyvision.results import Box, Result

_serial = itertools.count()


def picture(format="JPEG", size=(320, 240), **options):
    """A file with other bytes at each call, and never one of those that are picked for a spot check."""
    image = Image.frombytes("L", (16, 12), random.Random(next(_serial)).randbytes(192)).resize(size)
    file = io.BytesIO()
    greens = Image.merge("RGB", [image, Image.new("L", size, 150), Image.new("L", size, 40)])
    greens.save(file, format, **options)
    if hashlib.sha256(file.getvalue()).hexdigest() < SPOT_CHECKED_BELOW:
        return picture(format, size, **options)
    return file.getvalue()


def result(finding, score=0.9, size=(320, 240)):
    """`finding` is a condition, a list of them, or a verdict. A `score` under 0.5 makes a near miss."""
    findings = [finding] if isinstance(finding, str) else finding
    conditions = tuple(name for name in findings if name in CONDITIONS)
    return Result(
        verdict=Verdict.SUSPECTED if conditions else Verdict(finding),
        conditions=conditions,
        boxes=tuple(Box(name, score, (40.0, 60.0, 120.0, 180.0)) for name in conditions),
        scores={name: score if name in findings else score * (score < 0.5) for name in FINDINGS},
        thresholds=dict.fromkeys(FINDINGS, 0.5),
        size=size,
        scene=random.Random(next(_serial)).randbytes(8).hex(),
        reason="dark" if finding == "unusable" else None,
    )


def pending_photo(plot, data=None, taken_at=None, node=None, **fields):
    with working_for(plot.cooperative):
        return store_photo(
            cooperative=plot.cooperative,
            uuid=uuid4(),
            data=data or picture(),
            taken_at=taken_at or timezone.now(),
            source=Photo.Source.NODE if node else Photo.Source.UPLOAD,
            plot=plot,
            node=node,
            **fields,
        )[0]


def add_photo(plot, finding="clear", score=0.9, **fields):
    """Stored and recorded as a worker would, without running a model."""
    photo = pending_photo(plot, **fields)
    with working_for(plot.cooperative):
        record(plot.cooperative, "0" * 64, [(photo, result(finding, score))])
        return Photo.objects.for_display().get(pk=photo.pk)


def put_photo(client, node, data, taken_at=None, uuid=None, **fields):
    """Through Django's test client."""
    form = {"image": SimpleUploadedFile("a.jpg", data), "taken_at": taken_at or timezone.now(), **fields}
    return client.put(
        f"/api/v1/photos/{uuid or uuid4()}",
        encode_multipart(BOUNDARY, form),
        MULTIPART_CONTENT,
        headers={"Authorization": f"Bearer {node.token}"},
    )


def send_photo(site, node, data, taken_at=None, uuid=None):
    """To a running site."""
    return requests.put(
        f"{site.url}/api/v1/photos/{uuid or uuid4()}",
        files={"image": data},
        data={"taken_at": (taken_at or timezone.now()).isoformat()},
        headers={"Authorization": f"Bearer {node.token}"},
        timeout=60,
    )
