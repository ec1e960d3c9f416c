from farm.models import changes, cooperative, folding, land, people, site, weather

__all__ = ["changes", "cooperative", "folding", "land", "people", "site", "weather"]
