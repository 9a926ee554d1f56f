"""What comes in with a request, checked against a type, and what goes back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import msgspec
from flask import Response, abort, current_app, request

from edge.errors import PhonotomeError
from edge.recorder.takes import Take, list_takes
from edge.web.station import Station

LARGEST_JSON = 1_000_000
LARGEST_UPLOAD = 50_000_000

Shape = TypeVar("Shape", bound=msgspec.Struct)


def station() -> Station:
    found: Station = current_app.extensions["station"]
    return found


def body(shape: type[Shape]) -> Shape:
    if not request.is_json:
        abort(415, "Send JSON.")
    request.max_content_length = LARGEST_JSON
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise PhonotomeError(f"the request is malformed: {error}") from error


def query(shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(request.args.to_dict(), shape, strict=False)
    except msgspec.ValidationError as error:
        raise PhonotomeError(f"the request is malformed: {error}") from error


def answer(**values: object) -> Response:
    """As JSON, with bytes in base 64."""
    return Response(msgspec.json.encode(values), mimetype="application/json")


def take_numbered(number: int) -> Take:
    """One that is closed."""
    if number > 10**12 or not (found := list_takes(station().project, "number = ? AND frames IS NOT NULL", number)):
        abort(404, f"There is no take {number}, or it is still being recorded.")
    return found[0]


@contextmanager
def uploaded() -> Iterator[Path]:
    """The form's `file`, under its own name. Errors name it without the folder that it lies in for now."""
    if not (file := request.files.get("file")):
        raise PhonotomeError("choose a file")
    name = Path((file.filename or "").replace("\\", "/").replace("\0", "")).name
    if name in ("", "..") or len(name.encode(errors="replace")) > 240:
        raise PhonotomeError("the file's name is empty or too long")
    with TemporaryDirectory() as folder:
        file.save(path := Path(folder, name))
        try:
            yield path
        except PhonotomeError as error:
            raise PhonotomeError(str(error).replace(f"{folder}/", "")) from error
