"""What the hub holds. It depends on the set of messages that arrived, not on their order or their repeats."""

import hashlib
import json
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from edge.database import Database
from edge.errors import PhonotomeError
from edge.recorder.consent import AUDIO, ERASED, NONE
from edge.recorder.ids import speaker_id, take_id
from edge.recorder.marks import EXCLUDED, Mark
from edge.recorder.takes import stem_of
from edge.sync.bundles import About, Item, Kind, Notes, Packed, pack
from edge.sync.messages import AskNews, Reply, Withdrawal

FORMAT = 1
PRIVATE = ".hub"
MOST_POOLS, MOST_RECORDERS = 16, 10_000
_ENTRY_BYTES = 50

Grants = list[tuple[int, list[str]]]


def standing_marks(notes: Notes) -> list[Mark]:
    return [Mark(*row[2:6]) for row in notes.marks if not row[6]]


def merged(old: Notes, new: Notes) -> Notes:
    """Nobody's marks or names are lost, and what was undone anywhere stays undone."""
    about = max(old.about, new.about, key=lambda about: (about.revision, msgspec.json.encode(about)))
    marks = {row[:2]: row for row in sorted([*old.marks, *new.marks], key=lambda row: (row[6], row))}
    by_age = sorted(
        [*old.anchors, *new.anchors], key=lambda anchored: (anchored.retired, msgspec.json.encode(anchored))
    )
    anchors = {anchored.naming: anchored for anchored in by_age}
    return Notes(about, new.consent, [], sorted(marks.values()), [anchors[naming] for naming in sorted(anchors)])


