"""The demo's made-up cooperative: its plots, nodes, farmers and weather."""

import math
import random
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from alerts.farmers.consent import add_farmer
from alerts.models.farmers import How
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
from paddywatch.demo import story, surveys
from paddywatch.demo.parcels import FIELDS, parcels

USERNAME = "demo"
SILENT_FOR = timedelta(days=2)


@transaction.atomic
def found_demo() -> Member:
    Site.objects.update_or_create(id=1, defaults={"is_demo": True})
    user = User.objects.create_superuser(USERNAME, "demo@example.org", language="en", phone="+12135550100")
    admin = found(Cooperative(name="HTX Demo"), user)
    with working_for(admin.cooperative):
        plots = _make_plots(admin.cooperative)
        _add_farmers(admin.cooperative, plots)
        _put_up_nodes({plot.code: plot for plot in plots})
        surveys.fill(admin)
    return admin


def _make_plots(cooperative: Cooperative) -> list[Plot]:
    fields = {name: Field.objects.create(cooperative=cooperative, name=name) for name, _ in FIELDS.values()}
    plots, seasons, chance = [], [], random.Random(0)
    for parcel in parcels():
        plot = Plot(cooperative=cooperative, field=fields[parcel.field], code=parcel.code)
        set_outline(plot, outline(parcel.shape))
        plot.created_at = timezone.now() - timedelta(days=240)
        plots.append(plot)
        age, variety = story.CROPS[parcel.code[0]]
        sown = cooperative.today() - timedelta(days=age + chance.choice((0, 0, 2)))
        seasons.append(
            Season(cooperative=cooperative, plot=plot, variety=variety, started_on=sown, sown_on=sown)
        )
    Plot.objects.bulk_create(plots)
    Season.objects.bulk_create(seasons)
    return plots


def _add_farmers(cooperative: Cooperative, plots: list[Plot]) -> None:
    """Each has two plots side by side. A few, away from the story, have not agreed to texts."""
    in_story = {*story.STORY, *story.PLANTHOPPERS, *story.WATCHED, story.SPARE_PLOT}
    for number in range(len(plots) // 2):
        own = plots[2 * number : 2 * number + 2]
        agreed = number % 12 != 11 or in_story & {plot.code for plot in own}
        add_farmer(
            cooperative,
            name=f"Sample farmer {number + 1:03}",
            # 555-01xx is reserved for fiction, so not even a real modem could reach anybody.
            phone=f"+1{202 + number // 100}55501{number % 100:02}",
            language="en" if number % 5 == 4 else cooperative.language,
            plots=own,
            how=How.IN_PERSON if agreed else "",
        )


def _put_up_nodes(plots: dict[str, Plot]) -> None:
    since = timezone.now() - timedelta(days=story.HISTORY_DAYS)
    register_node(plots[story.SPARE_PLOT], story.SPARE_NODE, since=since)
    for code in story.WATCHED:
        node, _ = register_node(plots[code], f"Camera {code}", since=since)
        quiet = SILENT_FOR if code == story.SILENT else timedelta(0)
        chance = random.Random(code)
        Node.objects.filter(pk=node.pk).update(
            last_contact_at=timezone.now() - quiet,
            backlog=0,
            temperature=chance.uniform(41, 52),
            disk_free_megabytes=chance.randrange(21_000, 27_000),
        )
        today = node.cooperative.today()
        NodeDay.objects.bulk_create(
            NodeDay(cooperative=node.cooperative, node=node, day=today - timedelta(days=ago), hours=2**24 - 1)
            for ago in range(quiet.days, story.HISTORY_DAYS + 1)
        )


def keep_in_touch() -> None:
    """The made-up nodes check in, so that they do not fall silent while somebody looks round."""
    names = [f"Camera {code}" for code in story.WATCHED if code != story.SILENT]
    for node in Node.objects.filter(name__in=names).select_related("cooperative"):
        if not node.has_modem:  # the simulated one speaks for itself once it has been switched on
            note_contact(node)


def make_weather(cooperative: Cooperative) -> None:
    """Warm days with a cool, wet spell once a fortnight, up to a week ahead. The next begins tomorrow."""
    days = []
    for offset in range(-70, 8):
        day = cooperative.today() + timedelta(days=offset)
        chance = random.Random(offset)
        wet = math.sin(offset / 2.3) + chance.uniform(-0.3, 0.3)
        temperature = 24.5 - 2.5 * wet + chance.uniform(-1, 1)
        days.append(DailyWeather(day, round(temperature, 1), round(86 + 8 * wet), round(max(0, 9 * wet), 1)))
    save_days(cooperative, days, Source.STATION)
