"""List a project's takes, or change what is known of one."""

from collections.abc import Sequence

from edge.audio.finding import PathLike
from edge.errors import PhonotomeError
from edge.recorder import marks
from edge.recorder.consent import set_speakers
from edge.recorder.learning import catch_up_if_free
from edge.recorder.project import Project
from edge.recorder.takes import Take, find_take, list_takes, update_take

Span = tuple[float, float | None]


def takes(
    project: PathLike,
    take: str | None = None,
    *,
    speakers: Sequence[str] = (),
    gloss: str | None = None,
    form: str | None = None,
    exclude: Span | None = None,
    include: Span | None = None,
) -> list[Take]:
    """Every take, or the one that is named, after the changes.

    `exclude` keeps a stretch out of learning, and `include` lets one back in; an end of None is the take's.
    """
    texts = {key: value for key, value in {"gloss": gloss, "form": form}.items() if value is not None}
    with Project(project) as opened:
        if take is None:
            if speakers or texts or exclude or include:
                raise PhonotomeError("say which take to change")
            return list_takes(opened)
        with opened.db.change():
            found = find_take(opened, take)
            if speakers:
                set_speakers(opened, found.id, speakers)
            if texts:
                update_take(opened, found.id, **texts)
            if exclude:
                marks.exclude(opened, found, *exclude)
            if include:
                marks.exclude(opened, found, *include, back=True)
        if exclude or include:
            catch_up_if_free(opened)
        return [find_take(opened, found.id)]
