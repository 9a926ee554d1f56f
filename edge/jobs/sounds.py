"""List, hear, name, merge and split a project's clusters."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from edge.annotations.outputs import Outputs
from edge.audio.finding import PathLike
from edge.audio.mono import Mono
from edge.errors import PhonotomeError
from edge.jobs.models import ClusterSummary, summarise
from edge.recorder.ids import tidy_name
from edge.recorder.learning import catch_up_if_free, labelling
from edge.recorder.names import NamedFormants
from edge.recorder.project import Project
from edge.recorder.sounds import Group, Sounds
from edge.recorder.stored import recipe_of
from edge.recorder.takes import find_take, path_of

MOST_SOUNDS = 200
HEARD_HZ, AROUND_S, BETWEEN_S = 44100, 0.02, 0.4


class Sound(NamedTuple):
    """All the clusters that bear one label."""

    label: str
    """A person's name for it, or else the machine's, such as c12."""
    named: bool
    ipa: str
    """The machine's guess."""
    tokens: int
    """By the paper's method, frames."""
    clusters: int
    sample: Group
    halves: tuple[Group, ...] = ()
    """What a split would make of it."""


def sounds(
    project: PathLike,
    labels: str | Sequence[str] = (),
    *,
    name: str | None = None,
    split: Sequence[str] | None = None,
    output: PathLike | None = None,
) -> list[Sound]:
    """The commonest sounds, or those with these labels, after the change.

    `name` names them, and so merges several; an empty one takes a name away. `split` gives two names to the halves of
    one. The folder `output` gets a WAV of each one's typical tokens.
    """
    wanted = [tidy_name(label) for label in ([labels] if isinstance(labels, str) else labels)]
    if (name is not None and (split or not wanted)) or (split and len(wanted) != 1):
        raise PhonotomeError("say which sounds to name, or which one to split, such as c12")
    with Project(project) as opened:
        catch_up_if_free(opened)
        known = _known(opened)
        found = listed(known, wanted)
        if name is not None or split:
            known.split(wanted[0], split) if split else known.name(wanted, name or "")
            catch_up_if_free(opened)
            known, wanted = _known(opened), [tidy_name(own) for own in split or [name or ""] if own]
            found = [sound for sound in listed(known) if sound.label in wanted]
        elif len(wanted) == 1 and known.can_split(wanted[0]):
            found = [found[0]._replace(halves=tuple(known.halves(wanted[0])))]
        if output is not None:
            _write_examples(opened, found, Outputs(Path(output)))
    return found


def _known(project: Project) -> Sounds:
    recipe = recipe_of(project)
    return Sounds(project, recipe.key, labelling(project, recipe))


def listed(known: Sounds, labels: Sequence[str] = ()) -> list[Sound]:
    """The commonest and all that have a name, in order of size; or those with these labels."""
    names = known.model.names if isinstance(known.model, NamedFormants) else {}
    members: dict[str, list[ClusterSummary]] = {}
    for rank, own in enumerate(sorted(summarise(known.model), key=lambda own: -(own.segments or own.frames))):
        own = own._replace(name=names.get(own.label, own.name))
        if rank < MOST_SOUNDS or own.name or labels:
            members.setdefault(own.name or (own.label if own.id is None else f"c{own.id}"), []).append(own)
    if unknown := [label for label in labels if label not in members]:
        raise PhonotomeError(f"the project has no sound “{unknown[0]}”; “phonotome sounds” lists those that it has")
    return [
        Sound(label, bool(own[0].name), own[0].ipa, sum(c.segments or c.frames for c in own), len(own), sample)
        for label, own in members.items()
        if not labels or label in labels
        for sample in [known.group(label)]
    ]


def _write_examples(project: Project, found: list[Sound], outputs: Outputs) -> None:
    for rank, sound in enumerate(found, 1):
        name = f"{rank:03} " + re.sub(r"[^\w\u0300-\u036f]", "_", sound.label)[:40]
        for part, group in enumerate([sound.sample, *sound.halves]):
            pieces = [np.zeros(0, np.float32)]
            for take_id, start_s, end_s in group.examples:
                take = find_take(project, take_id)
                first, last = (max(0, round(at_s * take.rate_hz)) for at_s in (start_s - AROUND_S, end_s + AROUND_S))
                with path_of(project, take).open("rb") as file:
                    block = soundfile.read(file, start=first, stop=last, dtype="float32", always_2d=True)[0]
                samples = Mono(take.rate_hz, take.channels, HEARD_HZ).push(block, last=True)
                pieces += [samples, np.zeros(round(BETWEEN_S * HEARD_HZ), np.float32)]
            if group.examples:
                soundfile.write(wav := io.BytesIO(), np.concatenate(pieces), HEARD_HZ, "PCM_16", format="WAV")
                outputs.write(f"{name} half {part}" if part else name, ".wav", [wav.getvalue()])
