"""Times for a known transcription, through a window that moves along a recording of any length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.analysis.chain import PAUSE, Evidence, chain_of, runs, search, weigh
from edge.analysis.listener import Blocks, listen
from edge.analysis.network import bundled
from edge.analysis.phoneset import describe_phones
from edge.analysis.spectra import FRAMES_PER_S
from edge.dsp.gateway import Floats, Ints
from edge.dsp.viterbi import Chain

WINDOW_FRAMES = 3000
STEP_FRAMES = 1500  # The first half of a window is settled, and the rest is searched again.
WINDOW_STATES = 2200  # for more than 25 phones a second
STRAY_SPEECH = 1.5  # what a frame of speech costs a pause in a long recording, where asides go untranscribed
WORST_FIT = -6.0  # so that one odd phone does not condemn a word


class TimedPhone(NamedTuple):
    start_s: float
    end_s: float
    phone: str
    fit: float
    """The log of how much likelier its sound is under this phone than under speech in general."""


class Alignment(NamedTuple):
    phones: list[TimedPhone]
    """In the transcript's order. They stop short if the sound ends first."""
    speech_s: float
    stray_s: float
    """Speech that lies in no phone."""


def align_words(blocks: Blocks, words: Sequence[Sequence[str]]) -> Alignment:
    transcript, tables = chain_of(words), bundled("phones").tables
    descriptions = describe_phones(transcript.units)
    states: list[Ints] = [np.empty(0, np.int32)]
    fits: list[Floats] = [np.empty(0, np.float32)]
    speech = [np.empty(0, bool)]

    def settle(heard: Evidence, frames: int, *, last: bool) -> None:
        first = int(states[-1][-1]) if len(states[-1]) else 0
        end = len(transcript.chain.column) if last and len(states) == 1 else first + WINDOW_STATES
        chain = Chain(*(array[first:end] for array in transcript.chain))  # type: ignore[arg-type]
        speaking = heard.speech > 0
        if len(states) > 1 or not last:
            heard = heard._replace(speech=np.minimum(heard.speech, STRAY_SPEECH))
        path, fit = search(chain, descriptions, heard, to_the_end=last and end >= len(transcript.chain.column))
        states.append(first + path[:frames])
        fits.append(fit[:frames])
        speech.append(speaking[:frames])

    window: Evidence | None = None
    for traits, edges in listen(blocks):
        new = weigh(traits, edges, tables["descriptions"], tables["log_prior"])
        window = new if window is None else Evidence(*map(np.concatenate, zip(window, new, strict=True)))
        while len(window.speech) > WINDOW_FRAMES:
            settle(Evidence(*(track[:WINDOW_FRAMES] for track in window)), STEP_FRAMES, last=False)
            window = Evidence(*(track[STEP_FRAMES:] for track in window))
    if window is not None and len(window.speech):
        settle(window, len(window.speech), last=True)

    owner, fit, speaking = (
        transcript.phone_of_state[np.concatenate(states)],
        np.concatenate(fits),
        np.concatenate(speech),
    )
    phones = [
        TimedPhone(a / FRAMES_PER_S, b / FRAMES_PER_S, transcript.phones[i], _fit(fit[a:b], speaking[a:b]))
        for a, b, i in runs(owner)
    ]
    return Alignment(phones, speaking.sum() / FRAMES_PER_S, (speaking & (owner == PAUSE)).sum() / FRAMES_PER_S)


def _fit(ratios: Floats, speaking: np.ndarray) -> float:
    """A phone that lies wholly in silence fits badly, whatever that silence resembles."""
    return max(WORST_FIT, float(ratios.mean()) if speaking.any() else min(float(ratios.mean()), WORST_FIT / 2))
