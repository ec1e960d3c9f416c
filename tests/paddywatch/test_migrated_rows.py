"""Rows of 0.2.0 that its samples lack, carried through every later migration in a process of their own."""

import itertools
import json
import subprocess
import sys
from datetime import date, timedelta
from uuid import uuid4

import pytest

COLUMNS = ("leaf_blast", "brown_spot", "bacterial_blight", "leaf_folder")
SHOWN = [list(itertools.compress(COLUMNS, flags)) for flags in itertools.product((0, 1), repeat=4)]
RELEASED = [("alerts", "0001_initial"), ("detection", "0001_initial"), ("farm", "0002_plot_created_at")]
OWN, NEAR = "+84911111111", "+84922222222"


@pytest.mark.slow
def test_every_count_is_kept_and_an_old_warning_can_be_corrected(tmp_path):
    from tests.support.site import environment

    env = environment({"PADDYWATCH_DATA": str(tmp_path), "DATABASE_URL": "", "SECRET_KEY": ""})
    found = json.loads(
        subprocess.check_output([sys.executable, "-m", "tests.paddywatch.test_migrated_rows"], env=env)
    )
    assert found["photos"] == SHOWN
    assert found["totals"] == [
        {name: n + COLUMNS.index(name) for name in shown} for n, shown in enumerate(SHOWN)
    ]
    assert found["review_first"] is True
    assert found["purposes"] == ["alert", "alert", "broadcast", "alert"]
    assert found["undecided"] == ["cancelled", True]
    assert (found["reach"], found["warned_again"], found["corrected"]) == ("2 of 2 told", [], [OWN, NEAR])


def store_old_rows(apps):
    from django.db.models import QuerySet
    from django.utils import timezone

    def make(model, **fields):
        return QuerySet(apps.get_model(model)).create(**fields)

    now, own = timezone.now(), {"cooperative": make("farm.Cooperative", name="Old", slug="old")}
    outline = {"type": "Polygon", "coordinates": [[[105, 20], [105.001, 20], [105, 20.001], [105, 20]]]}
    land = {"field": make("farm.Field", name="North", **own), "boundary": outline, "hectares": 1, **own}
    plot, beside = (make("farm.Plot", code=code, longitude=105, latitude=20, **land) for code in "AB")
    for number, shown in enumerate(SHOWN):
        row = {"plot": plot, "day": date(2020, 1, 1) + timedelta(number), **own}
        make("detection.Photo", uuid=uuid4(), taken_at=now, **row, **dict.fromkeys(shown, True))
        make("detection.DailyTotal", **row, **{name: number + COLUMNS.index(name) for name in shown})
    make("alerts.AlertPolicy", review_first=False, **own)
    times = dict.fromkeys(("confirmed_at", "announced_at", "neighbours_warned_at"), now)
    outbreak = make("alerts.Outbreak", plot=plot, condition="leaf_blast", **times, **own)
    sent = {"kind": "sms", "purpose": "alert", "state": "sent", "due_at": None, "expires_at": now, **own}
    for phone, farmed, topic in ((OWN, plot, "alert"), (NEAR, beside, "nearby")):
        farmer = make("alerts.Farmer", phone=phone, consent="given", **own)
        apps.get_model("alerts.Farmer").plots.through.objects.create(farmer=farmer, plot=farmed)
        key = f"outbreak:{plot.pk}:leaf_blast:1:{topic}"
        make("alerts.Message", key=key, address=phone, farmer=farmer, outbreak=outbreak, **sent)
    make("alerts.Message", key="broadcast:1f", address=NEAR, farmer=farmer, **sent)
    guess = make("alerts.Outbreak", plot=beside, condition="brown_spot", announced_at=now, **own)
    key, waiting = f"outbreak:{beside.pk}:brown_spot:1:alert", sent | {"state": "queued", "due_at": now}
    make("alerts.Message", key=key, address=NEAR, farmer=farmer, outbreak=guess, **waiting)


def read_new_rows():
    from alerts.models.messages import Message
    from alerts.models.outbreaks import Outbreak
    from alerts.models.policy import AlertPolicy
    from alerts.outbreaks import deciding
    from alerts.sending import fates
    from detection.models import DailyTotal, Photo

    def phones(drafts):
        return sorted(address for draft in drafts for _, address in draft.messages)

    outbreak, guess = Outbreak.objects.order_by("pk")
    return {
        "undecided": [guess.messages.get().state, guess.awaits_decision],
        "photos": [photo.conditions for photo in Photo.objects.order_by("day")],
        "totals": [total.conditions for total in DailyTotal.objects.order_by("day")],
        "review_first": AlertPolicy.objects.get().review_first,
        "purposes": [message.purpose for message in Message.objects.order_by("pk")],
        "reach": str(fates.reaches(fates.warnings(), "outbreak")[outbreak.pk]),
        "warned_again": phones(deciding.warn([outbreak], None)),
        "corrected": phones(deciding.dismiss([outbreak], None)),
    }


def main():
    from paddywatch.cli import start_django

    start_django()
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from farm.access import working_for
    from farm.models.cooperative import Cooperative

    store_old_rows(MigrationExecutor(connection).migrate(RELEASED).apps)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    with working_for(Cooperative.objects.get()):
        print(json.dumps(read_new_rows()))


if __name__ == "__main__":
    main()
