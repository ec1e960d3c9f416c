"""Finding farmers by what a manager types."""

import re
from functools import lru_cache

from alerts.models.farmers import Farmer
from paddyrules.segments import unaccent


@lru_cache(maxsize=100_000)  # a search reads every name
def name_key(name: str) -> str:
    """A name as it compares between files, which differ in case and accents."""
    return " ".join(unaccent(name).lower().split())


def named(words: str) -> list[int]:
    """Matched here: SQLite knows the case of ASCII letters only, and names are also typed without accents."""
    key = name_key(words)
    return [pk for pk, name in Farmer.objects.order_by().values_list("pk", "name") if key in name_key(name)]


def phone_search(words: str) -> str:
    """Numbers are stored as +849…, and looked for as 09…"""
    is_number = re.fullmatch(r"[\d\s.+-]*[1-9][\d\s.-]*", words)
    return re.sub(r"\D", "", words).lstrip("0") if is_number else words
