"""The recorder's side of a conversation with the hub."""

import hashlib
import io
import os
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import BinaryIO

import msgspec

from edge.clusters.phonotype import LARGEST_BYTES, from_bytes
from edge.recorder.consent import hear_withdrawal
from edge.recorder.ids import take_id
from edge.recorder.learning import write_if_changed
from edge.recorder.names import retire
from edge.recorder.project import TEAM_MODEL, Project
from edge.recorder.prompts import prompt_lists, store_prompts
from edge.recorder.takes import Take, checksum, path_of
from edge.sync.bundles import inflate, pack
from edge.sync.conversation import Conversation, Pace, StaleError
from edge.sync.link import LinkError
from edge.sync.messages import AskNews, Fetch, Prompts, Put, Reply, Sound, Team, Withdraw, decode
from edge.sync.outbox import Outbox, outbox_of, owed_withdrawals

FROM_HUB = "hub: "  # begins the names of its prompt lists
MOST_ROUNDS = 20


@dataclass
class Progress:
    """What outlasts one connection."""

    pace: Pace = field(default_factory=Pace)
    takes: set[str] = field(default_factory=set)
    sounds: int = 0
    withdrawals: int = 0
    received: set[str] = field(default_factory=set)
    problems: dict[str, str] = field(default_factory=dict)
    """By take. Those are not sent again in this run."""
    download: tuple[str, bytearray] = ("", bytearray())
    advanced_at: float = field(default_factory=time.monotonic)


