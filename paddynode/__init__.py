"""The program on the Pi. It imports neither Django nor torch."""

__version__ = "0.3.0"
