from dataclasses import replace
from datetime import UTC, datetime

import pytest
import serial

from paddynode.modem.driver import STORAGES, Modem, Patience
from paddynode.modem.emulator import Emulator, Text
from paddynode.modem.errors import ModemError, OutcomeUnknown, WrongPin
from paddyrules.protocol.faults import Fault

PHONE = "+84912345678"
LONG = "Nghi có bệnh đạo ôn lá ở thửa A1. Hãy ra ruộng kiểm tra các vết hình thoi có tâm xám."
PATIENT = Patience(pause=0.2)
HASTY = replace(PATIENT, wake=0.3, start=0.3, send=0.5)


@pytest.fixture
def emulator():
    with Emulator() as emulator:
        yield emulator


def send(emulator, text="Hello", *, number=PHONE, pin="", patience=PATIENT):
    with Modem(emulator.port, pin=pin, patience=patience) as modem:
        return modem.send(number, text)


def failure(emulator, *args, **kwargs):
    with pytest.raises(ModemError) as caught:
        send(emulator, *args, **kwargs)
    return caught.value


def test_a_long_vietnamese_text_leaves_whole_through_noise_and_unsolicited_lines(emulator):
    emulator.noisy = emulator.chatty = True
    assert send(emulator, LONG) == 2
    assert emulator.sent == [Text(PHONE, LONG, 2)]


def test_a_modem_still_finding_its_baud_rate_and_starting_its_sim_is_waited_for(emulator):
    emulator.ignored_commands = emulator.busy_replies = 2
    send(emulator)
    assert emulator.sent == [Text(PHONE, "Hello", 1)]


def test_a_modem_left_at_the_prompt_by_a_killed_program_sends_only_the_new_text(emulator):
    with serial.Serial(emulator.port, timeout=5) as killed:
        killed.write(b"AT+CMGF=0\rAT+CMGS=20\r0001")
        assert killed.read_until(b"> ").endswith(b"> ")
    send(emulator)
    assert emulator.sent == [Text(PHONE, "Hello", 1)]


def test_a_slow_send_is_waited_for_beyond_the_limit_for_other_commands(emulator):
    emulator.send_seconds = 1.2
    assert send(emulator, patience=replace(PATIENT, command=1)) == 1
    assert Patience().send > 60


@pytest.mark.parametrize("fault", [42, 331, "restart at prompt"])
def test_a_part_that_surely_did_not_leave_is_tried_again(emulator, fault):
    emulator.faults.extend([None, fault])
    send(emulator, LONG)
    assert emulator.sent == [Text(PHONE, LONG, 2)]
    assert len(emulator.pdus) == 2


@pytest.mark.parametrize(
    ("fault", "left"),
    [("restart before", 0), ("restart after", 1), ("no reply", 1), (332, 1), (500, 1), ("ERROR", 1)],
)
def test_a_send_cut_off_after_the_text_is_unknown_and_not_repeated(emulator, fault, left):
    emulator.faults.append(fault)
    assert isinstance(failure(emulator, patience=HASTY), OutcomeUnknown)
    assert len(emulator.sent) == left


@pytest.mark.parametrize("code", [332, 500])
def test_the_same_errors_before_the_text_is_given_are_tried_again(emulator, code):
    emulator.odd_answers["AT+CMGS"] = [f"+CMS ERROR: {code}"]
    send(emulator)
    assert (emulator.odd_answers, emulator.sent) == ({}, [Text(PHONE, "Hello", 1)])


def test_a_congested_network_gets_three_tries(emulator):
    emulator.faults.extend([42] * 4)
    assert ("congested" in str(failure(emulator)), len(emulator.faults), emulator.sent) == (True, 1, [])


def test_half_of_a_long_text_is_unknown(emulator):
    emulator.faults.extend([None, 330])
    assert "1 of 2" in str(error := failure(emulator, LONG))
    assert isinstance(error, OutcomeUnknown)


def test_a_number_not_in_use_fails_for_good(emulator):
    emulator.faults.append(1)
    assert failure(emulator).permanent


def test_a_number_that_is_not_digits_never_reaches_the_modem(emulator):
    assert failure(emulator, number='1"\rATD113').permanent
    assert emulator.pdus == []


def test_settings_lost_in_a_silent_restart_are_made_again(emulator):
    emulator.pin = "1234"
    with Modem(emulator.port, pin="1234", patience=PATIENT) as modem:
        modem.send(PHONE, "one")
        emulator.restart(silently=True)
        modem.send(PHONE, "two")
    assert [text.body for text in emulator.sent] == ["one", "two"]


