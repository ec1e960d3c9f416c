"""Sightings for the evidence rule, with scenes named by any word."""

import hashlib
from datetime import UTC, datetime, timedelta

from paddyrules.sightings import Sighting

NOW = datetime(2026, 8, 20, 9, tzinfo=UTC)  # 16:00 in Hanoi


def fingerprint(scene):
    return hashlib.sha256(scene.encode()).hexdigest()[:16] if scene else ""


def seen(days_ago, scene, strength=0.7, node="1", **more):
    photo = hashlib.sha256(repr((days_ago, scene, strength, node)).encode()).hexdigest()
    return Sighting(
        "leaf_blast", NOW - timedelta(days=days_ago), strength, photo, node, fingerprint(scene), **more
    )
