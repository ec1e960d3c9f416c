"""Analysed photos with chosen findings, and the outbreaks that they lead to."""

from dataclasses import replace
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from alerts.models.messages import Kind, Message, State
from alerts.models.outbreaks import Outbreak
from alerts.models.policy import AlertPolicy
from detection.analysis.recording import record
from detection.models import Photo
from farm.access import working_for
from tests.support.outbox import PHONE, make_farmer
from tests.support.photos import pending_photo, result
from tests.support.sightings import fingerprint
from tests.support.world import logged_in, run_jobs


def finding(plot, scene, days_ago=0, *, node=None, condition="leaf_blast", strength=0.9):
    """An analysed photo. Scenes are named by any word; no `condition` means nothing seen."""
    photo = pending_photo(plot, taken_at=timezone.now() - timedelta(days=days_ago), node=node)
    answer = replace(result(condition or "clear", 0.5 + strength / 2), scene=fingerprint(scene))
    with working_for(plot.cooperative):
        record(plot.cooperative, "0" * 64, [(photo, answer)])
        return Photo.objects.get(pk=photo.pk)


def assess():
    run_jobs("messages.assess")


def break_out(plot, **options):
    finding(plot, "first", 1, **options)
    finding(plot, "second", 0, **options)
    assess()
    return Outbreak.objects.filter(plot=plot, closed_at=None).latest("pk")


def farmer_of(plot, phone=PHONE, language="en", **fields):
    return make_farmer(plot, phone=phone, language=language, **fields)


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
