"""Starts the demo's site, fills it, and keeps its made-up nodes in touch."""

import json
import secrets
from contextlib import closing
from itertools import islice
from pathlib import Path

import click
from django.conf import settings

from api.models import ReaderToken
from api.readers.tokens import issue
from detection.models import Photo
from devices.models.nodes import Node
from devices.registration import roll_token
from farm.access import memberships, working_for
from farm.accounts.digests import digest
from farm.models.changes import ChangedPlot
from farm.models.people import Member, User
from paddynode.disk import write_durably
from paddywatch.backups.databases import holds_a_site
from paddywatch.demo import history, land, story
from paddywatch.demo.pictures import Drawings, Folder, Pictures
from paddywatch.demo.simulation import Simulation
from paddywatch.serving import local_url, prepared_site, running_site

# Enough for the story's outbreaks. Drawing takes time, so the rest follow once people can log in.
DRAWN_BEFORE_OPENING = 100


def _credentials(admin: Member, earlier: dict[str, str]) -> dict[str, str]:
    """Those of the last run, where they still work."""
    password, token = earlier.get("password", ""), earlier.get("node_token", "")
    if not admin.user.check_password(password):
        password = secrets.token_hex(6)
        admin.user.set_password(password)
        admin.user.save()
    spare = Node.objects.filter(name=story.SPARE_NODE).first()
    if spare and spare.token_digest != digest(token):
        token = roll_token(spare)
    reader = earlier.get("api_token", "")
    if not ReaderToken.objects.filter(digest=digest(reader)).exists():
        reader = issue(admin, "demo.json")
    return {
        "url": settings.PUBLIC_URL,
        "username": land.USERNAME,
        "password": password,
        "node_token": token,
        "api_token": reader,
    }


def _admin() -> Member:
    if not holds_a_site():
        return land.found_demo()
    members = memberships(User.objects.get(username=land.USERNAME))
    return next(member for member in members if member.cooperative.slug == story.SLUG)


def _all_assessed() -> bool:
    return not Photo.objects.filter(status=Photo.Status.PENDING).exists() and not ChangedPlot.objects.exists()


def run_demo(host: str, port: int, photos: Path | None) -> None:
    pictures: Pictures = Drawings() if photos is None else Folder(photos)
    with prepared_site(host, port):
        admin = _admin()
        card = settings.DATA_DIR / "demo.json"
        with working_for(admin.cooperative):
            credentials = _credentials(admin, json.loads(card.read_text()) if card.exists() else {})
            card.unlink(missing_ok=True)  # it says that the site answers
            land.make_weather(admin.cooperative)
            with running_site(host, port) as supervisor:
                click.echo("Sending four weeks of pictures through the pipeline...")
                sending = history.send_history(admin, pictures)
                truths = dict(islice(sending, DRAWN_BEFORE_OPENING if pictures.drawn else None))
                write_durably(card, [json.dumps(credentials, indent=2).encode()])
                click.echo(f"PaddyWatch is at {settings.PUBLIC_URL} (data in {settings.DATA_DIR})")
                click.echo(f"Log in as {credentials['username']} with the password {credentials['password']}")
                with closing(Simulation(local_url(host, port))) as simulation:
                    truths.update(sending)
                    while supervisor.watch():
                        if truths and pictures.labelled and _all_assessed():
                            history.act_as_manager(admin, truths)
                            truths = {}
                        simulation.follow_switch()
                        land.keep_in_touch()
