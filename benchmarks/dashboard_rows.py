"""A large cooperative for the dashboard's benchmark, written straight into SQLite.

One plot in five has a camera that takes 4 photos a day. The rest get 2 photos every 8 days. Over 200 days and
two seasons, that is 200 photos a plot. The findings are made up, and no picture is stored.
"""

import math
import random
from datetime import timedelta
from typing import Any

from django.db import connection, models, transaction
from django.utils import timezone

from alerts.models.farmers import Consent, Farmer
from alerts.models.outbreaks import Outbreak, Visit
from detection.models import Analysis, DailyTotal, Photo
from devices.models.nodes import Node, Placement
from farm.access import working_for
from farm.models.changes import ChangedPlot
from farm.models.cooperative import Cooperative
from farm.models.land import Field, Plot, Season
from farm.models.people import Member, Role, User
from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days
from paddyrules.catalogue import CATALOGUE
from surveys.models import SamplePlot, Survey
from surveys.recording import save_surveys

DAYS = 200
CORNERS = 8  # about as many as real smallholder plots have
SPACING = 0.0007


def build(slug: str, plot_count: int) -> None:
    cooperative = Cooperative.objects.create(name=f"HTX {slug}", slug=slug)
    chance = random.Random(1)
    with working_for(cooperative), transaction.atomic():
        plots = _land(cooperative, plot_count, chance)
        _nodes(cooperative, plots[::5])
        _people_and_outbreaks(cooperative, plots, chance)
        _surveys(cooperative, plots[3::10], chance)
        days = (cooperative.today() + timedelta(days=ahead) for ahead in range(-DAYS, 8))
        weather = [DailyWeather(day, chance.uniform(20, 31), chance.uniform(75, 98), 6) for day in days]
        save_days(cooperative, weather, Source.STATION)
        _photos(cooperative)


def _save(cooperative: Cooperative, model: Any, rows: list[dict[str, Any]]) -> list[Any]:
    return model.objects.bulk_create(model(cooperative=cooperative, **row) for row in rows)


