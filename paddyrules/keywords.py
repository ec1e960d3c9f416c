"""What a farmer's text asks for. The server and an offline node read it the same way."""

import re
from dataclasses import dataclass
from enum import StrEnum

from paddyrules.segments import normalise, unaccent


class Intent(StrEnum):
    STOP = "stop"
    START = "start"
    JOIN = "join"
    HELP = "help"


@dataclass(frozen=True)
class Keyword:
    intent: Intent
    language: str
    plot_code: str = ""


# The forms that are printed for farmers to copy.
JOIN_WORDS = {"en": "JOIN", "vi": "DK"}
STOP_WORDS = {"en": "STOP", "vi": "HUY"}

_WHOLE_TEXTS = {
    (Intent.STOP, "en"): "STOP, STOPALL, STOP ALL, UNSUBSCRIBE, CANCEL, END, QUIT, REVOKE, OPTOUT, OPT OUT",
    (Intent.STOP, "vi"): "HUY, HUY BO, HUY DK, HUY DANG KY, HUY DANG KI, TC, TU CHOI, DUNG, DUNG LAI, NGUNG",
    (Intent.START, "en"): "START, YES, UNSTOP",
    (Intent.START, "vi"): "TIEP TUC, BAT DAU",
    (Intent.HELP, "en"): "HELP, INFO",
    (Intent.HELP, "vi"): "HD, HUONG DAN, TRO GIUP",
}
_KEYWORDS = {
    word: Keyword(intent, language)
    for (intent, language), words in _WHOLE_TEXTS.items()
    for word in words.split(", ")
}
_JOIN = re.compile(r"(?:(?P<english>JOIN)|DK|DANG ?K[YI]|THAM GIA)(?:[ :_]+(?P<code>\S.{0,79}))?")
# Vietnam's carriers pair "DK code" with "HUY code". The digit tells a plot from the name Huy in a sentence.
_UNJOIN = re.compile(r"HUY[ :_]+(TIN( NHAN)?|(DK )?[A-Z-]*[0-9][A-Z0-9/-]{0,5})")

# Without its accents each reads DUNG, like "dừng" (stop), but they mean "correct" and "use", or are names.
_NOT_STOP = {"ĐÚNG", "DÙNG", "DŨNG"}
_PUNCTUATION = " .,!?\"'“”"

# Short codes have up to 8 digits; a mobile number with its country code has more.
_PERSONAL_NUMBER = re.compile(r"\+[1-9][0-9]{8,14}")


def read_keyword(text: str) -> Keyword | None:
    """The keyword must be the whole text, so "stop by my field" asks for nothing."""
    written = " ".join(normalise(text).upper().split()).strip(_PUNCTUATION)
    if written in _NOT_STOP:
        return None
    plain = unaccent(written)
    if join := _JOIN.fullmatch(plain):
        return Keyword(Intent.JOIN, "en" if join["english"] else "vi", join["code"] or "")
    return _KEYWORDS.get("HUY" if _UNJOIN.fullmatch(plain) else plain)


def plot_key(code: str) -> str:
    """A plot code as it compares when typed on a keypad, where case, accents and separators get lost."""
    return re.sub(r"[\W_]", "", unaccent(code)).upper()


def is_personal_number(sender: str) -> bool:
    """False for short codes and named senders, which may charge for a reply or answer it for ever."""
    return _PERSONAL_NUMBER.fullmatch(sender) is not None
