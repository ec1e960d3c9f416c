from farm.phones import as_dialled, is_in_region, parse_mobile

__all__ = ["as_dialled", "is_in_region", "parse_mobile"]
