"""Texts through the node's modem, with the server in reach and without."""

from contextlib import closing
from datetime import timedelta

import pytest
from django.utils import timezone

from alerts.channels.modem.lending import queue_modem_test
from alerts.farmers.consent import add_farmer, farmers_of
from alerts.models.messages import Message, Purpose
from alerts.models.outbreaks import Outbreak
from alerts.models.policy import AlertPolicy
from alerts.outbreaks import deciding
from devices import registration
from devices.models.nodes import Node
from paddynode.config import Config
from paddynode.disk import Store
from tests.support import world
from tests.support.node_api import pass_on
from tests.support.nodes import Pi, pictures
from tests.support.outbox import warn
from tests.support.outbreaks import break_out, tell_at_once

LAN, MINH, STRANGER, SIM = "+84912345601", "+84912345602", "+84912345603", "+84912345600"


@pytest.fixture
def pi(boot_node, coop, plot):
    tell_at_once(coop)
    add_farmer(coop, name="Lan", phone=LAN, plots=[plot])
    add_farmer(coop, name="Minh", phone=MINH, plots=[plot], language="en")
    return boot_node()


def warned(pi):
    signs = ("blast", "đạo ôn", "damage", "vết hại", "vet hai")
    return sorted(phone for phone, body in pi.texts() if any(sign in body for sign in signs))


def set_policy(pi, coop, **choices):
    AlertPolicy.objects.update_or_create(cooperative=coop, defaults=choices)
    pi.work(turns=2, minutes=10)


def prove_sim(pi):
    pi.modem.number = SIM
    Node.objects.update(sim_number=SIM)
    pi.work(turns=3, minutes=10)
    pi.work(turns=1, minutes=10)


def outage(pi, **span):
    pi.link.cut()
    pi.see_disease()
    pi.work(**span or {"hours": 3})


def reconnect(pi):
    """The server hears everything, analyses the backlog, and lends the modem whatever it wants to send."""
    pi.link.restore()
    pi.work(minutes=20)
    world.run_jobs()
    pi.work(minutes=2)


def test_online_the_server_warns_through_the_modem(pi):
    pi.see_disease()
    reconnect(pi)
    assert warned(pi) == [LAN, MINH]
    assert set(Message.objects.filter(purpose=Purpose.ALERT).values_list("state", "route")) == {
        ("sent", "modem")
    }


def test_offline_the_node_warns_only_after_the_set_silence_and_nobody_is_told_again(pi):
    outage(pi, minutes=100)
    assert pi.texts() == []
    pi.work(minutes=30)
    assert "vết hại" in dict(pi.texts())[LAN]
    assert "photos show damage" in dict(pi.texts())[MINH]
    reconnect(pi)
    assert warned(pi) == [LAN, MINH]
    assert Outbreak.objects.get().messages.filter(purpose=Purpose.ALERT, state="sent").count() == 2


def test_what_the_server_announced_is_not_announced_again(pi):
    pi.see_disease()
    reconnect(pi)
    pi.work(minutes=10)
    pi.link.cut()
    pi.see_disease(skip=3)
    pi.work(hours=3)
    assert warned(pi) == [LAN, MINH]


def test_a_dismissed_scene_is_not_announced_offline(pi, manager, plot):
    pi.see_disease()
    pi.work()
    world.run_jobs("photos.analyse", "messages.assess")
    deciding.dismiss(Outbreak.objects.all(), manager.user, "Only mud")
    pi.work(minutes=10)
    pi.link.cut()
    for jpeg in pictures("leaf_blast", 3):
        pi.feed(jpeg + b"the same view, in new bytes")
        pi.work(hours=23)
    assert (warned(pi), pi.runner.spool.backlog()) == ([], 3)


def test_a_text_is_on_the_card_before_it_leaves(pi):
    def look(text):
        with closing(Store(pi.folder)) as card:
            seen.append(card.value("SELECT outcome FROM texts WHERE phone = ?", text.number))

    seen, pi.modem.on_text = [], look
    outage(pi)
    assert seen == ["unknown", "unknown"]


def cut_after_the_deciding_photos(pi):
    pi.see_disease()
    pi.work(turns=2)
    pi.link.cut()


def test_when_the_deciding_photos_may_have_arrived_the_warning_is_left_to_the_server(pi, plot):
    world.make_node(plot, "N2", has_modem=True)
    cut_after_the_deciding_photos(pi)
    pi.work(hours=3)
    assert pi.texts() == []
    reconnect(pi)
    assert warned(pi) == [LAN, MINH]