def test_a_wrong_pin_is_tried_once(emulator):
    emulator.pin = "1234"
    with Modem(emulator.port, pin="0000", patience=PATIENT) as modem:
        with pytest.raises(WrongPin):
            modem.prepare()
        with pytest.raises(ModemError, match="asks for a PIN"):
            modem.prepare()
    assert emulator.wrong_pins == 1


@pytest.mark.parametrize(
    ("fault", "value", "cause"),
    [
        ("dead", True, "TX and RX"),
        ("sim_inserted", False, "no SIM"),
        ("wrong_pins", 3, "PUK"),
        ("registration", {"CREG": 3}, "not registered"),
        ("capacity", 0, "storage is full"),
        ("odd_answers", {"AT+CMGF": ["ERROR"]}, "lack SMS"),
        ("odd_answers", {"AT+CPIN?": ["+CPIN: NOT INSERTED", "OK"]}, "no SIM"),
    ],
)
def test_a_modem_that_cannot_send_says_why(emulator, fault, value, cause):
    setattr(emulator, fault, value)
    error = failure(emulator, patience=HASTY)
    assert cause in str(error)
    assert not isinstance(error, OutcomeUnknown)
    assert not error.permanent


@pytest.mark.parametrize("registration", [{"CREG": 5}, {"CREG": 0, "CEREG": 1}, {"CREG": 6}])
def test_roaming_and_lte_count_as_registered(emulator, registration):
    emulator.registration = registration
    assert send(emulator) == 1


def test_signal_supply_and_network_time_are_read(emulator):
    emulator.chatty, emulator.network_time = True, datetime(2026, 7, 1, 3, 4, 5, tzinfo=UTC)
    with Modem(emulator.port, patience=PATIENT) as modem:
        modem.prepare()
        assert (modem.signal_dbm(), modem.time(), modem.supply_faults()) == (
            -77,
            emulator.network_time,
            {Fault.LOW_VOLTAGE},
        )
        emulator.rssi = 99
        assert modem.signal_dbm() is None


def test_deleting_from_a_full_sim_lets_the_next_text_in(emulator):
    emulator.capacity, emulator.noisy, emulator.chatty = 2, True, True
    with Modem(emulator.port, patience=PATIENT) as modem:
        modem.prepare()
        emulator.receive_pdu("0006D60B911326880736F4111011719551401110117195714000")
        emulator.receive(PHONE, "DỪNG")
        emulator.receive("VIETTEL", "Offer")
        stored = modem.stored()
        assert (stored[1], stored[2].text, len(stored)) == (None, "DỪNG", 2)
        modem.delete(1)
        assert modem.stored()[1].number == "VIETTEL"


def test_texts_that_came_before_the_modem_was_set_up_are_in_its_own_memory(emulator):
    emulator.receive(PHONE, "early")
    with Modem(emulator.port, patience=PATIENT) as modem:
        modem.prepare()
        emulator.receive(PHONE, "late")
        assert [modem.read_from(place) and modem.stored()[1].text for place in STORAGES] == ["late", "early"]


def test_a_modem_that_takes_no_choice_of_storage_is_read_once(emulator):
    with Modem(emulator.port, patience=PATIENT) as modem:
        modem.prepare()
        for place, is_read in zip(STORAGES, (True, False), strict=True):
            emulator.odd_answers["AT+CPMS"] = ["ERROR"]
            assert modem.read_from(place) is is_read


def test_a_text_spoilt_by_noise_is_not_written_off(emulator):
    with Modem(emulator.port, patience=PATIENT) as modem:
        modem.prepare()
        emulator.receive(PHONE, "STOP")
        emulator.odd_answers["AT+CMGL"] = ["+CMGL: 1,0,,20", emulator.storage[1][:20], "OK"]
        assert modem.stored() == {}
        assert modem.stored()[1].text == "STOP"


def test_a_warning_of_high_voltage_is_heard(emulator):
    emulator.odd_answers["ATE0"] = ["OVER-VOLTAGE WARNNING", "OK"]
    with Modem(emulator.port, patience=PATIENT) as modem:
        modem.prepare()
        assert modem.supply_faults() == {Fault.HIGH_VOLTAGE}


def test_a_modem_that_is_unplugged_says_so():
    emulator = Emulator()
    with Modem(emulator.port, patience=HASTY) as modem:
        emulator.close()
        with pytest.raises(ModemError, match="port was lost"):
            modem.send(PHONE, "Hello")


def test_a_port_in_use_is_not_shared(emulator):
    with Modem(emulator.port), pytest.raises(ModemError, match="Cannot open"):
        Modem(emulator.port)
