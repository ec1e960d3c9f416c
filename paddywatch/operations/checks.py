"""The site's health as the database tells it. The health page and `doctor` both show these."""

from collections.abc import Iterator

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from alerts.routes import health
from alerts.routes.health import Finding
from detection.intake import disk
from farm.access import across_cooperatives
from farm.background import clock
from farm.models.site import Site
from paddywatch.operations import backlogs, pulses


def _processes() -> Iterator[Finding]:
    ages = pulses.ages()
    parts = {"photos": _("Analysis worker"), "messages": _("Message worker"), "scheduler": _("Scheduler")}
    for part, subject in parts.items():
        if part in ages and ages[part] < pulses.PATIENCE:
            yield Finding(subject, "good", _("Running."))
        else:
            advice = _("Not running. Start “paddywatch serve”, or “paddywatch run %(part)s”.")
            yield Finding(subject, "bad", advice % {"part": part})


@across_cooperatives("the operator looks after all")
def _queues() -> list[Finding]:
    findings = []
    for subject, backlog in (
        (_("Photo queue"), backlogs.photos()),
        (_("Message queue"), backlogs.messages()),
    ):
        detail = _("The oldest has waited %(seconds)d s.") if backlog.size else _("Nothing is waiting.")
        detail %= {"seconds": backlog.age.total_seconds()}
        findings.append(Finding(subject, "bad" if backlog.stuck else "good", detail))
    return findings


def _disk() -> Finding:
    free = {"size": filesizeformat(disk.free_bytes())}
    if disk.full():
        detail = _("%(size)s free, so nothing can be saved and no message is sent. Add space now.")
        return Finding(_("Disk"), "bad", detail % free)
    if disk.nearly_full():
        detail = _("%(size)s free, so photos are refused. Add space, or keep photo files for fewer days.")
        return Finding(_("Disk"), "bad", detail % free)
    return Finding(_("Disk"), "good", _("%(size)s free.") % free)


def _clock() -> Finding:
    seen = clock.read()
    if not seen.in_doubt:
        return Finding(_("Clock"), "good", _("It has not jumped."))
    detail = _(
        "It says %(now)s, but %(expected)s was expected. Nothing is deleted, closed or expired meanwhile. "
        "Set it right, or run “paddywatch clock confirm” if it is."
    )
    times = {name: f"{localtime(getattr(seen, name)):%Y-%m-%d %H:%M %Z}" for name in ("now", "expected")}
    return Finding(_("Clock"), "bad", detail % times)


def _providers() -> Iterator[Finding]:
    if Site.current().sending_paused:
        yield Finding(_("Sending"), "bad", _("Paused. No message leaves until the operator resumes it."))
    yield from health.of_the_site()


def _address() -> Finding:
    if settings.BEHIND_PROXY:
        return Finding(_("Address"), "good", settings.PUBLIC_URL)
    detail = _(
        "%(url)s is not HTTPS, which cameras, phones and providers' reports need outside this machine."
    )
    return Finding(_("Address"), "warning", detail % {"url": settings.PUBLIC_URL})


def findings() -> list[Finding]:
    return [*_processes(), *_queues(), _disk(), _clock(), *_providers(), _address()]
