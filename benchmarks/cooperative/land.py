"""Plots, seasons, cameras, people and weather."""

import math
from dataclasses import dataclass
from datetime import timedelta

from alerts.models.farmers import Consent, ConsentEvent, Farmer, How, IncomingText
from benchmarks.cooperative.writing import Row, Writer
from devices.models.nodes import Node, Placement
from devices.models.reports import Report
from farm.models.changes import LogEntry
from farm.models.land import Field, Hamlet, Plot, Season
from farm.models.people import Member, User
from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days

SEASON_DAYS = 115
HISTORY_DAYS = 320  # three seasons, of which the last is two thirds over
CORNERS = 8  # about as many as real smallholder plots have
SPACING = 0.0007
VARIETIES = ["Khang Dân 18", "Bắc Thơm 7", "TBR225", "Đài Thơm 8"]
NAMES = [
    "Nguyễn Trần Lê Phạm Hoàng Vũ Đặng Bùi Đỗ Ngô Dương Lý",
    "Văn Thị Đức Minh Ngọc Hữu Thanh Xuân Quang Kim",
    "An Bình Cúc Dũng Giang Hà Hải Hạnh Hoa Hùng Hương Lan Liên Long Mai Nam Nga Phúc Sơn Tâm Thảo Tuấn Yến",
]


@dataclass
class Farm:
    plots: list[Row]
    farmers: dict[int, list[Row]]  # by plot
    staff: dict[str, Member]  # by role


def lay_out(writer: Writer, plot_count: int) -> Farm:
    cooperative, staff = writer.cooperative, {}
    for role in ("admin", "manager", "scout"):
        user = User.objects.create_user(f"{cooperative.slug}-{role}", f"{role}@example.org", language="en")
        staff[role] = Member.objects.create(cooperative=cooperative, user=user, role=role)
    plots = _plots(writer, plot_count)
    _seasons(writer, plots)
    _cameras(writer, plots[::5])
    _weather(writer)
    edit = {"user": staff["manager"].user_id, "sentence": "Edited farmer no. %(number)s"}
    edits = range(4 * plot_count, 0, -1)
    writer.save(
        LogEntry,
        (edit | {"at": writer.moment(n * HISTORY_DAYS / len(edits)), "values": {"number": n}} for n in edits),
    )
    return Farm(plots, _farmers(writer, plots), staff)


