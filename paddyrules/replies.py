"""Answers to a farmer's keyword, and the code for joining. Unaccented, so that any phone shows them."""

from enum import StrEnum

from paddyrules.segments import to_gsm7


class Reply(StrEnum):
    JOINED = "joined"
    RESUMED = "resumed"
    STOPPED = "stopped"
    HELP = "help"
    WHICH_PLOT = "which_plot"
    CODE = "code"
    TEST = "test"


_TEXTS = {
    "en": {
        Reply.JOINED: "You will get rice warnings for plot {plot}. To leave, text STOP.",
        Reply.RESUMED: "You will get rice warnings again. To leave, text STOP.",
        Reply.STOPPED: "You will get no more texts. To come back, text START.",
        Reply.HELP: "Rice warnings. To join, text JOIN and your plot code. To leave, text STOP.",
        Reply.WHICH_PLOT: "Plot not found. Text JOIN and the plot code as it is on the poster.",
        Reply.CODE: "Your code is {code}. Enter it to get rice warnings for plot {plot}.",
        Reply.TEST: "This is a test of rice warnings. You need do nothing.",
    },
    "vi": {
        Reply.JOINED: "Bạn sẽ nhận cảnh báo sâu bệnh lúa thửa {plot}. Để ngừng, nhắn HUY.",
        Reply.RESUMED: "Bạn sẽ nhận lại cảnh báo sâu bệnh lúa. Để ngừng, nhắn HUY.",
        Reply.STOPPED: "Bạn sẽ không nhận tin nữa. Để nhận lại, nhắn TIEP TUC.",
        Reply.HELP: "Cảnh báo sâu bệnh lúa. Đăng ký: nhắn DK và mã thửa. Để ngừng, nhắn HUY.",
        Reply.WHICH_PLOT: "Không tìm thấy thửa. Hãy nhắn DK và mã thửa như trên áp phích.",
        Reply.CODE: "Mã của bạn là {code}. Nhập mã để nhận cảnh báo sâu bệnh lúa thửa {plot}.",
        Reply.TEST: "Đây là tin nhắn thử cảnh báo sâu bệnh lúa. Bạn không cần làm gì.",
    },
}
_HELP_LINE = {"en": " Help: {phone}", "vi": " Hỗ trợ: {phone}"}
_ONE_SEGMENT = 160


def reply_text(
    reply: Reply, language: str, *, cooperative: str, plot: str = "", help_phone: str = "", code: str = ""
) -> str:
    """One segment: the cooperative's name gives way if the rest needs the room."""
    text = _TEXTS[language][reply].format(plot=plot, code=code)
    if help_phone:
        text += _HELP_LINE[language].format(phone=help_phone)
    text = to_gsm7(f": {text}")
    return to_gsm7(cooperative)[: _ONE_SEGMENT - len(text)].rstrip() + text
