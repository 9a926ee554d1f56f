"""A project as ordinary files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from edge.annotations import segment_table
from edge.annotations.outputs import Outputs
from edge.annotations.pitchtier import PitchTier
from edge.annotations.spreadsheet import write_table
from edge.audio.finding import PathLike
from edge.clusters.naming import apply_names
from edge.clusters.phonotype import Model, to_bytes
from edge.errors import PhonotomeError
from edge.recorder import listing
from edge.recorder.consent import AUDIO, NONE, RESULTS, list_speakers
from edge.recorder.learning import catch_up_if_free
from edge.recorder.marks import learnable, marks_of, textgrid_of, with_marks
from edge.recorder.names import namings_of
from edge.recorder.project import TAKES, Project
from edge.recorder.stored import findings_of, recipe_of
from edge.recorder.takes import Take, list_takes, path_of
from edge.recorder.tiers import Annotator, given_language


@dataclass(frozen=True)
class Export:
    takes: list[Take] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def export(project: PathLike, output: PathLike, *, archive: bool = False) -> Export:
    """Write each take's WAV, TextGrid and PitchTier, with tables and the model.

    For an `archive`, sound needs the consent `audio`, and everything else, the model included, `results`.
    """
    with Project(project) as opened:
        if Path(output).resolve() in (opened.folder.resolve(), (opened.folder / TAKES).resolve()):
            raise PhonotomeError(f"{output} is the project itself; export into another folder")
        result, every = Export([], *catch_up_if_free(opened)), list_takes(opened)
        result.notes.extend(f"take {take.number} is still being recorded" for take in every if take.frames is None)
        result.takes.extend(take for take in every if take.frames and (not archive or take.consent > NONE))
        if archive:
            _refuse_leftovers(Path(output), result.takes)
            held, silent = (sum(take.consent == level for take in every) for level in (NONE, RESULTS))
            result.notes.append(f"consent kept {held} takes out of the archive, and the sound of {silent} more")
            annotator = Annotator(opened, _model_of(opened, result.takes), given_language(recipe_of(opened)))
        else:
            annotator = Annotator(opened)
        outputs = Outputs(Path(output))

        def segment_rows() -> Iterator[list[object]]:
            for take in result.takes:
                if not archive or take.consent == AUDIO:
                    _copy_sound(opened, take, outputs, result)
                if take.analysis != annotator.recipe.key:
                    result.errors.append(f"take {take.number} is not analysed yet; export again later")
                yield from _annotate(opened, take, annotator, outputs)

        def table(name: str, columns: tuple[str, ...], rows: Iterator[list[object]]) -> None:
            outputs.made(name, ".tsv", partial(write_table, header=columns, rows=rows))

        table("segments", (*segment_table.COLUMNS, "corrected"), segment_rows())
        table("takes", listing.COLUMNS, map(listing.take_row, result.takes))
        heard = {name for take in result.takes for name in take.speakers}
        speakers = (speaker for speaker in list_speakers(opened) if speaker.name in heard or not archive)
        table("speakers", ("speaker", "consent"), ([speaker.name, speaker.consent] for speaker in speakers))
        outputs.write("model", ".phonotype", [to_bytes(annotator.model)])
        result.notes.extend(outputs.notes)
    return result


def _refuse_leftovers(folder: Path, takes: list[Take]) -> None:
    levels = {take.stem: take.consent for take in takes}
    for path in folder.iterdir() if folder.is_dir() else ():
        stem = re.match(r"\d{5,}-[0-9a-f]{16}", path.name)
        if stem and levels.get(stem[0], NONE) < (AUDIO if path.suffix == ".wav" else RESULTS):
            raise PhonotomeError(f"{path} may not be archived; remove it, or export into a new folder")


def _model_of(project: Project, takes: list[Take]) -> Model:
    recipe = recipe_of(project)
    model = recipe.plan.new_model()
    for take in takes:
        for found in findings_of(project, take.id) if take.analysis == recipe.key else ():
            model.learn(learnable(found, marks_of(project, take)), take.id)
    apply_names(model, namings_of(project, recipe.key, {take.id for take in takes}))
    return model


def _copy_sound(project: Project, take: Take, outputs: Outputs, result: Export) -> None:
    try:
        with path_of(project, take).open("rb") as file:
            outputs.write(take.stem, ".wav", iter(partial(file.read, 1 << 20), b""))
    except OSError as error:
        result.errors.append(f"take {take.number} could not be copied: {error.strerror}")


def _annotate(project: Project, take: Take, annotator: Annotator, outputs: Outputs) -> Iterator[list[object]]:
    """Write the take's own files, and pass on its rows: the machine's, each with a person's label if there is one."""
    marks, pitch = marks_of(project, take), PitchTier(take.duration_s)
    corrections = with_marks({"phones": []}, marks)["phones"]
    guesses: dict[str, list[tuple[float, float, str]]] = {name: [] for name in annotator.recipe.plan.tiers}
    for part in annotator.labelled(take):
        for name, intervals in part.tiers.items():
            guesses[name] += intervals
        pitch.extend(part.pitch)
        for segment in part.segments:
            middle_s = (segment.start_s + segment.end_s) / 2
            corrected = next((label for start_s, end_s, label, _ in corrections if start_s <= middle_s < end_s), "")
            yield [*segment_table.table_row(take.stem, segment), corrected]
    outputs.write(take.stem, ".TextGrid", textgrid_of(with_marks(guesses, marks), take.duration_s))
    if "pitch" in guesses:
        outputs.write(take.stem, ".PitchTier", pitch.text())
