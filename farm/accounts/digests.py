"""Secrets that are shown once and stored only as a digest."""

import hashlib
import secrets


def new_token() -> str:
    # Hexadecimal, so that it never starts with a dash on a command line.
    return secrets.token_hex(24)


def digest(token: str) -> str:
    # A fast hash is enough: nobody can guess 192 random bits, and lookups need an index.
    return hashlib.sha256(token.encode()).hexdigest()
