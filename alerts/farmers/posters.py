"""What a plot's poster says."""

from dataclasses import dataclass

import segno

from alerts.farmers.links import join_url
from alerts.farmers.numbers import join_code, text_in_number
from alerts.models.policy import AlertPolicy
from alerts.outbox.routing import can_text
from farm.models.land import Plot
from paddyrules.languages import pack_of


@dataclass(frozen=True)
class Poster:
    url: str
    qr_code: str  # a data URI
    join_text: str
    stop_text: str
    text_number: str
    help_phone: str
    can_send_codes: bool

    @property
    def is_local_only(self) -> bool:
        return self.url.startswith(("http://127.", "http://localhost"))


def poster_for(plot: Plot) -> Poster:
    cooperative = plot.cooperative
    keywords = pack_of(cooperative.language).keywords
    url = join_url(plot)
    return Poster(
        url=url,
        # Level Q still scans with a quarter of it lost to rain and mud.
        qr_code=segno.make(url, error="q").svg_data_uri(scale=8, light="#fff"),
        join_text=f"{keywords.join_word} {join_code(plot)}",
        stop_text=keywords.stop_word,
        text_number=text_in_number(cooperative),
        help_phone=AlertPolicy.of(cooperative).help_phone,
        can_send_codes=can_text(cooperative),
    )
