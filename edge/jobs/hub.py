"""A team's base: run it, enrol and revoke recorders, and see what they owe."""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from edge.audio.finding import PathLike
from edge.database import try_lock
from edge.errors import PhonotomeError, require
from edge.recorder.project import ENROLMENT, is_project
from edge.settings import SyncSettings, changed, settings_for
from edge.sync import accounts, messages
from edge.sync.broker import Broker
from edge.sync.folder import Standing, standings
from edge.sync.holdings import Holdings
from edge.sync.hub import REQUESTS, Hub
from edge.sync.link import Address, Link, LinkError, address_of

PORT = 8883
TICK_S, QUIET_S, LONGEST_PAUSE_S = 0.25, 2, 5


def hub(
    folder: PathLike,
    *,
    broker: str | None = None,
    port: int | None = None,
    listen: str | None = None,
    settings_file: PathLike | None = None,
    log: Callable[[str], object] = len,
    stop: threading.Event | None = None,
) -> None:
    """Serve until `stop` is set: through `broker`, or else through one of its own on `port`."""
    root, stop = Path(folder), stop or threading.Event()
    require("port", port, 1, 65535)
    settings = changed(settings_for(root, Path(settings_file) if settings_file else None).sync, {"broker": broker})
    if settings.broker:
        address_of(settings.broker)
    with ExitStack() as stack:
        holdings = _holdings(root, stack)
        if (lock := try_lock(holdings.private / "lock")) is None:
            raise PhonotomeError(f"a hub is already running in {root}")
        stack.callback(os.close, lock)
        own = None
        if not settings.broker:
            holdings.db.put("port", port := port or holdings.db.get("port", PORT))
            own = stack.enter_context(closing(Broker(holdings, listen, port)))
        _serve(Hub(holdings, log), holdings, own.settings if own else settings, own, log, stop)


def _holdings(folder: Path, stack: ExitStack, *, create: bool = True) -> Holdings:
    if is_project(folder):
        raise PhonotomeError(f"{folder} is a recorder's project; a hub needs a folder of its own")
    holdings = Holdings(folder, create=create)
    stack.callback(holdings.db.close)
    return holdings


def _serve(
    hub: Hub,
    holdings: Holdings,
    settings: SyncSettings,
    own: Broker | None,
    log: Callable[[str], object],
    stop: threading.Event,
) -> None:
    pause_s, shown = 0.05, dict[str, Standing]()

    def tend() -> None:
        if own:
            own.tend()
        now = standings(holdings)
        for standing in now:
            if standing.recorder not in shown or shown[standing.recorder][2:] != standing[2:]:
                log(describe(standing))
        if now != list(shown.values()):
            hub.folder.write_standings()
        shown.update({standing.recorder: standing for standing in now})

    while not stop.is_set():
        try:
            with closing(Link(settings, [REQUESTS])) as link:
                log(f"The hub is up, through {f'its own broker on port {link.address.port}' if own else link.address}")
                pause_s = 0.05
                link.send(messages.HUB_IS_UP, b"{}\n")
                _listen(hub, link, tend, stop)
        except LinkError as error:
            if 0.3 < pause_s < 0.5:
                log(f"{error}; trying again")
            stop.wait(pause_s)
            pause_s = min(2 * pause_s, LONGEST_PAUSE_S)
        tend()


def _listen(hub: Hub, link: Link, tend: Callable[[], None], stop: threading.Event) -> None:
    heard_at = tended_at = time.monotonic()
    wait_s = 0.0
    while not stop.is_set():
        message, now = link.receive(wait_s), time.monotonic()
        if message:
            hub.receive(*message, link.send)
            heard_at = now
        hub.flush(link.send)
        if now - tended_at > 2 * TICK_S:
            tend()
            tended_at = now
        quiet = now - heard_at > QUIET_S
        if quiet:  # for a recorder that was cut off before it asked for the team's model
            hub.folder.settle()
        wait_s = 0 if quiet and hub.folder.tidy() else TICK_S / 5 if hub.gathering else TICK_S


def describe(standing: Standing) -> str:
    name, heard, takes, results, sounds, revoked = standing
    owes = f"owes the results of {results} takes and the sound of {sounds}" if results or sounds else "owes nothing"
    return f"{name}{' (revoked)' * revoked}: last heard {heard}; {takes} takes here; {owes}"


def hub_status(folder: PathLike) -> list[Standing]:
    with ExitStack() as stack:
        return standings(_holdings(Path(folder), stack, create=False))


def enrol(
    folder: PathLike, name: str, output: PathLike | None = None, *, host: str | None = None, port: int | None = None
) -> Path:
    """Give a recorder an account with the hub's own broker. Gives the file to copy into its project.

    `output` is that file or a folder for it. `host` is where recorders find the hub: by default, its name on the LAN.
    """
    path = Path(output) if output else Path(folder, "enrolments", messages.checked_name(name), ENROLMENT)
    path = path / ENROLMENT if path.is_dir() else path
    if path.exists() and path.name != ENROLMENT:
        raise PhonotomeError(f"{path} exists already")
    with ExitStack() as stack:
        holdings = _holdings(Path(folder), stack)
        address = Address(
            host or f"{socket.gethostname().partition('.')[0]}.local", port or holdings.db.get("port", PORT), True
        )
        accounts.enrol(holdings, name, address_of(str(address)), path)
    return path


def revoke(folder: PathLike, name: str) -> None:
    """Shut a recorder out, at once if the hub is running. What it has sent stays."""
    with ExitStack() as stack:
        accounts.revoke(_holdings(Path(folder), stack, create=False), name)


def request_audio(folder: PathLike, what: str) -> None:
    """Ask for the sound of a recorder's takes, of one take, or of `all`. It comes as far as consent allows."""
    with ExitStack() as stack:
        _holdings(Path(folder), stack, create=False).request_sound(what.strip().lower())
