from alerts.outbreaks import assessing, digests, rounds
from farm.background.wakeups import job


@job("messages.assess", every=10)
def assess() -> None:
    assessing.drain()


@job("chores.outbreak_round", every=600, irreversible=True)
def outbreak_round() -> None:
    rounds.make_round()


@job("chores.digests", every=600, irreversible=True)
def send_digests() -> None:
    digests.send_due()
