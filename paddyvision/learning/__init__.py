"""Calibrating and adapting the models' last layer, in NumPy."""
