"""Scores TextGrids against the user's own."""

import math
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.annotations.textgrid import SILENCES, Interval, find_textgrids, pick_tier, read_grid, read_textgrid
from edge.audio.finding import PathLike
from edge.clusters.labels import DIGITS
from edge.errors import PhonotomeError, require

FRAME_S = 0.01
EDGE_S = 0.002  # A file's own start and end are no boundaries.
HYPERCLUSTER_DIGITS = 7  # dropped from the paper's labels in its Table 4
CONFUSED_WITH = 10


class Evaluation(NamedTuple):
    scores: dict[str, float]
    """In percent: precision, recall, f1, r_value, nmi, ami, homogeneity, completeness."""
    confusions: dict[str, list[tuple[str, float]]]
    """For each true phone, the labels that cover most of its time, with their percentages."""
    files: int
    missing: list[Path]
    """Gold files with no output, which score as empty."""


def evaluate(
    gold: PathLike,
    output: PathLike,
    *,
    tier: str | None = None,
    gold_tier: str | None = None,
    tolerance_s: float = 0.02,
) -> Evaluation:
    """Boundaries are pooled over all files. Clusters are scored on the frames of true speech, folder by folder."""
    require("the tolerance", tolerance_s, 0, 1)
    truths, by_name = find_textgrids(Path(gold)), defaultdict(list)
    if not truths:
        raise PhonotomeError(f"{gold}: there are no TextGrids in it")
    for path in find_textgrids(Path(output)):
        by_name[path.stem].append(path)
    matched = true = guessed = 0
    pairs: dict[Path, Counter[tuple[str, str]]] = defaultdict(Counter)
    missing = []
    for path in truths:
        grid = read_grid(path)
        truth = _spoken(pick_tier(path, grid.tiers, gold_tier))
        found = [Path(output)] if Path(gold).is_file() and Path(output).is_file() else by_name[path.stem]
        if len(found) > 1 and not (found := [p for p in found if p.relative_to(output) == path.relative_to(gold)]):
            raise PhonotomeError(f"{output}: several TextGrids are named {path.name}; mirror the folders of {gold}")
        guess: list[Interval] = []
        if found:
            tiers = read_textgrid(found[0])
            guess = _spoken(pick_tier(found[0], tiers, tier or ("clusters" if "clusters" in tiers else None)))
        else:
            missing.append(path)
        a, b = _boundaries(truth, grid.duration_s), _boundaries(guess, grid.duration_s)
        matched, true, guessed = matched + _matches(a, b, tolerance_s), true + len(a), guessed + len(b)
        pairs[path.parent].update(_frame_pairs(truth, guess))
    if not true or not any(pairs.values()):
        raise PhonotomeError(f"{gold}: its tier has no labelled intervals")
    recall, excess = matched / true, guessed / true - 1
    r_value = 1 - (math.hypot(1 - recall, excess) + abs(recall - 1 - excess) / math.sqrt(2)) / 2
    scores = {"precision": matched / max(guessed, 1), "recall": recall, "f1": 2 * matched / (true + guessed)}
    clustering = np.mean([_clustering(counts) for counts in pairs.values() if counts], axis=0).tolist()
    scores |= {"r_value": r_value, **dict(zip(("nmi", "ami", "homogeneity", "completeness"), clustering, strict=True))}
    confusions = _confusions(sum(pairs.values(), Counter()))
    return Evaluation({name: round(100 * score, 1) for name, score in scores.items()}, confusions, len(truths), missing)


def _spoken(intervals: list[Interval]) -> list[Interval]:
    return [interval for interval in intervals if interval.label not in SILENCES]


def _boundaries(intervals: list[Interval], duration_s: float) -> list[float]:
    times = np.unique(np.round([interval[:2] for interval in intervals], 4))
    return list(times[(times > EDGE_S) & (times < duration_s - EDGE_S)].tolist())


def _matches(truth: list[float], guess: list[float], tolerance_s: float) -> int:
    """Each true boundary takes the earliest free guess within reach, which matches the most."""
    free, count = iter(guess), 0
    time_s = next(free, math.inf)
    for wanted_s in truth:
        while time_s < wanted_s - tolerance_s - 1e-6:
            time_s = next(free, math.inf)
        if time_s <= wanted_s + tolerance_s + 1e-6:
            count, time_s = count + 1, next(free, math.inf)
    return count


def _frame_pairs(truth: list[Interval], guess: list[Interval]) -> list[tuple[str, str]]:
    middles = np.arange(FRAME_S / 2, truth[-1].end_s if truth else 0, FRAME_S)

    def labels(intervals: list[Interval]) -> list[str]:
        place = np.searchsorted([interval.end_s for interval in intervals], middles, "right")
        inside = np.array([*(interval.start_s for interval in intervals), math.inf])[place] <= middles
        return [intervals[i].label if ok else "" for i, ok in zip(place.tolist(), inside.tolist(), strict=True)]

    return [pair for pair in zip(labels(truth), labels(guess), strict=True) if pair[0]]


def _clustering(counts: Counter[tuple[str, str]]) -> tuple[float, ...]:
    from sklearn import metrics

    codes = (np.unique(labels, return_inverse=True)[1] for labels in zip(*counts, strict=True))
    truth, guess = (np.repeat(code, list(counts.values())) for code in codes)
    homogeneity, completeness, nmi = metrics.homogeneity_completeness_v_measure(truth, guess)
    return nmi, metrics.adjusted_mutual_info_score(truth, guess), homogeneity, completeness


def _confusions(counts: Counter[tuple[str, str]]) -> dict[str, list[tuple[str, float]]]:
    by_phone: dict[str, Counter[str]] = defaultdict(Counter)
    for (phone, label), frames in counts.items():
        is_formant_label = len(label) == DIGITS and set(label) <= set("0123456789abcdef")
        by_phone[phone][label[:-HYPERCLUSTER_DIGITS] if is_formant_label else label] += frames
    return {
        phone: [(label, round(100 * frames / found.total(), 2)) for label, frames in found.most_common(CONFUSED_WITH)]
        for phone, found in sorted(by_phone.items(), key=lambda item: -item[1].total())
    }
