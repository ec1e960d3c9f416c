from farm.access import for_each_cooperative
from farm.background.wakeups import job
from surveys import rota


@job("chores.plan_surveys", every=900, irreversible=True)
def plan_surveys() -> None:
    for_each_cooperative(rota.plan)
