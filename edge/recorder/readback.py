"""What a person changed in a TextGrid or an ELAN file, as marks on its take."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from edge.annotations.elan import ElanTier, Media, read_elan, xml_text
from edge.annotations.textgrid import Interval, read_all_tiers
from edge.errors import PhonotomeError
from edge.recorder.handouts import Tiers, handed_out, handout_of, keep
from edge.recorder.marks import BLANK, CHECKED, EXCLUDED, Mark, Stretch, add_marks, holds_points, with_checked
from edge.recorder.project import Project
from edge.recorder.takes import Take, list_takes
from edge.recorder.tiers import Annotator

SUFFIXES = (".textgrid", ".eaf")
LEEWAY_S = 0.1  # Programs disagree on the length of a compressed file.

_TAKE_ID = re.compile(r"\d{5}[-_]([0-9a-f]{16})")
_MACHINE_CLUSTER = re.compile(r"c\d+|[0-9A-Fa-f]{16}|\?")

_Key = tuple[int, int, str]


class Annotations(NamedTuple):
    path: Path
    tiers: dict[str, list[Interval]]
    duration_s: float | None
    """An ELAN file states none."""
    media: list[Media]


class ReadBack(NamedTuple):
    take: Take
    changes: int
    notes: list[str]


def read_annotations(path: Path) -> Annotations:
    if path.suffix.lower() == ".eaf":
        tiers, media = read_elan(path)
        return Annotations(path, tiers, None, media)
    every, start_s, end_s = read_all_tiers(path)
    if abs(start_s) > LEEWAY_S:
        raise PhonotomeError(f"{path}: it starts at {start_s:.2f} s, so it is only a part; import the whole TextGrid")
    return Annotations(path, {name: _meant(intervals) for name, (_, intervals) in every.items()}, end_s, [])


def _meant(tier: Sequence[Interval]) -> list[Interval]:
    """Without the empty intervals that are only gaps. Two in a row have a boundary that a person put there."""
    empty = [False, *(not own.label.strip() for own in tier), False]
    return [own for i, own in enumerate(tier, 1) if not empty[i] or empty[i - 1] or empty[i + 1] or own[0] == own[1]]


def find_owner(project: Project, file: Annotations, sounds: Mapping[Path, Take]) -> tuple[Take, float]:
    """The file's take, and the time in it at which the file's clock starts.

    `sounds` are files that were just imported, by their resolved path, and by that path without its suffix.
    """
    clues = [(place, media.origin_s) for media in file.media for place in media.places(file.path)]
    origin_s = file.media[0].origin_s if file.media else 0
    own = file.path.with_name(re.sub(r"(\.new\d*)?\.\w+$", "", file.path.name) or file.path.name)
    clues.append((own, origin_s))
    for place, start_s in clues:
        if take := sounds.get(place.resolve()):
            return take, start_s
    for place, start_s in clues:
        for take_id in _TAKE_ID.findall(place.name.lower()):
            for take in list_takes(project, "takes.id = ?", take_id):
                return take, start_s
    for place, start_s in clues:
        name = _folded(place.name)
        sources = project.db.mapping("SELECT id, source FROM takes WHERE source != ''")
        found = [id_ for id_, source in sources.items() if name in (_folded(source), _folded(Path(source).stem))]
        if len(found) > 1:
            raise PhonotomeError(
                f"{file.path}: {len(found)} takes came from a “{place.name}”; import it with its sound"
            )
        for take in list_takes(project, "takes.id = ?", *found) if found else ():
            return take, start_s
    raise PhonotomeError(f"{file.path}: no take belongs to it; keep the name that export gave it, or add its sound")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()


def read_back(project: Project, annotator: Annotator, file: Annotations, take: Take, origin_s: float = 0) -> ReadBack:
    """Store, as one edit, where the file differs from the nearest version that the project handed out or read before.

    A tier that the file lacks is left as it is.
    """
    now = annotator.tiers(take)
    theirs = _fitted(file, take, origin_s, [*now, CHECKED, EXCLUDED])
    for name in theirs.keys() & {*annotator.recipe.plan.tiers, CHECKED, EXCLUDED}:  # Here, no label means silence.
        theirs[name] = [own for own in theirs[name] if own.label]
    keyed = partial(_as_in_elan if file.duration_s is None else _as_in_textgrid, duration_s=take.duration_s)
    new = {name: dict.fromkeys(_own_keys(tier, file)) for name, tier in theirs.items()}

    def distance(version: Tiers) -> int:
        return sum(len(keys.keys() ^ keyed(version.get(name, ())).keys()) for name, keys in new.items())

    notes, nearest = [], min(handed_out(project, take.id), key=distance, default=None)
    base, unknown = nearest or with_checked(now), nearest is None
    marks: list[Mark] = []
    for name, tier in theirs.items():
        numbered = name == "clusters" and any(_MACHINE_CLUSTER.fullmatch(own.label) for own in tier)
        if name == CHECKED or (unknown and numbered):  # Those are another model's clusters.
            continue
        before, seen_s = base.get(name, ()), (origin_s, take.duration_s)
        if unknown and (file.duration_s is None or not tier):  # It may have been annotated only in part.
            seen_s = (tier[0].start_s, tier[-1].end_s) if tier else (0, 0)
        if unknown and tier and name in annotator.recipe.plan.tiers and take.analysis != annotator.recipe.key:
            marks.append(Mark(name, *seen_s, ""))  # The guesses to come must not fill its gaps.
            before = ()
        marks += _changes(name, keyed(before), list(new[name]), seen_s, points=holds_points(before))
        if not tier and name not in {*now, *base}:
            marks.append(Mark(name, 0, take.duration_s, ""))  # so that the empty tier is kept
    marks = _confirmed(new.get(CHECKED, {}).keys() - keyed(base.get(CHECKED, ())).keys(), theirs) + marks
    marks = list(dict.fromkeys(reversed(marks)))[::-1]
    if not marks:
        return ReadBack(take, 0, [])
    if unknown and any(mark.tier in annotator.recipe.plan.tiers for mark in marks):
        notes.append("it was not exported from this project, so all that differs from the analysis counts as yours")
    if clashes := _clashes(marks, now, base):
        notes.append(f"it replaces {clashes} corrections that were made since it was exported; undo brings them back")
    try:
        with project.db.change():
            keep(project, [handout_of(take.id, base)] * unknown)
            keep(project, [handout_of(take.id, theirs, add_marks(project, take, marks))])
    except PhonotomeError as error:
        raise PhonotomeError(f"{file.path}: {error}") from error
    return ReadBack(take, len(marks), notes)


def _fitted(file: Annotations, take: Take, origin_s: float, known: Sequence[str]) -> dict[str, list[Interval]]:
    """On the take's clock, under the names that its tiers have in the project."""

    def inside(time_s: float) -> float:
        return min(max(time_s + origin_s, 0), take.duration_s)

    about = f"take {take.number} lasts {take.duration_s:.2f} s"
    if take.frames is None:
        raise PhonotomeError(f"{file.path}: take {take.number} is still being recorded")
    if file.duration_s is not None and abs(file.duration_s - take.duration_s) > LEEWAY_S:
        raise PhonotomeError(f"{file.path}: it lasts {file.duration_s:.2f} s and {about}; is it of another sound?")
    names, tiers = {_folded(name): name for name in known}, {}
    for name, tier in file.tiers.items():
        if any(end_s + origin_s > take.duration_s + LEEWAY_S or start_s < -LEEWAY_S for start_s, end_s, _ in tier):
            raise PhonotomeError(f"{file.path}: “{name}” goes past the sound's ends: {about}; is it of another sound?")
        if overlaps := [later.start_s for earlier, later in pairwise(tier) if later.start_s < earlier.end_s - 0.001]:
            raise PhonotomeError(f"{file.path}: two labels of “{name}” overlap at {overlaps[0]:.3f} s")
        own = names.get(_folded(name), name or "untitled")
        tiers[name if own in file.tiers else own] = [Interval(inside(a), inside(b), label) for a, b, label in tier]
    return tiers


