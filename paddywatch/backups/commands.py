"""`paddywatch backup`, `restore` and `move-to-postgres`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import environ
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection

from paddywatch.backups import archive, databases, migrating
from paddywatch.datafolder import SETTINGS_FILE
from paddywatch.serving import sole_use, update_database


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (archive.BackupError, OSError, DatabaseError) as error:
        raise click.ClickException(str(error)) from error


def _warn_of_missing(outcome: archive.Outcome) -> None:
    if outcome.missing:
        click.echo(
            f"{len(outcome.missing)} files that the database names were gone from storage when the backup "
            f"was made, such as {outcome.missing[0]}. Its manifest.json lists them.",
            err=True,
        )


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole site to FILE. The site can keep running."""
    with _plain_errors():
        if migrating.needs_migrating():
            raise archive.BackupError(
                f"The database is empty or from an earlier release. Check PADDYWATCH_DATA "
                f"({settings.DATA_DIR}), or run `paddywatch migrate`."
            )
        outcome = archive.back_up(file)
    _warn_of_missing(outcome)
    click.echo(f"Wrote {file}: the database and {outcome.files} files. It holds secrets, so keep it private.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty data folder (PADDYWATCH_DATA) from the backup FILE."""
    with sole_use(), _plain_errors():
        if databases.holds_a_site():
            raise archive.BackupError(
                f"There is a site here already ({settings.DATA_DIR}). "
                "Restore to an empty folder and database."
            )
        update_database()
        outcome = archive.restore(file)
    _warn_of_missing(outcome)
    click.echo(f"Restored the database and {outcome.files} files to {settings.DATA_DIR}.")
    click.echo(
        "Sending is paused, and what was waiting at the backup is dropped unless a manager picks it.\n"
        "STOPs, dismissals and revoked tokens since the backup are not in it. Start the site, have a manager "
        "of each\ncooperative follow the banner's checks, then run `paddywatch sending resume`."
    )


@click.command()
@click.argument("url")
def move_to_postgres(url: str) -> None:
    """Copy a stopped SQLite site into the empty PostgreSQL database at URL, and use it from now on."""
    if connection.vendor != "sqlite":
        raise click.ClickException("This site is not on SQLite.")
    if not url.startswith(("postgres://", "postgresql://")):
        raise click.ClickException("URL must look like postgres://user:password@host/database.")
    with sole_use(), _plain_errors(), databases.opened(environ.Env.db_url_config(url)) as alias:
        if databases.holds_a_site(alias):
            raise archive.BackupError("That database holds a site already. Nothing was copied.")
        update_database()
        rows = databases.copy_rows(DEFAULT_DB_ALIAS, alias)
        path = settings.DATA_DIR / SETTINGS_FILE
        path.touch(0o600)
        kept = [line for line in path.read_text().splitlines() if not line.startswith("DATABASE_URL=")]
        path.write_text("\n".join([*kept, f"DATABASE_URL={url}", ""]))
    click.echo(f"Copied {rows} rows, and set DATABASE_URL in {path}. The SQLite file is no longer used.")
