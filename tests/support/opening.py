"""Uses the site that the environment names as its users would, and prints what it answers."""

import json
import sys
from datetime import datetime
from pathlib import Path

import time_machine

from paddywatch.cli import start_django


def main():
    start_django()
    from django.test import Client

    from alerts.models.farmers import Farmer
    from alerts.models.outbreaks import Outbreak
    from detection.models import Photo
    from farm.access import working_for
    from farm.models.cooperative import Cooperative
    from farm.models.land import Plot
    from tests.support.world import PASSWORD

    expected = json.loads(Path(sys.argv[1]).read_text())
    time_machine.travel(datetime.fromisoformat(expected["at"])).start()
    client = Client(headers={"Host": "localhost"})
    reader = {"Authorization": f"Bearer {expected['api_token']}"}
    answers = {name: client.get(f"/api/v1/{name}", headers=reader).json() for name in expected["answers"]}
    client.post("/login/", {"username": "dong-tam-admin", "password": PASSWORD})
    with working_for(Cooperative.objects.get(slug="dong-tam")):
        pages = ["", "farmers/", "messages/", "models/", "nodes/", "weather/", "reports/"]
        pages += [f"plots/{plot.pk}/" for plot in Plot.objects.all()]
        pages += [f"farmers/{farmer.pk}/" for farmer in Farmer.objects.filter(erased_at=None)]
        urls = [f"/c/dong-tam/{page}" for page in pages]
        urls += [row.get_absolute_url() for row in (*Photo.objects.all(), *Outbreak.objects.all())]
    statuses = {url: client.get(url).status_code for url in urls}
    node = {"Authorization": f"Bearer {expected['node_token']}"}
    statuses["node"] = client.get("/api/v1/node", headers=node).status_code
    print(json.dumps({"answers": answers, "statuses": statuses}))


if __name__ == "__main__":
    main()
