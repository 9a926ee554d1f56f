"""Requests from the Sounds view: clusters, and the phonemic report."""

from contextlib import suppress
from typing import Annotated

from flask import Blueprint, Response, abort, send_file
from msgspec import Meta, Struct

from edge.errors import PhonotomeError
from edge.jobs.models import ClusterSummary, summarise
from edge.phonology import ipa
from edge.recorder.prompts import read_prompts, store_prompts
from edge.recorder.sounds import Group
from edge.recorder.takes import path_of
from edge.web.exchange import answer, body, query, station, take_numbered
from edge.web.guard import SELF_CONTAINED

routes = Blueprint("sounds", __name__)

MOST_SOUNDS = 200
REPORT_LIST = "From the phonemic report"
_WITH_FONT = b'<link rel="stylesheet" href="/static/font.css">'


class Sound(Struct):
    label: str


class Naming(Struct):
    labels: Annotated[list[str], Meta(min_length=1, max_length=MOST_SOUNDS)]
    name: str


class Split(Struct):
    label: str
    names: tuple[str, str]


class ReportOptions(Struct):
    guesses: bool = False


def _shown(group: Group) -> dict[str, object]:
    number = "SELECT number FROM takes WHERE id = ?"
    examples = [(station().project.db.value(number, take), *times_s) for take, *times_s in group.examples]
    return {"formants_hz": group.formants_hz, "examples": examples, "sampled": group.tokens}


def _is_vowel(*symbols: str) -> bool:
    """By the first that is IPA."""
    for symbol in symbols:
        with suppress(ipa.UnknownSymbolError):
            if len(phones := ipa.phones(symbol)) == 1:
                return ipa.is_vowel(phones[0])
    return not any(symbols)


@routes.get("/api/sounds")
def sounds() -> Response:
    """Commonest first."""
    known, members = station().upkeep.sounds(), dict[str, list[ClusterSummary]]()
    for cluster in sorted(summarise(known.model), key=lambda own: -(own.segments or own.frames))[:MOST_SOUNDS]:
        members.setdefault(cluster.name or (cluster.label if cluster.id is None else f"c{cluster.id}"), []).append(
            cluster
        )
    listed = [
        _shown(known.group(label))
        | {"label": label, "named": bool(own[0].name), "ipa": own[0].ipa, "vowel": _is_vowel(own[0].name, own[0].ipa)}
        | {"tokens": sum(cluster.segments or cluster.frames for cluster in own), "clusters": len(own)}
        for label, own in members.items()
    ]
    return answer(sounds=listed, can_name=hasattr(known.model, "clusters"))


@routes.post("/api/sounds/name")
def name() -> Response:
    wanted = body(Naming)
    station().upkeep.sounds().name(wanted.labels, wanted.name)
    station().changed()
    return answer()


@routes.get("/api/sounds/halves")
def halves() -> Response:
    return answer(halves=[_shown(half) for half in station().upkeep.sounds().halves(query(Sound).label)])


@routes.post("/api/sounds/split")
def split() -> Response:
    wanted = body(Split)
    station().upkeep.sounds().split(wanted.label, wanted.names)
    station().changed()
    return answer()


@routes.get("/api/report")
def report_state() -> Response:
    report, count = station().report, 0
    if report.state.ready:
        with suppress(PhonotomeError):  # It proposes none.
            count = len(read_prompts(report.folder / "prompts.tsv"))
    return answer(**report.state._asdict(), prompts=count)


@routes.post("/api/report")
def make_report() -> Response:
    station().report.make(guesses=body(ReportOptions).guesses)
    return answer()


@routes.post("/api/report/record")
def record_report_prompts() -> Response:
    body(Struct)
    if not station().report.state.ready or station().recorder.state().recording:
        raise PhonotomeError("this needs a finished report, and no recording under way")
    store_prompts(station().project, REPORT_LIST, read_prompts(station().report.folder / "prompts.tsv"))
    station().choose_prompts(REPORT_LIST, 0)
    return answer()


@routes.get("/report")
def report() -> Response:
    """Its own script may run, and can reach nothing but sound."""
    if not station().report.state.ready:
        abort(404, "No report has been made yet.")
    allowed = "script-src 'unsafe-inline'; media-src data: 'self'; font-src 'self'; form-action 'none'"
    policy = SELF_CONTAINED.replace("style-src", "style-src 'self'")
    page = (station().report.folder / "report.html").read_bytes()
    return Response([page, _WITH_FONT], headers={"Content-Security-Policy": f"{policy}; {allowed}"})


@routes.get("/<path:_folder>/takes/<int:number>-<_id>.wav")
def linked_take(_folder: str, number: int, _id: str) -> Response:
    """A long report links to takes by their path from its own folder."""
    return send_file(path_of(station().project, take_numbered(number)).absolute(), "audio/wav")
