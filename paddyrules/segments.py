"""How a text is encoded, and into how many billed segments it splits."""

import unicodedata

from gsm0338 import Codec

_GSM = Codec()
_ESCAPE = "\x1b"

# Positions in a text that fits one segment, and in each part of one that does not.
_GSM_ROOM = (160, 153)
_UCS2_ROOM = (70, 67)

# What Unicode does not decompose: Vietnamese đ, and the punctuation that word processors substitute.
_PLAIN = str.maketrans("đĐð‘’“”–—`", "dDd''\"\"--'") | str.maketrans({"Ð": "D"})


def normalise(text: str) -> str:
    """Compose accents, since each loose accent would take a position of its own."""
    return unicodedata.normalize("NFC", text)


def unaccent(text: str) -> str:
    """Drop accents, as Vietnamese is written for basic phones: "Đạo ôn" becomes "Dao on"."""
    decomposed = unicodedata.normalize("NFKD", text).translate(_PLAIN)
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def to_gsm7(text: str) -> str:
    """The nearest text that is sure to be GSM-7: unaccented, with "?" for what has no equivalent."""
    return "".join(character if is_gsm7(character) else "?" for character in unaccent(text))


def is_gsm7(text: str) -> bool:
    """One character outside the GSM alphabet turns the whole text into UCS-2."""
    try:
        _GSM.encode(normalise(text))
    except UnicodeEncodeError:
        return False
    return _ESCAPE not in text


def split(text: str) -> list[str]:
    """The normalised text cut into segments, never inside a GSM escape or a surrogate pair."""
    text = normalise(text)
    if is_gsm7(text):
        single, part = _GSM_ROOM
        widths = [len(_GSM.encode(character)[0]) for character in text]
    else:
        single, part = _UCS2_ROOM
        widths = [2 if ord(character) > 0xFFFF else 1 for character in text]
    if sum(widths) <= single:
        return [text]

    parts = [""]
    used = 0
    for character, width in zip(text, widths, strict=True):
        if used + width > part:
            parts.append("")
            used = 0
        parts[-1] += character
        used += width
    return parts


def count_segments(text: str) -> int:
    return len(split(text))
