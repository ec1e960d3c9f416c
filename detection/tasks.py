from detection import redating
from detection.analysis import queue, worker
from detection.intake import retention, strays
from detection.registry import comparing, learning, reanalysing
from farm.access import for_each_cooperative
from farm.background.wakeups import job


@job(queue.JOB, every=5)
def analyse() -> None:
    worker.drain()


@job(comparing.JOB, every=30)
def compare() -> None:
    comparing.advance()


@job(learning.JOB, every=30)
def learn() -> None:
    learning.advance()


@job(reanalysing.JOB, every=30)
def reanalyse() -> None:
    for_each_cooperative(lambda _: reanalysing.queue_the_rest())


@job("chores.drop_old_pixels", every=6 * 3600)
def drop_old_pixels() -> None:
    for_each_cooperative(retention.drop_old_pixels)


@job("chores.sweep_strays", every=24 * 3600)
def sweep_strays() -> None:
    for_each_cooperative(strays.sweep)


@job("chores.redate_photos", every=6 * 3600)
def redate_photos() -> None:
    for_each_cooperative(redating.redate)