def test_a_node_that_is_the_servers_only_way_to_text_does_not_wait_for_it(pi):
    cut_after_the_deciding_photos(pi)
    world.run_jobs()
    pi.work(hours=3)
    assert warned(pi) == [LAN, MINH]
    reconnect(pi)
    assert warned(pi) == [LAN, MINH]


def test_a_warning_carried_for_the_server_just_before_the_cut_is_not_repeated(pi):
    pi.see_disease()
    pi.work(turns=2)
    world.run_jobs()
    pi.link.lose_reply_to = b"PUT /api/v1/node/texts/"
    pi.runner.contact.timer.succeeded(300)  # the modem's turn comes before the next check-in
    pi.work(turns=1, minutes=1)
    assert (len(warned(pi)), pi.link.up) == (1, False)
    pi.work(hours=3)
    assert warned(pi) == [LAN, MINH]


def test_a_node_stops_waiting_for_a_server_that_has_sent_no_signal_for_a_day(pi, twilio):
    prove_sim(pi)
    cut_after_the_deciding_photos(pi)
    pi.work(hours=24)
    assert warned(pi) == []
    pi.work(hours=2)
    assert warned(pi) == [LAN, MINH]


def test_a_signal_to_its_sim_tells_a_cut_off_node_what_the_server_has_announced(pi, plot, twilio):
    prove_sim(pi)
    pi.link.cut()
    pi.work(turns=1, minutes=15)
    break_out(plot)
    for _ in range(2):
        world.run_jobs("messages.signal_nodes", "messages.send")
    (signal,) = twilio.texts_to(SIM)
    assert len(twilio.texts_to(LAN)) == 1
    pi.modem.receive("HTX", signal)
    pi.see_disease(condition="brown_spot")
    outage(pi)
    assert [phone for phone, _ in pi.texts()] == [SIM]


def test_a_node_in_contact_gets_no_signal_and_a_made_up_one_silences_nothing(pi, plot, twilio):
    prove_sim(pi)
    deciding.confirm([break_out(plot, condition="brown_spot")], None)
    world.run_jobs("messages.signal_nodes", "messages.send")
    pi.work(turns=2, minutes=10)
    assert twilio.texts_to(SIM) == []
    pi.link.cut()
    pi.modem.receive(STRANGER, "PaddyWatch node signal 0123456789abcdef")
    outage(pi)
    assert warned(pi) == [LAN, MINH]


def test_the_servers_signal_covers_the_plot_whatever_the_node_calls_the_damage(pi, plot, twilio):
    prove_sim(pi)
    pi.link.cut()
    pi.work(turns=1, minutes=15)
    break_out(plot, condition="brown_spot")
    for _ in range(2):
        world.run_jobs("messages.signal_nodes", "messages.send")
    pi.modem.receive("HTX", *twilio.texts_to(SIM))
    outage(pi)
    assert warned(pi) == []


def test_a_lost_signal_to_the_node_is_made_good_before_it_stops_waiting(pi, twilio):
    prove_sim(pi)
    cut_after_the_deciding_photos(pi)
    world.run_jobs()
    for hours in (0.5, 1, 8, 8):
        pi.work(turns=1, minutes=60 * hours)
        world.run_jobs("messages.signal_nodes", "messages.send")
    *_lost, last = signals = twilio.texts_to(SIM)
    pi.modem.receive("HTX", last)
    pi.work(turns=3, minutes=240)
    assert (len(signals), len(twilio.texts_to(LAN)), warned(pi)) == (3, 1, [])


def test_a_lost_signal_to_the_server_is_sent_again(pi, plot, twilio):
    other, _lost = signal_through_another_modem(pi, plot)
    for hours in (1, 7, 1):
        pi.work(hours=hours)
    again = [body for phone, body in pi.texts() if phone == SIM]
    for signal in again:
        pass_on(other, signal, STRANGER)
    world.run_jobs("messages.signal_nodes")
    break_out(plot)
    world.run_jobs()
    assert (len(again), twilio.texts) == (2, [])


def test_a_node_that_has_reported_signals_no_more(pi, plot):
    signal_through_another_modem(pi, plot)
    with closing(Store(pi.folder)) as card:  # as when the link held just long enough for its report
        card.run("UPDATE texts SET reported = 2 WHERE kind = 'alert'")
    pi.work(hours=2)
    assert [phone for phone, _ in pi.texts()] == [LAN]


def signal_through_another_modem(pi, plot):
    other = world.make_node(plot, "N2", has_modem=True, sim_number=SIM)
    pi.work(turns=2, minutes=10)
    pi.modem.on_text = lambda text: text.number == LAN and pi.modem.faults.append(330)
    outage(pi)
    assert [phone for phone, _ in pi.texts()] == [SIM, LAN]
    signal = pi.modem.sent.pop(0).body
    return other, signal


