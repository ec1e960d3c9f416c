from alerts.fallback import gate, handouts, signals_back
from alerts.fallback.signals import signal_cut_off_nodes
from farm.access import for_each_cooperative
from farm.background.wakeups import job


@job("messages.signal_nodes", every=60)
def signal_nodes() -> None:
    for_each_cooperative(lambda _: signals_back.hear())
    for_each_cooperative(lambda _: signal_cut_off_nodes())


@job("chores.forget_node_reports", every=3600, irreversible=True)
def forget_node_reports() -> None:
    for_each_cooperative(lambda _: gate.forget_old())
    for_each_cooperative(lambda _: handouts.forget_old())


@job("chores.remind_of_held_stops", every=3600, irreversible=True)
def remind_of_held_stops() -> None:
    for_each_cooperative(lambda _: gate.remind_of_stops())
