"""The four conditions and the four verdicts, under the names that every part of PaddyWatch uses."""

from enum import StrEnum

LEAF_BLAST = "leaf_blast"
BROWN_SPOT = "brown_spot"
BACTERIAL_BLIGHT = "bacterial_blight"
LEAF_FOLDER = "leaf_folder"

CONDITIONS = (LEAF_BLAST, BROWN_SPOT, BACTERIAL_BLIGHT, LEAF_FOLDER)
LANGUAGES = ("en", "vi")


class Verdict(StrEnum):
    SUSPECTED = "suspected"
    OTHER = "other"
    CLEAR = "clear"
    UNUSABLE = "unusable"

    @property
    def usable(self) -> bool:
        return self is not Verdict.UNUSABLE


# Kept here and not in the site's catalogue, because a node words its texts without Django.
CONDITION_NAMES = {
    "en": {
        LEAF_BLAST: "leaf blast",
        BROWN_SPOT: "brown spot",
        BACTERIAL_BLIGHT: "bacterial blight",
        LEAF_FOLDER: "leaf folder",
    },
    "vi": {
        LEAF_BLAST: "đạo ôn lá",
        BROWN_SPOT: "đốm nâu",
        BACTERIAL_BLIGHT: "bạc lá",
        LEAF_FOLDER: "sâu cuốn lá",
    },
}

VERDICT_NAMES = {
    "en": {
        Verdict.SUSPECTED: "suspected",
        Verdict.OTHER: "other damage",
        Verdict.CLEAR: "nothing seen",
        Verdict.UNUSABLE: "unusable",
    },
    "vi": {
        Verdict.SUSPECTED: "nghi nhiễm",
        Verdict.OTHER: "tổn thương khác",
        Verdict.CLEAR: "không thấy gì",
        Verdict.UNUSABLE: "ảnh không dùng được",
    },
}


def condition_name(condition: str, language: str = "en") -> str:
    """The name in lower case, as it stands inside a sentence."""
    return CONDITION_NAMES[language][condition]


def verdict_name(verdict: str, language: str = "en") -> str:
    return VERDICT_NAMES[language][Verdict(verdict)]
