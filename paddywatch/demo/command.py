"""`paddywatch demo`."""

import os
from pathlib import Path

import click

from paddywatch.cli import host_option, port_option, start_django
from paddywatch.datafolder import DEMO_DEFAULT


@click.command()
@host_option
@port_option
@click.option(
    "--photos",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Real photos in place of drawings. Folders named healthy, leaf_blast and so on stage a spread.",
)
def demo(host: str, port: int, photos: Path | None) -> None:
    """Run the site with a sample cooperative, until Ctrl-C. It sends nothing to anybody."""
    if not os.environ.get("PADDYWATCH_DATA"):
        # Beside the real site's folder, never in it, and with none of its services.
        os.environ.update(PADDYWATCH_DATA=str(DEMO_DEFAULT), DATABASE_URL="", REDIS_URL="", S3_BUCKET="")
    start_django()
    from paddywatch.demo.running import run_demo

    run_demo(host, port, photos)
