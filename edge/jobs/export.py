"""A project as ordinary files."""

import re
from pathlib import Path

from edge.annotations.outputs import Outputs
from edge.audio.finding import PathLike
from edge.errors import PhonotomeError
from edge.recorder.consent import AUDIO, NONE, RESULTS
from edge.recorder.exporting import Export, Exporter, chosen_takes
from edge.recorder.learning import catch_up_if_free
from edge.recorder.project import TAKES, Project
from edge.recorder.takes import Take


def export(project: PathLike, output: PathLike, *, archive: bool = False) -> Export:
    """Write each take's WAV, TextGrid, ELAN file and PitchTier, with tables, the model and a manifest.

    For an `archive`, sound needs the consent `audio`, and everything else, the model included, `results`.
    """
    with Project(project) as opened:
        if Path(output).resolve() in (opened.folder.resolve(), (opened.folder / TAKES).resolve()):
            raise PhonotomeError(f"{output} is the project itself; export into another folder")
        repaired, problems = catch_up_if_free(opened)
        result = chosen_takes(opened, archive=archive)
        result.notes[:0], result.errors[:0] = repaired, problems
        if archive:
            _refuse_leftovers(Path(output), result.takes)
        outputs = Outputs(Path(output))
        try:
            Exporter(opened, result, outputs, archive=archive).run()
        except OSError as error:
            raise PhonotomeError(f"{output}: the export is incomplete ({error.strerror})") from error
        result.notes.extend(outputs.notes)
    return result


def _refuse_leftovers(folder: Path, takes: list[Take]) -> None:
    levels = {take.stem: take.consent for take in takes}
    for path in folder.iterdir() if folder.is_dir() else ():
        stem = re.match(r"\d{5,}-[0-9a-f]{16}", path.name)
        if stem and levels.get(stem[0], NONE) < (AUDIO if path.suffix == ".wav" else RESULTS):
            raise PhonotomeError(f"{path} may not be archived; remove it, or export into a new folder")
