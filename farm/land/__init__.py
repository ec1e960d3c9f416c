"""Plots, and the crops on them."""
