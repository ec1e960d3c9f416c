"""The jobs that begin on a page. Each is asked for as a browser would, and its worker's part is done here."""

from collections.abc import Iterator
from datetime import time, timedelta
from functools import partial
from typing import Any
from unittest import mock

import click
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Max, Min
from django.urls import reverse

from alerts.models.farmers import Consent, Farmer
from alerts.models.messages import Message, State
from alerts.models.sendings import Errand
from alerts.sending import errands
from alerts.sending.step import SEEN
from benchmarks.dashboard.cases import DOWNLOADS
from benchmarks.jobs import files
from benchmarks.jobs.timing import Job, Stopwatch
from dashboard.reports.tables import TABLES
from detection.analysis import queue
from detection.models import Learning, Photo, Reanalysis
from detection.registry import learning, reanalysing
from detection.review.corrections import save_review
from farm.imports import running
from farm.imports.plotfiles.writing import FORMATS
from farm.models.changes import ChangedPlot
from farm.models.imports import Import, Stage
from farm.models.land import Plot
from farm.models.people import Member
from paddyvision.sketches import sketch_jpeg
from tests.support.outbreaks import end_countdown, set_policy
from tests.support.photos import add_photo
from tests.support.urls import URLS, matches, url_of
from tests.support.world import logged_in, make_plot, run_jobs

Jobs = Iterator[tuple[str, int, Job]]  # with its name, and the size of its input
# The heaviest ways to ask. Any other download is asked for bare.
QUERIES = {
    "dashboard:report-pdf": ["start={season_ago}"],
    "dashboard:report-xlsx": ["start={season_ago}"],
    "dashboard:report-csv": [f"table={name}&start={{season_ago}}" for name in TABLES],
    "farm:export": [f"format={name}" for name in FORMATS],
}
OF_REVIEWS = "detection:export"
PROBLEMS = (None, "leaf_blast", "brown_spot", "bacterial_blight")


def imports(admin: Member, plots: int) -> Jobs:
    """Into an empty cooperative, beside the full one. Each kind is saved and revised, then all are undone."""
    if forgotten := settings.IMPORTERS.keys() - files.KINDS.keys():
        raise click.ClickException(f"benchmarks/jobs/files.py makes no file for: {', '.join(forgotten)}.")
    made = {kind: make(plots) for kind, make in files.KINDS.items()}
    for kind, file in made.items():
        yield f"import {kind}: preview", file.rows, partial(_preview, admin, kind, file)
        yield f"import {kind}: save", file.rows, partial(_save, admin, kind)
        yield f"import {kind}: save changes", file.rows, partial(_revise, admin, kind, plots)
    for kind, file in reversed(made.items()):
        yield f"import {kind}: undo changes", file.rows, partial(_undo, admin, kind)
        yield f"import {kind}: undo", file.rows, partial(_undo, admin, kind)


def _preview(admin: Member, kind: str, file: files.File, watch: Stopwatch) -> None:
    form = {"file": SimpleUploadedFile(file.name, file.content)}
    _post(admin, watch, "farm:new-import", [kind], form, running.JOB)


def _save(admin: Member, kind: str, watch: Stopwatch) -> None:
    source = Import.objects.filter(kind=kind).latest("pk")
    _post(admin, watch, "farm:import-detail", [source.pk], {"save": "", "seen": source.preview["digest"]})
    _expect(source, Stage.SAVED)


def _revise(admin: Member, kind: str, plots: int, watch: Stopwatch) -> None:
    _preview(admin, kind, files.KINDS[kind](plots, revised=True), Stopwatch())
    _save(admin, kind, watch)


def _undo(admin: Member, kind: str, watch: Stopwatch) -> None:
    source = Import.objects.filter(kind=kind, stage=Stage.SAVED).latest("pk")
    ChangedPlot.objects.all().delete()  # which a worker would have taken by now
    _post(admin, watch, "farm:import-detail", [source.pk], {"undo": ""})
    _expect(source, Stage.UNDONE)


def _expect(source: Import, stage: Stage) -> None:
    source.refresh_from_db()
    if source.stage != stage or source.preview.get("kept") or source.preview.get("left_out"):
        raise click.ClickException(f"The {source.kind} are not all {stage}: {str(source.preview)[:2000]}")


def _post(
    admin: Member,
    watch: Stopwatch,
    page: str,
    names: list[Any],
    form: Any,
    job: str = running.JOB,
    left: Any = bool,
    query: str = "",
) -> None:
    """The job is run once, and again while there is work `left`."""
    client, url = logged_in(admin), reverse(page, args=[admin.cooperative.slug, *names])
    with watch.running():
        answer = client.post(f"{url}?{query}", form, follow=True, SERVER_NAME="localhost")
        if answer.status_code != 200 or not (answer.redirect_chain or f'name="{SEEN}"' in answer.text):
            raise click.ClickException(f"{url} did not take its form.")
        watch.answered()
        run_jobs(job)
        while left():
            run_jobs(job)


