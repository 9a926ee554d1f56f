"""Requests from the Review view: the list of takes, and one take."""

import json
from typing import Annotated

from flask import Blueprint, Response, send_file
from msgspec import Meta, Struct, structs

from edge.errors import PhonotomeError
from edge.phonology import ipa
from edge.recorder import glances, marks
from edge.recorder.consent import LEVELS, set_speakers
from edge.recorder.stored import recipe_of
from edge.recorder.takes import Take, path_of, update_take
from edge.web import pictures
from edge.web.exchange import answer, body, query, station, take_numbered

routes = Blueprint("review", __name__, url_prefix="/api/takes")

PAGE = 40

Seconds = Annotated[float, Meta(ge=0, le=1e7)]
Text = Annotated[str, Meta(max_length=2000)]


class Search(Struct):
    gloss: Text = ""
    speaker: Text = ""
    phone: Text = ""
    order: glances.Order = "doubt"
    skip: Annotated[int, Meta(ge=0, le=10**9)] = 0


class Span(Struct):
    start: Seconds = 0
    end: Seconds = 1e7
    columns: Annotated[int, Meta(ge=1, le=2000)] = 800

    def within(self, take: Take) -> tuple[float, float]:
        start_s = min(self.start, take.duration_s)
        return start_s, max(start_s, min(self.end, take.duration_s, start_s + pictures.LONGEST_S))


class Edit(Struct):
    marks: Annotated[list[tuple[str, Seconds, Seconds, str]], Meta(min_length=1, max_length=5000)]


class Details(Struct):
    gloss: str | None = None
    form: str | None = None
    speakers: list[str] | None = None


def _about(take: Take) -> dict[str, object]:
    names = "number", "gloss", "form", "source", "speakers", "duration_s", "started", "date_trusted", "clipped", "gaps"
    return {name: getattr(take, name) for name in names} | {"consent": LEVELS[take.consent]}


def _glimpse(glance: glances.Glance | None) -> dict[str, object] | None:
    return glance and {"certainty": glance.certainty, "checked": glance.checked, "opening": json.loads(glance.opening)}


@routes.get("")
def search() -> Response:
    wanted = query(Search)
    page = slice(wanted.skip, wanted.skip + PAGE)
    count, takes = glances.search(station().project, wanted.gloss, wanted.speaker, wanted.phone, wanted.order, page)
    listed = [_about(take) | {"glance": _glimpse(glance)} for take, glance in takes]
    return answer(count=count, takes=listed, waiting=station().upkeep.waiting, problem=station().upkeep.problem)


@routes.get("/<int:number>")
def tiers(number: int) -> Response:
    project, take, annotator = station().project, take_numbered(number), station().upkeep.annotator()
    window = annotator.window(take, *query(Span).within(take))
    return answer(
        **_about(take),
        analysed=take.analysis == annotator.recipe.key,
        main=glances.main_tier(annotator),
        tiers=list(window.tiers.items()),
        segments=[
            (own.start_s, own.end_s, round(glances.certainty_of(own), 2), [phone for phone, _ in own.alternatives])
            for own in window.segments
        ],
        pitch=[(round(at_s, 3), round(hz)) for at_s, hz in window.pitch],
        can_undo=bool(project.db.value("SELECT 1 FROM marks WHERE take = ? AND NOT undone LIMIT 1", take.id)),
    )


@routes.get("/<int:number>/doubts")
def doubts(number: int) -> Response:
    """The times of the least certain segments that nobody has checked, worst first."""
    project, take = station().project, take_numbered(number)
    glance, tier = glances.glance_of(project, take.id), glances.main_tier(station().upkeep.annotator())
    seen = glances.checked_spans(marks.marks_by_take(project, "take = ? AND tier = ?", take.id, tier).get(take.id, []))
    return answer(
        doubts=[at_s for at_s in json.loads(glance.doubts if glance else "[]") if not glances.lies_in(seen, at_s)]
    )


@routes.get("/<int:number>/picture")
def picture(number: int) -> Response:
    project, take, span = station().project, take_numbered(number), query(Span)
    channel = recipe_of(project).channel(take.channels)
    return answer(**pictures.picture(path_of(project, take), *span.within(take), span.columns, channel))


@routes.get("/<int:number>/sound")
def sound(number: int) -> Response:
    project, take = station().project, take_numbered(number)
    channel = recipe_of(project).channel(take.channels)
    return send_file(pictures.clip(path_of(project, take), *query(Span).within(take), channel), "audio/wav")


@routes.post("/<int:number>/marks")
def edit(number: int) -> Response:
    take, given = take_numbered(number), body(Edit).marks
    new = [marks.Mark(tier.strip(), a, b, label.strip()) for tier, a, b, label in given]
    if any(mark.tier == marks.CHECKED for mark in new):
        raise PhonotomeError(f"the name “{marks.CHECKED}” is kept for the tier that shows where a person worked")
    marks.add_marks(station().project, take, new)
    station().upkeep.edited(take)
    if any(mark.tier == marks.EXCLUDED for mark in new):
        station().recorder.refresh()
    return answer(note=_not_ipa([mark.label for mark in new if mark.tier == "phones"]))


@routes.post("/<int:number>/undo")
def undo(number: int) -> Response:
    body(Struct)
    undone = marks.undo(station().project, take := take_numbered(number))
    station().upkeep.edited(take)
    station().recorder.refresh()
    return answer(undone=undone)


@routes.post("/<int:number>")
def change(number: int) -> Response:
    project, take, given = station().project, take_numbered(number), structs.asdict(body(Details))
    texts = {key: given[key].strip() for key in ("gloss", "form") if given[key] is not None}
    with project.db.change():
        if given["speakers"] is not None and sorted(given["speakers"]) != take.speakers:
            set_speakers(project, take.id, given["speakers"])
        if texts:
            update_take(project, take.id, **texts)
    station().upkeep.edited(take_numbered(number))
    station().refresh_session()
    return answer(note=_not_ipa(ipa.variants(texts.get("form", ""))))


@routes.post("/<int:number>/erase")
def erase(number: int) -> Response:
    body(Struct)
    station().erase([take_numbered(number)])
    return answer()


def _not_ipa(labels: list[str]) -> str | None:
    try:
        for label in labels:
            ipa.phones(label)
    except ipa.UnknownSymbolError as error:
        return f"Kept as typed, but the analysis cannot read it: {error}"
    return None