class Holdings:
    def __init__(self, folder: Path, *, create: bool = True) -> None:
        self.folder, self.private = folder, folder / PRIVATE
        if not create and not self.private.is_dir():
            raise PhonotomeError(f"{folder} is not a hub's folder")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.private.mkdir(0o700, exist_ok=True)
        self.db = Database(self.private / "hub.db", Path(__file__).with_name("schema.sql"), FORMAT)

    @property
    def era(self) -> int:
        """How many times withdrawals arrived. What was packed in an earlier era may hold what is now withdrawn."""
        return int(self.db.get("era", 0))

    def admit(self, name: str) -> None:
        revoked = self.db.value("SELECT revoked FROM recorders WHERE name = ?", name)
        if revoked or (revoked is None and self.db.value("SELECT count(*) FROM recorders") >= MOST_RECORDERS):
            raise PhonotomeError(
                "this recorder was revoked" if revoked else f"a hub has {MOST_RECORDERS} recorders at most"
            )

    def hear(self, name: str, owes: tuple[int, int]) -> None:
        with self.db.change():
            self.db.run("INSERT OR IGNORE INTO recorders (name) VALUES (?)", name)
            update = "UPDATE recorders SET heard = ?, owes_results = ?, owes_sound = ? WHERE name = ?"
            self.db.run(update, time.time(), *owes, name)

    def tell(self, audience: str, kind: str, subject: str, detail: str = "", level: int | None = None) -> None:
        columns = "audience, kind, subject, detail, level"
        self.db.run(
            f"INSERT OR IGNORE INTO log ({columns}) VALUES (?, ?, ?, ?, ?)", audience, kind, subject, detail, level
        )

    def chore(self, kind: str, what: str) -> None:
        self.db.run("INSERT OR IGNORE INTO chores VALUES (?, ?)", kind, what)

    def news(self, name: str, asked: AskNews) -> Reply:
        known = asked.cursor and self.db.value("SELECT 1 FROM log WHERE number = ? AND token = ?", *asked.cursor)
        news = Reply(cursor=asked.cursor if known else None, reset=bool(asked.cursor and not known), era=self.era)
        most, part = asked.size // _ENTRY_BYTES, "SELECT * FROM log WHERE audience = {} AND number > ?2"
        query = f"{part.format('?1')} UNION ALL {part.format('?4')} ORDER BY number LIMIT ?3"
        rows = self.db.run(query, name, news.cursor[0] if news.cursor else 0, most + 1, "")
        for number, token, _, kind, subject, detail, level in rows[:most]:
            news.cursor, news.more = (number, token), len(rows) > most
            if kind == "receipt":
                news.receipts.setdefault(subject, []).append(detail)
            elif kind == "withdrawal":
                news.withdrawals.append((subject, detail, level))
            else:
                (news.speakers if kind == "speaker" else news.wanted).append(subject)
        return news

    def withdraw(self, name: str, withdrawals: Sequence[Withdrawal]) -> None:
        """Anyone may withdraw a speaker, but only a holder of its secret a take."""
        with self.db.change():
            before = self.db.value("SELECT count(*) FROM withdrawals")
            for subject, withdrawal, level in withdrawals:
                if subject.startswith("s"):
                    self._note(subject, withdrawal, level := max(level, NONE), [""])
                    takes = self.db.column("SELECT take FROM voices WHERE speaker = ?", subject)
                else:
                    takes = [take_id(subject)]
                    self._note(takes[0], withdrawal, level, [name, *self._holders(takes[0])])
                for take in takes:
                    self._lower(take, withdrawal, level)
            self.db.put("era", self.era + (self.db.value("SELECT count(*) FROM withdrawals") > before))

    def _note(self, subject: str, withdrawal: str, level: int, audiences: Sequence[str]) -> None:
        self.db.run("INSERT OR IGNORE INTO withdrawals VALUES (?, ?, ?)", subject, withdrawal, level)
        for audience in audiences:
            self.tell(audience, "withdrawal", subject, withdrawal, level)

    def _holders(self, take: str) -> list[str]:
        return self.db.column("SELECT DISTINCT audience FROM log WHERE subject = ? AND kind = 'receipt'", take)

    def _lower(self, take: str, withdrawal: str, level: int) -> None:
        for name, stem, grants, before in self.db.run(
            "SELECT recorder, stem, grants, consent FROM takes WHERE id = ?", take
        ):
            if (allowed := self._allowed(json.loads(grants), self._against(take, []))) >= before:
                continue
            # An old copy of the take may not list this speaker, so the withdrawal is tied to the take itself.
            self._note(take, withdrawal, level, self._holders(take))
            self.db.run("UPDATE takes SET consent = ?, sound = NULL WHERE id = ?", allowed, take)
            self.chore("remove", f"{name}/{stem}.wav")
            self.chore("list", name)
            if allowed <= NONE:
                self.chore("remove", f"{name}/{stem}.TextGrid")
                self._repool(take)
                self.db.run("DELETE FROM takes WHERE id = ?", take)

    def _against(self, take: str, speakers: Sequence[str]) -> list[Withdrawal]:
        subjects = {take, *speakers, *self.db.column("SELECT speaker FROM voices WHERE take = ?", take)}
        query = "SELECT * FROM withdrawals WHERE subject IN (SELECT value FROM json_each(?))"
        return [tuple(row) for row in self.db.run(query, json.dumps(list(subjects)))]

    def _allowed(self, grants: Grants, against: Sequence[Withdrawal]) -> int:
        """A consent stands against the withdrawals that it had seen, and against no other. Erasure is final."""
        return max(
            min([given, *(level for _, withdrawal, level in against if withdrawal not in seen or level == ERASED)])
            for given, seen in grants
        )

    def _repool(self, take: str) -> None:
        self.db.run("INSERT OR IGNORE INTO chores SELECT 'pool', pool FROM results WHERE take = ?", take)

    def accept(self, name: str, kind: Kind, takes: Sequence[Packed]) -> list[Withdrawal]:
        """Store a bundle and give receipts. Gives the withdrawals that kept any of its takes out."""
        pools = self.db.column("SELECT id FROM pools")
        if kind.pool not in pools and len(pools) >= MOST_POOLS:
            raise PhonotomeError(f"incompatible: the hub already pools {MOST_POOLS} other settings and releases")
        with self.db.change():
            return [withdrawal for take in takes for withdrawal in self._accept(name, kind, take)]

    def _accept(self, name: str, kind: Kind, packed: Packed) -> list[Withdrawal]:
        item, take, db = packed.item, take_id(packed.item.secret), self.db
        speakers, grant = list(map(speaker_id, item.notes.about.speakers)), (item.notes.consent, item.notes.seen)
        if self._allowed([grant], against := self._against(take, speakers)) <= NONE:
            return [(take, withdrawal, level) for _, withdrawal, level in against if level <= NONE]
        home, stem, notes, grants = name, stem_of(item.notes.about.number, take), item.notes, [grant]
        for row in db.run("SELECT recorder, stem, notes, grants FROM takes WHERE id = ?", take):
            home, stem, notes = row[0], row[1], msgspec.json.decode(row[2], type=Notes)
            grants += [(given, seen) for given, seen in json.loads(row[3]) if (given, seen) != grant]
        before, notes = (notes.anchors, _excluded(notes)), merged(notes, item.notes)
        values = msgspec.json.encode(notes), json.dumps(grants), self._allowed(grants, against), _excluded(notes)
        db.run(
            """INSERT INTO takes (id, recorder, stem, notes, grants, consent, excluded, named)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET (notes, grants, consent, excluded, named, drawn) = (?4, ?5, ?6, ?7, ?8, NULL)""",
            *(take, home, stem, *values, bool(notes.anchors)),
        )
        for speaker in speakers:
            db.run("INSERT OR IGNORE INTO voices VALUES (?, ?)", speaker, take)
            self.tell("", "speaker", speaker)
        if item.results:
            self._keep_results(take, kind, packed)
            self.tell(name, "receipt", take, item.results.stamp)
        if item.results or before != (notes.anchors, _excluded(notes)):
            self._repool(take)
        self.tell(name, "receipt", take, item.stamp)
        self.chore("list", home)
        return []

    def _keep_results(self, take: str, kind: Kind, packed: Packed) -> None:
        about, results = packed.item.notes.about, packed.item.results
        bare = Notes(About(0, 0, about.frames, about.rate_hz, 0, 0, ["-"]), 1)
        data = pack(kind, [packed._replace(item=Item("0" * 16, "0" * 10, bare, results))])
        self.db.run("INSERT OR IGNORE INTO pools (id, kind) VALUES (?, ?)", kind.pool, msgspec.json.encode(kind))
        self.db.run(
            """INSERT INTO results VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET (revision, digest, segments, data) = (?3, ?4, ?5, ?6) WHERE (revision, digest) < (?3, ?4)""",
            *(kind.pool, take, about.revision, hashlib.sha256(data).hexdigest()[:16], len(packed.table), data),
        )

    def sound_place(self, take: str) -> tuple[str, str | None]:
        """Where a take's WAV belongs under `recorders`, and the checksum of the one that is there."""
        for name, stem, consent, sound in self.db.run(
            "SELECT recorder, stem, consent, sound FROM takes WHERE id = ?", take
        ):
            if consent == AUDIO:
                return f"{name}/{stem}.wav", sound
        raise PhonotomeError("no consent to this take's sound is known here")

    def accept_sound(self, name: str, take: str, sha256: str, stamp: str) -> None:
        with self.db.change():
            self.db.run("UPDATE takes SET sound = ? WHERE id = ?", sha256, take)
            self.db.run("INSERT OR IGNORE INTO chores SELECT 'list', recorder FROM takes WHERE id = ?", take)
            self.tell(name, "receipt", take, stamp)

    def request_sound(self, what: str) -> None:
        """Of a recorder's takes, one take, or `all`."""
        take = Path(what).stem.rpartition("-")[2]
        if what == "all" or self.db.value("SELECT 1 FROM recorders WHERE name = ?", what):
            self.tell("" if what == "all" else what, "wanted", "all")
        elif not (holders := self._holders(take)):
            raise PhonotomeError(f"the hub knows no recorder or take “{what}”")
        else:
            for holder in holders:
                self.tell(holder, "wanted", take)


def _excluded(notes: Notes) -> str:
    return json.dumps([mark for mark in standing_marks(notes) if mark.tier == EXCLUDED])