def _land(cooperative: Cooperative, count: int, chance: random.Random) -> list[Plot]:
    fields = _save(cooperative, Field, [{"name": f"Field {n + 1}"} for n in range(count // 100 + 1)])
    side, rows = math.ceil(math.sqrt(count)), []
    for n in range(count):
        lon, lat = round(105.7 + n % side * SPACING, 7), round(20.9 + n // side * SPACING, 7)
        polar = [(chance.uniform(0.4, 0.5) * SPACING, math.tau * k / CORNERS) for k in range(CORNERS)]
        ring = [[round(lon + r * math.cos(a), 7), round(lat + r * math.sin(a), 7)] for r, a in polar]
        boundary = {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
        place = {"longitude": lon, "latitude": lat, "boundary": boundary, "hectares": 0.33, "reach": SPACING}
        rows.append({"field": fields[n // 100], "code": f"P{n + 1:04}", **place})
    plots, seasons = _save(cooperative, Plot, rows), []
    for plot in plots:
        sown = cooperative.today() - timedelta(days=chance.randint(75, 90))
        earlier = sown - timedelta(days=115)
        seasons.append({"plot": plot, "started_on": earlier, "sown_on": earlier, "harvested_on": sown})
        seasons.append({"plot": plot, "started_on": sown, "sown_on": sown})
    _save(cooperative, Season, seasons)
    return plots


def _nodes(cooperative: Cooperative, plots: list[Plot]) -> None:
    now, since = timezone.now(), timezone.now() - timedelta(days=DAYS)
    heard = {"created_at": since, "last_contact_at": now, "last_usable_at": now}
    nodes = _save(cooperative, Node, [{"name": p.code, "token_digest": str(p.pk), **heard} for p in plots])
    places = [
        {"node": node, "plot": plot, "started_at": since} for node, plot in zip(nodes, plots, strict=True)
    ]
    _save(cooperative, Placement, places)


def _people_and_outbreaks(cooperative: Cooperative, plots: list[Plot], chance: random.Random) -> None:
    """A farmer and two visits for each plot. One plot in 5 has had an outbreak, and one in 25 has one now."""
    rows = [{"name": f"Farmer {p.pk}", "phone": f"+84912{p.pk:06}", "consent": Consent.GIVEN} for p in plots]
    link = Farmer.plots.through
    farmers = zip(_save(cooperative, Farmer, rows), plots, strict=True)
    link.objects.bulk_create(link(farmer=farmer, plot=plot) for farmer, plot in farmers)
    outbreaks = []
    for n, plot in enumerate(plots[::5]):
        opened = timezone.now() - timedelta(days=chance.randint(15, DAYS) if n % 5 else chance.randint(1, 14))
        ended = {"status": "resolved", "closed_at": opened + timedelta(days=12)} if n % 5 else {}
        outbreaks.append(
            {"plot": plot, "condition": chance.choice(list(CATALOGUE)[:4]), "opened_at": opened, **ended}
        )
    _save(cooperative, Outbreak, outbreaks)
    today = cooperative.today()
    _save(
        cooperative, Visit, [{"plot": p, "on": today - timedelta(chance.randrange(DAYS))} for p in plots * 2]
    )


def _surveys(cooperative: Cooperative, samples: list[Plot], chance: random.Random) -> None:
    """One plot in ten is counted for three problems every week."""
    scout = Member.objects.create(
        cooperative=cooperative,
        user=User.objects.create_user(f"{cooperative.slug}-surveyor"),
        role=Role.SCOUT,
    )
    _save(cooperative, SamplePlot, [{"plot": plot} for plot in samples])
    for ago in range(DAYS - 2, 0, -7):
        day = cooperative.today() - timedelta(days=ago)
        counts = [
            (plot, key, int(chance.expovariate(0.1)) % 300) for plot in samples for key in list(CATALOGUE)[:3]
        ]
        save_surveys(
            scout,
            [
                Survey(plot=p, condition=key, day=day, points=[{"examined": 300, "affected": n}])
                for p, key, n in counts
            ],
        )
    ChangedPlot.objects.all().delete()


def _insert(model: type[models.Model], source: str, /, **columns: str) -> None:
    """Columns with no SQL given take their default. Indexes are quicker to make again than to keep up."""
    table = model._meta.db_table
    fields = [field for field in model._meta.concrete_fields if field.name != "id"]
    defaults = [f.get_db_prep_save(f.get_default(), connection) for f in fields if f.name not in columns]
    names = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(columns.get(field.name, "%s") for field in fields)
    with connection.cursor() as cursor:
        cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = %s", [table])
        indexes = [(name, sql) for name, sql in cursor.fetchall() if sql]
        for name, _sql in indexes:
            cursor.execute(f'DROP INDEX "{name}"')
        cursor.execute(f"INSERT INTO {table} ({names}) SELECT {values} FROM {source}", defaults)
        for _name, sql in indexes:
            cursor.execute(sql)


def _photos(cooperative: Cooperative) -> None:
    own, photos = str(cooperative.pk), Photo._meta.db_table
    # Day by day, as they would arrive, so that one plot's rows lie scattered through the table.
    shots = f"""(
        WITH RECURSIVE days(d) AS (SELECT {DAYS - 1} UNION ALL SELECT d - 1 FROM days WHERE d > 0),
        shots(s) AS (VALUES (0), (1), (2), (3))
        SELECT plot.id AS plot_id, node_id, date('{cooperative.today()}', -d || ' days') AS day, s,
            (plot.id * 7919 + d * 104729 + s * 1299709) %% 997 AS luck
        FROM days CROSS JOIN shots CROSS JOIN {Plot._meta.db_table} plot
        LEFT JOIN {Placement._meta.db_table} place ON place.plot_id = plot.id
        WHERE plot.cooperative_id = {own} AND (node_id OR s < 2 AND (d + plot.id) %% 8 = 0)
    )"""
    seen = list(CATALOGUE)[:4]
    named = " ".join(f"WHEN {index} THEN ' {name} '" for index, name in enumerate(seen))
    counted = ", ".join(f"'{name}', nullif(sum(condition_keys = ' {name} '), 0)" for name in seen)
    taken = "datetime(day, s || ' hours')"
    _insert(
        Photo,
        shots,
        cooperative=own,
        plot="plot_id",
        node="node_id",
        uuid="printf('%%08x%%08x%%016x', julianday(day), s, plot_id)",
        sha256="lower(hex(randomblob(32)))",
        source="iif(node_id, 'node', 'scout')",
        day="day",
        taken_at=taken,
        received_at=taken,
        due_at="NULL",
        image="'absent.jpg'",
        width="1920",
        height="1080",
        status="'analysed'",
        verdict="CASE WHEN luck < 20 THEN 'suspected' WHEN luck < 30 THEN 'other' "
        "WHEN luck < 80 THEN 'unusable' ELSE 'clear' END",
        condition_keys=f"CASE luck / 5 {named} ELSE '' END",
    )
    box = """'[{"condition": "leaf_blast", "confidence": 0.8, "box": [100, 100, 300, 200]}]'"""
    mine = f"{photos} NOT INDEXED WHERE cooperative_id = {own}"
    boxes = f"iif(verdict = 'suspected', {box}, '[]')"
    _insert(Analysis, mine, cooperative=own, photo="id", verdict="verdict", boxes=boxes)
    _insert(
        DailyTotal,
        f"{mine} GROUP BY day, plot_id",
        cooperative=own,
        plot="plot_id",
        day="day",
        photos="count(*)",
        usable="sum(verdict != 'unusable')",
        suspected="sum(verdict = 'suspected')",
        other="sum(verdict = 'other')",
        last_usable_at="max(iif(verdict = 'unusable', NULL, taken_at))",
        conditions=f"json_patch('{{}}', json_object({counted}))",  # patching drops the nulls
    )
