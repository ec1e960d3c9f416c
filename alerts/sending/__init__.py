"""The one way to write to farmers: draft it, show it, wait a moment, send it, and account for everyone."""
