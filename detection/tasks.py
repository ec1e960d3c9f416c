from collections.abc import Callable

from detection import analysis, comparing, queue, redating, retention, strays
from farm.access import working_for
from farm.models.cooperative import Cooperative
from farm.wakeups import job


@job(queue.JOB, every=5)
def analyse() -> None:
    analysis.drain()


@job(comparing.JOB, every=30)
def compare() -> None:
    comparing.advance()


@job("chores.drop_old_pixels", every=6 * 3600)
def drop_old_pixels() -> None:
    _for_each_cooperative(retention.drop_old_pixels)


@job("chores.sweep_strays", every=24 * 3600)
def sweep_strays() -> None:
    _for_each_cooperative(strays.sweep)


@job("chores.redate_photos", every=6 * 3600)
def redate_photos() -> None:
    _for_each_cooperative(redating.redate)


def _for_each_cooperative(chore: Callable[[Cooperative], object]) -> None:
    for cooperative in Cooperative.objects.all():
        with working_for(cooperative):
            chore(cooperative)
