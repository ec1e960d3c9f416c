"""The `paddywatch` command. Subcommands load on demand, so that `detect` never pays for Django."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import NamedTuple

import click


class Entry(NamedTuple):
    target: str
    summary: str
    needs_django: bool = True


COMMANDS = {
    "serve": Entry("paddywatch.serving:serve", "Run the whole site on this machine."),
    "demo": Entry("paddywatch.demo.command:demo", "Run the site with a sample cooperative.", False),
    "detect": Entry("paddyvision.commands.detect:command", "Look for disease in photos.", False),
    "train": Entry("paddyvision.commands.train:command", "Train a model.", False),
    "learn": Entry("paddyvision.commands.learn:command", "Adapt the models to labelled photos.", False),
    "evaluate": Entry("paddyvision.commands.evaluate:command", "Score a model on labelled photos.", False),
    "export": Entry("paddyvision.commands.export:command", "Write a trained model as ONNX or NCNN.", False),
    "dataset": Entry("paddyvision.commands.dataset:command", "Check a folder of labelled photos.", False),
    "plots": Entry("farm.commands:plots", "Check a file of plot boundaries."),
    "weather": Entry("farm.commands:weather", "Check a weather station's file."),
    "farmers": Entry("alerts.commands:farmers", "Check a list of farmers."),
    "surveys": Entry("surveys.commands:surveys", "Check a survey sheet."),
    "doctor": Entry("paddywatch.operations.commands:doctor", "Check the site, and say what to fix."),
    "backup": Entry("paddywatch.backups.commands:backup", "Write the whole site to one file."),
    "restore": Entry("paddywatch.backups.commands:restore", "Fill an empty data folder from a backup."),
    "sending": Entry("paddywatch.operations.commands:sending", "Pause or resume all messages."),
    "clock": Entry("paddywatch.operations.commands:clock", "Confirm the server's clock after it jumped."),
    "password-link": Entry("farm.commands:password_link", "Print a link that resets a user's password."),
    "move-to-postgres": Entry("paddywatch.backups.commands:move_to_postgres", "Leave SQLite for PostgreSQL."),
    "run": Entry("paddywatch.serving:run", "Run one part of the site."),
    "migrate": Entry("paddywatch.serving:migrate", "Bring the database up to date."),
}

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
port_option = click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))


def start_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.environ["DJANGO_SETTINGS_MODULE"] = "paddywatch.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from error
    import paddywatch.celery  # noqa: F401  (wake-ups go through this app)


@contextmanager
def _loading() -> Iterator[None]:
    """Modules last as long as the process. Searching them for garbage would be a third of a start."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        entry = COMMANDS.get(cmd_name)
        if entry is None:
            return None
        with _loading():
            if entry.needs_django:
                start_django()
            return resolve_name(entry.target)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, entry.summary) for name, entry in COMMANDS.items()])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="paddywatch")
def main() -> None:
    """Watch rice plots for disease, and tell their farmers in time."""
