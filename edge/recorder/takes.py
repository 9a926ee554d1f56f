"""What the project knows of each take."""

import hashlib
import json
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from edge.errors import PhonotomeError
from edge.recorder.ids import take_id
from edge.recorder.project import TAKES, Project

LONGEST_TEXT = 2000

_SELECT = """SELECT takes.*, json_group_array(name) FILTER (WHERE name IS NOT NULL) AS speakers,
    min(cap, ifnull(min(consent), 0)) AS consent
    FROM takes LEFT JOIN voices ON take = takes.id LEFT JOIN speakers ON speaker = speakers.id"""


@dataclass(frozen=True, slots=True)
class Take:
    """A row of `takes` in schema.sql, which explains the fields."""

    id: str
    secret: str
    number: int
    rate_hz: int
    channels: int
    bits: int
    frames: int | None
    started: float | None
    date_trusted: bool
    boot: str | None
    uptime_s: float | None
    device: str
    gain: int | None
    source: str
    follows: str | None
    prompt: int | None
    gloss: str
    form: str
    gaps: list[list[float]]
    clipped: int
    exactness: list[list[float]]
    ending: str
    sha256: str | None
    sound: str | None
    analysis: str | None
    cap: int
    revision: int
    speakers: list[str]
    consent: int
    """The strictest of its speakers', as an index of `consent.LEVELS`. With no speaker, none."""

    @property
    def stem(self) -> str:
        return stem_of(self.number, self.id)

    @property
    def duration_s(self) -> float:
        return (self.frames or 0) / self.rate_hz

    @property
    def date(self) -> str:
        return iso_date(self.started)


def iso_date(unix_s: float | None) -> str:
    return "" if unix_s is None else datetime.fromtimestamp(unix_s, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def stem_of(number: int, take: str) -> str:
    return f"{number:05}-{take}"


def path_of(project: Project, take: Take) -> Path:
    return project.folder / TAKES / f"{take.stem}.wav"


def list_takes(project: Project, where: str = "1", *values: object) -> list[Take]:
    """In order. `where` is SQL on the columns of `takes`, with a `?` for each value."""
    rows = project.db.run(f"{_SELECT} WHERE {where} GROUP BY takes.number ORDER BY takes.number", *values)
    return [_take(row) for row in rows]


def _take(row: sqlite3.Row) -> Take:
    values = dict(zip(row.keys(), row, strict=True))
    for key in ("gaps", "exactness", "speakers"):
        values[key] = json.loads(values[key])
    values["speakers"].sort()
    values["date_trusted"] = bool(values["date_trusted"])
    return Take(**values)


def find_take(project: Project, name: str) -> Take:
    """By its id, its number or the name of its file."""
    text = Path(name.strip().lower()).stem.rpartition("-")[2]
    number = int(text) if text.isdecimal() and len(text) < 10 else -1
    if not (found := list_takes(project, "takes.id = ? OR number = ?", text, number)):
        raise PhonotomeError(f"{project.folder} has no take “{name}”")
    return found[0]


def add_take(project: Project, secret: str, number: int, **columns: Any) -> str:
    """Gives its id. `secret` is a fresh `random_id`, and `number` the project's `next_number`."""
    row = _stored({"id": take_id(secret), "secret": secret, "number": number} | columns)
    project.db.run(f"INSERT INTO takes ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values())
    return take_id(secret)


def update_take(project: Project, take: str, **columns: Any) -> None:
    """Change columns, such as `gloss` or `form`. The revision orders changes between copies of a project."""
    settings = "".join(f"{key} = ?, " for key in columns)
    project.db.run(f"UPDATE takes SET {settings}revision = revision + 1 WHERE id = ?", *_stored(columns).values(), take)


def _stored(columns: dict[str, Any]) -> dict[str, Any]:
    for key, value in columns.items():
        if key not in Take.__slots__:
            raise KeyError(key)
        if isinstance(value, str) and len(value) > LONGEST_TEXT:
            raise PhonotomeError(f"a take's {key} may have at most {LONGEST_TEXT} characters")
    return {key: json.dumps(value) if isinstance(value, list) else value for key, value in columns.items()}


def checksum(project: Project, take: Take) -> str:
    """The SHA-256 of a closed take's file, as it was when this was first asked."""
    if take.sha256:
        return take.sha256
    path = path_of(project, take)
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise PhonotomeError(f"{path}: {error.strerror}") from error
    project.db.run("UPDATE takes SET sha256 = ? WHERE id = ?", digest, take.id)
    return digest
