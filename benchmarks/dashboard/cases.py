"""What is asked for: every URL in the URLconf, about the heaviest thing of its kind, and with its filters.

A URL that is not excused here must answer a GET with 200, or with 405 if it is no page.
"""

import base64
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from uuid import uuid4

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection
from django.db.models import Count
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from alerts.farmers.links import join_path, leave_url
from alerts.models.farmers import Farmer, IncomingText, JoinRequest
from alerts.models.messages import Message
from alerts.models.outbreaks import Outbreak
from alerts.models.routes import Route
from alerts.models.sendings import Errand, Repeat, Sending
from alerts.outbreaks.links import warning_link
from alerts.overview.epidemics import open_epidemics
from api.readers.tokens import issue
from detection.models import ModelVersion, Photo
from farm.access import working_for
from farm.accounts.members import invite
from farm.imports import running
from farm.models.imports import Import
from farm.models.land import Season
from farm.models.people import Invitation, Member, User
from paddywatch.models import Restoration
from surveys.models import OwnProblem, Survey, Treatment
from tests.support import plotfiles
from tests.support.urls import URLS, matches, url_of
from tests.support.world import Visitor, logged_in

# Long jobs, which `make bench-jobs` times.
DOWNLOADS = "*-pdf *-xlsx *-csv *:export surveys:spray-record detection:file api-scouts:*-file"
EXCUSED = (
    "api-nodes:* api-photos:* hooks:* "  # not pages or lists: `make bench-load` and bench-check_ins time them
    "farm:setup demo-* schema "  # only an empty site or the demo has the first, and the last reads no rows
    "dashboard:home scout:open set_language farm:new-password favicon"  # they only lead elsewhere
)
FOR_STRANGERS = "farm:login farm:forgotten-password farm:invitation"
# Besides the bare address, unless the list holds "!".
QUERIES = {
    "dashboard:search": ["find=nguyen", "find=P00", "find=091200"],
    "dashboard:round": ["size=80", "field={field_id}"],
    "dashboard:map-states": ["day={month_ago}", "layer=leaf_blast", "layer=weather-leaf_blast"],
    "dashboard:map-outlines": ["west=105.7&south=20.9&east=105.735&north=20.925"],
    "dashboard:plot": ["page=2"],
    "dashboard:trends": ["days=365", "field={field_id}", "hamlet={hamlet_id}", "plot={plot_id}"],
    "dashboard:reports": ["start={season_ago}"],
    "dashboard:report-map": ["start={season_ago}"],
    "surveys:report": ["hamlet={hamlet_id}", "end={month_ago}"],
    "surveys:list": ["page=1000", "level=over", "code={code}", "field={field_id}&condition=leaf_blast"],
    "surveys:enter": ["code={code}&condition=leaf_blast"],
    "surveys:tasks": ["state=done", "state=done&page=200", "hamlet={hamlet_id}"],
    "surveys:treatments": ["page=200", "code={code}", "condition=leaf_blast"],
    "farm:plots": ["page=40", "q=P00", "field={field_id}"],
    "farm:seasons": ["page=40", "state=growing"],
    "farm:season-start": ["!", "plot={bare_plot}"],
    "farm:season-reopen": ["!", "plot={bare_plot}"],
    "farm:season-amend": ["!", "all=1"],
    "farm:season-end": ["!", "all=1"],
    "farm:season-remove": ["!", "all=1"],
    "farm:changes": ["page=150"],
    "fleet:nodes": ["page=15", "state=trouble", "q=N00"],
    "detection:photos": [
        *("page=90", "plot={plot_id}", "node={node_id}", "day={month_ago}", "condition=leaf_blast"),
        *(
            "condition=hispa",
            "verdict=suspected",
            "verdict=reviewed",
            "verdict=failed",
            "verdict=other",
            "verdict=impossible_time",
            "verdict=pending",
        ),
    ],
    "detection:review": ["plot={plot_id}"],
    "outbreaks:list": ["condition={suspected}", "show=closed", "show=closed&page=3"],
    "farmers:list": [
        "page=350",
        "q=nguyen van",
        "q=091200",
        "q={code}",
        "consent=none",
        "hamlet={hamlet_id}",
    ],
    "farmers:merge": ["!", "with={sharer}"],
    "outbox:log": ["page=1000", "state=failed", "state=left_out", "q=nguyen van", "q=091200", "route=twilio"],
    "outbox:notices": ["page=15"],
    "outbox:received": ["page=100"],
    "sending:list": ["page=10"],
    "sending:detail": ["page=300"],
    "api-readers:summary": ["start={season_ago}"],
    "api-readers:plots": ["limit=1000", "field={field_id}"],
    "api-readers:daily-totals": ["limit=1000", "plot={plot_id}", "start={month_ago}", "field={field_id}"],
    "api-readers:findings": [
        *(
            "limit=1000",
            "cursor={late_photo}",
            "end={month_ago}",
            "start={season_ago}&end={month_ago}",
            "verdict=other",
            "plot={plot_id}",
            "start={month_ago}",
        ),
        *("field={field_id}", "condition=leaf_blast", "condition=hispa"),
    ],
    "api-readers:outbreaks": ["open=true"],
    "api-readers:surveys": ["start={month_ago}", "plot={plot_id}", "level=heavy"],
    "api-readers:tasks": ["state=open"],
    "api-readers:treatments": ["start={month_ago}"],
    "api-readers:visits": ["start={month_ago}"],
    "api-readers:messages": ["start={month_ago}", "state=failed"],
}


