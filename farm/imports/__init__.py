"""Tables and boundaries that people bring as files."""
