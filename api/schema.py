"""What every endpoint has in common, said once."""

from typing import Any

REFUSALS = {
    "400": "A field, parameter or the body is missing or wrong.",
    "401": "The token or login is missing, unknown or revoked.",
    "403": "The caller's role does not allow this.",
    "404": "The caller has no such thing.",
    "415": "The body is of a type that this endpoint does not take.",
    "429": "Too many requests. Retry-After says how long to wait.",
}


def add_refusals(result: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
    for operations in result["paths"].values():
        for operation in operations.values():
            for status, description in REFUSALS.items():
                operation["responses"].setdefault(status, {"description": description})
    return result