class Case(NamedTuple):
    name: str  # the URL's, and its query
    path: str
    headers: dict[str, str]
    queries: int = 0


def pages(admin: Member, only: str = "*") -> list[Case]:
    """Asks for each once, in this process."""
    found, visitor = [], Visitor()
    for case in cases(admin, only):
        visitor.cookies.clear()
        with CaptureQueriesContext(connection) as captured:
            status = visitor.get(case.path, headers=case.headers | {"Host": "localhost"}).status_code
        if status == 200:
            found.append(case._replace(queries=len(captured)))
        elif status != 405:
            raise LookupError(
                f"{case.name} answered {status}. Give it what it needs, or excuse it, in {__name__}."
            )
    return found


def cases(admin: Member, only: str = "*") -> list[Case]:
    found, session = [], logged_in(admin).cookies["sessionid"].value
    with working_for(admin.cooperative):
        things = _things(admin)
        tokens = _tokens(admin, things)
    for name in URLS:
        if matches(name, f"{DOWNLOADS} {EXCUSED}") or not matches(name, only):
            continue
        headers = {"Accept-Encoding": "gzip", "Accept-Language": "vi"}
        if name.startswith("api-readers:"):
            headers["Authorization"] = f"Bearer {tokens[name.partition(':')[0]]}"
        elif name == "metrics":
            headers["Authorization"] = f"Bearer {settings.METRICS_TOKEN}"
        elif not matches(name, FOR_STRANGERS):
            headers["Cookie"] = f"sessionid={session}"
        path = url_of(name, things | {"token": tokens.get(name, "")})
        queries = QUERIES.get(name, [])
        found += [] if "!" in queries else [Case(name, path, headers)]
        found += [
            Case(f"{name}?{query}", f"{path}?{query.format(**things)}".replace(" ", "+"), headers)
            for query in queries
            if query != "!"
        ]
    return found