def _key(start_s: float, end_s: float, label: str) -> _Key:
    text = unicodedata.normalize("NFC", xml_text(label).replace("\r\n", "\n").replace("\r", "\n").strip())
    return round(start_s * 1e6), round(end_s * 1e6), text


def _own_keys(tier: Sequence[Interval], file: Annotations) -> list[_Key]:
    steps = 1000 if file.duration_s is None else 10**6
    return [_key(round(round(a, 6) * steps) / steps, round(round(b, 6) * steps) / steps, text) for a, b, text in tier]


def _as_in_textgrid(tier: Sequence[Interval], duration_s: float) -> dict[_Key, Interval]:
    """Each interval by how it comes back from a TextGrid."""
    cells, reached_s = [], duration_s if holds_points(tier) else 0.0
    for start_s, end_s, label in tier:
        if start_s <= duration_s:
            cells += [Interval(reached_s, start_s, "")] * (start_s - reached_s > 1e-6)
            cells.append(Interval(start_s, min(end_s, duration_s), label))
            reached_s = max(reached_s, end_s)
    cells += [Interval(reached_s, duration_s, "")] * (duration_s - reached_s > 1e-6)
    return {_key(*own): own for own in _meant(cells)}


def _as_in_elan(tier: Sequence[Interval], duration_s: float) -> dict[_Key, Interval]:
    """Each interval by how it comes back from an ELAN file."""
    written, found = ElanTier(duration_s), {}
    for start_s, end_s, label in tier:
        count = len(written.labels)
        written.extend([(start_s, end_s, label)])
        if len(written.labels) > count:
            key = _key(written.times_ms[-2] / 1000, written.times_ms[-1] / 1000, label)
            found[key] = Interval(min(start_s, duration_s), min(end_s, duration_s), label)
    return found


