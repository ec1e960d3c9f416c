from datetime import UTC, datetime
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from smspdudecoder.fields import SMSSubmit

from paddynode.modem import pdu
from paddyrules.segments import normalise

LONG_DELIVER = (
    "0591721891F1400781721881F800003160526104848059050003C30101916536FB1DCABEEB2074D85E064941B19CAB060319A5"
    "C522289C96D3D3ED32286C0FA7D96131BBEC024941B19CAB0603DDD36C36A88C87A7E565D0DB0D82C55EB0DB4B068BCD5C20"
)


@pytest.mark.parametrize(
    ("part", "gsm7", "line", "length"),
    [
        (
            pdu.Part("+27820001111", "Hello World!"),
            True,
            "0001000B917228001011F100000CC8329BFD065DDF72363904",
            24,
        ),
        (
            pdu.Part("+84912345678", "Đạo ôn"),
            False,
            "0001000B914819325476F800080C01101EA1006F002000F4006E",
            25,
        ),
        (
            pdu.Part("+84912345678", "lúa", 0x2A, 2, 2),
            False,
            "0041000B914819325476F800080C0500032A0202006C00FA0061",
            25,
        ),
    ],
)
def test_submits_match_the_known_vectors(part, gsm7, line, length):
    assert pdu.submit(part, gsm7=gsm7) == line
    assert pdu.octets(line) == length


def test_a_submit_with_a_message_centre_and_a_validity_is_read():
    line = "07914400000000F01100099121436587F90008F40A4E16754C60A8597DFF01"
    assert pdu.decode(line) == pdu.Part("+123456789", "世界您好！")
    assert pdu.octets(line) == 23


def test_a_received_text_gives_its_sender_and_time():
    part = pdu.decode("06917228195339040B917228214365F700003130805120618005D4F29C2E03")
    assert (part.number, part.text) == ("+27821234567", "Test2")
    assert part.sent_at == datetime(2013, 3, 8, 13, 2, 16, tzinfo=UTC)


def test_a_part_of_a_long_text_skips_its_fill_bit():
    part = pdu.decode(LONG_DELIVER)
    assert (part.number, part.reference, part.position, part.total) == ("2781188", 0xC3, 1, 1)
    assert part.text.startswith("Hello!You have R 19.50")


def test_a_sixteen_bit_reference_and_a_zone_west_of_greenwich_are_read():
    part = pdu.decode("00400B914819325476F80008" + "6210103000000A" + "0B060804ABCD0201" + "006C00FA")
    assert (part.reference, part.position, part.total, part.text) == (0xABCD, 1, 2, "lú")
    assert part.sent_at == datetime(2026, 1, 1, 8, tzinfo=UTC)


def test_a_carriers_name_is_read_as_the_sender():
    assert pdu.decode("00040DD0D664914A2D3201" + "0000" + "62101030000000" + "02C834").number == "VIETTEL"


@pytest.mark.parametrize(
    "line", ["0006D60B911326880736F4111011719551401110117195714000", LONG_DELIVER[:-8], "zz"]
)
def test_a_status_report_or_a_damaged_line_is_not_a_text(line):
    with pytest.raises(pdu.BadPdu):
        pdu.decode(line)


@pytest.mark.parametrize(
    "text", ["Plot [A1] costs 5€. " * 20, "Nghi có bệnh đạo ôn lá. " * 8, "x" * 66 + "🌾" * 9]
)
def test_an_independent_decoder_reads_long_texts_back(text):
    lines = pdu.split("+84912345678", text, 7)
    decoded = [SMSSubmit.decode(StringIO(line)) for line in lines]
    assert len(lines) > 1
    assert all(pdu.octets(line) <= 153 for line in lines)
    assert {sms["recipient"]["number"] for sms in decoded} == {"84912345678"}
    assert "".join(sms["user_data"]["data"] for sms in decoded) == text
    assert [sms["user_data"]["header"]["elements"][0]["data"] for sms in decoded] == [
        {"reference": 7, "parts_count": len(lines), "part_number": number + 1} for number in range(len(lines))
    ]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("a@€{Ø \n", min_size=1, max_size=400) | st.text(min_size=1, max_size=200))
def test_any_text_survives_the_round_trip(text):
    assert "".join(pdu.decode(line).text for line in pdu.split("0912345678", text)) == normalise(text)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(0, len(LONG_DELIVER) // 2), st.binary(max_size=6))
def test_a_corrupted_line_is_read_or_refused_but_never_crashes(place, junk):
    line = LONG_DELIVER[: 2 * place] + junk.hex() + LONG_DELIVER[2 * (place + len(junk)) :]
    try:
        text = pdu.decode(line).text
    except pdu.BadPdu:
        return
    assert len(text) <= 255
