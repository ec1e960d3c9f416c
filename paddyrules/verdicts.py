"""What a photo can be found to show."""

from enum import StrEnum


class Verdict(StrEnum):
    SUSPECTED = "suspected"
    OTHER = "other"  # damage that is not named
    CLEAR = "clear"
    UNUSABLE = "unusable"

    @property
    def usable(self) -> bool:
        return self is not Verdict.UNUSABLE