def downloads(admin: Member, plots: int) -> Jobs:
    """Every URL that the benchmark of pages leaves out as a download."""
    things = {"coop": admin.cooperative.slug, "photo_uuid": Photo.objects.latest("taken_at").uuid}
    season_ago = admin.cooperative.today() - timedelta(days=115)
    for name in URLS:
        if matches(name, DOWNLOADS) and name != OF_REVIEWS:
            for query in QUERIES.get(name, [""]):
                url = f"{url_of(name, things)}?{query.format(season_ago=season_ago)}"
                label = f"download {name} {query.partition('start=')[0].strip('&')}".strip()
                yield label, plots, partial(_download, admin, url)


def _download(admin: Member, url: str, watch: Stopwatch) -> None:
    client = logged_in(admin)
    with watch.running():
        answer = client.get(url, SERVER_NAME="localhost")
        pieces = filter(None, answer)
        if answer.status_code != 200 or not next(pieces, None):
            raise click.ClickException(f"{url} answered {answer.status_code}, or with nothing.")
        next(pieces, None)  # the first is a signature, sent before any work
        watch.answered()
        for _piece in pieces:
            pass


def sending(admin: Member, count: int) -> Jobs:
    """A text to a field's farmers, as far as a loopback Twilio that answers at once."""

    def preview(watch: Stopwatch) -> None:
        _post(admin, watch, "outbreaks:broadcast", [], form, "messages.prepare")

    def confirm(watch: Stopwatch) -> None:
        with mock.patch.object(errands, "MOST_AT_ONCE", 0):  # so that the preview is kept in a row
            preview(Stopwatch())
        seen = Errand.objects.latest("pk").result["preview"]["seen"]
        _post(admin, watch, "outbreaks:broadcast", [], form | {SEEN: seen}, "messages.prepare")

    def deliver(watch: Stopwatch) -> None:
        end_countdown()
        with watch.running():
            run_jobs("messages.send")
        if (sent := Message.objects.filter(state=State.SENT).count()) != count:
            raise click.ClickException(f"{sent} of {count} texts were sent.")

    set_policy(admin.cooperative, quiet_from=time(0), quiet_until=time(0))
    plot, agreed = make_plot(admin.cooperative), {"cooperative": admin.cooperative, "consent": Consent.GIVEN}
    plot.farmers.set(
        Farmer.objects.bulk_create(Farmer(phone=f"+84916{n:06}", **agreed) for n in range(count))
    )
    form = {"field": plot.field_id, "message": "Mời bà con dự họp tại nhà văn hóa lúc 19 giờ tối nay."}
    yield "send: preview", count, preview
    yield "send: queueing", count, confirm
    yield "send: delivery", count, deliver


def every_season(admin: Member) -> Jobs:
    forms = {
        "amend": {"variety": "BC15", "duration_days": 120},
        "end": {"harvested_on": admin.cooperative.today(), "is_lost": "on"},
        "reopen": {},
    }
    for verb, form in forms.items():
        job = partial(_post, admin, page=f"farm:season-{verb}", names=[], form=form, query="all=1")
        yield f"every plot's season: {verb}", Plot.objects.count(), job


def queueing(admin: Member) -> Jobs:
    def job(watch: Stopwatch) -> None:
        _post(admin, watch, "detection:reanalyse", [], days, reanalysing.JOB)
        if Reanalysis.objects.get().total < Photo.objects.count() * 0.9:
            raise click.ClickException("Too few photos were queued.")
        Photo.objects.filter(turn=queue.LAST_TURN, due_at__isnull=False).update(due_at=None)

    days = Photo.objects.aggregate(first=Min("day"), last=Max("day"))
    yield "re-analysis: queueing", Photo.objects.count(), job


def reviews(admin: Member, count: int) -> Jobs:
    """On drawings, in a cooperative that has nothing else."""

    def add() -> None:
        if not Photo.objects.exists():
            plots = [make_plot(admin.cooperative, f"R{n}", 105.7 + n / 1000) for n in range(5)]
            for seed in range(count):
                problem = PROBLEMS[seed % len(PROBLEMS)]
                photo = add_photo(plots[seed % 5], data=sketch_jpeg(problem, seed))
                save_review(photo, admin, *(("suspected", [problem]) if problem else ("clear",)))
            Photo.objects.update(is_drawing=False, due_at=None)

    def reanalyse(watch: Stopwatch) -> None:
        add()
        days = Photo.objects.aggregate(first=Min("day"), last=Max("day"))
        _post(admin, watch, "detection:reanalyse", [], days, queue.JOB, reanalysing.progress)

    def learn(watch: Stopwatch) -> None:
        add()
        _post(
            admin,
            watch,
            "detection:learn",
            [],
            {},
            learning.JOB,
            Learning.objects.exclude(due_at=None).exists,
        )
        if not Learning.objects.get().report:
            raise click.ClickException("Learning failed.")

    def export(watch: Stopwatch) -> None:
        add()
        _download(admin, reverse(OF_REVIEWS, args=[admin.cooperative.slug]), watch)

    yield "re-analysis", count, reanalyse
    yield "learning", count, learn
    yield f"download {OF_REVIEWS}", count, export
