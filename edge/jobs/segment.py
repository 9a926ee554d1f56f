"""From sound files to TextGrids, a table and a model."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from time import perf_counter

import numpy as np

from edge.analysis.findings import SEGMENT, Findings, no_lap
from edge.analysis.language import Language, Level
from edge.analysis.spectra import FRAMES_PER_S
from edge.annotations.outputs import Outputs
from edge.annotations.pitchtier import PitchTier
from edge.annotations.textgrid import Interval, Tier, textgrid_text
from edge.audio.finding import Input, PathLike, find_sounds
from edge.clusters.phonotype import Model, check_alike, load_model, save_model
from edge.errors import PhonotomeError
from edge.jobs.spool import Parcel, Spool, pack
from edge.jobs.workers import Advance, in_order, progress_bar, size_of
from edge.labeller import Labelled, Labeller, Segment
from edge.pipeline import Plan, Reading, plan_for
from edge.settings import Settings, changed

PLOTTED_S = 300


@dataclass
class SegmentedFile:
    source: Path
    name: str
    duration_s: float
    notes: list[str]
    error: str | None = None
    textgrid: Path | None = None
    _labelled: Callable[[], Iterator[Labelled]] = field(default=lambda: iter(()), repr=False)

    @cached_property
    def segments(self) -> list[Segment]:
        """With their confidences, alternatives and measures. They are made when first asked for."""
        return [segment for labelled in self._labelled() for segment in labelled.segments]


@dataclass(frozen=True)
class Segmentation:
    files: list[SegmentedFile]
    model: Model
    model_path: Path | None
    table_path: Path | None
    language_level: Level | None
    """What the phones were decoded with; None if they were not."""
    notes: list[str]

    @property
    def errors(self) -> list[str]:
        return [file.error for file in self.files if file.error]


def segment(
    audio: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    tiers: str | Iterable[str] | None = None,
    method: str | None = None,
    model: PathLike | None = None,
    language: PathLike | Language | None = None,
    exactness: int | None = None,
    channel: int | None = None,
    jobs: int | None = None,
    plot: bool = False,
    elan: bool = False,
    table: bool = False,
    zero_shot: bool = False,
    timings: bool = False,
    settings: Settings | None = None,
    progress: bool = False,
) -> Segmentation:
    """Cut files and folders of one language into phones, and write a TextGrid for each into `output`.

    The options are the command's, and override `settings`. A file that cannot be read has its `error` set, and the
    rest are done. Whatever stops the whole run raises `PhonotomeError`.
    """
    options = {"method": method, "exactness": exactness, "channel": channel, "jobs": jobs}
    options |= {"tiers": tiers if tiers is None or isinstance(tiers, str) else ",".join(tiers)}
    options |= {"language": None if language is None or isinstance(language, Language) else str(language)}
    settings = changed(settings or Settings(), {"analysis": options})
    plan = replace(plan_for(settings), pyknogram=plot)
    known = language if isinstance(language, Language) else _language(settings.analysis.language, plan)
    learnt = _first_model(plan, model, zero_shot=zero_shot)
    inputs, outputs, spool = find_sounds(audio), Outputs(Path(output)), Spool()

    done: list[tuple[SegmentedFile, range]] = []
    laps: list[tuple[str, str, float]] = []
    sizes = [size_of(item.path) for item in inputs]
    work = partial(_analyse, plan, settings.analysis.channel, spool.folder, timings)
    with progress_bar(sum(sizes), shown=progress) as advance:
        results = in_order(work, list(zip(inputs, sizes, strict=True)), sizes, settings.analysis.jobs, advance)
        for item, (duration_s, notes, error, parcel, seconds) in zip(inputs, results, strict=True):
            file, kept, began = (
                SegmentedFile(item.path, item.name, duration_s, notes, error),
                spool.keep(parcel),
                perf_counter(),
            )
            if plan.segments and not zero_shot:
                _learn(learnt, spool.read(kept), item.name)
            done.append((file, kept))
            laps += [(item.name, *lap) for lap in [*seconds.items(), ("clusters", perf_counter() - began)] if timings]

    files = [file for file, _ in done]
    any_good = any(not file.error for file in files)
    has_table = plan.segments and any_good and (table or plan.tiers != ("clusters",))

    def labelled(file: SegmentedFile, kept: range, *, rows: bool = True) -> Iterator[Labelled]:
        own = _learn(plan.new_model(), spool.read(kept), file.name) if zero_shot else learnt
        labeller = Labeller(plan.tiers, own, known, rows=rows)
        return (labeller.push(found, last=last) for found, last in spool.read(kept))

    def write_all() -> Iterator[tuple[str, Segment]]:
        with progress_bar(sum(sizes), shown=progress) as advance:
            for (file, kept), size in zip(done, sizes, strict=True):
                if not file.error:
                    file._labelled = partial(labelled, file, kept)
                    yield from _write(file, labelled(file, kept, rows=has_table), plan, outputs)
                    if elan and not file.error:
                        _write_elan(file, labelled(file, kept, rows=False), plan, outputs)
                    if plot:
                        _plot(file, (found for found, _ in spool.read(kept)), plan, outputs)
                advance(size)

    table_path = model_path = None
    if has_table:
        table_path = outputs.made("segments", ".tsv", partial(_write_table, write_all()))
    else:
        deque(write_all(), 0)
    if plan.segments and any_good and not zero_shot:
        model_path = outputs.folder / "model.phonotype"
        # A model that goes on learning in place is the only copy of its past, so it stays out of the ledger.
        if model is not None and model_path.exists() and model_path.samefile(model):
            save_model(learnt, model_path)
        else:
            model_path = outputs.made("model", ".phonotype", partial(save_model, learnt))
    if timings:
        from edge.annotations.spreadsheet import write_table

        outputs.made("timings", ".tsv", lambda path: write_table(path, ("file", "stage", "seconds"), laps))
    level = known.level if "phones" in plan.tiers else None
    return Segmentation(files, learnt, model_path, table_path, level, outputs.notes)


def _language(name: str | None, plan: Plan) -> Language:
    if not name or "phones" not in plan.tiers:
        return Language()
    from edge.languages import load_language

    return load_language(name)


def _first_model(plan: Plan, path: PathLike | None, *, zero_shot: bool) -> Model:
    if path is None:
        return plan.new_model()
    if zero_shot:
        raise PhonotomeError("a zero-shot run starts each file from nothing, so it takes no model")
    model = load_model(Path(path))
    try:
        check_alike(plan.new_model(), model)
    except PhonotomeError as error:
        raise PhonotomeError(f"{path}: {error}") from error
    return model


def _analyse(
    plan: Plan, channel: int | None, folder: str, timed: bool, job: tuple[Input, int], advance: Advance
) -> tuple[float, list[str], str | None, Parcel, dict[str, float]]:
    (item, size), seconds, since = job, dict[str, float](), perf_counter()

    def lap(stage: str) -> None:
        nonlocal since
        seconds[stage] = seconds.get(stage, 0) + (now := perf_counter()) - since
        since = now

    reading = Reading(item.path, channel, lap if timed else no_lap, lambda share: advance(share * size))

    def findings() -> Iterator[Findings]:
        before_s = 0.0
        for found in reading.findings(plan.analyser(lap if timed else no_lap)):
            yield found._replace(pyknogram=None) if before_s > PLOTTED_S else found
            before_s = reading.duration_s

    try:
        parcel, error = pack(findings(), folder), None
    except PhonotomeError as failure:
        parcel, error = Parcel(b"", None), str(failure)
    return reading.duration_s, reading.notes, error, parcel, seconds


def _learn(model: Model, findings: Iterable[tuple[Findings, bool]], source: str) -> Model:
    for found, _ in findings:
        if len(found.segments):
            model.learn(found, source)
    return model


def _write(
    file: SegmentedFile, labelled: Iterable[Labelled], plan: Plan, outputs: Outputs
) -> Iterator[tuple[str, Segment]]:
    """Write a recording's own files, and pass its rows on to the run's table."""
    tiers, pitch = {str(name): Tier(file.duration_s) for name in plan.tiers}, PitchTier(file.duration_s)
    for part in labelled:
        for name, intervals in part.tiers.items():
            tiers[name].extend(intervals)
        pitch.extend(part.pitch)
        yield from ((file.name, segment) for segment in part.segments)
    try:
        file.textgrid = outputs.write(file.name, ".TextGrid", textgrid_text(tiers, file.duration_s))
        if "pitch" in plan.tiers:
            outputs.write(file.name, ".PitchTier", pitch.text())
    except OSError as error:
        file.error = f"{file.source}: its results cannot be written ({error.strerror})"


def _write_elan(file: SegmentedFile, labelled: Iterable[Labelled], plan: Plan, outputs: Outputs) -> None:
    from edge.annotations.elan import ElanTier, elan_text, media_at

    tiers = {str(name): ElanTier(file.duration_s) for name in plan.tiers}
    for part in labelled:
        for name, intervals in part.tiers.items():
            tiers[name].extend(intervals)
    outputs.write(file.name, ".eaf", elan_text(tiers, media_at(file.source, (outputs.folder / file.name).parent)))


def _write_table(rows: Iterable[tuple[str, Segment]], path: Path) -> None:
    from edge.annotations.segment_table import COLUMNS, table_row
    from edge.annotations.spreadsheet import write_table

    write_table(path, COLUMNS, (table_row(*row) for row in rows))


def _plot(file: SegmentedFile, findings: Iterable[Findings], plan: Plan, outputs: Outputs) -> None:
    from edge.annotations.plot import pages

    frames, segments = [np.empty((0, len(plan.bank.centre_hz)), np.float32)], [np.empty(0, SEGMENT)]
    tiers: dict[str, list[Interval]] = {name: [] for name in plan.tiers}
    pitch: list[tuple[float, float]] = []
    for found, part in zip(findings, file._labelled(), strict=True):
        if found.pyknogram is None:
            break
        frames.append(found.pyknogram)
        segments.append(found.segments)
        pitch += part.pitch
        for name, intervals in part.tiers.items():
            tiers[name] += intervals
    frame_s = plan.paper.frame_samples / plan.paper.rate_hz if plan.paper else 1 / FRAMES_PER_S
    pyknogram = np.concatenate(frames)[: round(PLOTTED_S / frame_s)]
    title = file.name.encode(errors="replace").decode()
    for page, png in enumerate(
        pages(title, pyknogram, frame_s, plan.bank.edges_hz, np.concatenate(segments), tiers, pitch)
    ):
        outputs.write(file.name, f".page{page + 1}.png" if page else ".png", [png])
    if file.duration_s > PLOTTED_S:
        file.notes.append(f"only the first {PLOTTED_S // 60} minutes are plotted")
