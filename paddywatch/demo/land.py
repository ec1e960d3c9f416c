"""The demo's made-up cooperative: its plots, nodes, farmers and weather."""

import math
import random
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from shapely.geometry import Polygon

from alerts.farmers.consent import add_farmer
from alerts.models.policy import AlertPolicy
from devices.activity import note_contact
from devices.models.nodes import Node, NodeDay
from devices.registration import register_node
from farm.access import working_for
from farm.cooperatives import found
from farm.land.geometry import outline
from farm.land.plots import set_outline
from farm.models.cooperative import Cooperative
from farm.models.land import Field, Plot, Season
from farm.models.people import Member, User
from farm.models.site import Site
from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days
from paddyrules.languages import DEFAULT_LANGUAGE, SOURCE_LANGUAGE

USERNAME, SLUG = "demo", "htx-demo"
HISTORY_DAYS = 28
# Rice land in Thanh Oai, south-west of Hanoi.
WEST, NORTH = 105.7895, 20.8385
ROWS, COLUMNS = "ABCD", 6
FIELDS = {"A": "Đồng Trên", "B": "Đồng Trên", "C": "Đồng Dưới", "D": "Đồng Dưới"}
WATCHED = ("A1", "A2", "A5", "B2", "B3", "C5", "D2", "D6")
SIMULATED = "D6"  # its node is the real node program; see simulation.py
SIMULATED_NODE = f"Camera {SIMULATED}"
SPARE_PLOT, SPARE_NODE = "C1", "Spare"


def _corner(row: int, column: int) -> tuple[float, float]:
    """Dykes on a slanting grid, each crossing a little out of line."""
    chance = random.Random(f"{row} {column}")
    east, south = column + chance.uniform(-0.13, 0.13), row + chance.uniform(-0.13, 0.13)
    return WEST + east * 0.00085 + south * 0.00012, NORTH - south * 0.0006 + east * 0.00008


def _make_plot(cooperative: Cooperative, row: int, column: int) -> Plot:
    field, _ = Field.objects.get_or_create(cooperative=cooperative, name=FIELDS[ROWS[row]])
    plot = Plot(cooperative=cooperative, field=field, code=f"{ROWS[row]}{column + 1}")
    corners = [_corner(row + down, column + across) for down, across in ((0, 0), (0, 1), (1, 1), (1, 0))]
    set_outline(plot, outline(Polygon(corners).buffer(-0.00002, join_style="mitre")))
    plot.created_at = timezone.now() - timedelta(days=60)
    plot.save()
    sown = cooperative.today() - timedelta(days=58 - 3 * row)
    variety = "Bắc Thơm 7" if row < 2 else "TBR225"
    Season.objects.create(cooperative=cooperative, plot=plot, variety=variety, started_on=sown, sown_on=sown)
    return plot


@transaction.atomic
def found_demo() -> Member:
    Site.objects.update_or_create(id=1, defaults={"is_demo": True})
    user = User.objects.create_superuser(USERNAME, "demo@example.org", language=SOURCE_LANGUAGE)
    admin = found(Cooperative(name="HTX Demo"), user)
    cooperative = admin.cooperative
    with working_for(cooperative):
        # No quiet hours, so that texts appear whenever the demo is run.
        AlertPolicy.objects.create(
            cooperative=cooperative, nearby_metres=30, quiet_until=AlertPolicy().quiet_from
        )
        plots = [
            _make_plot(cooperative, row, column) for row in range(len(ROWS)) for column in range(COLUMNS)
        ]
        since, today = timezone.now() - timedelta(days=HISTORY_DAYS), cooperative.today()
        for number, plot in enumerate(plots):
            # 555-01xx is reserved for fiction, so not even a real modem could reach anybody.
            name, phone = f"Sample farmer {plot.code}", f"+120255501{number:02}"
            language = SOURCE_LANGUAGE if number % 3 == 2 and plot.code != SIMULATED else DEFAULT_LANGUAGE
            add_farmer(cooperative, name=name, phone=phone, language=language, plots=[plot])
            if plot.code in WATCHED:
                node, _ = register_node(plot, f"Camera {plot.code}", since=since)
                NodeDay.objects.bulk_create(
                    NodeDay(
                        cooperative=cooperative, node=node, day=today - timedelta(days=ago), hours=2**24 - 1
                    )
                    for ago in range(HISTORY_DAYS + 1)
                )
            if plot.code == SPARE_PLOT:
                register_node(plot, SPARE_NODE, since=since)
    return admin


def keep_in_touch() -> None:
    """The made-up nodes check in, so that they do not fall silent while somebody looks round."""
    for node in Node.objects.filter(name__in=[f"Camera {code}" for code in WATCHED]).select_related(
        "cooperative"
    ):
        if not node.has_modem:  # the simulated one speaks for itself once it has been switched on
            note_contact(node)


def make_weather(cooperative: Cooperative) -> None:
    """Warm days with a cool, wet spell about once a fortnight, up to a week ahead."""
    days = []
    for offset in range(-70, 8):
        day = cooperative.today() + timedelta(days=offset)
        chance = random.Random(day.toordinal())
        wet = math.sin(day.toordinal() / 2.3) + chance.uniform(-0.5, 0.5)
        temperature = 24.5 - 2.5 * wet + chance.uniform(-1, 1)
        days.append(DailyWeather(day, round(temperature, 1), round(86 + 8 * wet), round(max(0, 9 * wet), 1)))
    save_days(cooperative, days, Source.STATION)
