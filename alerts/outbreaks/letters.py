"""Emails to farmers. Like their texts, they are written here in both languages, side by side."""

from dataclasses import dataclass

from paddyrules.conditions import BACTERIAL_BLIGHT, BROWN_SPOT, LEAF_BLAST, LEAF_FOLDER
from paddyrules.wording import News

_OPENINGS = {
    "en": {
        "alert": (
            "{sender}: {problem} suspected on plot {plot}",
            "Photos of plot {plot} show what may be {problem}. This is a computer's reading and can be "
            "wrong, so please look at the crop before you do anything else.",
        ),
        "found": (
            "{sender}: {problem} found on plot {plot}",
            "The cooperative has confirmed {problem} on plot {plot}. Please see how far it has spread.",
        ),
        "nearby": (
            "{sender}: {problem} found near plot {plot}",
            "The cooperative has confirmed {problem} on a plot close to your plot {plot}. It may not have "
            "reached yours. Please look at your crop in the next few days.",
        ),
        "correction": (
            "{sender}: correction about {problem} and plot {plot}",
            "We warned you of {problem} on or near plot {plot}. After a closer look, that warning was "
            "wrong, and you need do nothing about it. We are sorry for the trouble.",
        ),
    },
    "vi": {
        "alert": (
            "{sender}: thửa {plot} nghi bị {problem}",
            "Ảnh chụp thửa {plot} có dấu hiệu giống {problem}. Đây là nhận định của máy nên có thể sai, "
            "bà con hãy thăm ruộng trước khi xử lý.",
        ),
        "found": (
            "{sender}: thửa {plot} đã có {problem}",
            "Hợp tác xã đã xác nhận có {problem} ở thửa {plot}. Bà con hãy thăm ruộng xem đã lan tới đâu.",
        ),
        "nearby": (
            "{sender}: gần thửa {plot} có {problem}",
            "Hợp tác xã đã xác nhận có {problem} ở một thửa gần thửa {plot} của bà con. Ruộng nhà có thể "
            "chưa bị. Bà con hãy thăm ruộng trong vài ngày tới.",
        ),
        "correction": (
            "{sender}: đính chính tin {problem} về thửa {plot}",
            "Chúng tôi đã báo có {problem} ở hoặc gần thửa {plot}. Sau khi kiểm tra lại, tin đó là nhầm, "
            "bà con không cần xử lý gì. Xin lỗi bà con.",
        ),
    },
}

_ADVICE = {
    "en": {
        LEAF_BLAST: "Look for diamond-shaped spots on the leaves, grey in the middle with a brown edge.",
        BROWN_SPOT: "Look for round brown spots on the leaves, often with a yellow ring.",
        BACTERIAL_BLIGHT: "Look for wavy yellow stripes that run down from the leaf tips.",
        LEAF_FOLDER: "Look for leaves folded lengthwise, with white streaks and a caterpillar inside.",
        "young": "Do not spray young rice for leaf folder. It recovers, and spraying kills helpful insects.",
        "ask": "Ask the cooperative or an extension officer before you use any pesticide.",
    },
    "vi": {
        LEAF_BLAST: "Hãy tìm trên lá các vết hình thoi, giữa màu xám, viền màu nâu.",
        BROWN_SPOT: "Hãy tìm trên lá các đốm tròn màu nâu, thường có quầng vàng.",
        BACTERIAL_BLIGHT: "Hãy tìm các sọc vàng gợn sóng chạy từ chóp lá xuống.",
        LEAF_FOLDER: "Hãy tìm lá bị cuốn dọc, có vệt trắng và sâu non bên trong.",
        "young": "Không phun thuốc trừ sâu cuốn lá cho lúa non. Lúa tự hồi phục, thuốc diệt cả thiên địch.",
        "ask": "Hãy hỏi hợp tác xã hoặc cán bộ khuyến nông trước khi dùng bất kỳ loại thuốc nào.",
    },
}

_LINK = {"en": "Latest news of this warning: {link}", "vi": "Tin mới nhất về cảnh báo này: {link}"}


@dataclass(frozen=True)
class Letter:
    subject: str
    body: str


def advice(news: News, language: str) -> list[str]:
    words = _ADVICE[language]
    sentences = [words.get(news.condition), words["young" if news.spraying_would_harm else "ask"]]
    return [sentence for sentence in sentences if sentence]


def letter(kind: str, news: News, language: str, link: str) -> Letter:
    """`kind` is "alert", "found", "nearby" or "correction"."""
    subject, opening = _OPENINGS[language][kind]
    body = "\n\n".join([opening, *([] if kind == "correction" else advice(news, language)), _LINK[language]])
    values = {"sender": news.place.sender.name, "plot": news.place.plot, "problem": news.name(language)}
    return Letter(" ".join(subject.format(**values).split()), body.format(link=link, **values))
