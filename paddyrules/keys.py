"""Names for what is said about an outbreak. One address gets at most one message under one key.

A key is built from facts that an offline node also knows, so the node and the server name the same news
alike. An episode counts the outbreaks of one condition on one plot, from 1.
"""

from enum import StrEnum


class Topic(StrEnum):
    # To farmers
    ALERT = "alert"
    # To staff
    REVIEW = "review"
    WORSE = "worse"
    ESCALATION = "escalation"


def outbreak_key(plot: int, condition: str, episode: int, topic: Topic) -> str:
    return f"outbreak:{plot}:{condition}:{episode}:{topic}"
