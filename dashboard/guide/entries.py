"""The field guide's pages: the catalogue's entries, and one for damage that is not named."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from django.contrib.staticfiles import finders
from django.utils.text import capfirst
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from paddyrules.catalogue import CATALOGUE
from paddyrules.catalogue.entries import Words

OTHER = "other"


def drawing_of(name: str) -> str:
    """Its path among the static files, or nothing: a problem needs no drawing."""
    path = f"guide/{name}.svg"
    return path if finders.find(path) else ""


@dataclass(frozen=True)
class Entry:
    condition: str
    words: Words
    resembles: Sequence[str] = ()

    @property
    def name(self) -> str:
        return str(capfirst(self.words.name))

    @property
    def drawing(self) -> str:
        return drawing_of(self.condition)

    @property
    def look_alikes(self) -> list[tuple[str, str]]:
        """Each sentence with its drawing."""
        pairs = zip_longest(self.words.look_alikes, self.resembles, fillvalue="")
        return [(sentence, drawing_of(name)) for sentence, name in pairs if sentence]


def entries() -> dict[str, Entry]:
    """In the reader's language."""
    unnamed = Words(
        _("Damage, not named"),
        cause=_("Damage that PaddyWatch cannot name from a photo."),
        check=_("Look at whole plants, stems and roots too, and at how far the patch reaches."),
        signs=[_("Yellow, stunted, wilted or chewed plants, or spots and streaks of another kind.")],
        look_alikes=[_("Any problem in this guide can end up here. Compare it with their signs.")],
        actions=[
            _("Take close photos of several leaves, and one of the whole patch."),
            _("Tell the manager, and show a whole plant to the extension officer."),
        ],
        futile=[_("Spraying before the cause is known.")],
    )
    named = {key: Entry(key, entry.say(get_language()), entry.resembles) for key, entry in CATALOGUE.items()}
    return named | {OTHER: Entry(OTHER, unnamed)}
