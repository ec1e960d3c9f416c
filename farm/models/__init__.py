from farm.models import changes, cooperative, folding, imports, land, people, site, weather

__all__ = ["changes", "cooperative", "folding", "imports", "land", "people", "site", "weather"]