class Exchange:
    def __init__(self, project: Project, talk: Conversation, progress: Progress, *, audio: bool) -> None:
        self._project, self._talk, self._progress, self._audio, self._era = project, talk, progress, audio, 0

    def settle(self) -> Outbox:
        """Go on until nothing is owed and nothing is to come. Each step may be cut, or repeated, with no harm."""
        db, progress = self._project.db, self._progress
        self._news()
        for _ in range(MOST_ROUNDS):
            self._withdraw()
            outbox = outbox_of(self._project)
            debts = [debt for debt in outbox.debts if debt.take.id not in progress.problems]
            wanted = {"all"} if self._audio else set(db.get("wanted", []))
            sounds = [s for s in outbox.sounds if wanted & {"all", s[0].id} and s[0].id not in progress.problems]
            news = self._news(None if debts else outbox.kind.pool, (len(debts), len(sounds)))
            if not debts:
                self._receive("team", news.team, self._keep_team)
                self._receive("prompts", news.prompts, self._keep_prompts)
            for bundle in outbox.bundles(debts) if debts else ():
                outbox.tell(bundle)
                data = pack(outbox.kind, bundle)
                takes = [take_id(take.item.secret) for take in bundle]
                self._put(outbox, io.BytesIO(data), hashlib.sha256(data).hexdigest(), takes)
                progress.takes.update(take for take in takes if take not in progress.problems)
            for take, stamp in () if debts else sounds:
                self._put_sound(outbox, take, stamp)
            if not (debts or sounds or outbox.outdated or owed_withdrawals(self._project) or news.wanted):
                return outbox
            self._news()
        raise StaleError("the project keeps changing")

    def _news(self, pool: str | None = None, owes: tuple[int, int] | None = None) -> Reply:
        db, wanted = self._project.db, list[str]()
        while True:
            before, piece = db.get("cursor"), self._progress.pace.piece
            news, _ = self._talk.accepted(AskNews(0, piece, before, pool, owes), expected=piece)
            self._era, wanted = news.era, wanted + news.wanted
            if news.reset or news.cursor != (before and tuple(before)):
                self._keep_news(news)
            if not news.more:
                return msgspec.structs.replace(news, wanted=wanted)

    def _keep_news(self, news: Reply) -> None:
        db, self._progress.advanced_at = self._project.db, time.monotonic()
        with db.change():
            if news.reset:  # It is another hub, or one that was restored from a backup.
                db.run("DELETE FROM receipts")
                db.run("UPDATE withdrawals SET delivered = 0")
            receipts = [(take, stamp) for take, stamps in news.receipts.items() for stamp in stamps]
            db.run_each("INSERT OR IGNORE INTO receipts VALUES (?, ?)", receipts)
            db.run_each(
                "INSERT OR IGNORE INTO told VALUES (?)", [(known,) for known in (*news.receipts, *news.speakers)]
            )
            for withdrawal in news.withdrawals:
                hear_withdrawal(self._project, *withdrawal)
            db.put("wanted", ([] if news.reset else db.get("wanted", [])) + news.wanted)
            db.put("cursor", news.cursor)

    def _withdraw(self) -> None:
        owed = owed_withdrawals(self._project)
        while batch := owed[: self._progress.pace.piece // 60]:
            self._talk.accepted(Withdraw(0, batch))
            self._progress.withdrawals += len(batch)
            owed = owed[len(batch) :]
            self._news()

    def _put_sound(self, outbox: Outbox, take: Take, stamp: str) -> None:
        try:
            with path_of(self._project, take).open("rb") as file:
                self._put(outbox, file, checksum(self._project, take), [take.id], Sound(take.secret, stamp))
        except OSError as error:
            self._progress.problems[take.id] = f"its sound cannot be read ({error.strerror})"
        self._progress.sounds += take.id not in self._progress.problems

    def _put(self, outbox: Outbox, file: BinaryIO, sha256: str, takes: list[str], sound: Sound | None = None) -> None:
        """The hub answers each piece with how much it has, and the next one starts there."""
        progress, size, at = self._progress, file.seek(0, os.SEEK_END), 0
        asking = size > progress.pace.piece  # whether some of it arrived before
        while at < size:
            if outbox.outdated:
                raise StaleError("consent was withdrawn meanwhile")
            file.seek(at)
            piece = b"" if asking else file.read(progress.pace.piece)
            reply, _ = self._talk.ask(Put(0, sha256, size, at, zlib.crc32(piece), self._era, sound), piece)
            for withdrawal in reply.withdrawals:
                hear_withdrawal(self._project, *withdrawal)
            if reply.refused:
                progress.problems |= dict.fromkeys(takes, f"the hub refuses it: {reply.refused[:300]!a}")
            if reply.refused or reply.withdrawals:
                return
            if piece and reply.size <= at:
                raise StaleError("the hub lost a transfer")
            progress.advanced_at = time.monotonic() if piece else progress.advanced_at
            at, asking = reply.size, False

    def _receive(self, what: str, sha256: str | None, keep: Callable[[bytes | None], None]) -> None:
        db, progress = self._project.db, self._progress
        if [sha256, self._team_digest() if what == "team" else None] == db.get(what, [None, None]):
            return
        if progress.download[0] != sha256:
            progress.download = (sha256 or "", bytearray())
        data, size = progress.download[1], 1
        while sha256 and len(data) != size:
            reply, piece = self._talk.accepted(Fetch(0, sha256, len(data), progress.pace.piece), progress.pace.piece)
            data += piece
            size, progress.advanced_at = reply.size, time.monotonic()
            if len(data) > min(size, 4 * LARGEST_BYTES) or (not piece and len(data) < size):
                break
        progress.download = ("", bytearray())
        if sha256 and hashlib.sha256(data).hexdigest() != sha256:
            raise LinkError(f"the hub's {what} arrived damaged")
        keep(bytes(data) if sha256 else None)
        db.put(what, [sha256, self._team_digest() if what == "team" else None])
        progress.received.add(what)

    def _team_digest(self) -> str | None:
        path = self._project.folder / TEAM_MODEL
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else None

    def _keep_team(self, data: bytes | None) -> None:
        team, model = decode(data, Team) if data else (Team(), b"")
        if data:
            from_bytes(model)
            write_if_changed(self._project.folder / TEAM_MODEL, model)
        else:
            (self._project.folder / TEAM_MODEL).unlink(missing_ok=True)
        with self._project.db.change():
            self._project.db.put("team names", team.names)
            retire(self._project, team.retired)

    def _keep_prompts(self, data: bytes | None) -> None:
        lists = {FROM_HUB + name: words for name, words in (decode(inflate(data), Prompts)[0] if data else {}).items()}
        with self._project.db.change():
            for name in {*lists, *(name for name in prompt_lists(self._project) if name.startswith(FROM_HUB))}:
                store_prompts(self._project, name, lists.get(name, []))
