"""The `paddynode` command. The detector is imported only where it is used, so that `sms` starts at once."""

import fcntl
import logging
import re
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from paddynode import __version__
from paddynode.camera.sources import FORMS, CameraError, Folder, open_camera
from paddynode.clock import Clock
from paddynode.config import Config, NotEnrolled
from paddynode.disk import Store
from paddynode.modem.driver import Modem
from paddynode.modem.errors import ModemError
from paddynode.spool.photos import Spool
from paddynode.uplink.client import Uplink, UplinkError
from paddyrules.protocol import calls
from paddyrules.protocol.bodies import Enrolment

LOOPBACK = {"localhost", "127.0.0.1", "::1"}
Command = Callable[..., None]


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (NotEnrolled, CameraError, ModemError, UplinkError, OSError) as error:
            raise click.ClickException(str(error)) from error


def _check_camera(_context: click.Context, _option: click.Parameter, spec: str | None) -> str | None:
    camera = spec and open_camera(spec)
    return f"folder:{camera.path.expanduser().resolve()}" if isinstance(camera, Folder) else spec


def _check_pin(_context: click.Context, _option: click.Parameter, pin: str | None) -> str | None:
    if pin and not re.fullmatch(r"[0-9]{4,8}", pin):
        raise click.BadParameter("a PIN is 4 to 8 digits")
    return pin


data_option = click.option(
    "--data",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="PADDYNODE_DATA",
    default=Path.home() / ".local/state/paddynode",
    show_default=True,
    show_envvar=True,
    help="The folder that holds the node's token, spool and texts.",
)
pin_option = click.option("--pin", callback=_check_pin, help="The SIM's PIN, if it has one.")
baud_option = click.option("--baud", type=click.IntRange(1200, 921600), help="The modem's speed (115200).")


def hardware_options(command: Command) -> Command:
    camera = click.option("--camera", callback=_check_camera, help=f"One of {FORMS}. At first it is usb.")
    modem = click.option("--modem", metavar="PORT", help='Such as /dev/serial0, or "" for none.')
    return camera(modem(pin_option(baud_option(command))))


@click.group(cls=Commands)
@click.version_option(__version__)
def main() -> None:
    """A PaddyWatch camera node."""


@main.command()
@click.option("--server", required=True, metavar="URL", help="The address of the PaddyWatch site.")
@click.option("--code", help="The one-use code from the printed sheet.")
@click.option("--token", help="A token from the site, in place of a code.")
@click.option(
    "--ca-file", type=click.Path(exists=True, dir_okay=False, resolve_path=True), help="A private CA."
)
@click.option(
    "--allow-http", is_flag=True, help="Accept an address without TLS, on a network that you trust."
)
@hardware_options
@data_option
def enrol(
    server: str, code: str | None, token: str | None, allow_http: bool, folder: Path, **given: Any
) -> None:
    """Trade a one-use code for this node's token."""
    if bool(code) == bool(token):
        raise click.UsageError("Give either --code or --token.")
    _check_address(server, allow_http)
    config = Config(server, "")
    with suppress(NotEnrolled):
        config = Config.load(folder)
    config = replace(config, server=server.rstrip("/"), token=(token or "").strip(), **_set(given))
    # Held before the code is spent, which also proves that the token can be saved.
    with _alone(folder):
        if code:
            config.token = Uplink(config).ask(calls.ENROL, body=Enrolment(code)).token
            config.save(folder)
        answer = Uplink(config).ask(calls.GREET)
        config.save(folder)
        store = Store(folder)
        Clock(store).set(answer.time)
        another_node = store.get("settings", {}).get("node") != answer.settings.node
        if another_node and (count := Spool(store).disown()):
            click.echo(
                f"{count} photos from this Pi's former post will not be sent. They stay in {folder}/spool."
            )
        for name, value in {"settings": answer.settings, "duty": None, "tls_time": 0}.items():
            store.put(name, value)
        store.close()
    settings = answer.settings
    click.echo(f"Enrolled as {settings.name}, on plot {settings.plot_code}. Next, run `paddynode doctor`.")


@main.command()
@hardware_options
@data_option
def configure(folder: Path, **given: Any) -> None:
    """Show or change the camera and modem. A change counts from the next start."""
    config = replace(Config.load(folder), **_set(given))
    config.save(folder)
    click.echo(f"server  {config.server}\ncamera  {config.camera}\nmodem   {config.modem or 'none'}")


@main.command()
@data_option
def run(folder: Path) -> None:
    """Take photos, send them and pass on texts, until stopped."""
    from paddynode.runner import Runner

    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    stop = threading.Event()
    # The turn in hand is finished, so that a text is not cut off half way.
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    with _alone(folder):
        Runner(folder).run(stop)


@main.command()
@data_option
def doctor(folder: Path) -> None:
    """Check the camera, disk, server, clock and modem."""
    from paddynode.doctor import examine

    failed = False
    with _alone(folder):
        for part, level, text in examine(Config.load(folder), folder):
            click.echo(f"{level:5}{part:8}{text}")
            failed |= level == "FAIL"
    raise SystemExit(failed)


@main.command()
@click.option("--modem", "port", required=True, metavar="PORT", help="Such as /dev/serial0.")
@click.option("--to", "number", required=True, metavar="NUMBER", help="Such as +84912345678.")
@pin_option
@baud_option
@click.argument("text")
def sms(port: str, number: str, text: str, **given: Any) -> None:
    """Send one text. The node need not be enrolled."""
    with Modem(port, **_set(given)) as modem:
        parts = modem.send(re.sub(r"[ .()-]", "", number), text)
    click.echo(f"Sent, in {parts} part{'s' * (parts > 1)}.")


def _set(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _check_address(server: str, allow_http: bool) -> None:
    address = urlsplit(server)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise click.UsageError(f"--server must look like https://rice.example.org, not {server}.")
    if address.scheme == "http" and address.hostname not in LOOPBACK and not allow_http:
        raise click.UsageError(
            "Without https, the token and farmers' numbers would travel in the clear. "
            "Use the site's https address, or add --allow-http."
        )


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise click.ClickException(
                "The node is running. Stop it first: sudo systemctl stop paddynode"
            ) from None
        yield
