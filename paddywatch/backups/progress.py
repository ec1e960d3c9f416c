from typing import Any

from tqdm import tqdm


def bar(step: str, total: int | None, unit: str) -> "tqdm[Any]":
    """Drawn only on a terminal, so that cron mails nothing."""
    return tqdm(desc=step, total=total, unit=unit, unit_scale=unit != " steps", disable=None, leave=False)
