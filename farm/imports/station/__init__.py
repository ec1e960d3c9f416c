"""A weather station's file."""
