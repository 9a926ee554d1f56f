"""The table with a row for each segment."""

from collections.abc import Mapping

from edge.analysis.measures import MEASURES
from edge.labeller import Segment

COLUMNS = (
    *("file", "start_s", "end_s", "duration_s", "cluster", "phone", "phone_confidence", "alternatives"),
    *("confidence", "start_confidence", "end_confidence", *MEASURES),
)


def measure_cells(measures: Mapping[str, float | None]) -> list[float | None]:
    cells = [None if (value := measures.get(name)) is None else round(value, 1) for name in MEASURES[:-1]]
    return [*cells, None if (share := measures.get(MEASURES[-1])) is None else round(share, 2)]


def table_row(file: str, segment: Segment) -> list[object]:
    start_s, end_s, cluster, confidence, at_start, at_end, phone, phone_confidence, alternatives, measures = segment
    return [
        *(file, round(start_s, 6), round(end_s, 6), round(end_s - start_s, 6), cluster, phone),
        None if phone_confidence is None else round(phone_confidence, 3),
        ", ".join(f"{other} {chance:.2f}" for other, chance in alternatives),
        *(round(confidence, 3), round(at_start, 3), round(at_end, 3), *measure_cells(measures)),
    ]
