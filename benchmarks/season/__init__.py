"""Whole seasons replayed through the evidence rule, on the shipped model's scores for real photos."""
