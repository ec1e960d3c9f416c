import re

import pytest

from alerts.channels import CHANNELS
from alerts.channels.base import Account, Channel
from tests.support.needs import ROOT
from tests.support.outbox import PHONE, make_farmer, send
from tests.support.outbreaks import break_out, warned
from tests.support.world import logged_in

SOURCE = ["alerts", "api", "dashboard", "detection", "devices", "farm", "surveys", "templates", "static"]
SOURCE += ["paddynode", "paddyrules", "paddyvision", "paddywatch"]


class Pigeon(Channel):
    name = "pigeon"
    label = "Carrier pigeon"

    def __init__(self):
        self.parcels = []

    def site_account(self):
        return Account()

    def send(self, account, parcel):
        self.parcels.append(parcel)
        return f"ring-{len(self.parcels)}"


def test_a_made_up_channel_needs_only_the_registry(plot, manager, clock, monkeypatch):
    monkeypatch.setitem(CHANNELS, "pigeon", pigeon := Pigeon())
    farmer = make_farmer(plot)
    warned(break_out(plot))
    send()

    (parcel,) = pigeon.parcels
    assert (parcel.to, plot.code in parcel.body) == (PHONE, True)
    page = logged_in(manager).get(f"/c/dong-tam/messages/{farmer.messages.get().pk}/").text
    assert "Carrier pigeon" in page
    assert "ring-1" in page


@pytest.mark.parametrize("provider", ["twilio", "esms", "zalo", "sms-gate|sms gateway"])
def test_outside_its_folder_at_most_four_source_files_name_a_provider(provider):
    files = [
        path
        for folder in SOURCE
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".html", ".js") and not {"migrations", "vendor"} & set(path.parts)
        if not (path.parent.parent.name == "channels" and path.parent.name in CHANNELS)
    ]
    naming = [path for path in files if re.search(rf"\b({provider})", path.read_text(), re.IGNORECASE)]
    assert len(files) > 100
    assert len(naming) <= 4, naming
