"""`paddywatch doctor` and `sending`."""

import click
from django.utils import timezone

from alerts.routes import health
from paddywatch.operations import checks, probes, timekeeping
from paddywatch.operations.switch import set_sending
from paddywatch.serving import update_database

MARKS = {"good": ("ok", "green"), "warning": ("note", "yellow"), "bad": ("FAIL", "red")}


@click.command()
def doctor() -> None:
    """Check the site, and say what to fix. The exit status is 1 if anything fails."""
    database = probes.database()
    findings = [database, *probes.services()]
    if database.level == "good":
        findings += [*health.probe_the_site(), *checks.findings()]
    for finding in findings:
        mark, colour = MARKS[finding.level]
        click.echo(f"{click.style(f'{mark:4}', fg=colour)}  {finding.subject}: {finding.detail}")
    raise SystemExit(any(finding.level == "bad" for finding in findings))


@click.command()
@click.argument("action", type=click.Choice(["pause", "resume"]))
def sending(action: str) -> None:
    """Pause or resume every text and email. Those that wait for over 24 hours expire."""
    update_database()
    set_sending(paused=action == "pause")
    click.echo("Sending is paused." if action == "pause" else "Sending has resumed.")


@click.command()
@click.argument("action", type=click.Choice(["confirm"]))
def clock(action: str) -> None:
    """Say that the clock is right. Old photo files are then deleted, and messages expire, by it."""
    update_database()
    timekeeping.accept()
    click.echo(f"The clock is confirmed at {timezone.now():%Y-%m-%d %H:%M} UTC.")