def test_a_node_that_warns_first_signals_the_server_which_tells_only_those_it_missed(pi, plot, twilio):
    other, signal = signal_through_another_modem(pi, plot)
    pass_on(other, signal, STRANGER)
    world.run_jobs("messages.signal_nodes")
    break_out(plot, condition="brown_spot")
    world.run_jobs()
    assert twilio.texts == []
    reconnect(pi)
    world.run_jobs("messages.send")
    assert ([text.to for text in twilio.texts], warned(pi)) == ([MINH], [LAN])
    assert list(Message.objects.filter(purpose=Purpose.ALERT).values_list("state", flat=True)) == ["sent"] * 2


def test_an_altered_signal_holds_nothing_back_and_a_true_one_not_for_ever(pi, plot, manager):
    other, signal = signal_through_another_modem(pi, plot)
    pass_on(other, signal.replace("leaf_blast", "brown_spot"), STRANGER)
    world.run_jobs("messages.signal_nodes")
    assert not Outbreak.objects.exists()
    pass_on(other, signal, STRANGER)
    world.run_jobs("messages.signal_nodes")
    pi.traveller.shift(timedelta(hours=13))
    world.run_jobs("messages.send")
    assert {message.state for message in Message.objects.filter(purpose=Purpose.ALERT)} == {"unknown"}


def test_damage_that_lasts_without_a_name_gets_only_the_manager_a_text(pi, plot, manager):
    manager.user.phone = STRANGER
    manager.user.save()
    pi.work(turns=2, minutes=10)
    pi.link.cut()
    pi.see_disease()
    pi.work(turns=2)
    unnamed = "json_set(result, '$.verdict', 'other', '$.conditions', json('[]'))"
    pi.runner.store.run(f"UPDATE photos SET verdict = 'other', result = {unnamed}")
    pi.work(hours=3)
    ((number, body),) = pi.texts()
    assert (number, "damage" in body) == (STRANGER, True)
    pi.link.restore()
    pi.work(minutes=20)
    assert (Outbreak.objects.count(), Message.objects.get(address=STRANGER).state) == (0, "sent")


def test_after_a_report_whose_reply_was_lost_the_rest_are_left_to_the_server(pi):
    pi.modem.faults.extend([330])
    outage(pi)
    assert warned(pi) == [MINH]
    pi.link.restore()
    pi.link.lose_reply_to = b"POST /api/v1/node/announcements"
    pi.work(minutes=6)
    pi.work(hours=1)
    assert (warned(pi), Outbreak.objects.count(), pi.link.up) == ([MINH], 1, False)
    reconnect(pi)
    assert warned(pi) == [LAN, MINH]


def test_a_text_cut_off_by_a_brown_out_is_unknown_and_never_repeated(pi):
    pi.modem.faults.extend([None, "restart after"])
    outage(pi)
    pi.work(hours=1)
    reconnect(pi)
    assert warned(pi) == [LAN, MINH]
    assert Message.objects.get(address=LAN).state == "unknown"


def test_a_leased_text_whose_report_was_lost_goes_once(pi):
    message = queue_modem_test(Node.objects.get(), STRANGER)
    pi.link.lose_reply_to = b"PUT /api/v1/node/texts/"
    pi.work(minutes=2)
    pi.link.restore()
    pi.boot().work()
    message.refresh_from_db()
    assert (pi.texts(), message.state) == ([(STRANGER, message.body)], "sent")


def test_only_one_node_of_a_plot_warns(pi, boot_node):
    second = boot_node("N2")
    second.work()
    outage(second)
    outage(pi)
    assert (warned(pi), warned(second)) == ([LAN, MINH], [])


def test_quiet_hours_hold_offline(pi):
    outage(pi, hours=13)
    assert pi.texts() == []
    pi.work(hours=9)
    assert warned(pi) == [LAN, MINH]


def test_the_daily_cap_holds_offline(pi, coop):
    set_policy(pi, coop, daily_cap=1)
    for farmer in farmers_of([pi.row.plot]):
        warn(farmer, "earlier")
    pi.work(minutes=2)
    pi.work(turns=2, minutes=10)
    outage(pi)
    pi.work(hours=1)
    assert len(pi.texts()) == 2
    pi.work(days=1)
    assert len(pi.texts()) == 4


def test_where_review_comes_first_only_the_manager_is_told(pi, coop, manager):
    manager.user.phone = STRANGER
    manager.user.save()
    set_policy(pi, coop, review_first=True)
    outage(pi)
    assert warned(pi) == [STRANGER]


def test_the_list_is_dropped_after_72_hours(pi):
    pi.link.cut()
    pi.work(hours=73)
    pi.see_disease()
    pi.work()
    assert (pi.texts(), pi.runner.store.get("duty")) == ([], None)


