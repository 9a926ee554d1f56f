"""At each boot: from the owner's file to the settings of the recorder, the radio and SSH, and a report."""

import json
import secrets
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from edge.atomic import replacing
from edge.device.card import Card, host_name, read_card
from edge.device.networks import HOTSPOT_ADDRESS, Network, write_networks
from edge.device.system import Places, writable, write
from edge.errors import PhonotomeError

REPORT = "phonotome-report.txt"
FORMAT = 1
_PLAIN_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none looks like another


class Identity(NamedTuple):
    name: str
    password: str


def prepare(places: Places) -> tuple[Card, Identity]:
    """Write all that the services read."""
    card = read_card(places.boot)
    device, own = card.settings.device, _own_identity(places.private / "identity.json", card.mistakes)
    identity = Identity(device.name or own.name, device.password or own.password)
    sections = {name: values for name, values in card.sections.items() if name != "device"}
    sections["serve"] = {"password": identity.password, "port": 80, "power_off": "phonotome device power-off"}
    lines = []
    for section, values in sections.items():
        lines += [f"[{section}]", *(f"{key} = {json.dumps(own, ensure_ascii=False)}" for key, own in values.items())]
    write(places.made / "settings.toml", "\n".join([*lines, ""]), 0o600)
    write(places.made / "pins.json", json.dumps([device.button_gpio, device.led_gpio]), 0o644)
    write_networks(places.made / "networks.json", [Network(*identity), *card.networks])
    # An iPhone asks no DNS server for a name in .local.
    names = dict.fromkeys(["phonotome.internal", f"{host_name(identity.name)}.local"])
    write(places.made / "names.conf", "".join(f"address=/{name}/{HOTSPOT_ADDRESS}\n" for name in names), 0o644)
    write(places.made / "authorized_keys", device.ssh_key or "", 0o644)
    return card, identity


def _own_identity(path: Path, mistakes: list[str]) -> Identity:
    """Made at the first boot, so that no two cards share one."""
    groups = ["".join(secrets.choice(_PLAIN_LETTERS) for _ in range(4)) for _ in range(4)]
    new = Identity(f"phonotome-{groups[0]}", "-".join(groups[1:]))
    try:
        if not path.exists():
            write(path, json.dumps({"format": FORMAT, **new._asdict()}), 0o600, durable=True)
        stored = json.loads(path.read_bytes())
        return Identity(stored["name"], stored["password"])
    except (OSError, ValueError, KeyError) as error:
        mistakes.append(f"The data partition cannot be used ({error}). Copy the takes off before you flash the card.")
        return new


def write_report(folder: Path, card: Card, identity: Identity, host: str, *, flashed: bool = True) -> None:
    """Only if it has changed, so that an ordinary boot never writes to the boot partition."""
    device, broker = card.settings.device, card.settings.sync.broker
    lines = [
        f"Phonotome {version('phonotome')}",
        "",
        *(["Mistakes:", *(f"  {mistake}" for mistake in card.mistakes)] if card.mistakes else ["No mistakes found."]),
        "",
        f"Hotspot:   {identity.name}",
        f"Password:  {identity.password}",
        f"Page:      http://{HOTSPOT_ADDRESS} or http://phonotome.internal on the hotspot",
        f"           http://{host}.local on another network",
        f"Networks:  {', '.join(network.name for network in card.networks) or 'none in this file'}",
        f"Hub:       {broker or 'none'}",
        *[f"SSH:       {'on, for root and phonotome' if device.ssh_key else 'off'}"] * flashed,
    ]
    data, path = "\r\n".join([*lines, ""]).encode(errors="replace"), folder / REPORT
    try:
        if not path.exists() or path.read_bytes() != data:
            with writable(folder), replacing(path, durable=True) as file:
                file.write(data)
    except OSError as error:
        raise PhonotomeError(f"{path}: {error.strerror}") from error
