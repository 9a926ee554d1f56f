"""The hub's holdings as ordinary files, and the prompt lists that people leave among them."""

import hashlib
import lzma
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from edge.annotations.spreadsheet import write_table
from edge.atomic import replacing, sync_folder
from edge.clusters.phonotype import Model, from_bytes
from edge.errors import PhonotomeError
from edge.recorder.consent import LEVELS
from edge.recorder.learning import write_if_changed
from edge.recorder.marks import textgrid_of, with_marks
from edge.recorder.project import TEAM_MODEL
from edge.recorder.prompts import read_prompts
from edge.recorder.takes import iso_date
from edge.sync.bundles import About, Notes, findings_in, tiers_in, unpack
from edge.sync.holdings import Holdings, standing_marks
from edge.sync.messages import Prompts, Team, decode, encode
from edge.sync.pooling import namings_in, repool

RECORDERS, PROMPTS, MODELS = "recorders", "prompts", "models"
DRAWN_AT_ONCE = 50


class Standing(NamedTuple):
    recorder: str
    last_heard: str
    takes: int
    owes_results: int
    owes_sound: int
    revoked: bool


def standings(holdings: Holdings) -> list[Standing]:
    rows = holdings.db.run(
        """SELECT name, heard, (SELECT count(*) FROM takes WHERE recorder = name), owes_results, owes_sound, revoked
        FROM recorders ORDER BY name"""
    )
    return [Standing(row[0], iso_date(row[1]) or "never", row[2], row[3], row[4], bool(row[5])) for row in rows]


