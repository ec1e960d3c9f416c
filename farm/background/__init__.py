"""How work is handed to workers, and survives their death."""
