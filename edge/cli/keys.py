"""Keys that move through a prompt list: the same as the page's."""

import os
import re
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from edge.recorder.prompter import Move

HELP = "Enter or →: next.  b or ←: back.  r: retake.  Space: pause.  q: quit."

_MOVES: dict[bytes, Move] = {
    **dict.fromkeys([b"", b"\n", b"\r", b"n", b"\x1b[c", b"\x1b[6~"], "next"),
    **dict.fromkeys([b"b", b"\x1b[d", b"\x1b[5~"], "back"),
    **{b"r": "retake", b" ": "pause", b"p": "pause", b"q": "quit"},
}
_KEY = re.compile(rb"\x1b\[[\d;]*.|.", re.DOTALL)


@contextmanager
def keyboard() -> Iterator[Iterator[Move]]:
    """A terminal's keys act at once. From a pipe, each line is a key, and an empty one is Enter."""
    if not os.isatty(0):
        yield _moves(line.rstrip(b"\r\n") for line in os.fdopen(0, "rb", buffering=0, closefd=False))
        return
    before = termios.tcgetattr(0)
    tty.setcbreak(0)
    try:
        yield _moves(key for typed in iter(lambda: os.read(0, 64), b"") for key in _KEY.findall(typed))
    finally:
        with suppress(termios.error):  # The terminal has gone.
            termios.tcsetattr(0, termios.TCSAFLUSH, before)


def _moves(keys: Iterator[bytes]) -> Iterator[Move]:
    with suppress(OSError):
        yield from (_MOVES[key.lower()] for key in keys if key.lower() in _MOVES)
