"""Topics and messages, version 1. docs/sync.md describes them for other clients."""

import re
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

from edge.errors import PhonotomeError

VERSION = 1
ROOT = f"phonotome/{VERSION}"
HUB_IS_UP = f"{ROOT}/hub"
SMALLEST_PIECE, LARGEST_PIECE = 512, 1 << 18
LARGEST_MESSAGE = LARGEST_PIECE + 4096
LARGEST_BUNDLE, LARGEST_SOUND = 1 << 25, 1 << 36
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")

Id = Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
Subject = Annotated[str, Meta(pattern=r"\As?[0-9a-f]{16}\Z")]
Stamp = Annotated[str, Meta(pattern=r"\A[0-9a-f]{10}\Z")]
Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Count = Annotated[int, Meta(ge=0, le=2**48)]
Level = Annotated[int, Meta(ge=-1, le=2)]
Size = Annotated[int, Meta(ge=SMALLEST_PIECE, le=LARGEST_PIECE)]
Cursor = tuple[Count, Id]
Withdrawal = tuple[Subject, Id, Level]

Shape = TypeVar("Shape")


class Record(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """Decoding checks every field."""


class Request(Record, tag_field="ask"):
    number: Count
    """Repeated in the reply."""


class AskNews(Request, tag="news"):
    size: Size
    cursor: Cursor | None = None
    pool: Id | None = None
    """Asks for the team's model for these settings and weights, with all that has arrived in it."""
    owes: tuple[Count, Count] | None = None
    """Takes whose results, and whose sound, are still to come."""


class Withdraw(Request, tag="withdraw"):
    withdrawals: list[Withdrawal]
    """A take is named by its secret."""


class Sound(Record):
    secret: Id
    stamp: Stamp


class Put(Request, tag="put"):
    """A piece of a bundle, or of a take's WAV."""

    sha256: Digest
    size: Count
    at: Count
    crc32: Count
    era: Count
    sound: Sound | None = None


class Fetch(Request, tag="fetch"):
    sha256: Digest
    at: Count
    size: Size


Requests = AskNews | Withdraw | Put | Fetch


class Reply(Record):
    number: Count = 0
    refused: str = ""
    again: bool = False
    """The request was stale: ask for news, and try again."""
    # To `news`:
    cursor: Cursor | None = None
    reset: bool = False
    more: bool = False
    era: Count = 0
    receipts: dict[Id, list[Stamp]] = {}
    withdrawals: list[Withdrawal] = []
    speakers: list[Subject] = []
    wanted: list[str] = []
    team: Digest | None = None
    prompts: Digest | None = None
    # To `put` and `fetch`:
    size: Count = 0


class Team(Record):
    """The line before the model, in what `Reply.team` names."""

    names: dict[Id, Count] = {}
    """Each standing naming's cluster."""
    retired: list[Id] = []


Prompts = dict[str, list[tuple[str, str, str]]]


def up_topic(name: str, session: str) -> str:
    return f"{ROOT}/{name}/up/{session}"


def down_topic(name: str, session: str) -> str:
    return f"{ROOT}/{name}/down/{session}"


def checked_name(name: str) -> str:
    if not NAME.fullmatch(tidy := name.strip().lower()):
        raise PhonotomeError(f"a recorder's name is 1 to 40 of a-z, 0-9, - and _, which “{name[:60]}” is not")
    return tidy


def encode(head: object, body: bytes = b"") -> bytes:
    """A line of JSON, and then any bytes."""
    return msgspec.json.encode(head) + b"\n" + body


def decode(payload: bytes, shape: type[Shape]) -> tuple[Shape, bytes]:
    head, _, body = payload.partition(b"\n")
    try:
        return msgspec.json.decode(head, type=shape), body
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise PhonotomeError(f"malformed: {str(error)[:200]!a}") from error
