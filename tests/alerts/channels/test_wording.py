from datetime import date

import pytest

from alerts.routes.wording import TEMPLATES, fill, to_register
from paddyrules.catalogue import CATALOGUE
from paddyrules.languages import LANGUAGES
from paddyrules.wording import KINDS, News, Place, Sender, compose


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_standard_name_or_advice_is_cut_to_fit_its_slot(language):
    day = date(2026, 3, 10)
    for place in (Place(Sender("HTX"), "A1"), Place(Sender("HTX"), "A1", sown_on=day)):
        for condition in CATALOGUE:
            for kind in KINDS:
                text = compose(kind, News(place, condition, day), language)
                words = fill(to_register(kind, language, "HTX", accents=True), text.slots)
                assert ".." not in "".join(words.slots.values()), (condition, kind)
                assert words.slots.keys() == text.slots.keys() == TEMPLATES[kind].keys()
