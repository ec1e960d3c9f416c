"""Analysed photos with chosen findings, and the outbreaks that they lead to."""

from dataclasses import replace
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone
from django.utils.datastructures import MultiValueDict

from alerts.models.messages import Kind, Message, Reason, State
from alerts.models.outbreaks import Outbreak
from alerts.models.policy import AlertPolicy
from alerts.models.sendings import Repeat, Sending
from alerts.outbreaks import deciding
from alerts.sending.drafts import dispatch
from detection.analysis.recording import record
from detection.models import Analysis, Photo
from farm.access import working_for
from tests.support.outbox import PHONE, make_farmer
from tests.support.photos import pending_photo, result
from tests.support.sightings import fingerprint
from tests.support.world import logged_in, run_jobs


def finding(
    plot, scene, days_ago=0, *, node=None, condition="leaf_blast", strength=0.9, second_opinion=False
):
    """An analysed photo. Scenes are named by any word; no `condition` means nothing seen."""
    photo = pending_photo(plot, taken_at=timezone.now() - timedelta(days=days_ago), node=node)
    answer = replace(result(condition or "clear", 0.5 + strength / 2), scene=fingerprint(scene))
    with working_for(plot.cooperative):
        record(plot.cooperative, "0" * 64, [(photo, answer)])
        Analysis.objects.filter(photo=photo).update(second_opinion=second_opinion)
        return Photo.objects.get(pk=photo.pk)


def assess():
    run_jobs("messages.assess")


def break_out(plot, **options):
    finding(plot, "first", 1, **options)
    finding(plot, "second", 0, **options)
    assess()
    return Outbreak.objects.filter(plot=plot, closed_at=None).latest("pk")


def warned(outbreak):
    """As if a manager had decided to warn, half a minute ago."""
    dispatch(deciding.warn([outbreak], None))
    assess()
    outbreak.refresh_from_db()
    return outbreak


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


def go_ahead(client, response):
    """Presses Send, if the response is the preview."""
    if response.context and "seen" in response.context:
        answers = MultiValueDict()
        for name, value in [*response.context["answers"], ("previewed", response.context["seen"])]:
            answers.appendlist(name, value)
        return client.post(response.context["url"], dict(answers.lists()), follow=True)
    return response


def end_countdown():
    now = timezone.now()
    Sending.objects.filter(goes_at__gt=now).update(goes_at=now)
    Message.objects.filter(reason=Reason.COUNTDOWN, state=State.QUEUED).update(due_at=now)
    Repeat.objects.exclude(due_at=None).update(due_at=now)


def decide(member, outbreak, decision, note="", *, countdown=False, **answers):
    """Through the preview, and unless `countdown` through the wait that follows it."""
    client, url = logged_in(member), page_of("decide", member.cooperative, outbreak.pk)
    response = go_ahead(
        client, client.post(url, {"decision": decision, "note": note, **answers}, follow=True)
    )
    if not countdown:
        end_countdown()
    outbreak.refresh_from_db()
    return response


def undo(member, outbreak, *, countdown=False):
    """Presses the Undo on the outbreak's page."""
    client = logged_in(member)
    decision = client.get(outbreak.get_absolute_url()).context["undoable"]
    response = go_ahead(client, client.post(page_of("undo", member.cooperative, decision.pk), follow=True))
    if not countdown:
        end_countdown()
    outbreak.refresh_from_db()
    return response


def tell_at_once(cooperative):
    set_policy(cooperative, review_first=False)


def timeline(outbreak):
    return list(outbreak.events.values_list("kind", flat=True))