class Folder:
    """The database is the record. These files are made from it, and can be made again."""

    def __init__(self, holdings: Holdings, log: Callable[[str], object]) -> None:
        self._holdings, self._db, self._root, self._log = holdings, holdings.db, holdings.folder, log
        self._models: dict[str, Model] = {}
        self._version = ""
        self._prompts: tuple[object, bytes | None] = (None, None)
        (self._root / PROMPTS).mkdir(exist_ok=True)
        for draft in [*self._root.glob(".*.part"), *self._root.glob(f"{RECORDERS}/*/.*.part")]:
            draft.unlink()
        with self._db.change():  # After a power cut, any file may be missing.
            self._db.run("UPDATE takes SET drawn = '' WHERE drawn IS NOT NULL")
            self._db.run("INSERT OR IGNORE INTO chores SELECT DISTINCT 'list', recorder FROM takes")
            holdings.chore("pool", "")

    def _chores(self, kind: str) -> list[str]:
        return self._db.column("SELECT what FROM chores WHERE kind = ?", kind)

    def remove_withdrawn(self) -> None:
        paths = [self._root / RECORDERS / name for name in self._chores("remove")]
        for path in paths:
            path.unlink(missing_ok=True)
        for folder in {path.parent for path in paths if path.parent.is_dir()}:
            sync_folder(folder)
        if paths:
            self._db.run("DELETE FROM chores WHERE kind = 'remove'")

    def settle(self) -> None:
        """Pool, and write all that has arrived."""
        self.remove_withdrawn()
        pools, lists = self._chores("pool"), self._chores("list")
        if pools or lists:
            with self._db.change():
                for pool in pools:
                    repool(self._db, pool)
                if pools:
                    self._write_models()
                for name in lists:
                    self._write_takes(name)
                self._db.run("DELETE FROM chores")
        while self._draw("drawn IS NULL"):
            pass

    def tidy(self) -> bool:
        """A little of the work that can wait: TextGrids whose clusters are an older model's. Gives whether any was."""
        return self._draw("drawn < ?1 OR drawn > ?1", self._version)

    def write_standings(self) -> None:
        write_table(self._root / "recorders.tsv", Standing._fields, standings(self._holdings))

    def _write_models(self) -> None:
        """The pool with most takes is the team's. Recorders with other settings or weights pool among themselves."""
        rows = self._db.run(
            """SELECT id, team, sha256 FROM pools
            ORDER BY (SELECT count(*) FROM results WHERE pool = id) DESC, rowid DESC"""
        )
        teams = {pool: decode(team, Team) for pool, team, _ in rows}
        self._models = {pool: from_bytes(data) for pool, (_, data) in teams.items()}
        self._version = "".join(sha256[:16] for *_, sha256 in rows) or "none"
        paths = [self._root / TEAM_MODEL, *(self._root / MODELS / f"{pool}.phonotype" for pool in list(teams)[1:])]
        for path in {paths[0], *self._root.glob(f"{MODELS}/{'[0-9a-f]' * 16}.phonotype")} - set(paths[: len(teams)]):
            path.unlink(missing_ok=True)
        for path, (_, data) in zip(paths, teams.values(), strict=False):
            write_if_changed(path, data)
        names = []
        for pool, (team, _) in list(teams.items())[:1]:
            standing = [naming for naming in namings_in(self._db, pool)[0] if naming.id in team.names]
            for naming in standing:
                rivals = {other.name for other in standing if team.names[other.id] == team.names[naming.id]}
                names.append([f"c{team.names[naming.id]}", naming.name, naming.author, "yes" * (len(rivals) > 1)])
        write_table(self._root / "names.tsv", ("cluster", "name", "recorder", "disputed"), sorted(names))

    def _write_takes(self, name: str) -> None:
        fields, rows = [field for field in About.__struct_fields__ if field != "revision"], []
        query = "SELECT stem, consent, sound, notes FROM takes WHERE recorder = ? ORDER BY stem"
        for stem, consent, sound, notes in self._db.run(query, name):
            about = msgspec.json.decode(notes, type=Notes).about
            cells = msgspec.structs.asdict(about) | {"speakers": "; ".join(about.speakers)}
            cells |= {"started": iso_date(about.started), "gaps": "; ".join(f"{b:g} s at {a}" for a, b in about.gaps)}
            rows.append([stem, LEVELS[consent], *(cells[field] for field in fields), sound])
        write_table(self._root / RECORDERS / name / "takes.tsv", ["take", "consent", *fields, "wav_sha256"], rows)

    def _draw(self, where: str, *values: object) -> bool:
        rows = self._db.run(
            f"SELECT id, recorder, stem, notes, written FROM takes WHERE {where} LIMIT {DRAWN_AT_ONCE}", *values
        )
        due, checksums = [], []
        for take, name, stem, notes, written in rows:
            path, text = self._root / RECORDERS / name / f"{stem}.TextGrid", self._textgrid(take, notes)
            there = path.read_bytes() if path.exists() else b""
            if there and there != text and _checksum(there) not in written:
                self._log(f"{path} was edited, so it is kept as it is")
            elif there != text:
                due.append((path, text))
                checksums.append((f"{_checksum(there)} {_checksum(text)}", take))
        self._db.run_each("UPDATE takes SET written = ? WHERE id = ?", checksums)
        for path, text in due:
            with replacing(path) as file:
                file.write(text)
        self._db.run_each("UPDATE takes SET drawn = ? WHERE id = ?", [(self._version, row[0]) for row in rows])
        return bool(rows)

    def _textgrid(self, take: str, stored: bytes) -> bytes:
        notes, results = (
            msgspec.json.decode(stored, type=Notes),
            self._db.mapping("SELECT pool, data FROM results WHERE take = ?", take),
        )
        guesses: dict[str, list[tuple[float, float, str]]] = {"clusters": []}
        for pool in [pool for pool in self._models if pool in results][:1]:
            kind, (packed,) = unpack(results[pool])
            found = findings_in(kind, packed)
            times = found.segments["start_s"].tolist(), found.segments["end_s"].tolist()
            guesses["clusters"] = list(zip(*times, self._models[pool].label(found), strict=True))
            guesses |= {name: list(tier) for name, tier in tiers_in(kind, packed).items()}
        tiers = with_marks(guesses, standing_marks(notes))
        return b"".join(textgrid_of(tiers, notes.about.frames / notes.about.rate_hz))

    def prompts(self) -> bytes | None:
        """Every list in the `prompts` folder, read again when any has changed."""
        paths = sorted(path for path in (self._root / PROMPTS).glob("[!.~]*") if path.is_file())
        with suppress(FileNotFoundError):
            if (signature := [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths]) != self._prompts[
                0
            ]:
                lists: Prompts = {}
                for path in paths:
                    try:
                        lists[_list_name(path, lists)] = read_prompts(path)
                    except PhonotomeError as error:
                        self._log(str(error))
                self._prompts = signature, lzma.compress(encode(lists), preset=2) if lists else None
        return self._prompts[1]


def _list_name(path: Path, taken: Prompts) -> str:
    return (path.name if path.stem in taken else path.stem).encode(errors="replace").decode()


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
