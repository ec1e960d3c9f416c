from farm.models import changes, cooperative, folding, imports, land, people, planning, site, weather

__all__ = ["changes", "cooperative", "folding", "imports", "land", "people", "planning", "site", "weather"]
