"""Answers to a farmer's keyword, and the code for joining. Unaccented, so that any phone shows them."""

from enum import StrEnum

from paddyrules.languages import pack_of
from paddyrules.segments import to_gsm7


class Reply(StrEnum):
    JOINED = "joined"
    RESUMED = "resumed"
    STOPPED = "stopped"
    HELP = "help"
    WHICH_PLOT = "which_plot"
    CODE = "code"
    TEST = "test"


_ONE_SEGMENT = 160


def reply_text(
    reply: Reply, language: str, *, cooperative: str, plot: str = "", help_phone: str = "", code: str = ""
) -> str:
    """One segment: the cooperative's name gives way if the rest needs the room."""
    text = pack_of(language).replies[reply].format(plot=plot, code=code)
    if help_phone:
        text += pack_of(language).replies["help_line"].format(phone=help_phone)
    text = to_gsm7(f": {text}")
    return to_gsm7(cooperative)[: _ONE_SEGMENT - len(text)].rstrip() + text
