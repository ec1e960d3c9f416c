"""A cooperative's model versions."""
