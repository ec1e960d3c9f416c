"""`paddywatch serve`, `run` and `migrate`."""

import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection

import click
from django.conf import settings
from django.db import OperationalError, connection

from farm.accounts.first_admin import setup_path
from farm.models.people import User
from paddywatch.backups import migrating
from paddywatch.cli import host_option, port_option
from paddywatch.processes import PARTS, Supervisor, command_for


def _bind(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def local_url(host: str, port: int) -> str:
    return "http://" + _bind({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


@contextmanager
def sole_use() -> Iterator[None]:
    """Refuses a data folder that a running `serve` or `demo` holds."""
    with (settings.DATA_DIR / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise click.ClickException(
                f"A site is running from {settings.DATA_DIR}. Stop it first."
            ) from None
        yield


def update_database() -> None:
    try:
        if migrating.is_from_later_release():
            raise click.ClickException("A later release of PaddyWatch has used this database. Upgrade first.")
        migrating.migrate()
    except OperationalError as error:
        raise click.ClickException(f"Cannot use the database: {error}") from error


def _invite_first_admin() -> None:
    if not User.objects.exists():
        click.echo(f"Create the first admin at {settings.PUBLIC_URL}{setup_path()}")


def _check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {_bind(host, port)}: {error.strerror}. Choose another with --host or --port."
        ) from error


def _answers(host: str, port: int) -> bool:
    link = HTTPConnection(host, port, timeout=5)
    try:
        link.request("GET", "/healthz", headers={"Host": "localhost"})
        answer = link.getresponse()
        # With a full disk it must still run, to say so and to keep the STOPs that arrive.
        return answer.status == 200 or b"disk full" in answer.read()
    except OSError:
        return False
    finally:
        link.close()


@contextmanager
def prepared_site(host: str, port: int) -> Iterator[None]:
    """Takes the data folder and migrates its database."""
    with sole_use():
        _check_port(host, port)
        if not settings.PUBLIC_URL_IS_SET:  # links in messages then point at the address that we listen on
            settings.PUBLIC_URL = os.environ["PADDYWATCH_URL"] = local_url(host, port)
        update_database()
        yield


@contextmanager
def running_site(host: str, port: int, photo_workers: int = 1) -> Iterator[Supervisor]:
    """Starts every part, and enters once the web server answers."""
    parts = [*PARTS, *["photos"] * (photo_workers - 1)]
    with Supervisor([command_for(part, _bind(host, port)) for part in parts]) as supervisor:
        while not _answers(host, port):
            if not supervisor.watch(0.2):
                raise click.Abort
            if supervisor.restarts > len(parts):
                raise click.ClickException("The site cannot start. The lines above say why.")
        yield supervisor


@click.command()
@host_option
@port_option
@click.option(
    "--workers",
    default=min(os.cpu_count() or 1, 2),
    type=click.IntRange(1),
    help="Analysis workers. [default: 2, or 1 on a single core]",
)
def serve(host: str, port: int, workers: int) -> None:
    """Migrate, then run the web server, the workers and the scheduler until Ctrl-C."""
    with prepared_site(host, port), running_site(host, port, workers) as supervisor:
        click.echo(f"PaddyWatch is at {settings.PUBLIC_URL} (data in {settings.DATA_DIR})")
        _invite_first_admin()
        connection.close()
        while supervisor.watch():
            pass


@click.command()
@click.argument("part", type=click.Choice(PARTS))
@host_option
@port_option
def run(part: str, host: str, port: int) -> None:
    """Run one part in the foreground, for systemd or a container. Run `migrate` first."""
    command = command_for(part, _bind(host, port))
    os.execv(command[0], command)


@click.command()
def migrate() -> None:
    """Bring the database up to date."""
    update_database()
    click.echo("The database is up to date.")
    _invite_first_admin()
