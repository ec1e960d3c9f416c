from farm.models import changes, cooperative, land, people, site, weather

__all__ = ["changes", "cooperative", "land", "people", "site", "weather"]