def _things(admin: Member) -> dict[str, Any]:
    """What a URL or a query can name. An argument of a new kind needs a line here."""
    cooperative, today = admin.cooperative, admin.cooperative.today()
    own = {"cooperative": cooperative}
    largest = sorted(
        open_epidemics(), key=lambda epidemic: (-len(epidemic.outbreaks), epidemic.first.plot_id)
    )
    outbreak = next(o for epidemic in largest for o in epidemic.outbreaks if o.announced_at and o.photo_id)
    _open_doors(admin, outbreak)
    plot = outbreak.plot
    shared = Farmer.objects.values("phone").annotate(count=Count("pk")).filter(count=2).earliest("phone")
    farmer, sharer = Farmer.objects.filter(phone=shared["phone"]).order_by("pk")
    model = {"uploaded_by": admin.user, "size": 1, "classes": [["blast", "leaf_blast"]]}
    file = ContentFile(plotfiles.geojson({"B": plotfiles.square()}), name="a.geojson")
    return {
        "coop": cooperative.slug,
        "plot_id": plot.pk,
        "code": plot.code,
        "bare_plot": Season.objects.latest("pk").plot_id,
        "field_id": plot.field_id,
        "hamlet_id": plot.hamlet_id,
        "node_id": plot.placements.get().node_id,
        "farmer_id": farmer.pk,
        "sharer": sharer.pk,
        "outbreak_id": outbreak.pk,
        "sending_id": Sending.objects.filter(purpose="broadcast").latest("pk").pk,
        "repeat_id": Repeat.objects.create(**own, user=admin.user, due_at=None).pk,
        "errand_id": Errand.objects.create(
            **own, user=admin.user, request={}, back="/", due_at=timezone.now() + timedelta(days=1)
        ).pk,
        "photo_uuid": Photo.objects.get(pk=outbreak.photo_id or 0).uuid,
        "late_photo": base64.b64encode(b"p=%d" % (Photo.objects.latest("taken_at").pk - 1000)).decode(),
        "message_id": Message.objects.filter(purpose="alert").latest("pk").pk,
        "incoming_id": IncomingText.objects.latest("pk").pk,
        "member_id": Member.objects.get(role="scout").pk,
        "import_id": (Import.objects.first() or running.begin(admin, "plots", file)).pk,
        "version_id": (ModelVersion.objects.first() or ModelVersion.objects.create(**own, **model)).pk,
        "survey_id": Survey.objects.latest("pk").pk,
        "treatment_id": Treatment.objects.latest("pk").pk,
        "problem_id": OwnProblem.objects.get_or_create(**own, name="Thrips")[0].pk,
        "request_uuid": JoinRequest.objects.create(**own, plot=plot, language="vi").pk,
        "kind": "plots",
        "unit": "percent",
        "condition": "leaf_blast",
        "suspected": outbreak.condition,
        "channel": "esms",
        "month_ago": today - timedelta(days=30),
        "season_ago": today - timedelta(days=90),
        # Only a POST takes these.
        **dict.fromkeys(("decision_id", "visit_id", "invitation_id", "token_id"), 1),
        "record_uuid": uuid4(),
    }


def _open_doors(admin: Member, outbreak: Outbreak) -> None:
    """What some pages need before they show all that they can."""
    own = {"cooperative": admin.cooperative}
    User.objects.filter(pk=admin.user_id).update(is_superuser=True)
    Photo.objects.filter(pk=outbreak.photo_id or 0).update(user=admin.user, source=Photo.Source.SCOUT)
    Treatment.objects.filter(pk=Treatment.objects.latest("pk").pk).update(interval_days=120)
    Message.objects.filter(pk=Message.objects.filter(purpose="alert").latest("pk").pk).update(
        state="unknown", created_at=timezone.now()
    )
    Restoration.objects.get_or_create({"backup_at": timezone.now(), "checked": True}, **own)
    route = Route.objects.get_or_create(**own, channel="esms", enabled=False)[0]
    route.seal({"api_key": "", "secret_key": "", "brand": "HTX", "accents": False})
    route.save()


def _tokens(admin: Member, things: dict[str, Any]) -> dict[str, str]:
    outbreak = Outbreak.objects.get(pk=things["outbreak_id"])
    warning = warning_link(outbreak, outbreak.plot, "vi")
    Invitation.objects.all().delete()
    links = {
        "farmers:join": join_path(outbreak.plot),
        "farmers:leave": leave_url(Farmer.objects.get(pk=things["farmer_id"])),
        "farm:invitation": invite(admin, Invitation(name="A scout")),
        "outbreaks:warning": warning,
        "outbreaks:warning-photo": warning,
    }
    tokens = {name: urlsplit(link).path.strip("/").split("/")[1] for name, link in links.items()}
    return tokens | {"api-readers": issue(admin, "benchmark")}
