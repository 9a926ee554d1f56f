"""What a recorder owes its hub: all that consent allows and that the hub has given no receipt for.

It is worked out from the project itself, so no crash, restored copy or withdrawal can leave it wrong.
"""

import hashlib
import json
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from edge.analysis.findings import Findings
from edge.annotations.textgrid import Interval
from edge.recorder.consent import AUDIO, ERASED, NONE, RESULTS, list_speakers
from edge.recorder.ids import random_id, speaker_id, take_id
from edge.recorder.project import Project
from edge.recorder.stored import findings_of, joined, recipe_of
from edge.recorder.takes import Take, list_takes
from edge.recorder.tiers import Annotator, given_language
from edge.sync.bundles import COLUMNS, MOST_TAKES, Item, Packed, Results, kind_of, packed_tiers, quantised
from edge.sync.messages import Withdrawal
from edge.sync.notes import About, Anchored, MarkRow, Notes

BUNDLE_SEGMENTS, BUNDLE_MARKS = 4000, 4000  # A take with more goes alone.

_latest = threading.local()


class Debt(NamedTuple):
    take: Take
    item: Item
    results_stamp: str | None
    """If the hub lacks them."""


def own_name(project: Project) -> str:
    """For a recorder that was given none."""
    if not project.db.get("name"):
        project.db.run("INSERT OR IGNORE INTO state VALUES ('name', ?)", json.dumps(f"recorder-{random_id()[:8]}"))
    return str(project.db.get("name"))


def _stamp(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:10]


def _about(take: Take) -> About:
    fields = {name: getattr(take, name) for name in About.__struct_fields__}
    fields["started"] = None if take.started is None else int(min(max(take.started, 0), 1e10))
    return msgspec.convert(fields, About)


def owed_withdrawals(project: Project) -> list[Withdrawal]:
    """Not those of a speaker whom the hub cannot have heard of: even that would tell it something.

    The hub may hold a take without knowing all who are heard in it, since one can be named later. So once it has
    each speaker's withdrawal, that is owed for each of their takes that it has not tied to it.
    """
    rows = project.db.run(
        """SELECT ifnull(secret, subject), id, level FROM withdrawals JOIN told USING (subject)
        WHERE NOT delivered AND (secret IS NOT NULL OR subject LIKE 's%') ORDER BY 1, 2"""
    ) or project.db.run(
        """SELECT takes.secret, w.id, w.level FROM withdrawals AS w
        CROSS JOIN speakers ON speakers.id = w.subject AND consent = ?1
        CROSS JOIN voices ON speaker = w.subject JOIN told ON told.subject = take JOIN takes ON takes.id = take
        WHERE w.level = ?1 AND NOT EXISTS (SELECT 1 FROM withdrawals WHERE subject = take AND id = w.id)
        ORDER BY 1, 2""",
        NONE,
    )
    return [tuple(row) for row in rows]


def copied(project: Project) -> set[str]:
    """The takes whose sound the hub has."""
    return outbox_of(project).copied


def outbox_of(project: Project) -> "Outbox":
    """The present one. Going through every take is spared if this thread has seen the project as it is."""
    edition = project.db.edition()
    if getattr(_latest, "edition", None) != edition:
        _latest.outbox, _latest.edition = Outbox(project), edition
    return _latest.outbox  # type: ignore[no-any-return]


