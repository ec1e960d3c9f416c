from farm.models import changes, cooperative, land, people, site

__all__ = ["changes", "cooperative", "land", "people", "site"]
