"""Names for clusters, each anchored to tokens by take and time."""

import json
from collections.abc import Container, Sequence

import numpy as np

from edge.clusters.naming import Naming, vectors_at
from edge.clusters.vector_model import LONGEST_NAME
from edge.dsp.gateway import Floats
from edge.errors import PhonotomeError
from edge.recorder.ids import random_id, tidy_name
from edge.recorder.project import Project
from edge.recorder.stored import findings_of

MOST_ANCHORS = 64


def add_naming(project: Project, name: str, tokens: Sequence[tuple[str, float]], replaces: Sequence[str] = ()) -> str:
    """Name the sound of some tokens, each a take's id and a time in the segment. Gives the naming's id.

    `replaces` are namings, one's own or a teammate's, that end with this one. An empty name only ends them.
    Two names in one cluster split it, and one name in two clusters merges them.
    """
    naming, name = random_id(), tidy_name(name)
    if len(name) > LONGEST_NAME or not 0 < len(tokens) <= MOST_ANCHORS:
        raise PhonotomeError(f"a name has at most {LONGEST_NAME} characters, and needs 1 to {MOST_ANCHORS} tokens")
    with project.db.change():
        project.db.run("INSERT INTO namings VALUES (?, ?, ?, 0)", naming, name, json.dumps(sorted(replaces)))
        rows = [(naming, round(at_s, 3), take) for take, at_s in tokens]
        project.db.run_each("INSERT OR IGNORE INTO anchors SELECT id, ?, ? FROM takes WHERE id = ?", rows)
        retire(project, replaces)
    return naming


def retire(project: Project, namings: Sequence[str]) -> None:
    project.db.run_each("UPDATE namings SET retired = 1 WHERE id = ? AND NOT retired", [(id_,) for id_ in namings])


def standing_anchors(project: Project, key: str) -> list[tuple[str, str, str, float]]:
    """The naming, name, take and time of each anchor in a take that is analysed by this recipe."""
    rows = project.db.run(
        """SELECT naming, name, take, at_s FROM anchors JOIN namings ON naming = namings.id
        JOIN takes ON take = takes.id WHERE NOT retired AND analysis = ? ORDER BY take, naming, at_s""",
        key,
    )
    return [tuple(row) for row in rows]


def namings_of(project: Project, key: str, takes: Container[str] | None = None) -> list[Naming]:
    """With the vectors that their tokens have now, in all takes or in these."""
    times: dict[str, dict[tuple[str, str], list[float]]] = {}
    for naming, name, take, at_s in standing_anchors(project, key):
        if takes is None or take in takes:
            times.setdefault(take, {}).setdefault((naming, name), []).append(at_s)
    vectors: dict[tuple[str, str], list[Floats]] = {}
    for take, anchored in times.items():
        every = [at_s for times_s in anchored.values() for at_s in times_s]
        for found in findings_of(project, take, min(every), max(every)):
            for named, times_s in anchored.items():
                vectors.setdefault(named, []).append(vectors_at(found, times_s))
    return [Naming(naming, name, "", np.concatenate(parts)) for (naming, name), parts in vectors.items()]