class Outbox:
    """The state of a project at one moment."""

    def __init__(self, project: Project) -> None:
        self._project, self._recipe, db = project, recipe_of(project), project.db
        self.kind = kind_of(self._recipe.plan.new_model())
        self.debts: list[Debt] = []
        self.sounds: list[tuple[Take, str]] = []
        """Each take whose sound may be sent and that the hub lacks, with its stamp."""
        self.copied: set[str] = set()
        self.unanalysed = 0
        self.unfit: dict[str, str] = {}
        """The takes that no message can describe, and why."""
        self._held = Counter[str]()
        # Read before consent is: an old consent must never seem to answer a new withdrawal.
        self._withdrawals: dict[str, list[tuple[str, int]]] = {}
        for subject, withdrawal, level in db.run("SELECT subject, id, level FROM withdrawals"):
            self._withdrawals.setdefault(subject, []).append((withdrawal, level))
        self._count = sum(map(len, self._withdrawals.values()))
        self._receipts = {tuple(row) for row in db.run("SELECT take, stamp FROM receipts")}
        self._silent = {speaker.name for speaker in list_speakers(project) if speaker.consent == "none"}
        marks, anchors = self._marks(), self._anchors()
        for take in list_takes(project, "frames > 0"):
            self._weigh(take, marks.get(take.id, []), anchors.get(take.id, []))

    @property
    def held_back(self) -> list[str]:
        return [f"{count} take{'s' * (count > 1)}: {reason}" for reason, count in sorted(self._held.items())]

    @property
    def outdated(self) -> bool:
        """Whether consent was withdrawn since."""
        return bool(self._project.db.value("SELECT count(*) FROM withdrawals") != self._count)

    def _weigh(self, take: Take, marks: list[MarkRow], anchors: list[Anchored]) -> None:
        subjects = [take.id, *map(speaker_id, take.speakers)]
        seen = sorted({withdrawal for subject in subjects for withdrawal in self._withdrawals.get(subject, ())})
        if take.consent == NONE or any(level == ERASED for _, level in seen):
            silent = " and ".join(name for name in take.speakers if name in self._silent)
            reason = (
                "it was withdrawn or erased on another copy of this project" if take.speakers else "no speaker is named"
            )
            self._held[f"the consent of {silent} is none" if silent else reason] += 1
            return
        try:
            about = _about(take)
        except msgspec.ValidationError as error:
            self.unfit[take.id] = f"it cannot be sent: {error}"
            return
        notes = Notes(about, take.consent, [withdrawal for withdrawal, _ in seen], marks, anchors)
        results: str | None = _stamp(
            take.analysis, self._recipe.settings.analysis.language, [w for w in seen if w[1] < RESULTS]
        )
        self.unanalysed += take.analysis != self._recipe.key
        if take.analysis != self._recipe.key or (take.id, results) in self._receipts:
            results = None
        if (take.id, stamp := _stamp(notes)) not in self._receipts or results:
            self.debts.append(Debt(take, Item(take.secret, stamp, notes), results))
        if take.consent == AUDIO and (take.id, _stamp("sound", seen)) in self._receipts:
            self.copied.add(take.id)
        elif take.consent == AUDIO:
            self.sounds.append((take, _stamp("sound", seen)))
        else:
            self._held["the sound alone, since consent is for results only"] += 1

    def _marks(self) -> dict[str, list[MarkRow]]:
        marks: dict[str, list[MarkRow]] = {}
        query = "SELECT take, counter, edit, tier, start_s, end_s, label, undone FROM marks ORDER BY take, counter"
        for take, *row, undone in self._project.db.run(query):
            marks.setdefault(take, []).append((*row, bool(undone)))  # type: ignore[arg-type]
        return marks

    def _anchors(self) -> dict[str, list[Anchored]]:
        anchors: dict[str, list[Anchored]] = {}
        rows = self._project.db.run(
            """SELECT take, naming, name, json_group_array(at_s), replaces, retired
            FROM anchors JOIN namings ON naming = id GROUP BY take, naming ORDER BY take, naming"""
        )
        author = own_name(self._project) if rows else ""
        for take, naming, name, times, replaces, retired in rows:
            anchored = Anchored(naming, name, author, sorted(json.loads(times)), json.loads(replaces), bool(retired))
            anchors.setdefault(take, []).append(anchored)
        return anchors

    def bundles(self, debts: Sequence[Debt]) -> Iterator[list[Packed]]:
        """The same debts give the same bundles, so a transfer that was cut can go on."""
        bundle, segments, marks = list[Packed](), 0, 0
        # Neither the team's model nor other speakers' corrections may colour what is sent.
        annotator = Annotator(self._project, self.kind.new_model(), given_language(self._recipe))
        for debt in debts:
            packed, own_marks = self._packed(debt, annotator), len(debt.item.notes.marks)
            segments, marks = segments + len(packed.table), marks + own_marks
            if bundle and (len(bundle) == MOST_TAKES or segments > BUNDLE_SEGMENTS or marks > BUNDLE_MARKS):
                yield bundle
                bundle, segments, marks = [], len(packed.table), own_marks
            bundle.append(packed)
        if bundle:
            yield bundle

    def _packed(self, debt: Debt, annotator: Annotator) -> Packed:
        stored = findings_of(self._project, debt.take.id) if debt.results_stamp else ()
        if not (parts := [Findings(found.segments, found.vectors) for found in stored]) or not debt.results_stamp:
            return Packed(debt.item, np.empty((0, COLUMNS), np.uint32), np.empty((0, self.kind.dimensions), np.int8))
        table, vectors = quantised(self.kind, joined(parts))
        offered, phones = self._recipe.plan.tiers, list[str]()
        tiers: dict[str, list[Interval]] = {name: [] for name in offered if name in ("creak", "pitch")}
        for part in annotator.labelled(debt.take, rows=False):
            phones += [segment.phone for segment in part.segments]
            for name, tier in tiers.items():
                tier += part.tiers[name]
        said = " ".join(phones) if "phones" in offered else None
        results = Results(debt.results_stamp, len(table), said, packed_tiers(self.kind, tiers))
        return Packed(msgspec.structs.replace(debt.item, results=results), table, vectors)

    def tell(self, bundle: Sequence[Packed]) -> None:
        """Before a bundle leaves: from now on, withdrawals for its takes and speakers must follow it."""
        subjects = {take_id(take.item.secret) for take in bundle}
        subjects |= {speaker_id(name) for take in bundle for name in take.item.notes.about.speakers}
        self._project.db.run_each("INSERT OR IGNORE INTO told VALUES (?)", [(subject,) for subject in subjects])
