from detection import analysis, comparing, queue, retention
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
    for cooperative in Cooperative.objects.all():
        with working_for(cooperative):
            retention.drop_old_pixels(cooperative)
