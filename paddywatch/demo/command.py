"""`paddywatch demo`."""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import click

from paddywatch.cli import host_option, port_option, start_django
from paddywatch.datafolder import (
    DATABASE_FILE,
    DEMO_DEFAULT,
    SERVICES,
    SERVICES_MARK,
    SETTINGS_FILE,
    data_folder,
)


def _uses_services(folder: Path) -> bool:
    path = folder / SETTINGS_FILE
    named = path.exists() and re.search(
        rf"^(export )?({'|'.join(SERVICES)})=\S", path.read_text(), re.MULTILINE
    )
    return bool(named) or (folder / SERVICES_MARK).exists()


def _has_real_accounts(path: Path) -> bool:
    """Without Django, whose start would already write to the folder, and whatever release made the file."""
    if not path.exists():
        return False
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        real = "SELECT 1 FROM farm_user WHERE NOT EXISTS (SELECT 1 FROM farm_site WHERE is_demo)"
        return {"farm_user", "farm_site"} <= tables and database.execute(real).fetchone() is not None


@click.command()
@host_option
@port_option
@click.option(
    "--photos",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Real photos in place of drawings. Folders named by class, healthy among them, stage a spread.",
)
def demo(host: str, port: int, photos: Path | None) -> None:
    """Run the site with a sample cooperative, until Ctrl-C. It sends nothing to anybody."""
    os.environ["PADDYWATCH_DATA"] = os.environ.get("PADDYWATCH_DATA") or str(DEMO_DEFAULT)
    folder = data_folder()
    if _uses_services(folder) or _has_real_accounts(folder / DATABASE_FILE):
        raise click.ClickException(f"{folder} holds a real site. Give the demo another folder.")
    # A real site's key would let the demo sign links that the real site accepts.
    os.environ.update(dict.fromkeys((*SERVICES, "SECRET_KEY"), ""))
    start_django()
    from paddywatch.demo.running import run_demo

    run_demo(host, port, photos)
