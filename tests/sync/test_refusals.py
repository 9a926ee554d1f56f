"""Bad input, given straight to a hub."""

import hashlib
import lzma
import zlib

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.recorder.ids import speaker_id, take_id
from edge.recorder.project import Project
from edge.recorder.stored import findings_of
from edge.sync.bundles import findings_in, pack, unpack
from edge.sync.holdings import Holdings
from edge.sync.hub import Hub
from edge.sync.messages import Put, Reply, Sound, Withdraw, decode, encode
from edge.sync.notes import merged
from edge.sync.outbox import Outbox
from tools.sync_rig import add_babble, pooled_segments, shared_segments

TOPIC = "phonotome/1/north/up/s1"


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    add_babble(folder := tmp_path_factory.mktemp("sent") / "a", 1, "Ama", "results")
    outbox = Outbox(Project(folder))
    return outbox.kind, next(outbox.bundles(outbox.debts)), shared_segments(folder)


class Base:
    def __init__(self, folder):
        self.folder, self.holdings = folder, Holdings(folder)
        self.hub = Hub(self.holdings, len)

    def ask(self, payload, topic=TOPIC):
        replies = []
        self.hub.receive(topic, payload, lambda topic, reply: replies.append(decode(reply, Reply)[0]))
        self.hub.rest()
        return replies[0] if replies else None

    def put(self, data, **fields):
        put = Put(1, hashlib.sha256(data).hexdigest(), len(data), 0, zlib.crc32(data), self.holdings.era)
        return self.ask(encode(msgspec.structs.replace(put, **fields), data))

    def files(self):
        return {path: path.read_bytes() for path in self.folder.parent.rglob("*") if path.is_file()}


@pytest.fixture
def base(tmp_path):
    return Base(tmp_path / "hub")


def test_bad_messages_are_refused_with_a_reason_and_change_nothing(base, sent):
    kind, (take,), _ = sent
    good, before = pack(kind, [take]), base.files()
    cases = [
        ("malformed", base.ask(b"\xff{")),
        ("malformed", base.ask(b"[" * 100_000)),
        ("malformed", base.ask(b'{"ask":"news","number":1,"size":-1}')),
        ("oversized", base.ask(bytes(300_000))),
        ("incompatible", base.ask(b"{}", "phonotome/2/north/up/s1")),
        ("malformed", base.put(good, sha256="../../outside")),
        ("oversized", base.put(good, size=1 << 40)),
        ("damaged", base.put(good, crc32=1)),
        ("damaged", base.put(good, sha256="0" * 64)),
        ("stale", base.put(good, era=7)),
        ("malformed", base.put(good[:-20])),
        ("oversized", base.put(lzma.compress(bytes(135_000_000), preset=0))),
        ("malformed", base.put(pack(kind, [take._replace(table=take.table * 1000)]))),
        ("malformed", base.put(pack(kind, [take._replace(vectors=take.vectors[1:])]))),
        ("incompatible", base.put(pack(msgspec.structs.replace(kind, identity={}), [take]))),
        ("no consent", base.put(b"RIFF....WAVE", sound=Sound(take.item.secret, "0" * 10))),
    ]
    assert [reply.refused[: len(reason)] for reason, reply in cases] == [reason for reason, _ in cases]
    assert base.ask(b"{}", "phonotome/1/../up/s1") is None and base.files() == before


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(0, 1, exclude_max=True), st.sampled_from(b'09-."[,e\x00\x7f\xff'))
def test_no_changed_byte_in_a_bundle_stops_the_hub(tmp_path_factory, sent, where, byte):
    plain = bytearray(lzma.decompress(pack(*sent[:2])))
    plain[int(where**2 * len(plain))] = byte
    base = Base(tmp_path_factory.mktemp("changed") / "hub")
    reply = base.put(lzma.compress(plain, preset=0))
    assert len(list(base.folder.glob("recorders/north/*.TextGrid"))) == (0 if reply.refused else 1)


def test_names_in_a_message_stay_text(base, sent):
    kind, (take,), segments = sent
    about = msgspec.structs.replace(take.item.notes.about, speakers=["../../x"], source="../../../x.wav", gloss="=1+1")
    notes = msgspec.structs.replace(take.item.notes, about=about, marks=[(1, "0" * 16, '../"\n', 0, 1, '"', False)])
    assert not base.put(pack(kind, [take._replace(item=msgspec.structs.replace(take.item, notes=notes))])).refused
    assert all(base.folder in path.parents and "x" not in path.stem[-1:] for path in base.files())
    assert pooled_segments(base.folder) == segments


def test_a_repeat_counts_once_and_cannot_undo_a_withdrawal(base, sent):
    base.put(data := pack(*sent[:2]))
    base.put(data)
    assert pooled_segments(base.folder) == sent[2]
    base.ask(encode(Withdraw(1, [(take_id(sent[1][0].item.secret), "1" * 16, -1)])), "phonotome/1/south/up/s1")
    assert pooled_segments(base.folder) == sent[2], "knowing a take's id is not enough to erase it"
    base.ask(encode(Withdraw(1, [(speaker_id("Ama"), "2" * 16, 0)])))
    assert base.put(data).withdrawals and pooled_segments(base.folder) == 0


def test_packing_keeps_times_exactly_and_vectors_nearly(sent, tmp_path):
    add_babble(tmp_path / "a", 1, "Ama", "results")
    (found,) = findings_of(project := Project(tmp_path / "a"), project.db.value("SELECT id FROM takes"))
    kind, (packed,) = unpack(pack(*sent[:2]))
    arrived = findings_in(kind, packed.table, packed.vectors)
    assert np.array_equal(arrived.segments[["start_s", "end_s"]], found.segments[["start_s", "end_s"]])
    assert (arrived.vectors * found.vectors).sum(axis=1).min() > 0.97


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.lists(st.tuples(st.integers(1, 3), st.sampled_from("ab"), st.booleans())), min_size=3, max_size=3))
def test_notes_merge_alike_in_any_order(sent, copies):
    a, b, c = (
        msgspec.structs.replace(
            sent[1][0].item.notes, marks=[(n, e * 16, "t", 0, 1, e, undone) for n, e, undone in rows]
        )
        for rows in copies
    )
    assert merged(merged(a, b), c) == merged(c, merged(b, merged(a, a)))