def _plots(writer: Writer, count: int) -> list[Row]:
    fields = writer.save(Field, ({"name": f"Field {n + 1}"} for n in range(math.ceil(count / 100))))
    hamlets = writer.save(Hamlet, ({"name": f"Thôn {n + 1}"} for n in range(math.ceil(count / 250))))
    side, rows = math.ceil(math.sqrt(count)), []
    for n in range(count):
        # Off the grid, which would pack far better than real land does.
        column, row = (place + writer.chance.uniform(-0.08, 0.08) for place in (n % side, n // side))
        lon, lat = round(105.7 + column * SPACING, 7), round(20.9 + row * SPACING, 7)
        polar = [
            (writer.chance.uniform(0.34, 0.46) * SPACING, math.tau * k / CORNERS) for k in range(CORNERS)
        ]
        ring = [[round(lon + r * math.cos(a), 7), round(lat + r * math.sin(a), 7)] for r, a in polar]
        rows.append(
            {
                "field": fields[n // 100]["id"],
                "hamlet": hamlets[n // 250]["id"],
                "code": f"P{n + 1:04}",
                "boundary": {"type": "Polygon", "coordinates": [[*ring, ring[0]]]},
                "hectares": round(writer.chance.uniform(0.28, 0.38), 4),
                "longitude": lon,
                "latitude": lat,
                "reach": SPACING,
                "created_at": writer.moment(HISTORY_DAYS),
            }
        )
    return writer.save(Plot, rows)


def _seasons(writer: Writer, plots: list[Row]) -> None:
    rows = []
    for plot in plots:
        age, variety = writer.chance.randint(70, 90), writer.chance.choice(VARIETIES)
        for back in (2, 1, 0):
            sown = writer.day(age + back * SEASON_DAYS)
            cut = sown + timedelta(days=110) if back else None
            dates = {"started_on": sown, "sown_on": sown, "harvested_on": cut}
            rows.append({"plot": plot["id"], "variety": variety, **dates})
    rows[-1]["harvested_on"] = writer.today
    writer.save(Season, rows)


def _cameras(writer: Writer, plots: list[Row]) -> None:
    """One in 20 is silent, one in 20 has a fault, and one in 10 has a modem."""
    since, rows = writer.moment(HISTORY_DAYS), []
    for n, plot in enumerate(plots):
        heard = writer.moment(3 if n % 20 == 1 else 0)
        rows.append(
            dict.fromkeys(("last_contact_at", "last_upload_at", "last_photo_at", "last_usable_at"), heard)
            | {"name": f"N{n + 1:04}", "token_digest": str(plot["id"]), "created_at": since}
            | {"problems": ["The camera gave no picture"] * (n % 20 == 2)}
            | {"has_modem": n % 10 == 0, "trusted": n % 10 == 0, "software_version": "0.3.0"}
        )
    nodes = writer.save(Node, rows)
    places = zip(nodes, plots, strict=True)
    writer.save(Placement, ({"node": n["id"], "plot": p["id"], "started_at": since} for n, p in places))
    held = {"kind": "incoming", "doubt": "not_allowed", "phone": "+84912000001", "body": "Lúa bị vàng lá"}
    writer.save(
        Report, (held | {"node": n["id"], "uuid": f"{n['id']:032}", "at": writer.now} for n in nodes[::10])
    )


def _weather(writer: Writer) -> None:
    uniform, days = writer.chance.uniform, map(writer.day, range(HISTORY_DAYS, -8, -1))
    weather = [DailyWeather(day, uniform(20, 31), uniform(75, 98), 6) for day in days]
    save_days(writer.cooperative, weather, Source.STATION)


def _farmers(writer: Writer, plots: list[Row]) -> dict[int, list[Row]]:
    """Four to a plot, but for one plot in 50 that has none. One in 10 has not agreed."""
    worked, rows = [plot for n, plot in enumerate(plots) if n % 50 != 7], []
    for n in range(4 * len(plots)):
        plot, agreed = worked[n * len(worked) // (4 * len(plots))], n % 10 != 9
        rows.append(
            {
                "name": " ".join(writer.chance.choice(part.split()) for part in NAMES),
                "phone": f"+84912{n - (n % 100 == 99):06}",  # some share a number
                "consent": Consent.GIVEN if agreed else Consent.NONE,
                "consent_how": How.IMPORT if agreed else "",
                "hamlet": plot["hamlet"],
                "plot": plot["id"],
            }
        )
    farmers = writer.save(Farmer, rows)
    writer.save(Farmer.plots.through, ({"farmer": row["id"], "plot": row["plot"]} for row in farmers))
    agreeing = [row for row in farmers if row["consent_how"]]
    writer.save(ConsentEvent, ({"farmer": row["id"], "given": True, "how": How.IMPORT} for row in agreeing))
    writing = agreeing[::6]
    writer.save(
        IncomingText,
        (
            {"source_id": str(ago), "sender": farmer["phone"], "body": "Ruộng có đạo ôn"}
            | {"received_at": writer.moment(ago), "handled_at": writer.moment(ago) if ago > 3 else None}
            for n, farmer in enumerate(writing, 1)
            for ago in [HISTORY_DAYS * (1 - n / len(writing))]
        ),
    )
    by_plot: dict[int, list[Row]] = {plot["id"]: [] for plot in plots}
    for farmer in farmers:
        by_plot[farmer["plot"]].append(farmer)
    return by_plot