def test_a_node_whose_token_is_refused_forgets_the_farmers(pi):
    registration.replace_pi(pi.row)
    pi.see_disease()
    pi.work(hours=3)
    assert pi.texts() == []


def test_after_an_offline_reboot_the_node_warns_once_the_network_gives_the_time(pi):
    pi.link.cut()
    pi.traveller.shift(timedelta(hours=3))
    pi.boot(Pi())
    pi.see_disease()
    pi.work(hours=3)
    assert pi.texts() == []
    pi.modem.network_time = timezone.now()
    pi.work(minutes=2)
    assert warned(pi) == [LAN, MINH]


def test_after_an_offline_reboot_a_text_to_itself_gives_the_node_the_time(pi):
    prove_sim(pi)
    pi.link.cut()
    pi.traveller.shift(timedelta(days=2))
    pi.boot(Pi(error=-2 * 86400)).work(turns=3, hours=1)
    assert abs(pi.runner.clock.now() - timezone.now()) < timedelta(minutes=1)
    pi.runner.clock.machine.error = 0
    outage(pi)
    assert [phone for phone, _ in pi.texts()] == [SIM, SIM, LAN, MINH]


def test_stop_and_joining_work_offline_and_reach_the_server(pi, plot):
    pi.link.cut()
    pi.modem.receive("0912345601", "Hủy")
    pi.modem.receive(STRANGER, "dk a1")
    for sender, text in [("9029", "HELP"), ("+447700900123", "HELP"), (MINH, "see you at the market " * 9)]:
        pi.modem.receive(sender, text)
    pi.work(minutes=2)
    assert sorted(phone for phone, _ in pi.texts()) == [LAN, STRANGER]
    outage(pi)
    reconnect(pi)
    assert warned(pi) == [MINH, STRANGER]
    assert sorted(farmer.phone for farmer in farmers_of([plot])) == [MINH, STRANGER]
    assert (len(pi.texts()), pi.modem.storage) == (4, {})


def test_online_a_keyword_gets_one_reply_from_the_server(pi, plot):
    pi.modem.receive(LAN, "STOP")
    pi.work(minutes=2)
    assert [phone for phone, _ in pi.texts()] == [LAN]
    assert [farmer.phone for farmer in farmers_of([plot])] == [MINH]


def test_a_stop_in_the_modems_own_memory_is_read_too(pi, plot):
    pi.modem.restart(silently=True)  # it forgets that texts are to go to the SIM
    pi.modem.receive(LAN, "STOP")
    assert len(pi.modem.memory) == 1
    pi.work(minutes=2)
    assert ([farmer.phone for farmer in farmers_of([plot])], pi.modem.memory) == ([MINH], {})


def test_a_stop_is_read_from_a_number_as_dialled_at_home_and_from_a_text_in_two_parts(pi, plot):
    pi.modem.receive("0" + LAN[3:], "STOP")
    pi.modem.receive(MINH, "HỦY" + " ." * 40)
    pi.work(minutes=2)
    assert list(farmers_of([plot])) == []


def test_a_stop_wins_over_a_start_that_bears_a_later_time(pi, plot):
    pi.link.cut()
    pi.modem.receive(LAN, "START", timezone.now() + timedelta(days=400))
    pi.modem.receive(LAN, "STOP")
    outage(pi)
    reconnect(pi)
    assert (warned(pi), [farmer.phone for farmer in farmers_of([plot])]) == ([MINH], [MINH])


def test_a_flood_of_keywords_cannot_drain_the_sim(pi):
    pi.link.cut()
    for second in range(25):
        pi.modem.receive(STRANGER, "HELP", timezone.now() + timedelta(seconds=second))
    pi.work(minutes=2)
    assert (len(pi.texts()), pi.modem.storage) == (3, {})


def test_the_sim_tests_itself_weekly(boot_node):
    pi = boot_node(sim_number=SIM)
    pi.work(minutes=10)
    pi.work(days=6)
    assert (Node.objects.get().self_test_passed, len(pi.texts())) == (True, 1)
    pi.modem.number = ""  # the text leaves, and never comes back
    pi.work(days=2)
    pi.work(hours=1)
    assert (Node.objects.get().self_test_passed, len(pi.texts())) == (False, 2)


def test_restarts_with_a_wrong_pin_do_not_lock_the_sim(pi):
    config = Config.load(pi.folder)
    config.pin, pi.modem.pin = "0000", "1234"
    config.save(pi.folder)
    for _ in range(3):
        pi.boot().work(turns=3)
    assert pi.modem.wrong_pins == 1
    assert "PIN" in Node.objects.get().modem_problem