def _changes(
    tier: str, before: Mapping[_Key, Interval], after: Sequence[_Key], seen_s: tuple[float, float], *, points: bool
) -> list[Mark]:
    """Silence where a label went, and then the new labels. A boundary that did not move keeps its exact time."""
    exact = {us: time_s for key, own in before.items() for us, time_s in zip(key[:2], own[:2], strict=True)}
    spans, covered = {key[:2] for key in before}, {key[:2] for key in after}
    added = [key for key in after if key not in before]
    if tier == "clusters":  # The machine's numbers for its clusters are never a person's work.
        added = [key for key in added if not (key[:2] in spans and _MACHINE_CLUSTER.fullmatch(key[2]))]
    gone = [own for key, own in before.items() if key[:2] not in covered]
    marks = [Mark(tier, start_s, end_s, "") for start_s, end_s, _ in gone if seen_s[0] <= start_s < seen_s[1]]
    for start, end, label in added:
        start_s, end_s = exact.get(start, start / 1e6), exact.get(end, end / 1e6)
        marks.append(Mark(tier, start_s, start_s if points else max(start_s, end_s), label or BLANK))
    return marks


def _confirmed(checks: set[_Key], theirs: Tiers) -> list[Mark]:
    """A new label in `checked` confirms what lies under it: on the tiers that it names, or else the phones."""
    marks = []
    for start, end, label in sorted(check for check in checks if check[2]):
        for name in [name for name in re.split(r"\s*,\s*", label) if name in theirs.keys() - {CHECKED}] or ["phones"]:
            tier = theirs.get(name, ())
            first, last = (bisect_left(tier, at / 1e6, key=lambda own: (own[0] + own[1]) / 2) for at in (start, end))
            marks += [Mark(name, a, b, text) for a, b, text in tier[first:last] if text]
    return marks


def _under(mark: Mark, tier: Sequence[Stretch]) -> Sequence[Stretch]:
    first = bisect_left(tier, mark.start_s + 0.001, key=lambda stretch: stretch.end_s)
    return tier[first : bisect_left(tier, mark.end_s - 0.001, key=lambda stretch: stretch.start_s)]


def _clashes(marks: Sequence[Mark], now: Mapping[str, Sequence[Stretch]], base: Tiers) -> int:
    known = {(name, _key(*own)) for name in {mark.tier for mark in marks} for own in base.get(name, ())}
    known |= {(mark.tier, _key(*mark[1:])) for mark in marks}
    lost = {(mark.tier, _key(*s[:3])) for mark in marks for s in _under(mark, now.get(mark.tier, ())) if s.by_person}
    return len(lost - known)
