import os
import subprocess
from collections import Counter
from datetime import time

from django.utils import timezone

from alerts.models.messages import Message, State
from alerts.models.policy import AlertPolicy
from farm.access import working_for
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative
from tests.support import world
from tests.support.esms import FORM, ZALO_FORM
from tests.support.needs import ROOT
from tests.support.outbox import make_farmer, send, warn
from tests.support.providers import HANG_AFTER_SENDING, HANG_BEFORE_SENDING
from tests.support.site import PADDYWATCH
from tests.support.waiting import wait_for


def test_android_esms_and_zalo_send_once_after_kill_9_on_either_side_of_a_send(
    site_env, phone, esms, desk_of
):
    noon = f"Etc/GMT{timezone.now().hour - 12:+d}"  # Zalo takes nothing at night.
    cooperatives, phones = {}, []
    for channel, provider in (("android", phone), ("esms", esms), ("zalo", esms)):
        cooperatives[channel] = coop = Cooperative.objects.create(name=channel, slug=channel, time_zone=noon)
        with working_for(coop):
            AlertPolicy.objects.create(cooperative=coop, quiet_from=time(0), quiet_until=time(0))
            desk, plot = desk_of(world.make_member(coop, "admin")), world.make_plot(coop)
            if channel == "android":
                desk.save("android", phone.form)
                desk.allow()
            else:
                desk.save("esms", FORM)
                desk.save(channel, {**FORM, **ZALO_FORM})
                desk.approve(channel)
            for hang in (HANG_BEFORE_SENDING, HANG_AFTER_SENDING):
                phones.append(f"+8491200000{len(phones)}")
                provider.answer(hang, to=phones[-1])
                warn(make_farmer(plot, phone=phones[-1]))

    env = {**os.environ, "DATABASE_URL": site_env["DATABASE_URL"], "PYTHONPATH": str(ROOT)}
    with subprocess.Popen([*PADDYWATCH, "run", "messages"], env=env) as worker:
        try:
            wait_for(lambda: len(phone.requests + esms.requests) >= 6 or wake("messages.send"), 180)
        finally:
            worker.kill()

    for _ in range(2):  # The leases run out, and then the wait before a repeat.
        for coop in cooperatives.values():
            with working_for(coop):
                Message.objects.filter(state__in=(State.SENDING, State.UNKNOWN)).update(due_at=timezone.now())
        send()

    assert Counter(text.to for text in phone.texts + esms.texts) == dict.fromkeys(phones, 1)
    for channel, coop in cooperatives.items():
        with working_for(coop):
            assert (
                list(Message.objects.filter(kind="sms").values_list("state", "route"))
                == [("sent", channel)] * 2
            )
