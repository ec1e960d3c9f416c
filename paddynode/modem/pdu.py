"""SMS protocol data units (3GPP TS 23.040), as the hex lines that a modem takes and gives."""

import io
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone

import gsm0338

from paddyrules import segments

GSM7 = gsm0338.Codec()
DELIVER, SUBMIT, HAS_HEADER = 0x00, 0x01, 0x40
INTERNATIONAL, LOCAL, ALPHANUMERIC = 0x91, 0x81, 0xD0
CODING_GSM7, CODING_DATA, CODING_UCS2 = 0x00, 0x04, 0x08


class BadPdu(ValueError):
    """The line is damaged, or holds something other than a text."""


@dataclass(frozen=True)
class Part:
    """A whole text, or one part of a long one."""

    number: str
    text: str
    reference: int = 0
    position: int = 1
    total: int = 1
    sent_at: datetime | None = None


def split(number: str, text: str, reference: int = 0) -> list[str]:
    """The SMS-SUBMIT lines that carry a text, using the SIM's own message centre."""
    return [submit(part, gsm7=segments.is_gsm7(text)) for part in parts(number, text, reference)]


def parts(number: str, text: str, reference: int) -> list[Part]:
    pieces = segments.split(text)
    return [Part(number, piece, reference, index, len(pieces)) for index, piece in enumerate(pieces, 1)]


def submit(part: Part, *, gsm7: bool) -> str:
    head = bytes([0, SUBMIT | _header_flag(part), 0]) + _address(part.number) + _coding(gsm7)
    return (head + _user_data(part, gsm7)).hex().upper()


def deliver(part: Part, at: datetime, *, gsm7: bool) -> str:
    head = bytes([0, DELIVER | _header_flag(part)]) + _address(part.number) + _coding(gsm7)
    stamp = _swap(at.astimezone(UTC).strftime("%y%m%d%H%M%S00"))
    return (head + bytes.fromhex(stamp) + _user_data(part, gsm7)).hex().upper()


def octets(line: str) -> int:
    """The length that AT+CMGS and +CMGL state: everything after the message centre's address."""
    return len(line) // 2 - 1 - int(line[:2], 16)


def decode(line: str) -> Part:
    """Read an SMS-DELIVER or SMS-SUBMIT line."""
    try:
        return _decode(_Reader(bytes.fromhex(line)))
    except (ValueError, IndexError) as error:
        raise BadPdu(str(error)) from error


class _Reader(io.BytesIO):
    def take(self, count: int) -> bytes:
        data = self.read(count)
        if len(data) < count:
            raise ValueError("the PDU is cut short")
        return data

    def byte(self) -> int:
        return self.take(1)[0]


def _decode(reader: _Reader) -> Part:
    reader.take(reader.byte())
    flags = reader.byte()
    kind = flags & 0x03
    if kind not in (DELIVER, SUBMIT):
        raise ValueError("the PDU is a report, not a text")
    if kind == SUBMIT:
        reader.byte()
    number = _read_address(reader)
    reader.byte()
    alphabet = _alphabet(reader.byte())
    sent_at = None
    if kind == DELIVER:
        sent_at = _read_time(reader.take(7))
    else:
        reader.take((0, 7, 1, 7)[flags >> 3 & 0x03])
    length = reader.byte()
    data = reader.take((length * 7 + 7) // 8 if alphabet == CODING_GSM7 else length)
    header = data[: data[0] + 1] if flags & HAS_HEADER else b""
    if alphabet == CODING_GSM7:
        text = GSM7.decode(_unpack(data, length)[_septets(header) :], "replace")[0]
    else:
        text = data[len(header) :].decode("utf-16-be", "replace")
    return Part(number, text, *_read_concatenation(header), sent_at)


def _alphabet(coding: int) -> int:
    if coding < 0x80:
        alphabet = coding & 0x0C
    elif coding >= 0xF0:
        alphabet = coding & 0x04
    else:
        alphabet = CODING_UCS2 if coding >> 4 == 0x0E else CODING_GSM7
    if alphabet not in (CODING_GSM7, CODING_UCS2):
        raise ValueError("the PDU holds binary data, not a text")
    return alphabet


def _read_address(reader: _Reader) -> str:
    digits, kind = reader.take(2)
    data = reader.take((digits + 1) // 2)
    if kind & 0x70 == ALPHANUMERIC & 0x70:
        return GSM7.decode(_unpack(data, digits * 4 // 7), "replace")[0]
    return ("+" if kind & 0x70 == INTERNATIONAL & 0x70 else "") + _swap(data.hex())[:digits]


def _read_time(data: bytes) -> datetime | None:
    digits = _swap(data.hex())
    try:
        quarters = (data[6] & 0x07) * 10 + (data[6] >> 4)
        zone = timezone(timedelta(minutes=15 * (-quarters if data[6] & 0x08 else quarters)))
        return datetime.strptime("20" + digits[:12], "%Y%m%d%H%M%S").replace(tzinfo=zone)
    except ValueError:
        # A STOP with a senseless date is still a STOP.
        return None


def _read_concatenation(header: bytes) -> tuple[int, int, int]:
    elements = _Reader(header[1:])
    while kind := elements.read(1):
        value = elements.take(elements.byte())
        if kind in (b"\x00", b"\x08"):
            return int.from_bytes(value[:-2]), value[-1], value[-2]
    return 0, 1, 1


def _header_flag(part: Part) -> int:
    return HAS_HEADER if part.total > 1 else 0


def _coding(gsm7: bool) -> bytes:
    return bytes([0, CODING_GSM7 if gsm7 else CODING_UCS2])


def _address(number: str) -> bytes:
    digits = number.removeprefix("+")
    if not digits.isdecimal():
        name = GSM7.encode(number)[0]
        return bytes([(len(name) * 7 + 3) // 4, ALPHANUMERIC]) + _pack(name)
    kind = INTERNATIONAL if number.startswith("+") else LOCAL
    return bytes([len(digits), kind]) + bytes.fromhex(_swap(digits + "F" * (len(digits) % 2)))


def _user_data(part: Part, gsm7: bool) -> bytes:
    header = bytes([5, 0, 3, part.reference & 0xFF, part.total, part.position]) if part.total > 1 else b""
    if not gsm7:
        data = header + part.text.encode("utf-16-be")
        return bytes([len(data)]) + data
    # The text starts on a septet boundary, so the header overwrites whole blank septets.
    septets = bytes(_septets(header)) + GSM7.encode(part.text)[0]
    return bytes([len(septets)]) + header + _pack(septets)[len(header) :]


def _septets(header: bytes) -> int:
    return (len(header) * 8 + 6) // 7


def _pack(septets: bytes) -> bytes:
    bits = sum(septet << 7 * index for index, septet in enumerate(septets))
    return bits.to_bytes((len(septets) * 7 + 7) // 8, "little")


def _unpack(data: bytes, count: int) -> bytes:
    bits = int.from_bytes(data, "little")
    return bytes(bits >> 7 * index & 0x7F for index in range(count))


def _swap(digits: str) -> str:
    return "".join(digits[index + 1] + digits[index] for index in range(0, len(digits), 2))
