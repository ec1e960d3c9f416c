"""Daily weather, and how far it favours disease."""
