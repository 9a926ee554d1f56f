"""The page as a WSGI application, and the server that runs it."""

import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from flask import Flask, Response, request
from waitress import wasyncore
from waitress.server import create_server
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as AnyResponse

from edge.errors import PhonotomeError
from edge.recorder.ids import random_id
from edge.settings import ServeSettings
from edge.web import device, recording, review, sounds
from edge.web.exchange import LARGEST_UPLOAD, answer
from edge.web.guard import HEADERS, SHORTEST_PASSWORD, Guard, is_loopback
from edge.web.station import Station

THREADS = 6
SILENT_S = 60  # after which a phone that has walked away loses its connection


def make_app(station: Station, password: str | None) -> Flask:
    app = Flask(__name__, template_folder=".")
    app.extensions["station"], app.config["MAX_CONTENT_LENGTH"] = station, LARGEST_UPLOAD + 10_000
    salt = station.project.db.get("page key") or random_id() + random_id()
    with suppress(PhonotomeError):  # With a full card, a sign-in lasts until the service ends.
        station.project.db.put("page key", salt)
    guard = Guard(password, salt)

    @app.before_request
    def admit() -> AnyResponse | None:
        if not (refusal := guard.admit()):
            station.last_visit = time.monotonic()
        return refusal

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> tuple[Response, int]:
        if isinstance(error, HTTPException):
            return answer(error=error.description), error.code or 500
        if isinstance(error, PhonotomeError):
            return answer(error=str(error)), 400
        if isinstance(error, OSError):
            return answer(error=f"The recorder's disk failed: {error.strerror}"), 500
        app.logger.error("%s %r failed", request.method, request.path, exc_info=error)
        return answer(error="The recorder could not do that. Recording is not affected."), 500

    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    for views in (recording, review, sounds, device):
        app.register_blueprint(views.routes)
    return app


def open_socket(settings: ServeSettings) -> socket.socket:
    """Beyond loopback only with a password."""
    password = settings.password
    host = settings.host or ("0.0.0.0" if password else "127.0.0.1")
    if password is not None and len(password) < SHORTEST_PASSWORD:
        raise PhonotomeError(f"the page's password needs at least {SHORTEST_PASSWORD} characters")
    if not password and not is_loopback(host):
        raise PhonotomeError(f"to listen on {host}, set a password under [serve] or in PHONOTOME_PASSWORD")
    both = not settings.host and bool(password) and socket.has_dualstack_ipv6()  # Phones try a name's IPv6 first.
    family = socket.AF_INET6 if both or ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(("::" if both else host, settings.port), family=family, dualstack_ipv6=both)
    except (OSError, UnicodeError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise PhonotomeError(f"cannot listen on {host}, port {settings.port}: {reason}") from error
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, SILENT_S * 1000)
    return listener


@contextmanager
def serving(app: Flask, listener: socket.socket) -> Iterator[None]:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    server: Any = create_server(
        app,
        channels,
        sockets=[listener],
        threads=THREADS,
        ident="phonotome",
        channel_timeout=SILENT_S,
        max_request_header_size=32_000,
        max_request_body_size=LARGEST_UPLOAD + 20_000,
        outbuf_high_watermark=1 << 19,  # below the size at which an answer would be spooled to the disk
    )
    thread = threading.Thread(target=server.run, name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown(timeout=2)
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join(2)
