"""Analysed photos with chosen findings, and the outbreaks that they lead to."""

import hashlib
import io
import uuid
from datetime import timedelta

from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from alerts.farmers.consent import add_farmer
from alerts.models.messages import Kind, Message, State
from alerts.models.outbreaks import Outbreak
from alerts.models.policy import AlertPolicy
from detection.models import Analysis, Photo
from detection.totals import recount
from farm.changes import mark_changed
from tests.support.world import logged_in, run_jobs

PHONE = "+84912345678"


def finding(plot, scene, days_ago=0, *, node=None, condition="leaf_blast", strength=0.9, pixels=False):
    """A photo as analysis leaves it. Scenes are named by any word; no `condition` means nothing seen."""
    taken_at = timezone.now() - timedelta(days=days_ago)
    conditions = [condition] if condition else []
    verdict = "suspected" if condition else "clear"
    photo = Photo.objects.create(
        cooperative=plot.cooperative,
        uuid=uuid.uuid4(),
        source=Photo.Source.NODE if node else Photo.Source.UPLOAD,
        plot=plot,
        node=node,
        taken_at=taken_at,
        day=plot.cooperative.day_of(taken_at),
        sha256=uuid.uuid4().hex * 2,
        scene=hashlib.sha256(scene.encode()).hexdigest()[:16],
        width=200,
        height=150,
        status=Photo.Status.ANALYSED,
        due_at=None,
        **Photo.answer_columns(verdict, conditions),
    )
    if pixels:
        Image.new("RGB", (200, 150), (40, 120, 50)).save(jpeg := io.BytesIO(), "JPEG")
        photo.image.save(f"photos/{photo.uuid}.jpg", ContentFile(jpeg.getvalue()))
    Analysis.objects.create(
        cooperative=plot.cooperative,
        photo=photo,
        verdict=verdict,
        conditions=conditions,
        boxes=[{"condition": name, "confidence": 0.9, "box": [50, 50, 150, 120]} for name in conditions],
        evidence={name: {"strength": strength, "lesions": 1} for name in conditions},
    )
    recount([photo])
    mark_changed(plot.cooperative, [plot.pk])
    return photo


def assess():
    run_jobs("messages.assess")


def break_out(plot, **options):
    finding(plot, "first", 1, **options)
    finding(plot, "second", 0, **options)
    assess()
    return Outbreak.objects.filter(plot=plot, closed_at=None).latest("pk")


def farmer_of(plot, phone=PHONE, language="en", **fields):
    return add_farmer(plot.cooperative, name="Lan", phone=phone, language=language, plots=[plot], **fields)


def set_policy(cooperative, **fields):
    AlertPolicy.objects.update_or_create(cooperative=cooperative, defaults=fields)


def texts(phone=PHONE):
    """What has been queued for a phone and not cancelled, oldest first."""
    messages = Message.objects.filter(kind=Kind.SMS, address=phone).exclude(state=State.CANCELLED)
    return list(messages.order_by("pk").values_list("body", flat=True))


def page_of(name, cooperative, *arguments):
    return reverse(f"outbreaks:{name}", args=[cooperative.slug, *arguments])


def decide(member, outbreak, decision, note=""):
    url = page_of("decide", member.cooperative, outbreak.pk)
    response = logged_in(member).post(url, {"decision": decision, "note": note}, follow=True)
    outbreak.refresh_from_db()
    return response


def timeline(outbreak):
    return list(outbreak.events.values_list("kind", flat=True))
