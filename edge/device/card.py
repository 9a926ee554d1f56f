"""`phonotome.toml` on the boot partition. A mistake costs its own line, and no more."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli

from edge.device.networks import MOST_NETWORKS, Network, check_passphrase
from edge.errors import PhonotomeError, require
from edge.recorder.project import ENROLMENT
from edge.settings import FILE_NAME, Settings, changed

LARGEST_BYTES, MOST_MISTAKES = 64_000, 20

_CURLY_QUOTES = re.compile(r'(?m)^([\w \t-]+=[ \t]*)[“”„"]([^\n]*?)[“”"](?=[ \t]*(#|$))')


@dataclass(frozen=True)
class DeviceSettings:
    name: str | None = None
    password: str | None = field(default=None, repr=False)
    country: str | None = None
    ssh_key: str | None = None
    button_gpio: int = 17
    led_gpio: int = 27

    def __post_init__(self) -> None:
        if self.name is not None and not (len(self.name.encode()) <= 32 and host_name(self.name)):
            raise PhonotomeError("name has at most 32 bytes, with a letter from a to z or a digit among them")
        if self.password is not None:
            check_passphrase(self.password)
        if self.country is not None and not re.fullmatch("[A-Za-z]{2}", self.country):
            raise PhonotomeError('country is a code of two letters, such as "GH"')
        if self.ssh_key is not None and not re.fullmatch(r"(ssh|ecdsa|sk)-\S+ [\w+/=]{40,}( .*)?\s*", self.ssh_key):
            raise PhonotomeError("ssh_key is the one line of a public key's .pub file")
        require("button_gpio", self.button_gpio, 0, 27)
        require("led_gpio", self.led_gpio, 0, 27)


@dataclass(frozen=True)
class CardSettings(Settings):
    device: DeviceSettings = field(default_factory=DeviceSettings)
    wifi: Network = field(default_factory=Network)


@dataclass
class Card:
    settings: CardSettings = field(default_factory=CardSettings)
    sections: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The values that were accepted."""
    networks: list[Network] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)


def host_name(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")


def read_card(folder: Path) -> Card:
    card = Card()
    for name in (ENROLMENT, FILE_NAME):
        mistakes: list[str] = []
        if (folder / f"{name}.txt").exists():
            mistakes.append(f"{name}.txt is not read: remove .txt from its name")
        try:
            with (folder / name).open("rb") as file:
                data = file.read(LARGEST_BYTES + 1)
            if len(data) > LARGEST_BYTES:
                raise PhonotomeError("it may have at most 64 kB")
            for section, values in _sections(data.decode("utf-8-sig"), mistakes):
                _accept(card, section, values, mistakes)
        except FileNotFoundError:
            pass
        except UnicodeDecodeError:
            mistakes.append("the encoding is not UTF-8; save the file as plain text in UTF-8")
        except (OSError, PhonotomeError, RecursionError) as error:
            mistakes.append(str(error))
        card.mistakes += [f"{name}: {mistake}" for mistake in mistakes[:MOST_MISTAKES]]
    return card


def _sections(text: str, mistakes: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each is parsed alone, so that the keys under a broken heading never fall to the one above."""
    if text.startswith("{\\rtf"):
        raise PhonotomeError("it was saved as rich text; in TextEdit, choose Format, Make Plain Text")
    text = _CURLY_QUOTES.sub(r'\1"\2"', re.sub("\r\n?", "\n", text).replace("\xa0", " "))
    first = 1
    for part in re.split(r"(?m)^(?=[ \t]*\[)", text):
        lines = part.split("\n")
        for name, values in _parse(lines, first, mistakes).items():
            values = values[0] if values and isinstance(values, list) else values  # as in [[wifi]]
            if isinstance(values, dict):
                yield name.lower().replace("-", ""), values
            else:
                yield "device", {name: values}
        first += len(lines) - 1


def _parse(lines: list[str], first: int, mistakes: list[str]) -> dict[str, Any]:
    while len(mistakes) < MOST_MISTAKES:
        try:
            return tomli.loads("\n".join([*lines, ""]))
        except tomli.TOMLDecodeError as error:
            place = error.lineno - 1
            hint = "; text needs quotation marks" if error.msg == "Invalid value" else ""
            if place >= len(lines) or not lines[place].strip() or lines[place].lstrip().startswith("["):
                mistakes.append(f"the section that starts on line {first} is left out: {error.msg}")
                break
            mistakes.append(f"line {first + place} is left out: {error.msg}{hint}")
            lines[place] = ""
    return {}


def _accept(card: Card, section: str, values: dict[str, Any], mistakes: list[str]) -> None:
    for key, value in values.items():
        key = "name" if (section, key.lower()) == ("wifi", "ssid") else key.lower().replace("-", "_")
        # A password of digits is often typed bare.
        value = str(value) if key in ("name", "password") and type(value) is int else value
        try:
            if section == "serve":
                raise PhonotomeError("this section is the recorder's own; the password goes under [device]")
            card.settings = changed(card.settings, {section: {key: value}})
            card.sections.setdefault(section, {})[key] = value
        except PhonotomeError as error:
            mistakes.append(f"[{section}] {key} is left out: {error}")
    if network := card.sections.pop("wifi", None):
        try:
            Network(**network).check()
            require("the number of networks", len(card.networks) + 1, 0, MOST_NETWORKS)
            card.networks.append(Network(**network))
        except PhonotomeError as error:
            mistakes.append(f"the network “{network.get('name', '')}” is left out: {error}")
