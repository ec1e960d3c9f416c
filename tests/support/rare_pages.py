"""The pages that no plain address reaches: they follow a form, or need rows that most sites lack."""

from datetime import timedelta

from django.core.files.base import ContentFile
from django.shortcuts import render
from django.utils import timezone

from alerts.farmers.links import join_path
from alerts.models.farmers import JoinRequest
from farm.imports import running
from farm.models.imports import Import, Stage
from farm.models.land import Plot
from farm.models.site import Site
from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days
from paddywatch.demo.story import SLUG
from tests.support import esms, plotfiles, world
from tests.support.imports import Preview
from tests.support.outbreaks import break_out, farmer_of

WITHOUT_A_VIEW = ["400.html", "403_csrf.html", "500.html", "farm/setup_needs_code.html"]


def rare_pages(admin, things, client, stranger):
    """Yields each response in turn, as later ones change the site."""
    cooperative, plot = admin.cooperative, Plot.objects.get(pk=things["plot_id"])
    home, node = f"/c/{cooperative.slug}/", things["node_id"]

    days = [cooperative.today() + timedelta(days=offset) for offset in range(-60, 8)]
    save_days(cooperative, [DailyWeather(day, 24, 95, 12) for day in days], Source.STATION)
    yield client.get(f"{home}weather/")

    neighbour = world.make_plot(cooperative, "B2", longitude=105.701)
    twin = farmer_of(neighbour, name="Hoa")
    outbreak = break_out(neighbour)
    yield client.get(f"{home}outbreaks/{outbreak.pk}/epidemic/")
    yield client.post(f"{home}outbreaks/{outbreak.pk}/decide/", {"decision": "warn"})
    yield client.get(f"{home}farmers/{things['farmer_id']}/merge/?with={twin.pk}")
    yield client.get(f"{home}search/?find=B2")
    yield client.get(f"{home}seasons/harvest/?plot={plot.pk}")
    yield client.post(f"{home}people/{things['member_id']}/password/")

    yield client.post(f"{home}nodes/change/", {"node": node, "action": "settings"})
    yield client.post(f"{home}nodes/new/many/", {"codes": "B2", "each": 1})
    yield client.post(f"{home}nodes/{node}/roll-token/")

    client.post(f"{home}routes/esms/", esms.FORM)
    yield client.get(f"{home}routes/")
    yield client.get(f"{home}routes/esms/wording/")

    yield Preview(admin, "nodes", "camera,plot\nN2,B2\n", client=client).save().page
    yield Preview(admin, "farmers", "name,phone,plot\nLan,0987654321,B2\n", client=client).save().page
    outline = ContentFile(plotfiles.geojson({"C": plotfiles.square()}), name="a.geojson")
    source = running.begin(admin, "plots", outline)
    yield client.get(f"{home}imports/{source.pk}/")
    Import.objects.filter(pk=source.pk).update(stage=Stage.READING)  # as a large file is at first
    yield client.get(f"{home}imports/{source.pk}/")

    language = client.cookies["django_language"].value
    asked = JoinRequest.objects.create(
        cooperative=cooperative, plot=plot, phone="+84987654321", language=language
    )
    yield stranger.get(f"/join/code/{asked.pk}")
    Plot.objects.filter(pk=neighbour.pk).update(archived_at=timezone.now())
    yield stranger.get(f"{join_path(neighbour)}?language={language}")

    for _ in range(5):
        refused = stranger.post("/login/", {"username": "lan", "password": "guess"})
    yield refused
    for name in WITHOUT_A_VIEW:
        page = render(refused.wsgi_request, name)
        page.wsgi_request = refused.wsgi_request
        yield page

    Site.objects.update_or_create(id=1, defaults={"is_demo": True})
    cooperative.slug = SLUG
    cooperative.save()
    yield client.get(f"/c/{SLUG}/demo/")
