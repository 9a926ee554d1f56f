"""The hub's answer to each message. It says that something is stored only once it is on disk."""

import hashlib
import os
import re
import shutil
import time
import zlib
from collections.abc import Callable
from pathlib import Path

from edge.atomic import sync_folder
from edge.errors import PhonotomeError
from edge.recorder.ids import take_id
from edge.sync import messages
from edge.sync.bundles import unpack
from edge.sync.folder import RECORDERS, Folder
from edge.sync.holdings import Holdings
from edge.sync.messages import AskNews, Fetch, Put, Reply, Requests, Withdraw, decode, encode

REQUESTS = "phonotome/+/+/up/+"
MOST_UNFINISHED = 4  # transfers of one recorder
RESERVE_BYTES = 64 << 20
SILENT_S = 0.3
GATHER_S = 1  # the longest that a request for the team's model waits for others to share its pooling

_TOPIC = re.compile(rf"phonotome/(\d{{1,4}})/({messages.NAME.pattern})/up/(\w{{1,32}})", re.ASCII)

Send = Callable[[str, bytes], None]


class Hub:
    def __init__(self, holdings: Holdings, log: Callable[[str], object]) -> None:
        self._holdings, self._log, self.folder = holdings, log, Folder(holdings, log)
        self._incoming = holdings.private / "incoming"
        self._waiting: dict[str, tuple[str, AskNews]] = {}
        self._waiting_since = 0.0
        self._sending: dict[str, float] = {}  # when each conversation that may soon ask for the model last spoke
        self._drop_withdrawn()
        self.folder.settle()

    def receive(self, topic: str, payload: bytes, send: Send) -> None:
        if not (match := _TOPIC.fullmatch(topic)):
            self._log(f"refused a message on {topic[:100]!a}: no recorder has such a topic")
            return
        (version, name, session), number = match.groups(), 0
        answer_topic = f"phonotome/{version}/{name}/down/{session}"
        try:
            if version != str(messages.VERSION):
                raise PhonotomeError(f"incompatible: the hub speaks version {messages.VERSION}, not {version}")
            if len(payload) > messages.LARGEST_MESSAGE:
                raise PhonotomeError(f"oversized: a message has at most {messages.LARGEST_MESSAGE} bytes")
            request: Requests
            request, body = decode(payload, Requests)  # type: ignore[arg-type]
            number = request.number
            self._holdings.admit(name)
            if isinstance(request, Put) or (isinstance(request, AskNews) and not request.pool):
                self._sending[answer_topic] = time.monotonic()
            if isinstance(request, AskNews) and request.pool:
                self._waiting_since = self._waiting_since if self._waiting else time.monotonic()
                self._waiting[answer_topic] = name, request
                self._sending.pop(answer_topic, None)
                return
            reply, data = self._answer(name, request, body)
        except (PhonotomeError, OSError) as error:
            reply, data = Reply(refused=getattr(error, "strerror", None) or str(error)), b""
        if reply.refused:
            self._log(f"refused a message from {name}: {reply.refused}")
        reply.number = number
        send(answer_topic, encode(reply, data))

    @property
    def gathering(self) -> bool:
        """Whether some wait for the team's model."""
        return bool(self._waiting)

    def flush(self, send: Send) -> None:
        """Pool once for all who asked for the team's model and answer them, unless others are about to ask."""
        now = time.monotonic()
        self._sending = {topic: at for topic, at in self._sending.items() if now - at < SILENT_S}
        if not self._waiting or (self._sending and now - self._waiting_since < GATHER_S):
            return
        waiting, self._waiting = self._waiting, {}
        self.folder.settle()
        prompts = self.folder.prompts()
        for topic, (name, request) in waiting.items():
            news = self._news(name, request)
            news.team = self._holdings.db.value("SELECT sha256 FROM pools WHERE id = ?", request.pool)
            news.number, news.prompts = request.number, hashlib.sha256(prompts).hexdigest() if prompts else None
            send(topic, encode(news))

    def _answer(self, name: str, request: Requests, body: bytes) -> tuple[Reply, bytes]:
        match request:
            case AskNews():
                return self._news(name, request), b""
            case Withdraw():
                self._holdings.withdraw(name, request.withdrawals)
                self._drop_withdrawn()
                return Reply(), b""
            case Put():
                return self._put(name, request, body), b""
            case Fetch():
                data = self._holdings.db.value("SELECT team FROM pools WHERE sha256 = ?", request.sha256)
                if hashlib.sha256(data := data or self.folder.prompts() or b"").hexdigest() != request.sha256:
                    return Reply(refused="stale: there is a newer one", again=True), b""
                return Reply(size=len(data)), data[request.at : request.at + request.size]

    def _news(self, name: str, request: AskNews) -> Reply:
        if request.owes:
            self._holdings.hear(name, request.owes)
        return self._holdings.news(name, request)

    def _drop_withdrawn(self) -> None:
        """Unfinished transfers too, unless they are of sound that is still allowed."""
        self.folder.remove_withdrawn()
        era = self._holdings.era
        for path in self._incoming.glob("*/*"):
            try:
                if path.suffix != f".{era}":
                    self._holdings.sound_place(path.suffix[1:])
            except PhonotomeError:
                path.unlink()

    def _put(self, name: str, put: Put, piece: bytes) -> Reply:
        largest = messages.LARGEST_SOUND if put.sound else messages.LARGEST_BUNDLE
        if not put.at + len(piece) <= put.size <= largest or not put.size:
            raise PhonotomeError(
                f"oversized: the piece lies outside the whole, or the whole is over {largest >> 20} MB"
            )
        if zlib.crc32(piece) != put.crc32:
            return Reply(refused="damaged: the piece's checksum is wrong", again=True)
        if put.era != self._holdings.era:
            return Reply(refused="stale: consent was withdrawn since it was sent", again=True)
        take = take_id(put.sound.secret) if put.sound else None
        if take and put.sound:
            place, there = self._holdings.sound_place(take)
            if there and there != put.sha256:
                raise PhonotomeError("the hub has another sound for this take")
            if there and (self._holdings.folder / RECORDERS / place).exists():
                self._holdings.accept_sound(name, take, there, put.sound.stamp)
                return Reply(size=put.size)
        path = self._incoming / name / f"{put.sha256}.{take or put.era}"
        if (have := self._append(path, put, piece)) < put.size:
            return Reply(size=have)
        try:
            return self._finish(name, path, put)
        finally:
            path.unlink(missing_ok=True)

    def _append(self, path: Path, put: Put, piece: bytes) -> int:
        """Only the piece that comes next is kept. Gives how much there is."""
        have = path.stat().st_size if path.exists() else 0
        if put.at != have or not piece:
            return have
        if shutil.disk_usage(self._holdings.private).free < put.size - have + RESERVE_BYTES:
            raise PhonotomeError("the hub's disk is full")
        path.parent.mkdir(parents=True, exist_ok=True)
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[: 1 - MOST_UNFINISHED] if not have else ():
            old.unlink()
        with path.open("ab") as file:
            return have + file.write(piece)

    def _finish(self, name: str, path: Path, put: Put) -> Reply:
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != put.sha256:
                raise PhonotomeError("damaged: the checksum of the whole is wrong")
            if not put.sound:
                return Reply(size=put.size, withdrawals=self._holdings.accept(name, *unpack(path.read_bytes())))
            if (head := os.pread(file.fileno(), 12, 0))[:4] not in (b"RIFF", b"RF64", b"RIFX") or head[8:] != b"WAVE":
                raise PhonotomeError("malformed: the sound is not a WAV")
            os.fsync(file.fileno())
        take = take_id(put.sound.secret)
        place = self._holdings.folder / RECORDERS / self._holdings.sound_place(take)[0]
        place.parent.mkdir(parents=True, exist_ok=True)
        path.replace(place)
        for folder in place.parents[:3]:
            sync_folder(folder)
        self._holdings.accept_sound(name, take, put.sha256, put.sound.stamp)
        return Reply(size=put.size)
