"""Warnings that stand above every page of a cooperative, because its pages would otherwise mislead."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from detection.intake import disk
from farm.background import clock
from farm.models.cooperative import Cooperative
from farm.models.site import Site
from paddywatch.operations import backlogs


def warnings(site: Site, cooperative: Cooperative) -> Iterator[str]:
    if backlogs.photos().stuck:
        yield _("Photos are stuck waiting for analysis, so the map may be out of date.")
    if site.sending_paused:
        yield _("Sending is paused, so nobody is being told of outbreaks.")
    elif backlogs.messages().stuck:
        yield _("Messages are stuck, so farmers may not have been told of outbreaks.")
    elif not site.is_demo and backlogs.without_a_route(cooperative).stuck:
        yield _("Messages are waiting with no way to send them. An admin can see why under Settings, Routes.")
    if clock.in_doubt():
        yield _("The server's clock may be wrong, so dates and the map may be too.")
    if disk.full():
        yield _("The server's disk is full. Nothing can be saved, and no message is being sent.")
    elif disk.nearly_full():
        yield _("The server's disk is nearly full, so new photos are being refused.")
