"""Surveys with a known result."""

from datetime import timedelta

from surveys.recording import record_survey


def count(member, plot, value, condition="leaf_blast", days_ago=0, per_m2=False, **details):
    """A survey of one point whose value is this percentage, or this number per m²."""
    point = {"count": value, "area_m2": 1} if per_m2 else {"examined": 100, "affected": value}
    day = member.cooperative.today() - timedelta(days=days_ago)
    return record_survey(member, plot, condition, day, [point], **details)[0]
